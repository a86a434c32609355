library_sources += files('calibration.c', 'model.c', 'states.c', 'steps.c', 'walker.c')
kernel_sources += files('thresholds.c')
