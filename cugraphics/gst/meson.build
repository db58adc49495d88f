gst_package_name = 'cugraphics-gst-' + api_version

gst_headers = files(
  'cug-gst-codecs.h',
  'cug-gst-error.h',
  'cug-gst-reader.h',
  'cug-gst-sample.h',
  'cug-gst-writer.h',
)
gst_sources = files(
  'buffers/cug-gst-cuda.c',
  'buffers/cug-gst-export.c',
  'buffers/cug-gst-gl.c',
  'buffers/cug-gst-import.c',
  'buffers/cug-gst-orient.c',
  'buffers/cug-gst-output.c',
  'buffers/cug-gst-picture.c',
  'buffers/cug-gst-pool-cache.c',
  'buffers/cug-gst-rgb.c',
  'cug-gst-codecs.c',
  'cug-gst-error.c',
  'cug-gst-reader-frames.c',
  'cug-gst-reader.c',
  'cug-gst-sample.c',
  'cug-gst-writer.c',
  'pipelines/cug-gst-decoders.c',
  'pipelines/cug-gst-decoding.c',
  'pipelines/cug-gst-encoders.c',
  'pipelines/cug-gst-encoding.c',
  'pipelines/cug-gst-key-frames.c',
  'pipelines/cug-gst-pipeline.c',
  'pipelines/cug-gst-search.c',
  'pipelines/cug-gst-truncation.c',
)
install_headers(gst_headers, 'cugraphics-gst.h', install_dir: header_dir / 'gst')

gst_enums = gnome.mkenums_simple(
  'cug-gst-enum-types',
  sources: gst_headers,
  identifier_prefix: 'CugGst',
  symbol_prefix: 'cug_gst',
  decorator: 'CUG_AVAILABLE_IN_1_2',
  header_prefix: '#include <cugraphics/cug-version.h>',
  body_prefix: '#include <cugraphics/gst/cugraphics-gst.h>',
  install_header: true,
  install_dir: header_dir / 'gst',
)

libcugraphics_gst = shared_library(
  gst_package_name,
  gst_sources,
  gst_enums,
  '..' / 'cug-i18n.c',
  c_args: ['-DG_LOG_DOMAIN="CuGraphicsGst"', '-DG_DISABLE_CAST_CHECKS'],
  dependencies: [cugraphics_dep, gst_dep, gst_private_deps, gmodule_dep, math_dep],
  gnu_symbol_visibility: 'hidden',
  link_args: ['-Wl,-z,nodelete', '-Wl,-Bsymbolic-functions', '-Wl,--version-script=' + symbol_map],
  link_depends: symbol_map,
  soversion: 0,
  install: true,
  install_rpath: '$ORIGIN',
)

cugraphics_gst_dep = declare_dependency(
  link_with: libcugraphics_gst,
  sources: gst_enums[1],
  dependencies: [cugraphics_dep, gst_dep],
)
meson.override_dependency(gst_package_name, cugraphics_gst_dep)

pkgconfig.generate(
  libcugraphics_gst,
  name: 'cugraphics-gst',
  filebase: gst_package_name,
  description: 'Video in and out of CUDA tensors, with GStreamer',
  subdirs: package_name,
  requires: [libcugraphics, gst_dep],
)

if build_introspection
  cugraphics_gst_gir = gnome.generate_gir(
    libcugraphics_gst,
    sources: [gst_headers, gst_sources, gst_enums],
    namespace: 'CuGraphicsGst',
    nsversion: api_version,
    identifier_prefix: 'CugGst',
    symbol_prefix: 'cug_gst',
    header: 'cugraphics/gst/cugraphics-gst.h',
    export_packages: gst_package_name,
    includes: [cugraphics_gir[0], 'Gst-1.0'],
    dependencies: cugraphics_dep,
    fatal_warnings: get_option('werror'),
    install: true,
  )
endif
meson.add_devenv({'GI_TYPELIB_PATH': meson.current_build_dir()}, method: 'prepend')
