"""Functions of real variables, and least squares."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Reals, reals, vector
from ._compiled import compiled
from ._result import Result
from ._solve import solve


class ScipyBounds(Protocol):
    @property
    def lb(self) -> Any: ...
    @property
    def ub(self) -> Any: ...


Bounds: TypeAlias = ArrayLike | ScipyBounds


def box(bounds: Any) -> tuple[Reals, Reals]:
    if hasattr(bounds, "lb"):
        bounds = np.column_stack(np.broadcast_arrays(bounds.lb, bounds.ub))
    ends = reals(bounds if hasattr(bounds, "__len__") else list(bounds), "bounds")
    if ends.ndim != 2 or ends.shape[1] != 2:
        raise ValueError(f"bounds must be a (low, high) pair a variable, not of shape {ends.shape}")
    return ends[:, 0].copy(), ends[:, 1].copy()


def scalar(value: Any) -> float:
    if isinstance(value, float):
        return value
    if value is None:
        raise ValueError("the function returned None")
    return float(vector(value, "the function's value", 1)[0])


def _kinds(integrality: ArrayLike, log: ArrayLike, n: int) -> Any:
    kinds = np.zeros(n, np.int32)
    for name, flags, bit in (
        ("integrality", np.asarray(integrality), _core.LEHR_VARIABLE_INTEGER),
        ("log", np.asarray(log), _core.LEHR_VARIABLE_LOG),
    ):
        kinds += np.int32(bit) * ((vector(flags, name, n) if flags.ndim else flags) != 0)
    return kinds


def _settle(options: dict[str, Any], x0: ArrayLike | None, fingerprint: str | None) -> None:
    if options.get("checkpoint") is not None and fingerprint is None:
        raise ValueError(
            "a checkpoint needs a fingerprint: any text that tells this function and its data "
            "from others"
        )
    if x0 is not None:
        if options.get("start") is not None:
            raise TypeError("give x0 or start, not both")
        options["start"] = x0


class _Interpreted:
    """The library's callbacks for a Python function. Each call gets an array of its own."""

    def __init__(self, fun: Any, args: tuple[Any, ...], jac: Any, vectorized: bool, n: int) -> None:
        self.fun, self.args, self.jac, self.vectorized, self.n = fun, args, jac, vectorized, n
        self.watch: Callable[[Reals, float], None] | None = None

    def value(self, point: bytearray) -> float:
        x = np.frombuffer(point)
        if self.watch is None:
            return scalar(self.fun(x, *self.args))
        found = scalar(self.fun(x.copy(), *self.args))
        self.watch(x, found)
        return found

    def batch(self, points: bytearray) -> Reals:
        rows = np.frombuffer(points).reshape(-1, self.n)
        found = vector(
            self.fun(rows.T.copy(), *self.args),
            f"the answer for {len(rows)} points, which are the columns of x,",
            len(rows),
        )
        if self.watch is not None:
            for x, value in zip(rows, found.tolist(), strict=True):
                self.watch(x, value)
        return found

    def gradient(self, point: bytearray) -> tuple[float, Reals]:
        x = np.frombuffer(point)
        if self.jac is True:
            found, slopes = self.fun(x.copy(), *self.args)
            found = scalar(found)
            if self.watch is not None:
                self.watch(x, found)
        else:
            slopes = vector(self.jac(x.copy(), *self.args), "the gradient", self.n).copy()
            found = self.batch(point)[0] if self.vectorized else self.value(point)
        return found, vector(slopes, "the gradient", self.n)

    def callbacks(self) -> tuple[object, object, object, object]:
        if self.jac is True and self.vectorized:
            raise TypeError("with vectorized, jac must be a function of its own")
        if not (self.jac is True or not self.jac or callable(self.jac)):
            raise TypeError(f"jac must be a function or True, not {self.jac!r}")
        return (
            None if self.vectorized or self.jac is True else self.value,
            self.gradient if self.jac else None,
            self.batch if self.vectorized else None,
            None,
        )


def _watcher(
    problem: _core.Problem, callback: Callable[[Reals, float], object], sign: int
) -> Callable[[Reals, float], None]:
    best = math.inf

    def watch(x: Reals, value: float) -> None:
        nonlocal best
        if sign * value < best:
            best = sign * value
            if callback(x.copy(), value):
                best = -math.inf
                _core.cancel(problem)

    return watch


