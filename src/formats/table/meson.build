library_sources += files('cells.c', 'examples.c', 'layout.c', 'records.c', 'table.c')
