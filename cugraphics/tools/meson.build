pixbuf_dep = dependency('gdk-pixbuf-2.0', required: get_option('tools'))
build_tools = pixbuf_dep.found()
if not build_tools
  subdir_done()
endif

# A wheel holds copies of the programs, beside its Python files.
install_tools = not get_option('python_wheel')

tool_x11_dep = dependency('x11', required: false)
tool_has_glx = tool_x11_dep.found() and epoxy_dep.get_variable('epoxy_has_glx', default_value: '1') == '1'

cugraphics_tool = executable(
  'cugraphics',
  'tool-demo.c',
  'tool-info.c',
  'tool-json.c',
  'tool-list.c',
  'tool-main.c',
  'tool-picture.c',
  'tool-probe-gl.c',
  'tool-probe.c',
  'tool-scene.c',
  'tool-texture.c',
  'tool-usage.c',
  'tool-view.c',
  '..' / 'cug-i18n.c',
  egl_sources,
  c_args: ['-DG_LOG_DOMAIN="cugraphics"', '-DHAVE_GLX=@0@'.format(tool_has_glx.to_int())],
  dependencies: [cugraphics_dep, epoxy_dep, gmodule_dep, pixbuf_dep, tool_x11_dep, dependency('dl')],
  install: install_tools,
)

# A program of its own, so that `cugraphics` starts without GTK. It opens the video library on demand.
if gtk_dep.found()
  cugraphics_view_tool = executable(
    'cugraphics-view',
    'tool-picture.c',
    'tool-texture.c',
    'tool-usage.c',
    'view-main.c',
    'view-picture.c',
    'view-sender.c',
    'view-video.c',
    '..' / 'cug-i18n.c',
    c_args: '-DG_LOG_DOMAIN="cugraphics"',
    dependencies: [cugraphics_gtk_dep, epoxy_dep, pixbuf_dep, dependency('dl')],
    build_rpath: '$ORIGIN/../gst',
    install: install_tools,
  )
endif
install_man('cugraphics.1')
meson.add_devenv({'PATH': meson.current_build_dir()}, method: 'prepend')
