library_sources += files('dense.c', 'sparse.c')
kernel_sources += files('dense_kernel.c', 'sparse_kernel.c')
