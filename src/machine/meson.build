library_sources += files(
  'alarm.c',
  'limits.c',
  'pinning.c',
  'placement.c',
  'simd.c',
  'team.c',
  'world.c',
)
