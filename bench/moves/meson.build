executable(
  'moves',
  files('loop.c', 'main.c'),
  files('arrangement.c', 'bins.c', 'bisection.c', 'circles.c', 'clauses.c'),
  files('cluster.c', 'colouring.c', 'exams.c', 'flowshop.c', 'hypercube.c'),
  files('jobshop.c', 'labs.c', 'medians.c', 'placement.c', 'potts.c'),
  files('protein.c', 'routing.c', 'salesman.c', 'sudoku.c', 'tardiness.c'),
  dependencies: [lehr_dep, libm],
)
