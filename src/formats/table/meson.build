library_sources += files('cells.c', 'layout.c', 'records.c', 'table.c')
