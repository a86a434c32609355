foreach part : ['calls', 'constraints', 'fit', 'problem', 'sampling', 'search', 'units', 'workers']
  unit_tests += {'function_' + part: files('test_' + part + '.c', 'landscape.c')}
endforeach
foreach part : ['journal', 'optimizer']
  unit_tests += {'function_' + part: files('test_' + part + '.c')}
endforeach
