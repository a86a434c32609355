library_sources += files('cells.c', 'copy.c', 'examples.c', 'layout.c', 'links.c', 'lookup.c', 'matrix.c', 'predict.c', 'read.c', 'records.c', 'table.c', 'totals.c')
