extension_sources = files(
  'extension/calls.c',
  'extension/constrained.c',
  'extension/fields.c',
  'extension/function.c',
  'extension/labels.c',
  'extension/models.c',
  'extension/module.c',
  'extension/moves.c',
  'extension/network.c',
  'extension/optimizer.c',
  'extension/solve.c',
  'extension/spec.c',
  'extension/step.c',
  'extension/tables.c',
)
subdir('lehr')
