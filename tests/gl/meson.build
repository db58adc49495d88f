c_tests += {'name': 'context'}
c_tests += {'name': 'context-glx', 'display': true}
c_tests += {'name': 'context-wrapped'}
c_tests += {'name': 'interop'}

scene_sources = files('canvas.c', 'scene.c')
foreign_gl = {'foreign': {'FAKE_CUDA_GL': 'foreign'}}
other_apis = {
  'compatibility': {'CUG_TEST_GL': 'compatibility'},
  'gles': {'CUG_TEST_GL': 'gles'},
}
c_tests += {'name': 'formats', 'sources': scene_sources, 'variants': other_apis}
c_tests += {'name': 'release', 'sources': scene_sources}
c_tests += {'name': 'release-glx', 'main': files('test-release.c'), 'sources': scene_sources,
            'env': {'CUG_TEST_GL': 'glx'}, 'display': true}
c_tests += {'name': 'lifetime', 'env': one_queue}
c_tests += {'name': 'swapchain', 'sources': scene_sources,
            'variants': {'gles': {'CUG_TEST_GL': 'gles'}}}
