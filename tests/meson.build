test_arguments = library_arguments + ['-DLEHR_TESTS="@0@"'.format(meson.current_source_dir())]
test_support = declare_dependency(
  link_with: static_library(
    'support',
    files('support/promises.c', 'support/ring.c', 'support/support.c'),
    c_args: test_arguments,
    dependencies: [cmocka, lehr_private],
    build_by_default: false,
  ),
  dependencies: [cmocka, lehr_private],
  include_directories: '.',
)

# Each folder adds a name and its sources.
unit_tests = {'scanner': files('formats/test_scanner.c')}
subdir('engine')
foreach model : ['custom', 'spins', 'tour', 'assignment', 'queens', 'function', 'network', 'constrained']
  subdir('models' / model)
endforeach
foreach family : ['spins', 'tour', 'assignment', 'table', 'constrained']
  subdir('formats' / family)
endforeach

small_models = files('models/constrained/small_models.c')
unit_tests += {
  'builder': files('models/constrained/test_builder.c'),
  'quadratic': files('models/constrained/test_quadratic.c') + small_models,
  'real_polish': files('models/constrained/test_polish.c') + small_models,
  'presolve': files('models/constrained/test_presolve.c') + small_models,
}

catalogue = files('solid/catalogue.c')
fuzz_targets = files('fuzz/targets.c') + catalogue
unit_tests += {
  'allocations': files('solid/test_allocations.c') + catalogue,
  'endurance': files('solid/test_endurance.c') + catalogue,
}
wrapped = []
foreach name : ['malloc', 'calloc', 'realloc', 'reallocarray', 'aligned_alloc', 'strdup', 'vasprintf']
  wrapped += '-Wl,--wrap=' + name
endforeach
extras = {'allocations': declare_dependency(link_args: wrapped)}
if jansson.found()
  unit_tests += {'findings': files('fuzz/test_findings.c') + fuzz_targets}
  extras += {'findings': cli_dep}
  if cc.get_id() == 'clang'
    executable(
      'fuzzer',
      'fuzz/fuzzer.c',
      fuzz_targets,
      c_args: test_arguments,
      link_args: '-fsanitize=fuzzer',
      dependencies: [test_support, cli_dep],
      build_by_default: false,
    )
  endif
endif

foreach name, sources : unit_tests
  program = executable(
    'test_' + name,
    sources,
    c_args: test_arguments,
    dependencies: [test_support, extras.get(name, [])],
    build_by_default: false,
  )
  test(name, program, timeout: 300)
endforeach

# tests/mpi/test_mpi.py starts this one, under mpirun.
if mpi.found()
  executable(
    'ranks',
    'mpi/ranks.c',
    mpi_sources,
    dependencies: [test_support, mpi],
    build_by_default: false,
  )
endif

executable('ring_job', 'support/ring_job.c', dependencies: test_support, build_by_default: false)
