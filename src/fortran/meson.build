# Static, because a compiler's modules and its symbols for them suit that compiler alone.
fortran_modules = [
  'lehr_c',
  'lehr_settings',
  'lehr_states',
  'lehr_results',
  'lehr_solving',
  'lehr_files',
  'lehr_callbacks',
  'lehr_functions',
  'lehr_moves',
  'lehr_spins',
  'lehr_permutations',
  'lehr_networks',
  'lehr_models',
  'lehr',
]
fortran_sources = []
foreach module : fortran_modules
  fortran_sources += files(module + '.f90')
endforeach
fc = meson.get_compiler('fortran')
liblehr_fortran = static_library(
  'lehr_fortran',
  fortran_sources,
  # Local arrays go on the stack, so that solves may run at once. Callbacks ignore some arguments.
  fortran_args: fc.get_supported_arguments('-frecursive', '-Wno-unused-dummy-argument'),
  override_options: ['fortran_std=f2018'],
  install: true,
)
lehr_fortran_dep = declare_dependency(
  link_with: liblehr_fortran,
  include_directories: liblehr_fortran.private_dir_include(),
  dependencies: lehr_dep,
)
meson.override_dependency('lehr-fortran', lehr_fortran_dep)
