library_sources += files(
  'checkpoint.c',
  'identity.c',
  'snapshot.c',
)
