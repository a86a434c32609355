"""dimod's constrained models and polynomials, and plain dicts of terms, as the library's models."""

import dataclasses
import itertools
import math
from collections import defaultdict
from collections.abc import Mapping
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Reals, reals
from ._builder import OBJECTIVE, Builder
from ._labels import Names, are_all, arrange_starts, count_from_zero, in_order, positions
from ._result import Result, in_scipys_style

# dimod has no infinite bounds, and puts these in their place.
UNBOUNDED = {"INTEGER": 2.0**53 - 1, "REAL": 1e30}


@dataclasses.dataclass
class _Soft:
    """A constraint that may be broken, at the cost of weight * violation^power."""

    row: int
    constraint: Any
    weight: float
    power: int

    def signs(self) -> tuple[int, ...]:
        """Of the slack variables that take up its violation."""
        return {"Le": (-1,), "Ge": (1,), "Eq": (-1, 1)}[self.constraint.sense.name]

    def slacks(self, samples: Any) -> list[Reals]:
        excess = self.constraint.lhs.energies(samples) - self.constraint.rhs
        return [np.maximum(-sign * excess, 0) for sign in self.signs()]

    def cost(self, samples: Any) -> Reals:
        return reals(self.weight * sum(self.slacks(samples)) ** self.power, "a penalty")


@dataclasses.dataclass
class Model:
    """A problem, and the way back from its solutions to the user's variables."""

    problem: _core.Problem
    names: Names
    spin: NDArray[np.bool_]  # its length counts slack variables too
    rows: Names = dataclasses.field(default_factory=list)
    objective: Any = None
    soft: list[_Soft] = dataclasses.field(default_factory=list)
    distinct: bool = False  # whether the samples must be, as finals need not

    def arrange(self, options: dict[str, Any]) -> None:
        """Turns the user's starts into the library's."""
        if self.soft and options.get("maximize"):
            raise ValueError("a soft constraint's cost is minimised, so negate the objective")
        self.distinct = bool(options.get("samples"))
        arrange_starts(options, self.names, math.nan)
        for key in ("start", "starts"):
            if options.get(key) is not None:
                given = np.atleast_2d(reals(options[key], key))
                if given.shape[1] != len(self.names):
                    raise ValueError(
                        f"a start needs {len(self.names)} values, not {given.shape[1]}"
                    )
                slacks = (each for soft in self.soft for each in soft.slacks((given, self.names)))
                starts = np.column_stack((given, *slacks))
                options[key] = np.where(self.spin, (starts + 1) / 2, starts)

    def _own(self, solutions: Any) -> Any:
        return np.where(self.spin, 2 * solutions - 1, solutions)[..., : len(self.names)]

    def _objectives(self, solutions: Any) -> Reals:
        """A slack variable may differ from the violation that it takes up."""
        samples = np.atleast_2d(solutions), self.names
        costs = sum(soft.cost(samples) for soft in self.soft)
        return reals(self.objective.energies(samples) + costs, "the objective")

    def describe(self, result: Result) -> None:
        result.x = result.solution = self._own(result.solution)
        result.names = self.names
        # The library names its rows r0, r1 and so on.
        broken = np.array([int(row[1:]) for row in result.violated], int)
        is_hard = ~np.isin(broken, [soft.row for soft in self.soft])
        result.violated = [self.rows[row] for row in broken[is_hard]]
        if self.soft:
            result.violated_by = result.violated_by[is_hard]
            result.feasible = not result.violated
            result.violation = float(result.violated_by.sum())
            in_scipys_style(result)
            result.fun = result.objective = float(self._objectives(result.x)[0])
        if "samples" in result:
            result.samples.solutions = self._own(result.samples.solutions)
            if self.soft:
                self._judge_samples(result.samples)

    def _judge_samples(self, samples: Result) -> None:
        """The library's samples may differ in their slack variables alone."""
        if self.distinct:
            distinct = np.unique(samples.solutions, axis=0)
            samples.solutions = distinct[np.argsort(self._objectives(distinct), kind="stable")]
        samples.objectives = self._objectives(samples.solutions)


