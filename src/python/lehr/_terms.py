"""Terms on pairs of variables, which are also the edges of a graph."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _arrays
from ._arrays import Indices, Reals, reals
from ._labels import Names, by_label, in_order, positions

ENOUGH_PAIRS = 10_000  # to tell a share to within a percent


@dataclasses.dataclass
class Terms:
    """Term k joins rows[k] to columns[k], and has the weight values[k]."""

    size: int
    rows: Indices
    columns: Indices
    values: Reals
    names: Names | None = None
    linear: Reals | None = None
    offset: float = 0.0
    is_matrix: bool = False  # (i, j) and (j, i) are two entries for one pair, not two terms
    is_directed: bool = False
    is_weighted: bool = True  # otherwise some weights are 1 for want of any
    is_open: bool = False  # its variables are only those that its terms happen to name

    def label(self, variable: Any) -> str:
        return str(variable) if self.names is None else repr(self.names[variable])

    def place(self, k: Any) -> str:
        return f"[{self.label(self.rows[k])}, {self.label(self.columns[k])}]"

    def keep(self, chosen: Any) -> None:
        self.rows, self.columns = self.rows[chosen], self.columns[chosen]
        self.values = self.values[chosen]

    def reorder(self, names: Names) -> None:
        """Renumbers the variables as in `names`, which may add some."""
        assert self.names is not None
        if names == self.names:
            return
        places = positions(self.names, names, "a term")
        self.size, self.names = len(names), names
        self.rows, self.columns = places[self.rows], places[self.columns]
        if self.linear is not None:
            self.linear = np.bincount(places, self.linear, self.size).astype(float)


def add_linear(terms: Terms, given: Any, name: str) -> None:
    """Adds linear terms, given by label or as a value for each variable."""
    values = by_label(given)
    if values is None and terms.is_open:
        assert terms.names is not None
        values = dict(enumerate(reals(given, name, 1).tolist()))
        if not values.keys() >= set(terms.names) and values:
            raise ValueError(f"the variables have labels, so give {name} as a dict")
    if values is None or (terms.names is None and not isinstance(given, Mapping)):
        linear = _arrays.vector(given, name, terms.size)
    else:
        if terms.is_open:
            terms.reorder(in_order({*(terms.names or ()), *values}))
        linear = np.zeros(terms.size)
        places = positions(values, terms.names or list(range(terms.size)), name)
        linear[places] = reals(values.values(), name, 1)
    terms.linear = linear if terms.linear is None else terms.linear + linear


def require_finite(terms: Terms, name: str) -> None:
    for k in np.flatnonzero(~np.isfinite(terms.values))[:1]:
        raise ValueError(f"{name}{terms.place(k)} is {terms.values[k]}, which is not finite")
    if terms.linear is not None:
        for k in np.flatnonzero(~np.isfinite(terms.linear))[:1]:
            raise ValueError(
                f"the linear term of {terms.label(k)} is {terms.linear[k]}, which is not finite"
            )


def _pair_keys(terms: Terms) -> Any:
    """Even for a term above the diagonal, and one more for its mirror image."""
    low, high = np.minimum(terms.rows, terms.columns), np.maximum(terms.rows, terms.columns)
    return 2 * (low.astype(np.int64) * terms.size + high) + (terms.rows > terms.columns)


def mirrored(terms: Terms) -> int:
    """The number of pairs that are there in both directions."""
    if np.all(terms.rows <= terms.columns):
        return 0
    keys = np.sort(_pair_keys(terms))
    return int(np.count_nonzero((keys[1:] ^ keys[:-1]) == 1))


def are_most_mirrored(terms: Terms) -> bool:
    """Judges a long list by a sixteenth of its pairs, chosen alike in both directions."""
    sample = dataclasses.replace(terms)
    chosen = (terms.rows ^ terms.columns) & 15 == 1
    if np.count_nonzero(chosen) > ENOUGH_PAIRS:
        sample.keep(np.flatnonzero(chosen))
    return bool(4 * mirrored(sample) > np.count_nonzero(sample.rows != sample.columns))


def count_pairs_once(terms: Terms, name: str) -> None:
    """Leaves each pair of a matrix once, whether it was in one triangle or both."""
    if np.all(terms.rows <= terms.columns):
        return
    if np.all(terms.rows >= terms.columns):
        terms.rows, terms.columns = terms.columns, terms.rows
        return
    keys, first, entry = np.unique(_pair_keys(terms), return_index=True, return_inverse=True)
    totals = np.bincount(entry, terms.values)  # a multigraph repeats its entries
    terms.keep(first)
    terms.values = values = totals.astype(float)
    twins = np.flatnonzero((keys[1:] ^ keys[:-1]) == 1)
    # A matrix that was computed in single precision is symmetric only to its rounding.
    for k in twins[~np.isclose(values[twins], values[twins + 1], rtol=1e-6, atol=0)][:1]:
        raise ValueError(
            f"{name}{terms.place(k)} is {values[k]:.15g} but its mirror image is "
            f"{values[k + 1]:.15g}, and a pair has one weight: make {name} symmetric or triangular"
        )
    terms.keep(np.delete(np.arange(len(keys)), twins + 1))
    ends = terms.rows, terms.columns
    terms.rows, terms.columns = np.minimum(*ends), np.maximum(*ends)
