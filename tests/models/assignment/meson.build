unit_tests += {
  'qap': files('instances.c', 'test_qap.c'),
  'swaps': files('instances.c', 'test_swaps.c'),
}
