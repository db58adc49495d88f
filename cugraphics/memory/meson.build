memory_headers = files(
  'cug-buffer.h',
  'cug-dlpack.h',
  'cug-dtype.h',
  'cug-memory-pool.h',
  'cug-tensor.h',
)
install_headers(memory_headers, install_dir: header_dir / 'memory')

cug_headers += memory_headers
cug_sources += files(
  'cug-address.c',
  'cug-buffer.c',
  'cug-buffer-copy.c',
  'cug-buffer-transfer.c',
  'cug-dlpack-export.c',
  'cug-dlpack-import.c',
  'cug-dtype.c',
  'cug-host-copy.c',
  'cug-memory.c',
  'cug-memory-pool.c',
  'cug-native-pool.c',
  'cug-staging.c',
  'cug-tensor.c',
  'cug-tensor-layout.c',
  'cug-tensor-transfer.c',
)
