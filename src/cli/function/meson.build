cli_sources += files(
  'commands.c',
  'fit.c',
  'fit_equation.c',
  'fit_report.c',
  'fit_rows.c',
  'formula/evaluate.c',
  'formula/formula.c',
  'formula/operation.c',
  'formula/parser.c',
  'minimize.c',
  'process.c',
  'program.c',
  'variables.c',
)
cli_dependencies += cc.find_library('dl', required: false)
