stress_sources = files(
  'array-operations.c',
  'compute-operations.c',
  'core-operations.c',
  'gl-operations.c',
  'memory-operations.c',
  'pixel-operations.c',
  'step.c',
)

c_tests += [
  {
    'name': 'random',
    'alone': true,
    'sources': stress_sources,
    'env': two_gpus,
    'variants': {'no-pools-no-interop': {'FAKE_CUDA_POOLS': '0', 'FAKE_CUDA_GL': 'foreign'}},
    'timeout': 600,
  },
  {'name': 'cycles', 'alone': true, 'env': one_queue},
]

c_tests += {
  'name': 'fault-sweep',
  'sources': files('sweep-cuda.c', 'sweep-gl.c'),
  'variants': {'no-pools': {'FAKE_CUDA_POOLS': '0'}},
  'timeout': 600,
}
