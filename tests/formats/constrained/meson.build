unit_tests += {'model_files': files('test_model_files.c')}
