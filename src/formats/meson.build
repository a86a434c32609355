library_sources += files('numbers.c', 'reading.c', 'scanner.c', 'text.c')
foreach family : ['graph', 'spins', 'tour', 'assignment', 'table', 'constrained']
  subdir(family)
endforeach
