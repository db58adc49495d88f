test_support_sources = files(
  'cug-test-cuda.c',
  'cug-test-gate.c',
  'cug-test-gl.c',
  'cug-test-interrupt.c',
  'cug-test.c',
)
test_support_deps = [cugraphics_dep, cuda_headers_dep, threads_dep, math_dep, epoxy_dep,
                     dependency('x11'),
                     cc.find_library('dl', required: false)]

test_support_dep = declare_dependency(
  sources: get_option('b_sanitize') == 'thread' ? files('cug-test-tsan.c') : [],
  link_with: static_library('cug-test', test_support_sources, dependencies: test_support_deps),
  dependencies: test_support_deps,
)
