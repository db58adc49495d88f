gtk_package_name = 'cugraphics-gtk-' + api_version

gtk_headers = files(
  'cug-gtk-convert.h',
  'cug-gtk-gl-context.h',
  'cug-gtk-paintable.h',
  'cug-gtk-view.h',
)
gtk_sources = files(
  'cug-gtk-bare-gl.c',
  'cug-gtk-convert.c',
  'cug-gtk-frame-queue.c',
  'cug-gtk-gl-context.c',
  'cug-gtk-paintable.c',
  'cug-gtk-present.c',
  'cug-gtk-view.c',
  'sinks/cug-gtk-gl-choice.c',
  'sinks/cug-gtk-gl-sink.c',
  'sinks/cug-gtk-memory-sink.c',
  'view/cug-gtk-axes.c',
  'view/cug-gtk-canvas.c',
  'view/cug-gtk-coloring.c',
  'view/cug-gtk-controls.c',
  'view/cug-gtk-exit.c',
  'view/cug-gtk-export.c',
  'view/cug-gtk-feed.c',
  'view/cug-gtk-legend.c',
  'view/cug-gtk-painter.c',
  'view/cug-gtk-readout.c',
  'view/cug-gtk-still.c',
  'view/cug-gtk-viewport.c',
)
install_headers(gtk_headers, 'cugraphics-gtk.h', install_dir: header_dir / 'gtk')

libcugraphics_gtk = shared_library(
  gtk_package_name,
  gtk_sources,
  '..' / 'cug-i18n.c',
  c_args: ['-DG_LOG_DOMAIN="CuGraphicsGtk"', '-DG_DISABLE_CAST_CHECKS'],
  dependencies: [cugraphics_dep, gtk_dep, epoxy_dep, math_dep, dependency('dl')],
  gnu_symbol_visibility: 'hidden',
  link_args: ['-Wl,-z,nodelete', '-Wl,-Bsymbolic-functions', '-Wl,--version-script=' + symbol_map],
  link_depends: symbol_map,
  soversion: 0,
  install: true,
  install_rpath: '$ORIGIN',
)

cugraphics_gtk_dep = declare_dependency(
  link_with: libcugraphics_gtk,
  dependencies: [cugraphics_dep, gtk_dep],
)
meson.override_dependency(gtk_package_name, cugraphics_gtk_dep)

pkgconfig.generate(
  libcugraphics_gtk,
  name: 'cugraphics-gtk',
  filebase: gtk_package_name,
  description: 'CUDA tensors in GTK 4 widgets',
  subdirs: package_name,
  requires: [libcugraphics, gtk_dep],
)

if build_introspection
  cugraphics_gtk_gir = gnome.generate_gir(
    libcugraphics_gtk,
    sources: [gtk_headers, gtk_sources],
    namespace: 'CuGraphicsGtk',
    nsversion: api_version,
    identifier_prefix: 'CugGtk',
    symbol_prefix: 'cug_gtk',
    header: 'cugraphics/gtk/cugraphics-gtk.h',
    export_packages: gtk_package_name,
    includes: [cugraphics_gir[0], 'Gtk-4.0'],
    dependencies: cugraphics_dep,
    fatal_warnings: get_option('werror'),
    install: true,
  )
endif
meson.add_devenv({'GI_TYPELIB_PATH': meson.current_build_dir()}, method: 'prepend')
