project('outside', 'c', 'fortran', default_options: ['c_std=c99'])
lehr = dependency('lehr', fallback: 'lehr', default_options: ['fortran=enabled'])
executable('from_c', 'main.c', dependencies: lehr)
executable('from_fortran', 'main.f90', dependencies: dependency('lehr-fortran'))
