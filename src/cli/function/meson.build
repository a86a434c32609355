cli_sources += files('commands.c', 'minimize.c', 'process.c', 'program.c', 'variables.c')
cli_dependencies += cc.find_library('dl', required: false)
if muparser.found()
  cli_sources += files('fit.c', 'fit_report.c', 'formula.c', 'syntax.c')
  cli_dependencies += muparser
  cli_arguments += '-DLEHR_HAVE_MUPARSER'
endif
