if not build_gst
  subdir_done()
endif

video_test_dep = declare_dependency(
  link_with: static_library('video-test', 'video-test.c',
                            dependencies: [test_support_dep, cugraphics_gst_dep]),
  dependencies: [cugraphics_gst_dep, gst_private_deps],
)
# The tests' server is on this machine.
video_env = {'no_proxy': '127.0.0.1'}
# GStreamer remembers whether it found a driver, which other suites hide at times.
video_build_env = {'GST_REGISTRY': meson.current_build_dir() / get_option('test_driver') + '-registry'}
video_test = {'dependencies': video_test_dep, 'env': video_env, 'build_env': video_build_env}

c_tests += video_test + {'name': 'buffers', 'alone': true}
c_tests += video_test + {'name': 'decoders', 'sources': files('mock-decoder.c')}
c_tests += video_test + {'name': 'lifetime'}

if build_python
  video_script = {
    'interpreter': python,
    'env': video_env,
    'build_env': video_build_env + {'PYTHONPATH': ':'.join(python_path + [python_tests_dir])},
    'depends': python_helper,
  }
  foreach name, keys : {
    'faults': {'data': files('video_support.py')},
    'memory': {'alone': true},
    'misuse': {
      'script': '../bindings/python/test-python-misuse.py',
      'env': video_env + {'CUG_TEST_NAMESPACE': 'CuGraphicsGst'},
    },
    'reader': {},
    'samples': {'alone': true, 'display': true},
    'seeking': {},
    'writer': {'alone': true},
  }
    script_tests += video_script + {'name': name, 'script': 'test-video-' + name + '.py'} + keys
  endforeach
endif

if is_variable('gjs_test')
  script_tests += gjs_test + {'name': 'javascript', 'script': '../bindings/javascript/test-gst.js'}
endif
if is_variable('vala_program')
  c_tests += {
    'name': 'vala',
    'program': executable('gst-vala', 'test-video.vala',
                          kwargs: vala_program + {'dependencies': cugraphics_gst_vala_dep}),
  }
endif
