unit_tests += {
  'network': files('examples.c', 'test_network.c'),
  'network_moves': files('examples.c', 'test_moves.c'),
  'predictor': files('examples.c', 'test_predictor.c'),
}
