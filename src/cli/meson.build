# Each family's folder adds to these three.
cli_sources = files(
  'commands.c',
  'dispatch.c',
  'document.c',
  'flags.c',
  'help.c',
  'ladder.c',
  'paths.c',
  'progress.c',
  'publish.c',
  'saved.c',
  'score.c',
  'several.c',
  'signals.c',
  'solution.c',
  'solve.c',
  'status.c',
  'summary.c',
  'tools.c',
  'trials.c',
)
cli_dependencies = [jansson, libm, dependency('threads')]
cli_arguments = libcsv.found() ? ['-DLEHR_HAVE_CSV'] : []
foreach family : ['constrained', 'spins', 'tour', 'assignment', 'queens', 'function', 'network']
  subdir(family)
endforeach

# Linked statically, so that the installed command runs from any prefix.
cli_objects = static_library(
  'cli',
  cli_sources,
  c_args: cli_arguments,
  dependencies: cli_dependencies,
  include_directories: private_include,
  override_options: c17,
)
cli_dep = declare_dependency(link_with: cli_objects, dependencies: [cli_dependencies, lehr_private])
lehr_command = executable(
  'lehr',
  'main.c',
  dependencies: cli_dep,
  override_options: c17,
  install: true,
)
