library_sources += files('numbers.c', 'scanner.c')
foreach family : ['spins', 'tour', 'assignment', 'table']
  subdir(family)
endforeach
