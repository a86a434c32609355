"""Models with constraints: files, dimod's models, and SciPy's milp."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _solve
from ._arrays import Path, Reals, is_path, is_sparse, reals, source
from ._builder import OBJECTIVE, Builder
from ._labels import are_all, arrange_starts
from ._polynomials import from_polynomial, from_quadratic
from ._result import Result
from ._solve import refuse, warn
from ._sources import is_bqm
from ._spins import qubo


def _read_start(problem: _core.Problem, options: dict[str, Any]) -> None:
    start = options.get("start")
    if is_path(start):
        options["start"] = np.frombuffer(_core.read_solution(problem, source(start)))
    elif start is not None or options.get("starts") is not None:
        arrange_starts(options, _core.problem_fields(problem)["names"], math.nan)


def solve(model: Path | object, *, format: str | None = None, **options: Any) -> Result:
    """Solves a model with constraints, whole or real variables, or terms of any degree.

    The result has `x` with its `names`, `feasible`, and the names of any `violated` rows.

    Args:
        model: An LP, MPS, OPB, CNF or WCNF file; a model or a BinaryPolynomial of dimod; or a dict
            {(u, v, w): coefficient} of products of bits.
        format: "lp", "mps", "opb", "cnf" or "wcnf", if the file's name does not tell.
        **options: Any of lehr.OPTIONS, and `progress`. `start` may be a dict that gives some of
            the variables by name, or for a file a .sol file.
    """
    if is_path(model):
        problem = _core.read_constrained(source(model), format)
        _read_start(problem, options)
        return _solve.solve(problem, options)
    refuse("a model in memory", format=format)
    if is_bqm(model):
        return qubo(model, **options)
    if isinstance(model, Mapping):
        made = from_polynomial(model)
    elif hasattr(model, "variables") and hasattr(model, "lower_bound"):
        made = from_quadratic(model)
    else:
        raise TypeError(
            f"lehr.solve takes a file, a dimod model or a dict of terms, not {type(model).__name__}"
            ": have the model write an LP or MPS file, or give its arrays to lehr.milp"
        )
    made.arrange(options)
    return _solve.solve(made.problem, options, made.describe)


def _spread(given: Any, name: str, length: int) -> Reals:
    values = reals(given, name).ravel()
    if len(values) not in (1, length):
        raise ValueError(f"{name} must have 1 or {length} values, not {len(values)}")
    if np.isnan(values).any():
        raise ValueError(f"{name} has a NaN or None: for no bound, give np.inf or -np.inf")
    return np.broadcast_to(values, length)


def _is_bound(given: Any) -> bool:
    return are_all(Real, given) if isinstance(given, tuple | list) else not hasattr(given, "lb")


def _linear_constraints(given: Any) -> list[tuple[Any, ...]]:
    """Each as (A, lb, ub). SciPy takes such a tuple, a LinearConstraint, or a list of either."""
    if given is None:
        return []
    is_one = hasattr(given, "lb") or (len(given) == 3 and _is_bound(given[1]))
    listed = [given] if is_one else given
    return [(each.A, each.lb, each.ub) if hasattr(each, "lb") else tuple(each) for each in listed]


def _add_rows(builder: Builder, matrix: Any, lower: Any = -np.inf, upper: Any = np.inf) -> None:
    if is_sparse(matrix):
        entries = matrix.tocoo()
        shape, rows, columns, values = entries.shape, entries.row, entries.col, entries.data
    else:
        dense = np.atleast_2d(reals(matrix, "A"))
        shape, (rows, columns) = dense.shape, np.nonzero(dense)
        values = dense[rows, columns]
    if shape[1:] != builder.lower.shape:
        raise ValueError(f"A must have a column for each of c's {len(builder.lower)}, not {shape}")
    first = builder.add_rows(_spread(lower, "lb", shape[0]), _spread(upper, "ub", shape[0]))
    builder.add_terms(rows + first, columns[:, None], values)


def _milp_options(scipys: Mapping[str, Any] | None, own: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in (scipys or {}).items() if value is not None}
    if (limit := given.pop("time_limit", math.inf)) != math.inf:
        given["time"] = limit
    given.pop("presolve", None)  # which changes no answer
    if not given.get("disp"):
        given.pop("disp", None)
    if ignored := [name for name in given if name not in _core.OPTIONS]:
        warn(f"lehr.milp ignores {', '.join(ignored)}")
    known = {name: value for name, value in given.items() if name not in ignored}
    return known | {
        name: value for name, value in own.items() if value is not None or name not in known
    }


def _in_milps_style(result: Result) -> None:
    result.update(mip_node_count=0, mip_dual_bound=None, mip_gap=None)
    result.x, result.fun = reals(result.x, "x"), float(result.fun)
    result.pop("names", None)
    result.violated = [int(row[1:]) for row in result.get("violated", ())]
    result.status = 0 if result.success else 1  # SciPy's 2 would claim a proof
    if not result.feasible:
        result.x = result.fun = None
    elif "may be unbounded" in result.get("warning", ""):
        result.update(status=3, success=False, message=result.warning)
    elif result.stop != "solved":
        result.message += ", with a feasible solution that is not proved optimal"


def milp(
    c: ArrayLike,
    *,
    integrality: ArrayLike | None = None,
    bounds: object = None,
    constraints: object = None,
    options: Mapping[str, Any] | None = None,
    **keywords: Any,
) -> Result:
    """Takes the place of scipy.optimize.milp: minimises c @ x, with lb <= A @ x <= ub.

    `success` says that x is feasible, not that it is optimal. Without a feasible point, `x` and
    `fun` are None, `solution` is the nearest to one, and `violated` numbers the rows it breaks.
    `status` is 3 if x ran off towards infinity.
    `options` may hold SciPy's `time_limit`. Other keywords are any of lehr.OPTIONS, and `progress`.
    """
    costs = np.atleast_1d(reals(c, "c"))
    if costs.ndim != 1 or not costs.size or not np.isfinite(costs).all():
        raise ValueError("c must be a list of one or more finite numbers")
    n = len(costs)
    kinds = _spread(0 if integrality is None else integrality, "integrality", n)
    for kind in kinds[(kinds != 0) & (kinds != 1)][:1]:
        raise ValueError(
            f"integrality must be 0 or 1, not {kind:g}: lehr has no semi-continuous variables"
        )
    ends: Any = (0, np.inf) if bounds is None else bounds
    if hasattr(ends, "lb"):
        ends = ends.lb, ends.ub
    if len(ends) != 2:
        raise ValueError("bounds must be SciPy's Bounds, or a pair (lb, ub)")
    lower, upper = (_spread(end, "bounds", n) for end in ends)
    builder = Builder(lower, upper, kinds == 1, np.zeros(n, bool))
    builder.add_terms(OBJECTIVE, np.arange(n)[:, None], costs)
    for constraint in _linear_constraints(constraints):
        _add_rows(builder, *constraint)
    return _solve.solve(builder.finish(), _milp_options(options, keywords), _in_milps_style)
