library_sources += files('cells.c', 'copy.c', 'examples.c', 'layout.c', 'lookup.c', 'read.c', 'records.c', 'table.c', 'totals.c')
