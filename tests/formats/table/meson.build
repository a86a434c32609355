if libcsv.found()
  unit_tests += {'table': files('test_table.c')}
endif
