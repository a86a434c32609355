# Built for the limited API, it serves every Python from 3.10 on. Older versions of Meson cannot
# name it so, but still hold it to that API.
api = {'c_args': '-DPy_LIMITED_API=0x030a0000'}
if meson.version().version_compare('>=1.3')
  api = {'limited_api': '3.10'}
endif

# The library is linked in, so a wheel needs no install of it.
python.extension_module(
  '_core',
  extension_sources,
  dependencies: [python_headers.as_system(), lehr_private],
  link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
  gnu_symbol_visibility: 'hidden',
  override_options: c17,
  install: get_option('wheel'),
  subdir: 'lehr',
  kwargs: api,
)

package = files(
  '__init__.py',
  '_arrays.py',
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
  '_moves.py',
  '_network.py',
  '_optimizer.py',
  '_permutations.py',
  '_polynomials.py',
  '_result.py',
  '_revision.py',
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
