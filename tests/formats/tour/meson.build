unit_tests += {'tour_files': files('test_tour_files.c'), 'markers': files('test_markers.c')}
