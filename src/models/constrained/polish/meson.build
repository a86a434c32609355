library_sources += files('polish.c', 'program.c', 'simplex.c')
