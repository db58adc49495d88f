c_tests += [
  {'name': 'pool', 'variants': no_pools},
  {'name': 'buffer', 'env': two_gpus, 'variants': no_pools},
  {'name': 'ordering'},
  {'name': 'tensor'},
  {'name': 'dlpack', 'variants': no_pools},
  {'name': 'array'},
  {'name': 'texture', 'data': files('texture-kernels.cu')},
]
