mpi_sources = files('world.c')
liblehr_mpi = library(
  'lehr_mpi',
  mpi_sources,
  dependencies: [lehr_dep, mpi],
  include_directories: private_include,
  gnu_symbol_visibility: 'hidden',
  override_options: c17,
  soversion: soversion,
  install: true,
  install_rpath: '$ORIGIN',
)
lehr_mpi_dep = declare_dependency(link_with: liblehr_mpi, dependencies: [lehr_dep, mpi])
meson.override_dependency('lehr-mpi', lehr_mpi_dep)

if jansson.found()
  executable(
    'lehr-mpi',
    'main.c',
    mpi_sources,
    dependencies: [cli_dep, mpi],
    override_options: c17,
    install: true,
  )
endif
