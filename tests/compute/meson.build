compute_test_dep = declare_dependency(
  link_with: static_library('compute-test', 'compute-test.c', dependencies: test_support_dep),
)

# PTX alone, which every GPU from Turing on can run, and which the fake driver can read.
test_fatbin = custom_target(
  input: 'kernels.cu',
  output: 'kernels.fatbin',
  command: [nvcc, '--fatbin', '-arch=compute_75', '-Xfatbin=-compress=false',
            '-o', '@OUTPUT@', '@INPUT@'],
)
test_fatbin_resource = gnome.compile_resources(
  'kernels-resource',
  'kernels.gresource.xml',
  dependencies: test_fatbin,
  source_dir: meson.current_build_dir(),
)

compute_test = {'dependencies': compute_test_dep}
c_tests += [
  compute_test + {'name': 'arguments', 'data': files('kernels.cu')},
  compute_test + {'name': 'cache'},
  compute_test + {'name': 'compile'},
  compute_test + {'name': 'graph'},
  compute_test + {'name': 'kernel'},
  compute_test + {'name': 'launch'},
  compute_test + {'name': 'mapped'},
  compute_test + {'name': 'module', 'sources': test_fatbin_resource},
]
