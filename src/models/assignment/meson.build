library_sources += files('chain.c', 'costs.c', 'model.c', 'permutation.c', 'problem.c', 'temperatures.c')
kernel_sources += files('swaps_real.c', 'swaps_whole.c')
