unit_tests += {'custom': files('test_custom.c')}
unit_tests += {'speculation': files('test_speculation.c')}
