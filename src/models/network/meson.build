library_sources += files(
  'chain.c',
  'decay.c',
  'energy.c',
  'labels.c',
  'model.c',
  'moves.c',
  'passes.c',
  'predictor.c',
  'problem.c',
  'report.c',
  'rows.c',
  'shape.c',
)
kernel_sources += files('units.c')
