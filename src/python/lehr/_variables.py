"""The variables of a function: their bounds, kinds and lists of values."""

from collections.abc import Iterable, Mapping, Set
from numbers import Real
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Reals, reals, vector
from ._labels import Names, are_all, by_label, in_order, in_order_of, positions
from ._result import Result


class ScipyBounds(Protocol):
    @property
    def lb(self) -> Any: ...
    @property
    def ub(self) -> Any: ...


Bounds: TypeAlias = ArrayLike | ScipyBounds | Iterable[Any] | Mapping[str, Any]

# Where a function is called to learn its shape, as a share of each range. Unlike the middle or an
# end, it is seldom 0 or any other singular point.
PROBE = 0.381966


def box(bounds: Any) -> tuple[Reals, Reals]:
    if hasattr(bounds, "lb"):
        bounds = np.column_stack(np.broadcast_arrays(bounds.lb, bounds.ub))
    ends = reals(bounds, "bounds")
    if ends.ndim != 2 or ends.shape[1] != 2:
        raise ValueError(f"bounds must be a (low, high) pair a variable, not of shape {ends.shape}")
    return ends[:, 0].copy(), ends[:, 1].copy()


def _listed(entry: object) -> Names | None:
    """A set or range of numbers, or any collection with text in it; otherwise None."""
    if isinstance(entry, range):
        return list(entry)
    if isinstance(entry, list | tuple):
        return list(entry) if any(isinstance(item, str) for item in entry) else None
    return in_order(entry) if isinstance(entry, Set) else None


class Variables:
    """The library sees a category as its place in a list, and the user's function as itself."""

    def __init__(self, bounds: Any, integrality: ArrayLike | None, log: ArrayLike | None) -> None:
        self.names: Names | None = None
        self.start: Reals | None = None
        self.choices: dict[int, Reals] = {}
        self.categories: dict[int, Names] = {}
        if isinstance(bounds, Mapping):
            self.names, bounds = list(bounds), bounds.values()
        if isinstance(bounds, Iterable) and not hasattr(bounds, "__array__"):
            bounds = [self._ends(place, entry) for place, entry in enumerate(bounds)]
        self.lower, self.upper = box(bounds)
        self.kinds = np.zeros(len(self), np.int32)
        if integrality is not None:
            self.kinds[self._flags(integrality, "integrality")] |= _core.LEHR_VARIABLE_INTEGER
        if log is not None:
            self.kinds[self._flags(log, "log")] |= _core.LEHR_VARIABLE_LOG
        for place in self.categories:
            self.kinds[place] = _core.LEHR_VARIABLE_CATEGORICAL

    def __len__(self) -> int:
        return len(self.lower)

    def _ends(self, place: int, entry: object) -> object:
        values = _listed(entry)
        if values is None:
            return entry
        if not values:
            raise ValueError(f"variable {place} has no values to choose from")
        if not are_all(Real, values):
            self.categories[place] = values
            return 0, len(values) - 1
        self.choices[place] = reals(values, "bounds")
        return min(values), max(values)

    def _flags(self, given: Any, name: str) -> NDArray[np.bool_]:
        """A flag for all, one for each, or the names of those that have it."""
        listed = _listed([given] if isinstance(given, str) else given)
        if listed is not None and are_all(str, listed):
            return np.isin(np.arange(len(self)), positions(listed, self.names or [], name))
        flags = vector(given, name, len(self)) if np.ndim(given) else reals(given, name)
        return np.broadcast_to(flags != 0, len(self))

    def decode(self, points: Reals) -> NDArray[Any]:
        """A copy of a point, or of points as columns, as the user's function takes it."""
        if not self.categories:
            return points.copy()
        decoded = points.astype(object)
        for place, values in self.categories.items():
            decoded[place] = np.fromiter(values, object)[points[place].astype(int)]
        return decoded

    def encode(self, point: Any, name: str) -> Reals:
        named = by_label(point) if self.names else None
        if named is not None and self.names:
            point = in_order_of(self.names, named, name)
        if self.categories and len(point) == len(self):
            point = list(point)
            for place, values in self.categories.items():
                if point[place] not in values:
                    raise ValueError(f"{name} has {point[place]!r}, which is not among {values}")
                point[place] = values.index(point[place])
        return vector(point, name, len(self))

    def take_start(self, x0: Any, options: dict[str, Any]) -> None:
        """Puts any start among the options."""
        if x0 is not None and options.get("start") is not None:
            raise TypeError("give x0 or start, not both")
        given = options.get("start") if x0 is None else x0
        if given is not None:
            self.start = options["start"] = self.encode(given, "the start")

    def probe(self) -> Reals:
        """A point at which a function may be tried."""
        if self.start is not None:
            return reals(np.clip(self.start, self.lower, self.upper), "the start")
        with np.errstate(invalid="ignore"):  # the library refuses infinite bounds
            point = (1 - PROBE) * self.lower + PROBE * self.upper
        whole = (self.kinds & ~_core.LEHR_VARIABLE_LOG) != 0
        point[whole] = np.minimum(np.ceil(point), np.floor(self.upper))[whole]
        point[list(self.choices)] = [values[0] for values in self.choices.values()]
        return point

    def spec(self) -> dict[str, Any]:
        """As part of the spec that _core.function takes."""
        counts = np.zeros(len(self), np.int32)
        for place, values in self.choices.items():
            counts[place] = len(values)
        words = {place: tuple(map(str, values)) for place, values in self.categories.items()}
        return {
            "lower": self.lower.tobytes(),
            "upper": self.upper.tobytes(),
            "kinds": self.kinds.tobytes(),
            "names": tuple(map(str, self.names or ())),
            "labels": tuple(map(words.get, range(len(self)))) if words else None,
            "choice_counts": counts.tobytes() if self.choices else None,
            "choice_values": b"".join(values.tobytes() for values in self.choices.values()),
        }

    def describe(self, result: Result) -> None:
        if self.categories:
            result.x = self.decode(result.x)
        if self.names is not None:
            result.names = self.names
