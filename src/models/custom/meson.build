library_sources += files('calibration.c', 'model.c', 'states.c', 'steps.c', 'thresholds.c', 'walker.c')
