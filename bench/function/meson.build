function_suite = shared_library(
  'function_suite',
  files('lehr.c', 'nlopt.c', 'siman.c', 'suite.c'),
  dependencies: [gsl, lehr_dep, libm, dependency('nlopt')],
  name_prefix: '',
)
shared_module(
  'gensa',
  files('gensa.c'),
  link_with: function_suite,
  include_directories: public_include,
  name_prefix: '',
)
