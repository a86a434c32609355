unit_tests += {
  'tour_moves': files('instances.c', 'test_moves.c'),
  'tsp': files('instances.c', 'test_tsp.c'),
  'tour_parts': files('instances.c', 'test_parts.c'),
  'paths': files('instances.c', 'test_paths.c'),
  'hamilton': files('instances.c', 'test_hamilton.c'),
  'exact_cycles': files('test_exact_cycles.c'),
}
