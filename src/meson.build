libm = cc.find_library('m', required: false)
libcsv = cc.find_library('csv', has_headers: ['csv.h'], required: get_option('tables'))
library_dependencies = [
  libm,
  libcsv,
  dependency('threads'),
  dependency('openmp'),
  dependency('hwloc', version: '>=2.5'),
  dependency('zlib'),
]
library_arguments = ['-DLEHR_VERSION="@0@"'.format(meson.project_version())]
if libcsv.found()
  library_arguments += '-DLEHR_HAVE_CSV'
endif

# Each folder adds to these. Kernel sources are compiled once per SIMD target.
library_sources = []
kernel_sources = []
subdir('support')
subdir('machine')
subdir('engine')
subdir('checkpoint')
subdir('formats')
foreach model : ['custom', 'spins', 'tour', 'assignment', 'queens', 'function', 'network', 'constrained']
  subdir('models' / model)
endforeach

simd_targets = {'baseline': ['-DLEHR_VECTOR_BYTES=16']}
if host_machine.cpu_family() == 'x86_64'
  simd_targets += {
    'avx2': ['-DLEHR_VECTOR_BYTES=32', '-mavx2'],
    'avx512': ['-DLEHR_VECTOR_BYTES=64', '-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl'],
  }
endif
kernels = []
if kernel_sources.length() > 0
  foreach target, arguments : simd_targets
    kernels += static_library(
      'kernels_' + target,
      kernel_sources,
      c_args: arguments + ['-DLEHR_TARGET=' + target],
      include_directories: private_include,
      gnu_symbol_visibility: 'hidden',
      override_options: c17,
    )
  endforeach
endif

# Tests and benchmarks link this directly, to reach the private functions.
lehr_objects = static_library(
  'lehr_objects',
  library_sources,
  c_args: library_arguments,
  link_whole: kernels,
  dependencies: library_dependencies,
  include_directories: private_include,
  gnu_symbol_visibility: 'hidden',
  override_options: c17,
)
lehr_private = declare_dependency(
  link_with: lehr_objects,
  dependencies: library_dependencies,
  include_directories: private_include,
)

liblehr = library(
  'lehr',
  link_whole: lehr_objects,
  dependencies: library_dependencies,
  soversion: soversion,
  install: not get_option('wheel'),
)
lehr_dep = declare_dependency(link_with: liblehr, include_directories: public_include)
meson.override_dependency('lehr', lehr_dep)

# A parent project gets the library alone, unless it asks for more.
wanted = {}
foreach part : ['command', 'mpi', 'fortran', 'python']
  wanted += {part: get_option(part).disable_auto_if(meson.is_subproject())}
endforeach

# The command is left out only on request, never for want of jansson.
jansson = dependency('jansson', required: wanted['command'].allowed() ? true : wanted['command'])
if jansson.found()
  subdir('cli')
endif

mpi = dependency(get_option('mpi_package'), required: wanted['mpi'])
if mpi.found()
  subdir('mpi')
endif

fortran = add_languages('fortran', native: false, required: wanted['fortran'])
if fortran
  subdir('fortran')
endif

python = import('python').find_installation('python3', pure: false, required: wanted['python'])
python_headers = dependency('', required: false)
if python.found()
  python_headers = python.dependency(version: '>=3.10', required: wanted['python'])
endif
if python_headers.found()
  subdir('python')
endif

if not get_option('wheel')
  subdir('install')
endif
