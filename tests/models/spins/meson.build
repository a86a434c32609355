spin_problems = files('instances.c', 'problems.c')
unit_tests += {
  'spins_kernels': files('test_kernels.c', 'instances.c', 'wide_lanes.c', 'wide_rows.c'),
  'spins_graph': files('test_graph.c') + spin_problems,
  'spins_equilibrium': files('test_equilibrium.c') + spin_problems,
  'spins_bifurcation': files('test_bifurcation.c') + spin_problems,
  'spins_parts': files('test_parts.c') + spin_problems,
  'spins_measure': files('test_measure.c') + spin_problems,
  'spins_solve': files('test_solve.c') + spin_problems,
}
