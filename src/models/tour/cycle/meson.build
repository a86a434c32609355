library_sources += files(
  'activity.c',
  'branching.c',
  'deduction.c',
  'elimination.c',
  'exact.c',
  'model.c',
  'narrow.c',
)
