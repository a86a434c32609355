"""Functions of real, whole and categorical variables."""

import contextlib
import dataclasses
import math
import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _workers
from ._arrays import Path, Reals, scalar, shaped, vector
from ._compiled import compiled, failures_raised
from ._constraints import Constraints
from ._result import Result
from ._revision import revision
from ._solve import Observe, in_whole_steps, observer, solve, warn_of_one_thread
from ._variables import Bounds, Variables
from ._workers import Team, Workers


def files(
    options: dict[str, Any], fingerprint: str | None, log_file: Path | None, *watched: object
) -> dict[str, Any]:
    """As part of the spec that _core.function takes. Without a fingerprint, a log is held to the
    `watched` code and data."""
    if options.get("checkpoint") is not None and fingerprint is None:
        raise ValueError(
            "a checkpoint needs a fingerprint: any text that tells this function and its data "
            "from others"
        )
    if log_file is None:
        return {"fingerprint": fingerprint}
    identity = revision(*watched) if fingerprint is None else 0
    return {"fingerprint": fingerprint, "log_file": os.fsencode(log_file), "revision": identity}


def solve_interpreted(
    problem: _core.Problem, options: dict[str, Any], variables: Variables, team: Team | None
) -> Result:
    def describe(result: Result) -> None:
        variables.describe(result)
        if team is not None and team.are_threads:
            result.threads = team.size

    # A checkpoint can only be saved between evaluations, but Ctrl-C ends workers at once.
    if options.get("checkpoint") is None or team is not None:
        return solve(problem, options, describe)
    return in_whole_steps(problem, lambda: solve(problem, options, describe))


@dataclasses.dataclass
class _Objective:
    """A Python function with its constraints. It can be pickled if they can."""

    fun: Any
    args: tuple[Any, ...]
    jac: Any
    vectorized: bool
    variables: Variables
    constraints: Constraints | None  # if their values go with each of the function's

    def _answer(self, x: Reals) -> tuple[Any, list[Reals]]:
        """The function's value, and then the constraints', at a point or at columns of points."""
        found = self.fun(self.variables.decode(x), *self.args)
        if self.jac is True:
            found, _ = found
        if self.constraints is None:
            return found, []
        if not self.constraints.returned:
            return found, self.constraints.values(x)
        if not (isinstance(found, tuple | list) and len(found) == 2 and found[1] is not None):
            raise ValueError(
                "with constraint_bounds, the function must return (value, constraints)"
            )
        shape = self.constraints.returned, *x.shape[1:]
        own = shaped(found[1], "the function's constraints", shape)
        return found[0], [own, *self.constraints.values(x)]

    def rows(self, points: Reals) -> Reals:
        """For a vectorized function, a row of values for each row of `points`."""
        found, others = self._answer(points.T)
        what = f"the answer for {len(points)} points, which are the columns of x,"
        values = vector(found, what, len(points))
        return np.vstack((values, *others)).T.copy() if others else values.reshape(-1, 1)

    def __call__(self, x: Reals) -> Reals:
        if self.vectorized:
            return self.rows(x[None]).ravel()
        found, others = self._answer(x)
        return np.concatenate(([scalar(found)], *others))


class _Interpreted:
    """The library's callbacks for a Python function. Each call gets an array of its own."""

    def __init__(self, objective: _Objective) -> None:
        self.objective = objective
        self.fun, self.args, self.n = objective.fun, objective.args, len(objective.variables)
        self.decode = objective.variables.decode
        self.rows: _workers.Evaluate | None = objective.rows if objective.vectorized else None
        self.watch: Callable[[Reals, Sequence[float]], None] | None = None
        self.is_plain = not objective.variables.categories

    def value(self, point: bytearray) -> float:
        x = np.frombuffer(point)
        if self.watch is None and self.is_plain:
            return scalar(self.fun(x, *self.args))
        found = scalar(self.fun(self.decode(x), *self.args))
        if self.watch is not None:
            self.watch(x, [found])
        return found

    def constrained(self, point: bytearray) -> tuple[float, Reals]:
        x = np.frombuffer(point)
        row = self.objective(x)
        if self.watch is not None:
            self.watch(x, row.tolist())
        return row[0], row[1:]

    def batch(self, points: bytearray) -> Reals:
        assert self.rows is not None
        given = np.frombuffer(points).reshape(-1, self.n)
        found = self.rows(given)
        if self.watch is not None:
            for x, row in zip(given, found.tolist(), strict=True):
                self.watch(x, row)
        return found

    def gradient(self, point: bytearray) -> tuple[float, Reals]:
        x, jac = np.frombuffer(point), self.objective.jac
        if jac is True:
            found, slopes = self.fun(self.decode(x), *self.args)
            found = scalar(found)
            if self.watch is not None:
                self.watch(x, [found])
        else:
            slopes = vector(jac(self.decode(x), *self.args), "the gradient", self.n).copy()
            found = self.batch(point)[0, 0] if self.objective.vectorized else self.value(point)
        return found, vector(slopes, "the gradient", self.n)

    def callbacks(self) -> dict[str, Any]:
        jac = self.objective.jac
        callbacks: dict[str, Any] = {"gradient": self.gradient if jac else None}
        if self.rows is not None:
            callbacks["batch"] = self.batch
        elif self.objective.constraints is not None:
            callbacks["constrained"] = self.constrained
        elif jac is not True:
            callbacks["value"] = self.value
        return callbacks


