c_tests += {'name': 'loading'}
c_tests += {'name': 'debug'}
