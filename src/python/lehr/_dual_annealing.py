"""SciPy's dual_annealing, as an interface to lehr.minimize."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Reals, vector
from ._functions import minimize
from ._result import Result
from ._solve import none_is_default, seed_from, warn
from ._variables import Bounds, box


def _seed(rng: Any, seed: Any) -> int:
    if rng is not None and seed is not None:
        raise TypeError("dual_annealing() takes rng or seed, not both")
    given = seed if rng is None else rng
    if given is None or given is np.random:
        return int(np.random.random() * 2**53)
    if isinstance(given, np.random.RandomState):
        return seed_from(given)
    return seed_from(np.random.default_rng(given))


@none_is_default
def dual_annealing(
    func: Callable[..., Any],
    bounds: Bounds,
    args: Sequence[Any] = (),
    maxiter: int = 1000,
    minimizer_kwargs: Mapping[str, Any] | None = None,
    initial_temp: float = 5230.0,
    restart_temp_ratio: float = 2.0e-5,
    visit: float = 2.62,
    accept: float = -5.0,
    maxfun: float = 1e7,
    rng: Any = None,
    no_local_search: bool = False,
    callback: Callable[[Reals, float, int], object] | None = None,
    x0: ArrayLike | None = None,
    *,
    seed: Any = None,
) -> Result:
    """Takes the place of scipy.optimize.dual_annealing.

    `maxiter` buys the evaluations that SciPy would make, and `maxfun` is a hard limit. lehr sets
    its own temperatures, steps and local search, so it warns of the keywords that tune SciPy's.
    """
    lower, upper = box(bounds)
    n = len(lower)
    if not 0 < restart_temp_ratio < 1:
        raise ValueError(f"restart_temp_ratio must be between 0 and 1, not {restart_temp_ratio}")
    if not (maxiter >= 1 and maxfun >= 1):
        raise ValueError(f"maxiter and maxfun must be at least 1, not {maxiter} and {maxfun}")
    local = dict(minimizer_kwargs or {})
    jac = local.pop("jac", None)
    tuning = {
        "initial_temp": initial_temp != 5230.0,
        "restart_temp_ratio": restart_temp_ratio != 2.0e-5,
        "visit": visit != 2.62,
        "accept": accept != -5.0,
        **{f"minimizer_kwargs[{key!r}]": key != "args" for key in local},
    }
    if ignored := [name for name, changed in tuning.items() if changed]:
        warn(f"lehr.dual_annealing ignores {', '.join(ignored)}", UserWarning)

    # SciPy makes 2 n evaluations an iteration, and a local search of 6 n differenced gradients
    # (from 100 to 1000) on top.
    iterated = 2 * n * maxiter + (0 if no_local_search else min(max(6 * n, 100), 1000) * (n + 1))
    descending, context = False, 0

    def gradient(x: Reals, *args: Any) -> Any:
        nonlocal descending
        descending = True
        return jac(x, *args)

    def value(x: Reals, *args: Any) -> Any:
        nonlocal descending, context
        context, descending = int(descending), False
        return func(x, *args)

    result = minimize(
        value if callable(jac) else func,
        np.column_stack((lower, upper)),
        tuple(args),
        x0=None if x0 is None else np.clip(vector(x0, "x0", n), lower, upper),
        jac=gradient if callable(jac) else jac is True,
        callback=None if callback is None else lambda x, f: callback(x, f, context),
        steps=int(min(maxfun, iterated, 1e18)),
        moves="plain" if no_local_search else None,
        seed=_seed(rng, seed),
    )
    # Scripts match on SciPy's messages.
    if result.stop == "cancelled":
        message = "Callback function requested to stop early by returning True"
    elif maxfun < iterated:
        message = "Maximum number of function call reached during annealing"
    else:
        message = "Maximum number of iteration reached"
    success = result.stop != "cancelled" and maxfun >= iterated
    nit = maxiter if success else int(maxiter * result.nfev / iterated)
    result.update(message=[message], success=success, status=0, nit=nit, nhev=0)
    keys = ("message", "success", "status", "fun", "x", "nit", "nfev", "njev", "nhev")
    # A script can only ask for SciPy's own class if it has imported it.
    kind: type[Result] = getattr(sys.modules.get("scipy.optimize"), "OptimizeResult", Result)
    return kind({key: result[key] for key in keys})
