library_sources += files('comments.c', 'counted.c', 'edge_list.c', 'entries.c', 'formats.c', 'from_table.c', 'matrix_market.c', 'nodes.c', 'pairs.c', 'recognise.c')
