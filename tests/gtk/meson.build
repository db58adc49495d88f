if not gtk_dep.found()
  subdir_done()
endif

xtest_dep = dependency('xtst', required: false)
stage_dep = declare_dependency(
  link_with: static_library('stage', 'screen.c', 'screen-weston.c', 'stage.c',
                            c_args: '-DHAVE_XTEST=@0@'.format(xtest_dep.found().to_int()),
                            dependencies: [test_support_dep, cugraphics_gtk_dep, xtest_dep]),
  dependencies: cugraphics_gtk_dep,
)

# Each test with a display runs on each backend and renderer of the option test_windows.
window_env = {'GDK_SCALE': '1'}
staged = {'CUG_TEST_STAGED': '1', 'FAKE_CUDA_GL': 'foreign'}
no_gl = {'CUG_TEST_STAGED': '1', 'GSK_RENDERER': 'cairo'}

# On a GPU, Mesa stands in for a laptop's integrated graphics.
if gtk_dep.version().version_compare('>= 4.16')
  # On Debian 12's Mesa, its GLX draws any picture black.
  window_env += {'GDK_DISABLE': 'glx'}
  staged += {'__EGL_VENDOR_LIBRARY_FILENAMES': '/usr/share/glvnd/egl_vendor.d/50_mesa.json'}
  no_gl += {'GDK_DISABLE': 'gl,vulkan'}
else
  staged += {'GDK_DEBUG': 'gl-glx', '__GLX_VENDOR_LIBRARY_NAME': 'mesa'}
  no_gl += {'GDK_DEBUG': 'gl-disable'}
endif
window_test = {'dependencies': stage_dep, 'display': true, 'env': window_env}

c_tests += window_test + {
  'name': 'paintable',
  'variants': {'staged': staged, 'no-gl': no_gl, 'cairo': {'GSK_RENDERER': 'cairo'}},
}
c_tests += window_test + {'name': 'windows', 'variants': {'staged': staged}}
c_tests += window_test + {'name': 'gl-choice', 'variants': {'staged': staged}}
c_tests += window_test + {'name': 'gl-area', 'variants': {'staged': staged}}

view_test = window_test + {'sources': files('view-stage.c')}
# Each gate holds up one of the GPU's queues, and a GPU has eight unless it is told otherwise.
c_tests += view_test + {'name': 'view', 'alone': true,
                        'env': window_env + {'CUDA_DEVICE_MAX_CONNECTIONS': '32'}}
if xtest_dep.found()
  c_tests += view_test + {'name': 'view-input', 'alone': true}
endif
c_tests += view_test + {'name': 'view-colors'}
c_tests += window_test + {'name': 'view-exit'}
c_tests += {'name': 'convert', 'dependencies': cugraphics_gtk_dep}

if build_python
  python_window_test = {
    'interpreter': python,
    'display': true,
    'env': window_env,
    'build_env': {'PYTHONPATH': ':'.join(python_path + [python_tests_dir])},
    'depends': python_helper,
  }
  script_tests += python_window_test + {'name': 'python', 'script': 'test-python-paintable.py'}
  script_tests += python_window_test + {'name': 'python-view', 'script': 'test-python-view.py'}
  script_tests += python_window_test + {'name': 'python-viewer', 'script': 'test-python-viewer.py'}
  script_tests += python_window_test + {
    'name': 'python-misuse',
    'script': '../bindings/python/test-python-misuse.py',
    'env': window_env + one_queue + {'CUG_TEST_NAMESPACE': 'CuGraphicsGtk'},
    'build_env': {'PYTHONPATH': ':'.join(python_path)},
  }
endif

subdir('examples')
c_tests += window_test + {'name': 'streams', 'alone': true}
