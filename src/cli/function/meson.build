cli_sources += files(
  'commands.c',
  'constraints.c',
  'fit.c',
  'fit_equation.c',
  'fit_report.c',
  'fit_rows.c',
  'flags.c',
  'folders.c',
  'formula/evaluate.c',
  'formula/formula.c',
  'formula/operation.c',
  'formula/parser.c',
  'formula/vector_maths.c',
  'inputs.c',
  'invocation.c',
  'minimize.c',
  'placeholders.c',
  'plugin.c',
  'process.c',
  'program.c',
  'variables.c',
)
cli_dependencies += cc.find_library('dl', required: false)

libmvec = cc.find_library('mvec', required: false)
if libmvec.found() and cc.has_function('_ZGVdN4v_exp', dependencies: [libmvec, libm])
  cli_dependencies += libmvec
  cli_arguments += '-DLEHR_HAVE_MVEC'
endif
