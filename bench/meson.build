gsl = dependency('gsl')
subdir('harness')
subdir('tours')
