# With the limited API, one build serves every Python from 3.10 on. Free-threaded Python has none.
is_free_threaded = '@0@'.format(python.get_variable('Py_GIL_DISABLED', 0)) == '1'

# The library is linked in, so a wheel needs no install of it.
python.extension_module(
  '_core',
  extension_sources,
  c_args: is_free_threaded ? [] : ['-DPy_LIMITED_API=0x030a0000'],
  dependencies: [python_headers.as_system(), lehr_private],
  link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
  gnu_symbol_visibility: 'hidden',
  override_options: c17,
  install: get_option('wheel'),
  subdir: 'lehr',
)

package = files(
  '__init__.py',
  '_answer_panels.py',
  '_arrays.py',
  '_axes.py',
  '_builder.py',
  '_compiled.py',
  '_constrained.py',
  '_constraints.py',
  '_core.pyi',
  '_dual_annealing.py',
  '_fit.py',
  '_frames.py',
  '_functions.py',
  '_jobs.py',
  '_labels.py',
  '_measured_panels.py',
  '_moves.py',
  '_network.py',
  '_optimizer.py',
  '_permutations.py',
  '_polynomials.py',
  '_result.py',
  '_revision.py',
  '_run_panels.py',
  '_sampler.py',
  '_solve.py',
  '_sources.py',
  '_spins.py',
  '_tables.py',
  '_terms.py',
  '_variables.py',
  '_workers.py',
  'plot.py',
  'py.typed',
)
if get_option('wheel')
  python.install_sources(package, subdir: 'lehr')
else
  # With these copies the package can be imported from the build folder.
  foreach source : package
    import('fs').copyfile(source)
  endforeach
endif
