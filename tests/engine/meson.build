unit_tests += {
  'boltzmann': files('test_boltzmann.c'),
  'checkpoint': files('test_checkpoint.c'),
  'exchange': files('test_exchange.c'),
  'files': files('test_files.c'),
  'options': files('test_options.c'),
  'placement': files('test_placement.c'),
  'planner': files('test_planner.c'),
  'random': files('test_random.c'),
  'binning': files('test_binning.c'),
  'scaling': files('test_scaling.c', '../solid/catalogue.c'),
  'schedule': files('test_schedule.c'),
  'stops': files('test_stops.c'),
}
