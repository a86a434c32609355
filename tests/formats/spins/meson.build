unit_tests += {'spins_files': files('test_spin_files.c')}
