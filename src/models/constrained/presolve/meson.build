library_sources += files(
  'bounds.c',
  'costs.c',
  'definitions.c',
  'draft.c',
  'formulas.c',
  'parallel.c',
  'presolve.c',
  'rewrite.c',
)
