install_headers('../../include/lehr.h')
install_subdir('../../include/lehr', install_dir: get_option('includedir'))

pkgconfig = import('pkgconfig')
pkgconfig.generate(liblehr, description: 'Parallel simulated annealing')
if mpi.found()
  install_headers('../../include/lehr_mpi.h')
  # MPI's own flags come from the user's mpicc.
  pkgconfig.generate(
    name: 'lehr-mpi',
    description: 'lehr over MPI',
    libraries: ['-L${libdir}', '-llehr_mpi'],
    requires: liblehr,
  )
endif
if fortran
  # Meson does not install modules. It has the compiler leave them in the library's own folder.
  foreach module : fortran_modules
    custom_target(
      command: ['cp', liblehr_fortran.full_path() + '.p' / module + '.mod', '@OUTPUT@'],
      depends: liblehr_fortran,
      output: module + '.mod',
      install: true,
      install_dir: get_option('includedir') / 'lehr',
    )
  endforeach
  pkgconfig.generate(
    name: 'lehr-fortran',
    description: 'The Fortran module of lehr',
    libraries: ['-L${libdir}', '-llehr_fortran'],
    subdirs: 'lehr',
    requires: liblehr,
  )
endif

cmake_values = {
  'VERSION': meson.project_version(),
  'LIBDIR': get_option('prefix') / get_option('libdir'),
  'INCLUDEDIR': get_option('prefix') / get_option('includedir'),
  'KIND': get_option('default_library') == 'static' ? 'STATIC' : 'SHARED',
  'TABLES': libcsv.found() ? 'ON' : 'OFF',
  'MPI': mpi.found() ? 'ON' : 'OFF',
  'FORTRAN': fortran ? 'ON' : 'OFF',
}
foreach name : ['lehrConfig.cmake', 'lehrConfigVersion.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: cmake_values,
    install_dir: get_option('libdir') / 'cmake/lehr',
  )
endforeach

# Both are written from the command's own tables, so neither can fall behind it.
if jansson.found() and meson.can_run_host_binaries()
  foreach source, product : {
    'manual': ['lehr.1', get_option('mandir') / 'man1'],
    'completion': ['lehr', get_option('datadir') / 'bash-completion/completions'],
  }
    custom_target(
      source,
      command: executable(
        'write_' + source,
        source + '.c',
        dependencies: cli_dep,
        override_options: c17,
      ),
      capture: true,
      output: product[0],
      install: true,
      install_dir: product[1],
    )
  endforeach
endif
