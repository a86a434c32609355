gsl = dependency('gsl')
subdir('harness')
