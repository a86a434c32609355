gsl = dependency('gsl')
subdir('harness')
subdir('tours')
subdir('function')
