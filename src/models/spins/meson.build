library_sources += files(
  'graph.c',
  'lanes.c',
  'lanes_layout.c',
  'merge.c',
  'model.c',
  'pack.c',
  'problem.c',
  'reduce.c',
  'rows.c',
  'rows_fine.c',
  'shape.c',
  'temperatures.c',
  'traits.c',
)
kernel_sources += files('lanes_kernel.c', 'rows_kernel.c')
subdir('bifurcation')
subdir('measuring')