def from_polynomial(terms: Mapping[Any, float]) -> Model:
    """The variables are bits, unless the mapping's `vartype` says that they are spins."""
    if not are_all(tuple | frozenset, terms):
        odd = next(key for key in terms if not isinstance(key, tuple | frozenset))
        raise ValueError(f"a polynomial's keys must be tuples of variables, not {odd!r}")
    names = in_order(set(itertools.chain.from_iterable(terms)))
    n, is_spin = len(names), getattr(getattr(terms, "vartype", None), "name", "") == "SPIN"
    builder = Builder(np.zeros(n), np.ones(n), np.ones(n, bool), np.full(n, is_spin))
    by_degree = defaultdict(list)
    for term in terms.items():
        by_degree[len(term[0])].append(term)
    for degree, alike in sorted(by_degree.items()):
        labels = itertools.chain.from_iterable(map(itemgetter(0), alike))
        factors = positions(labels, names, "a term")
        in_rows = np.sort(factors.reshape(len(alike), degree))  # a set has no order of its own
        builder.add_terms(OBJECTIVE, in_rows, list(map(itemgetter(1), alike)))
    return Model(builder.finish(), names, builder.spin)


def _variables(model: Any, names: Names, slacks: int) -> Builder:
    kinds = np.array([model.vartype(name).name for name in names] + ["REAL"] * slacks)
    lower = np.array([*map(model.lower_bound, names), *[0] * slacks], float)
    upper = np.array([*map(model.upper_bound, names), *[math.inf] * slacks], float)
    for kind, limit in UNBOUNDED.items():
        lower[(kinds == kind) & (lower <= -limit)] = -math.inf
        upper[(kinds == kind) & (upper >= limit)] = math.inf
    return Builder(lower, upper, kinds != "REAL", kinds == "SPIN")


def _add_expressions(builder: Builder, expressions: list[Any], names: Names) -> None:
    """The objective, and then each row."""
    rows = np.arange(len(expressions)) + OBJECTIVE
    builder.add_terms(rows, np.zeros((len(rows), 0)), [each.offset for each in expressions])
    for degree, method in ((1, "iter_linear"), (2, "iter_quadratic")):
        by_row = [list(getattr(each, method)()) for each in expressions]
        terms = list(itertools.chain.from_iterable(by_row))
        factors = [
            positions(map(itemgetter(place), terms), names, "a term") for place in range(degree)
        ]
        builder.add_terms(
            np.repeat(rows, list(map(len, by_row))),
            np.column_stack(factors),
            list(map(itemgetter(degree), terms)),
        )


def _soft(constraints: list[Any]) -> list[_Soft]:
    return [
        _Soft(row, each, each.lhs.weight(), 2 if each.lhs.penalty() == "quadratic" else 1)
        for row, each in enumerate(constraints)
        if each.lhs.is_soft()
    ]


def _is_whole(constraint: Any) -> bool:
    """Whether a constraint can only be broken by a whole number."""
    lhs = constraint.lhs
    numbers = [constraint.rhs, lhs.offset, *lhs.linear.values(), *lhs.quadratic.values()]
    has_reals = any(lhs.vartype(name).name == "REAL" for name in lhs.variables)
    return not has_reals and all(float(number).is_integer() for number in numbers)


def from_quadratic(model: Any) -> Model:
    """A ConstrainedQuadraticModel, or a QuadraticModel, which is an objective alone."""
    names = list(model.variables)
    if count_from_zero(names):
        names.sort()
    labelled = getattr(model, "constraints", {})
    constraints, objective = list(labelled.values()), getattr(model, "objective", model)
    soft = _soft(constraints)
    slacks = [(each, sign) for each in soft for sign in each.signs()]
    builder = _variables(model, names, len(slacks))
    builder.add_rows(
        [-math.inf if each.sense.name == "Le" else each.rhs for each in constraints],
        [math.inf if each.sense.name == "Ge" else each.rhs for each in constraints],
    )
    _add_expressions(builder, [objective, *(each.lhs for each in constraints)], names)
    for slack, (each, sign) in enumerate(slacks, len(names)):
        builder.integer[slack] = _is_whole(each.constraint)
        builder.add_terms(each.row, [[slack]], [sign])
        builder.add_terms(OBJECTIVE, [[slack] * each.power], [each.weight])
    return Model(builder.finish(), names, builder.spin, list(labelled), objective, soft)
