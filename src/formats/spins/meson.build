library_sources += files('entries.c', 'matrix_market.c', 'spin_file.c')
