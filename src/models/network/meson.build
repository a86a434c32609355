library_sources += files(
  'chain.c',
  'energy.c',
  'labels.c',
  'model.c',
  'moves.c',
  'predictor.c',
  'problem.c',
  'report.c',
  'rows.c',
  'shape.c',
)
kernel_sources += files('units.c')
