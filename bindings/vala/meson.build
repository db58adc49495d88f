# valac searches XDG_DATA_DIRS for vala/vapi.
meson.add_devenv({'XDG_DATA_DIRS': fs.parent(meson.current_build_dir())}, method: 'prepend')

subdir('vapi')
