unit_tests += {'custom': files('test_custom.c')}
