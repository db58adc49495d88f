c_tests += {'name': 'loading'}
c_tests += {'name': 'debug'}

c_tests += {
  'name': 'conformance',
  'sources': files(
    'conformance-arguments.c',
    'conformance-capture.c',
    'conformance-interop.c',
    'conformance-lifetime.c',
    'conformance-ordering.c',
    'raw-driver.c',
  ),
  'variants': {'foreign-gl': {'FAKE_CUDA_GL': 'foreign'}},
}
c_tests += {'name': 'strictness', 'sources': files('raw-driver.c')}
