library_sources += files(
  'bounds.c',
  'cliques.c',
  'costs.c',
  'covering.c',
  'definitions.c',
  'draft.c',
  'formulas.c',
  'gates.c',
  'parallel.c',
  'presolve.c',
  'rewrite.c',
  'survey.c',
)
