compute_headers = files(
  'cug-arguments.h',
  'cug-compile-options.h',
  'cug-graph.h',
  'cug-kernel.h',
  'cug-launch.h',
  'cug-module.h',
  'cug-parameter.h',
)
install_headers(compute_headers, install_dir: header_dir / 'compute')

# These read text and images and involve no driver, so the fuzzers build them on their own.
compute_parser_sources = files(
  'cug-cache.c',
  'cug-image.c',
  'cug-lexer.c',
  'cug-names.c',
  'cug-number.c',
  'cug-outline.c',
  'cug-parameter.c',
  'cug-probe.c',
  'cug-program.c',
  'cug-prototype.c',
  'cug-ptx.c',
  'cug-signature.c',
  'cug-source-text.c',
  'cug-type-name.c',
)

# The C++ ABI's demangler is plain C, and linking it alone spares users the C++ library.
if cc.has_function('__cxa_demangle', args: '-l:libsupc++.a')
  demangler_dep = declare_dependency(link_args: '-l:libsupc++.a')
else
  demangler_dep = declare_dependency(link_args: '-l:libstdc++.so.6')
endif

cug_headers += compute_headers
cug_sources += compute_parser_sources + files(
  'cug-arguments.c',
  'cug-compile-options.c',
  'cug-compiler.c',
  'cug-exit-guard.c',
  'cug-geometry.c',
  'cug-graph.c',
  'cug-includes.c',
  'cug-kernel.c',
  'cug-launch.c',
  'cug-module.c',
  'cug-module-compile.c',
  'cug-native-module.c',
  'cug-operand.c',
)
