unit_tests += {
  'constrained': files('medium_models.c', 'small_models.c', 'test_constrained.c'),
  'walker': files('medium_models.c', 'test_walker.c'),
}
