gsl = dependency('gsl')
