executable(
  'moves',
  files('loop.c', 'main.c'),
  files('circles.c', 'clauses.c', 'colouring.c', 'flowshop.c', 'hypercube.c'),
  files('jobshop.c', 'labs.c', 'protein.c', 'routing.c', 'sudoku.c'),
  dependencies: [lehr_dep, libm],
)
