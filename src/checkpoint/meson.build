library_sources += files(
  'checkpoint.c',
  'identity.c',
  'lasting.c',
  'records.c',
  'version1.c',
)
