library_sources += files(
  'alarm.c',
  'limits.c',
  'loops.c',
  'pinning.c',
  'placement.c',
  'simd.c',
  'team.c',
  'world.c',
)
