extension_sources = files(
  'extension/fields.c',
  'extension/function.c',
  'extension/models.c',
  'extension/module.c',
  'extension/moves.c',
  'extension/network.c',
  'extension/solve.c',
  'extension/step.c',
)
subdir('lehr')
