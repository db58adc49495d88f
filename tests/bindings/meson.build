any_python = find_program('python3')

described_libraries = {}
if build_introspection
  described_libraries += {'twins': [libcugraphics, cugraphics_gir[0]]}
endif
if is_variable('cugraphics_gtk_gir')
  described_libraries += {'twins-gtk': [libcugraphics_gtk, cugraphics_gtk_gir[0]]}
endif
foreach name, targets : described_libraries
  script_tests += {
    'name': name,
    'interpreter': any_python,
    'script': 'test-twins.py',
    'args': [targets[0].full_path(), targets[1].full_path()],
    'depends': targets,
    'protocol': 'exitcode',
    'install': false,
  }
endforeach

if build_python
  subdir('python')
endif