def _watcher(
    problem: _core.Problem,
    callback: Callable[[NDArray[Any], float], object],
    constraints: Constraints,
    tolerance: float | None,
    sign: int,
) -> Callable[[Reals, Sequence[float]], None]:
    best = math.inf

    def watch(x: Reals, row: Sequence[float]) -> None:
        nonlocal best
        if not -math.inf < sign * row[0] < best:
            return
        if len(constraints):
            values = np.array(row[1:]) if row[1:] else constraints.at(x)
            if not constraints.hold(values, tolerance):
                return
        best = sign * row[0]
        if callback(constraints.variables.decode(x), row[0]):
            best = -math.inf
            _core.cancel(problem)

    return watch


def _checked_jac(jac: Any, vectorized: bool, constraints: Constraints) -> Any:
    if jac is True and vectorized:
        raise TypeError("with vectorized, jac must be a function of its own")
    if not (jac is True or not jac or callable(jac)):
        raise TypeError(f"jac must be a function or True, not {jac!r}")
    if jac and constraints.returned:
        raise TypeError("jac does not go with constraint_bounds: give constraints")
    return jac


def minimize(
    fun: Callable[..., Any] | object,
    bounds: Bounds,
    args: Sequence[Any] | None = None,
    *,
    x0: ArrayLike | None = None,
    jac: Callable[..., Any] | bool | object = None,
    constraints: object = None,
    constraint_bounds: ArrayLike | None = None,
    constraint_tolerance: float | None = None,
    vectorized: bool | None = None,
    workers: Workers | None = None,
    integrality: ArrayLike | None = None,
    log: ArrayLike | None = None,
    callback: Callable[[NDArray[Any], float], object] | None = None,
    observe: Observe | None = None,
    thread_safe: bool | None = None,
    expensive: bool | None = None,
    fingerprint: str | None = None,
    log_file: Path | None = None,
    **options: Any,
) -> Result:
    """Seeks the global minimum of fun(x, *args) within bounds.

    Args:
        fun: A Python function, or a compiled `double (double *x, size_t n, void *user)`.
        bounds: SciPy's Bounds, or a list or dict that has for each variable a (low, high) pair, a
            set or range of allowed numbers, or a list of categories such as ["steel", "oak"].
        x0: Where to start.
        jac: A function that gives the gradient, or True if fun returns (value, gradient).
        constraints: One or a list of SciPy's NonlinearConstraint, LinearConstraint and dicts.
        constraint_bounds: A (low, high) pair for each constraint, if fun itself returns
            (value, constraints).
        constraint_tolerance: How far a feasible point may pass a constraint's bound.
        vectorized: fun and the constraints take points as the columns of x.
        workers: A number of processes (-1 for all CPUs), or a function like `map`.
        integrality: Which variables are whole numbers: flags, or their names.
        log: Which variables to search on a logarithmic scale: likewise.
        callback: Called as callback(x, value) at each new feasible best. True stops the run.
        observe: With measure=True, functions of x by name, whose averages are to be reported.
        thread_safe: fun may run on several threads. For a compiled one, `threads` says so too.
        expensive: A call takes milliseconds or more, so the default budget is small and no
            point is evaluated twice. This is the default on several workers or Python threads.
        fingerprint: Text that names the function and its data, for a checkpoint or a log.
        log_file: A CSV file that keeps every evaluation. A later run repeats none of them.
        **options: Any of lehr.OPTIONS, and `progress`.
    """
    variables = Variables(bounds, integrality, log)
    spec = variables.spec()
    variables.take_start(x0, options)
    options["observe"] = observer(
        observe, lambda x: variables.decode(np.frombuffer(x)), len(variables)
    )
    limits = Constraints(constraints, constraint_bounds, variables, bool(vectorized))
    spec |= limits.spec(constraint_tolerance) | {"expensive": expensive}
    if not isinstance(args, tuple | list):
        args = () if args is None else (args,)
    spec |= files(options, fingerprint, log_file, fun, args, limits.definitions())

    if (value := compiled(fun)) is not None:
        gradient = compiled(jac, gradient=True)
        if args or vectorized or callback or limits.returned or (jac and not gradient):
            raise TypeError(
                "a compiled function takes no args, vectorized, callback, constraint_bounds or "
                "Python jac"
            )
        _share_threads(workers, options)
        if expensive and workers is not None:
            spec["workers"] = options["threads"]
        if limits.blocks:
            warn_of_one_thread(options)
        if thread_safe is None:
            thread_safe = options.get("threads") is not None
        callbacks = {"value": value, "gradient": gradient, **limits.callbacks()}
        problem = _core.function(callbacks, spec | {"thread_safe": thread_safe})
        with failures_raised():
            return solve(problem, options, variables.describe)

    together = limits if len(limits) and not jac else None
    jac = _checked_jac(jac, bool(vectorized), limits)
    python = _Interpreted(_Objective(fun, tuple(args), jac, bool(vectorized), variables, together))
    with contextlib.ExitStack() as stack:
        team = stack.enter_context(_workers.chosen(python.objective, workers, thread_safe, options))
        if team is not None:
            python.rows = team.evaluate
            spec |= team.spec(expensive)
        callbacks = python.callbacks() | ({} if together else limits.callbacks())
        problem = _core.function(callbacks, spec)
        if callback is not None:
            sign = -1 if options.get("maximize") else 1
            python.watch = _watcher(problem, callback, limits, constraint_tolerance, sign)
            # The watcher holds the problem: a cycle that the collector cannot see.
            stack.callback(setattr, python, "watch", None)
        return solve_interpreted(problem, options, variables, team)


def _share_threads(workers: Workers | None, options: dict[str, Any]) -> None:
    """A compiled function's workers are the library's threads."""
    if callable(workers):
        raise TypeError("a compiled function runs on threads: give workers as a count")
    if workers is not None:
        if options.get("threads") is not None:
            raise TypeError("give workers or threads, not both")
        options["threads"] = _workers.count(workers)
