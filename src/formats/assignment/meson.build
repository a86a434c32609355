library_sources += files('qaplib.c', 'solution.c')
