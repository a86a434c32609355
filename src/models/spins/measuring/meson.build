library_sources += files(
  'clusters.c',
  'model.c',
  'pack.c',
  'planes.c',
  'samples.c',
  'sheet.c',
  'waves.c',
)
kernel_sources += files('planes_kernel.c')
