library_sources += files('assemble.c', 'builder.c', 'problem.c', 'quadratic.c')
subdir('polish')
subdir('presolve')
library_sources += files(
  'annealer.c',
  'breakout.c',
  'form.c',
  'groups.c',
  'jumps.c',
  'lists.c',
  'model.c',
  'moves.c',
  'proposals.c',
  'relaxation.c',
  'search.c',
  'staging.c',
  'tandem.c',
  'walker.c',
)
