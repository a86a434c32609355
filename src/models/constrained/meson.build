library_sources += files('assemble.c', 'builder.c', 'problem.c', 'quadratic.c')
subdir('polish')
subdir('presolve')
library_sources += files(
  'annealer.c',
  'breakout.c',
  'colouring.c',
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
  'tabu.c',
  'tandem.c',
  'thermostat.c',
  'traits.c',
  'vertices.c',
  'walker.c',
)
