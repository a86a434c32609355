unit_tests += {'qaplib': files('test_qaplib.c')}
