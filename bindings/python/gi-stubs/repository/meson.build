python_stubs = [
  custom_target(
    input: [cugraphics_gir[0], python_overrides],
    output: 'CuGraphics.pyi',
    command: [python, write_stubs, '@INPUT@'],
    depend_files: write_stubs,
    capture: true,
    install: true,
    install_dir: python_packages_dir / 'gi-stubs' / 'repository',
    install_tag: 'python-runtime',
  ),
]