def minimize(
    fun: Callable[..., Any] | object,
    bounds: Bounds,
    args: Sequence[Any] = (),
    *,
    x0: ArrayLike | None = None,
    jac: Callable[..., Any] | bool | object = None,
    vectorized: bool = False,
    integrality: ArrayLike = False,
    log: ArrayLike = False,
    callback: Callable[[Reals, float], object] | None = None,
    thread_safe: bool | None = None,
    expensive: bool = False,
    fingerprint: str | None = None,
    **options: Any,
) -> Result:
    """Seeks the global minimum of fun(x, *args) within bounds.

    Args:
        fun: A Python function, or a compiled `double (double *x, size_t n, void *user)`.
        bounds: A (low, high) pair for each variable, or SciPy's Bounds.
        x0: Where to start.
        jac: A function that gives the gradient, or True if fun returns (value, gradient).
        vectorized: fun takes points as the columns of x, and returns a value for each.
        integrality: Which variables are whole numbers.
        log: Which variables to search on a logarithmic scale.
        callback: Called as callback(x, value) at each new best. A true answer stops the run.
        thread_safe: A compiled function may run on all threads. Giving `threads` says so too.
        expensive: A call takes milliseconds or more, so the default budget should be small.
        fingerprint: Text that names the function and its data, for a checkpoint.
        **options: Any of lehr.OPTIONS, and `progress`.
    """
    lower, upper = box(bounds)
    _settle(options, x0, fingerprint)
    args = tuple(args) if isinstance(args, tuple | list) else (args,)
    python = _Interpreted(fun, args, jac, vectorized, len(lower))
    if (value := compiled(fun)) is None:
        callbacks = python.callbacks()
    else:
        gradient = compiled(jac, gradient=True)
        if args or vectorized or callback or (jac and not gradient):
            raise TypeError("a compiled function takes no args, vectorized, callback or Python jac")
        callbacks = value, gradient, None, None
    if thread_safe is None:
        thread_safe = options.get("threads") is not None
    kinds = _kinds(integrality, log, len(lower))
    problem = _core.function(callbacks, lower, upper, kinds, 0, fingerprint, thread_safe, expensive)
    if callback is not None:
        python.watch = _watcher(problem, callback, -1 if options.get("maximize") else 1)
    try:
        return solve(problem, options)
    finally:
        python.watch = None  # a cycle through the problem, which the collector cannot see


def fit(
    model: Callable[..., ArrayLike],
    xdata: Any,
    ydata: ArrayLike,
    bounds: Bounds | Mapping[str, tuple[float, float]],
    *,
    sigma: ArrayLike = 1.0,
    x0: ArrayLike | None = None,
    integrality: ArrayLike = False,
    log: ArrayLike = False,
    fingerprint: str | None = None,
    **options: Any,
) -> Result:
    """Fits ydata = model(xdata, *parameters) by least squares, with no first guess.

    `bounds` may be a dict, whose keys then name the parameters. Each residual is divided by its
    `sigma`. The result has `standard_errors`, and `fit` with the observed and fitted values.
    """
    names = list(bounds) if isinstance(bounds, Mapping) else []
    lower, upper = box(list(bounds.values()) if isinstance(bounds, Mapping) else bounds)
    _settle(options, x0, fingerprint)
    if isinstance(xdata, list | tuple | np.ndarray):
        xdata = reals(xdata, "xdata")
    observed = reals(ydata, "ydata", 1)
    scale = np.broadcast_to(reals(sigma, "sigma"), observed.shape)
    for row in np.flatnonzero(~(np.isfinite(observed) & np.isfinite(scale) & (scale > 0)))[:1]:
        raise ValueError(
            f"row {row} has ydata {observed[row]} and sigma {scale[row]}: both must be finite, and "
            "sigma above 0"
        )

    def fitted(parameters: Reals) -> Reals:
        if names:
            found = model(xdata, **dict(zip(names, parameters, strict=True)))
        else:
            found = model(xdata, *parameters)
        return vector(found, "the model's answer", len(observed))

    def residuals(point: bytearray) -> Reals:
        return (observed - fitted(np.frombuffer(point))) / scale

    kinds = _kinds(integrality, log, len(lower))
    callbacks = None, None, None, residuals
    problem = _core.function(
        callbacks, lower, upper, kinds, len(observed), fingerprint, False, False
    )
    with np.errstate(all="ignore"):  # a global search is bound to overflow somewhere
        result = solve(problem, options)
        errors, freedom = _core.standard_errors(problem, reals(result.x, "x"))
    result.standard_errors = np.frombuffer(errors)
    result.fit = Result(
        rows=len(observed),
        freedom=freedom,
        residual_deviation=math.sqrt(result.fun / freedom) if freedom > 0 else math.nan,
        columns=Result(x=reals(xdata, "xdata")) if np.shape(xdata) == observed.shape else Result(),
        observed=observed.copy(),
        fitted=fitted(result.x.copy()),
    )
    if names:
        result.names = names
    return result
