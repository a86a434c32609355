library_sources += files('cities.c', 'city_table.c', 'graph.c', 'tour_file.c', 'tsplib.c')
