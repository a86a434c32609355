library_sources += files('calibration.c', 'check.c', 'model.c', 'speculation.c', 'states.c', 'steps.c', 'walker.c')
kernel_sources += files('thresholds.c')
