gl_headers = files(
  'cug-gl-context.h',
)
install_headers(gl_headers, install_dir: header_dir / 'gl')

# The command probes EGL with this too.
egl_sources = files('cug-egl.c')

cug_headers += gl_headers
cug_sources += egl_sources
cug_sources += files(
  'cug-gl-binding.c',
  'cug-gl-context.c',
  'cug-gl-headless.c',
  'cug-gl-hooks.c',
  'cug-gl-interop.c',
  'cug-gl-release.c',
  'cug-gl-sentinel.c',
  'cug-native-gl-context.c',
)
