# The C that valac writes is not ours to keep free of warnings.
vala_program = program_install + {'dependencies': cugraphics_vala_dep, 'c_args': '-w'}

c_tests += {
  'name': 'vala',
  'program': executable('bindings-vala', 'test-library.vala', kwargs: vala_program),
}
if is_variable('cugraphics_gtk_vala_dep')
  c_tests += {
    'name': 'vala-gtk',
    'program': executable('bindings-vala-gtk', 'test-gtk.vala',
                          kwargs: vala_program + {'dependencies': cugraphics_gtk_vala_dep}),
    'display': true,
  }
endif

vala_runs = [exit_run + {'name': 'vala-exit', 'source': 'exit-alive.vala'}]
foreach name, output : example_outputs
  vala_runs += {
    'name': 'vala-example-' + name,
    'source': meson.project_source_root() / 'bindings' / 'vala' / 'examples' / name + '.vala',
    'args': [output],
  }
endforeach

foreach run : vala_runs
  checked_programs += run + {
    'file': run['name'],
    'folder': meson.current_build_dir(),
    'depends': executable(run['name'], files(run['source']), kwargs: vala_program),
  }
endforeach
