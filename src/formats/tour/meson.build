library_sources += files('cities.c', 'city_table.c', 'distances.c', 'graph.c', 'numbered.c', 'points.c', 'tour_file.c', 'tsplib.c')
