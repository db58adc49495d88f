c_tests += {'name': 'context'}
c_tests += {'name': 'context-glx', 'display': true}
c_tests += {'name': 'context-wrapped'}
c_tests += {'name': 'interop'}
