executable('call_c', 'call.c', dependencies: [lehr_dep, libm])
executable('spawn', 'spawn.c')
if fortran
  executable('call_fortran', 'call.f90', dependencies: lehr_fortran_dep)
endif
