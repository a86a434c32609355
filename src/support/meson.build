library_sources += files(
  'archive.c',
  'decimal.c',
  'error.c',
  'fields.c',
  'files.c',
  'maths.c',
  'memory.c',
  'names.c',
  'random.c',
)
