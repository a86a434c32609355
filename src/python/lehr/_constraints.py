"""Constraints on a function, as SciPy writes them."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Reals, is_sparse, reals, shaped
from ._solve import warn
from ._variables import Variables, box

TOLERANCE = 1e-6  # the library's default: see lehr/function.h
VALUE = "a constraint's value"


@dataclasses.dataclass
class _Linear:
    matrix: Any

    def __call__(self, x: NDArray[Any]) -> Any:
        return self.matrix @ x

    def jacobian(self, x: NDArray[Any]) -> Any:
        return self.matrix


@dataclasses.dataclass
class _Block:
    """lower <= fun(x, *args) <= upper"""

    fun: Callable[..., Any]
    jac: Callable[..., Any] | None
    lower: Any
    upper: Any
    args: tuple[Any, ...] = ()
    count: int = 0
    from_dict: bool = False


def _from_dict(given: Mapping[str, Any]) -> _Block:
    kind = str(given.get("type")).lower()
    if kind not in ("eq", "ineq") or not callable(given.get("fun")):
        raise ValueError("a constraint's dict needs a 'type' of 'eq' or 'ineq', and a 'fun'")
    for key in given.keys() - {"type", "fun", "jac", "args"}:
        raise ValueError(f"a constraint's dict has the unknown key {key!r}")
    args = () if given.get("args") is None else tuple(given["args"])
    return _Block(
        given["fun"], given.get("jac"), 0, 0 if kind == "eq" else np.inf, args, from_dict=True
    )


def _linear_matrix(given: Any, n: int) -> Any:
    matrix = given.tocoo().tocsr() if is_sparse(given) else np.atleast_2d(reals(given, "A"))
    if matrix.ndim != 2 or matrix.shape[1] != n:
        raise ValueError(
            f"a constraint's matrix must have {n} columns, not the shape {matrix.shape}"
        )
    return matrix


def _block(given: Any, n: int) -> _Block:
    if isinstance(given, Mapping):
        return _from_dict(given)
    if not (hasattr(given, "lb") and hasattr(given, "ub")):
        raise TypeError(
            "a constraint must be SciPy's NonlinearConstraint, LinearConstraint or Bounds, or a "
            f"dict, not {given!r}"
        )
    if hasattr(given, "fun"):
        block = _Block(given.fun, given.jac, given.lb, given.ub)
    else:
        linear = _Linear(_linear_matrix(given.A, n) if hasattr(given, "A") else np.eye(n))
        block = _Block(linear, linear.jacobian, given.lb, given.ub, count=linear.matrix.shape[0])
    if np.any(getattr(given, "keep_feasible", False)):
        warn("keep_feasible is ignored: points that break a constraint are evaluated too")
    return block


class Constraints:
    """Those whose values come with the objective's are first, and then the functions' in turn."""

    def __init__(
        self,
        given: Any,
        bounds: ArrayLike | None,
        variables: Variables,
        vectorized: bool = False,
    ) -> None:
        if given is None:
            given = []
        is_one = isinstance(given, Mapping) or not hasattr(given, "__iter__")
        self.blocks = [_block(each, len(variables)) for each in ([given] if is_one else given)]
        self.variables, self.vectorized = variables, vectorized
        lower, upper = (np.zeros(0), np.zeros(0)) if bounds is None else _open_box(bounds)
        self.returned = len(lower)
        for block in self.blocks:
            block.count = block.count or reals(self._call(block, variables.probe()), VALUE).size
            lower = np.append(lower, _ends(block.lower, block.count, -np.inf))
            upper = np.append(upper, _ends(block.upper, block.count, np.inf))
        self.lower, self.upper = lower, upper

    def __len__(self) -> int:
        return len(self.lower)

    def _call(self, block: _Block, x: Reals) -> Any:
        given = x[:, None] if self.vectorized and x.ndim == 1 else x
        found = block.fun(self.variables.decode(given), *block.args)
        if found is None:
            raise ValueError("a constraint's function returned None")
        if block.from_dict and not isinstance(found, float) and np.asarray(found).dtype == bool:
            raise TypeError(
                "a constraint's function returned True or False, and False would count as met: "
                "for a <= b, return b - a"
            )
        return found

    def _values(self, block: _Block, x: Reals) -> Reals:
        found = self._call(block, x)
        if isinstance(found, float) and block.count == x.ndim == 1:  # the usual case, done quickly
            return np.array((found,))
        return shaped(found, VALUE, (block.count, *x.shape[1:]))

    def values(self, x: Reals) -> list[Reals]:
        """Each function's values at a point; or at columns of points, as columns."""
        return [self._values(block, x) for block in self.blocks]

    def at(self, point: Any) -> Reals:
        return np.concatenate(self.values(np.frombuffer(point)))

    def jacobian_at(self, point: bytearray) -> tuple[Reals, Reals]:
        x, rows = np.frombuffer(point), []
        for block in self.blocks:
            assert block.jac is not None
            found = block.jac(self.variables.decode(x), *block.args)
            rows.append(shaped(found, "a constraint's Jacobian", (block.count, len(x))))
        return self.at(point), np.vstack(rows).T.copy()

    def callbacks(self) -> dict[str, Any]:
        """For a function whose own callbacks give none of the constraints' values."""
        if not self.blocks:
            return {}
        has_jacobian = all(callable(block.jac) for block in self.blocks)
        return {
            "constraints": self.at,
            "constraint_jacobian": self.jacobian_at if has_jacobian else None,
        }

    def definitions(self) -> list[Any]:
        """What the values depend on."""
        return [(getattr(block.fun, "matrix", block.fun), block.args) for block in self.blocks]

    def hold(self, values: Reals, tolerance: float | None) -> bool:
        def slack(bounds: Reals) -> Any:
            return tolerance or TOLERANCE * np.maximum(1, np.abs(bounds))

        above = values >= self.lower - slack(self.lower)
        return bool(np.all(above & (values <= self.upper + slack(self.upper))))

    def spec(self, tolerance: float | None) -> dict[str, Any]:
        """As part of the spec that _core.function takes."""
        if tolerance is not None and not tolerance > 0:
            raise ValueError(f"constraint_tolerance must be above 0, not {tolerance}")
        return {
            "constraint_lower": self.lower.tobytes(),
            "constraint_upper": self.upper.tobytes(),
            "constraint_tolerance": tolerance or 0,
        }


def _open_box(bounds: Any) -> tuple[Reals, Reals]:
    """As in SciPy, None leaves a side open."""
    if hasattr(bounds, "lb") or isinstance(bounds, np.ndarray):
        return box(bounds)
    return box([(_ends(low, 1, -np.inf)[0], _ends(high, 1, np.inf)[0]) for low, high in bounds])


def _ends(given: Any, count: int, absent: float) -> Reals:
    ends = reals(absent if given is None else given, "a constraint's bounds").ravel()
    if len(ends) not in (1, count):
        raise ValueError(f"a constraint has {count} values, but {len(ends)} bounds")
    return np.broadcast_to(ends, count)
