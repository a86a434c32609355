foreach part : ['calls', 'fit', 'problem', 'sampling', 'search']
  unit_tests += {'function_' + part: files('test_' + part + '.c', 'landscape.c')}
endforeach
foreach part : ['journal', 'optimizer']
  unit_tests += {'function_' + part: files('test_' + part + '.c')}
endforeach
