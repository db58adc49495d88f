# Not the glib preset, which hands every nearby comment to the translators.
xgettext_args = [
  '--from-code=UTF-8',
  '--keyword=_',
  '--keyword=N_',
  '--add-comments=Translators:',
  '--add-location=file',
]
translations = import('i18n').gettext(package_name, args: xgettext_args)[0]
meson.add_devenv({'CUG_LOCALEDIR': meson.current_build_dir()})
