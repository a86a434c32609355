project(
  'lehr',
  'c',
  version: '0.2.0',
  meson_version: '>=1.0',
  default_options: ['c_std=c17', 'buildtype=release', 'warning_level=2', 'default_library=both'],
)

cc = meson.get_compiler('c')
# No fused multiply-add: one seed must give one result on every target.
add_project_arguments(
  '-D_GNU_SOURCE',
  '-ffp-contract=off',
  '-fno-math-errno',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wmissing-prototypes',
  '-Wvla',
  language: 'c',
)

# Raised whenever a public struct grows, so that no program runs with a library it does not fit.
soversion = 1

# As a subproject, lehr would otherwise inherit its parent's standard.
c17 = ['c_std=c17']

public_include = include_directories('include')
private_include = include_directories('include', 'src')

subdir('src')

cmocka = dependency('cmocka', required: get_option('tests').disable_auto_if(meson.is_subproject()))
if cmocka.found()
  subdir('tests')
endif
if get_option('bench')
  subdir('bench')
endif

summary(
  {
    'command': jansson.found(),
    'CSV tables (libcsv)': libcsv.found(),
    'MPI': mpi.found(),
    'Fortran module': fortran,
    'Python package': python_headers.found(),
  },
  bool_yn: true,
)
