library_sources += files('spin_file.c')
