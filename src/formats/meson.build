library_sources += files('numbers.c', 'scanner.c')
foreach family : ['spins', 'tour', 'assignment', 'table', 'constrained']
  subdir(family)
endforeach
