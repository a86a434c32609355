"""Labels: any hashable objects that name variables or nodes, which the library numbers from 0."""

import itertools
from collections.abc import Collection, Hashable, Iterable, Mapping
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._arrays import Indices, is_sparse

Names: TypeAlias = list[Any]


def number(labels: Iterable[Hashable]) -> tuple[Indices, Names]:
    """Numbers labels in the order that they first come."""
    numbers, names = _core.number(labels)
    return np.frombuffer(numbers, np.int32), names


def are_all(kind: Any, items: Iterable[object]) -> bool:
    return all(issubclass(found, kind) for found in set(map(type, items)))


def count_from_zero(names: Collection[Any]) -> bool:
    """Whether these distinct labels are 0 to n - 1, in any order."""
    if not (names and are_all(Integral, names)):
        return False
    return bool(min(names) == 0 and max(names) == len(names) - 1)


def _rank(label: object) -> tuple[Any, ...]:
    """A key that orders labels of mixed types, in the same way in every process."""
    if isinstance(label, Real):
        return 0, label
    if isinstance(label, str):
        return 1, label
    if isinstance(label, tuple):
        return 2, *map(_rank, label)
    if isinstance(label, frozenset):
        return 3, *sorted(map(_rank, label))
    return 4, type(label).__name__, repr(label)


def in_order(labels: Iterable[Any]) -> Names:
    """An order that does not depend on how a model was built."""
    names = list(labels)
    parts = itertools.chain.from_iterable(names) if are_all(tuple, names) else names
    plain = list(parts)
    if are_all(Real, plain) or are_all(str, plain):
        return sorted(names)
    return sorted(names, key=_rank)


def positions(labels: Iterable[Any], names: Names, what: str) -> Indices:
    numbers, known = number(itertools.chain(names, labels))
    if len(known) < len(names):
        raise ValueError(f"{what} cannot go by labels, since some of them come twice")
    for unknown in known[len(names) :][:1]:
        raise ValueError(f"{what} has the label {unknown!r}, which the problem lacks")
    return numbers[len(names) :]


def by_label(given: Any) -> Mapping[Any, Any] | None:
    """A mapping or a pandas Series as a mapping, and None for anything else."""
    if is_sparse(given):  # of which one kind is a dict
        return None
    if isinstance(given, Mapping):
        return given
    if not (hasattr(given, "items") and getattr(given, "ndim", 0) == 1 and hasattr(given, "index")):
        return None
    mapping = dict(given.items())
    if len(mapping) < len(given):
        raise ValueError(f"the label {given.index[given.index.duplicated()][0]!r} comes twice")
    return mapping


def in_order_of(
    names: Names, values: Mapping[Any, Any], what: str, absent: float | None = None
) -> list[Any]:
    """The value of each name. `absent` stands for one that is left out."""
    if len(positions(values, names, what)) < len(names) and absent is None:
        lacking = next(name for name in names if name not in values)
        raise ValueError(f"{what} has no value for {lacking!r}")
    return [values.get(name, absent) for name in names]


def arrange_starts(options: dict[str, Any], names: Names, absent: float | None = None) -> None:
    """Turns starts that map labels to values into lists."""

    def arranged(start: Any) -> Any:
        values = by_label(start)
        return start if values is None else in_order_of(names, values, "the start", absent)

    if options.get("start") is not None:
        options["start"] = arranged(options["start"])
    if isinstance(options.get("starts"), list | tuple):
        options["starts"] = list(map(arranged, options["starts"]))
