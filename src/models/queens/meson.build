library_sources += files('board.c', 'queens.c')
