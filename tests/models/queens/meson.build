unit_tests += {'queens': files('test_queens.c')}
