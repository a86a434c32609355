"""Max-Cut, Ising and QUBO."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _core, _sources, _terms
from ._arrays import Path, is_path, source
from ._labels import Names, arrange_starts, by_label, in_order_of
from ._result import Result
from ._solve import refuse, solve
from ._sources import Pairs
from ._tables import Reading, take_reading
from ._terms import Terms


def kind_of(bqm: Any) -> int:
    return _core.LEHR_ISING if bqm.vartype.name == "SPIN" else _core.LEHR_QUBO


def problem_of(kind: int, terms: Terms) -> _core.Problem:
    return _core.spins(
        kind, terms.size, terms.linear, terms.rows, terms.columns, terms.values, terms.offset
    )


class Made(NamedTuple):
    """A problem, and the labels of its variables if it came with any."""

    problem: _core.Problem
    names: Names | None = None

    def arrange(self, options: dict[str, Any]) -> None:
        """Turns the options that go by label into lists."""
        if self.names is None:
            return
        arrange_starts(options, self.names)
        if (sites := by_label(options.get("coordinates"))) is not None:
            options["coordinates"] = in_order_of(self.names, sites, "coordinates")

    def describe(self, result: Result) -> None:
        if self.names is not None:
            result.names = self.names

    def solve(self, options: dict[str, Any]) -> Result:
        self.arrange(options)
        return solve(self.problem, options, self.describe)


def _made(kind: int, terms: Terms, name: str) -> Made:
    _terms.require_finite(terms, name)
    return Made(problem_of(kind, terms), terms.names)


def _each_edge_once(terms: Terms, name: str) -> None:
    if terms.is_matrix:
        _terms.require_finite(terms, name)
        _terms.count_pairs_once(terms, name)
    elif _terms.are_most_mirrored(terms):
        raise ValueError(
            "most edges are listed in both directions, which would double them: "
            "list each once, or give the adjacency matrix"
        )


def make_maxcut(
    graph: Any,
    weight: str | None,
    reading: Reading,
    edges: Any = None,
    weights: Any = None,
    nodes: int | None = None,
) -> Made:
    if is_path(graph):
        refuse("a file", edges=edges, weights=weights, weight=weight, nodes=nodes)
        return Made(_core.read_spins(_core.LEHR_MAXCUT, source(graph), reading, 0))
    weight = reading.choice(edges if graph is None else graph, weight)
    if edges is None:
        refuse("a graph", weights=weights)
    terms = _sources.graph(graph, edges, nodes, weight, weighted=True)
    if weights is not None:
        if terms.is_weighted:
            raise TypeError("weights does not go with edges that have their own")
        terms.values = _arrays.vector(weights, "weights", len(terms.rows))
    _each_edge_once(terms, "graph")
    return _made(_core.LEHR_MAXCUT, terms, "graph")


def maxcut(
    graph: Pairs | Path | None = None,
    *,
    edges: Pairs | None = None,
    weights: ArrayLike | None = None,
    weight: str | None = None,
    nodes: int | None = None,
    format: str | None = None,
    **options: Any,
) -> Result:
    """Splits a graph so that the edges between its sides weigh most. `x` is each node's side.

    Args:
        graph: A file, an adjacency matrix (symmetric or triangular), a networkx graph, a dict
            {(u, v): weight}, rows (u, v, weight), or a data frame of either a matrix or rows.
        edges: In place of `graph`: rows whose nodes are numbers from 0, below `nodes` if given.
        weights: A weight for each of `edges`.
        weight: The attribute or the column that holds the weights.
        **options: Any of lehr.OPTIONS, and `progress`. For a file, also `columns`, `header`,
            `separator` and `encoding`, as the command takes them.
    """
    return make_maxcut(graph, weight, take_reading(options, format), edges, weights, nodes).solve(
        options
    )


def _is_bundle(given: Any, dicts: int) -> bool:
    """Whether this is what dimod's and PyQUBO's to_qubo or to_ising returns."""
    if not (isinstance(given, tuple) and len(given) == dicts + 1):
        return False
    return isinstance(given[0], Mapping) and isinstance(given[-1], Real)


def _are_swapped(couplings: Any, fields: Any) -> bool:
    """dimod gives h before J. Labels that are pairs themselves would hide the mistake."""
    if not (isinstance(couplings, Mapping) and isinstance(fields, Mapping) and fields):
        return False
    if not all(isinstance(key, tuple) and len(key) == 2 for key in fields):
        return False
    ends = {end for key in fields for end in key}
    return not couplings or not ends.isdisjoint(couplings)


def _add_singles(
    terms: Terms, given: Any, weight: str | None, linear: Any, name: str, offset: float | None
) -> None:
    if _sources.is_graph(given):
        _terms.add_linear(terms, _sources.node_weights(given, weight), "the graph")
    if linear is not None:
        _terms.add_linear(terms, linear, name)
    terms.offset += offset or 0


def make_ising(J: Any, h: Any, offset: float | None, weight: str | None, reading: Reading) -> Made:
    if is_path(J):
        refuse("a file", h=h, offset=offset, weight=weight)
        return Made(_core.read_spins(_core.LEHR_ISING, source(J), reading, 0))
    weight = reading.choice(J, weight)
    if _is_bundle(J, 2):
        refuse("(h, J, offset)", h=h, offset=offset)
        h, J, offset = J
    if _are_swapped(J, h):
        raise ValueError("h holds the couplings: lehr.ising takes J first, and then h")
    terms = _sources.read(J, "J", weight, fold=True)
    is_dict = by_label(J) is not None
    if terms.is_matrix or not is_dict:
        _each_edge_once(terms, "J")
    loops = terms.rows == terms.columns
    for k in np.flatnonzero(loops)[:1]:
        if terms.is_matrix or is_dict:
            raise ValueError(f"J{terms.place(k)} couples a spin to itself: give fields as h")
        terms.linear = np.bincount(terms.rows[loops], terms.values[loops], terms.size).astype(float)
        terms.keep(~loops)
    _add_singles(terms, J, weight, h, "h", offset)
    kind = kind_of(J) if _sources.is_bqm(J) else _core.LEHR_ISING
    return _made(kind, terms, "J")


def ising(
    J: Pairs | Path,
    h: ArrayLike | Mapping[Any, float] | None = None,
    *,
    offset: float | None = None,
    weight: str | None = None,
    format: str | None = None,
    **options: Any,
) -> Result:
    """Minimises offset + sum of h[i] s[i] + sum over pairs of J[i, j] s[i] s[j], for s of -1 or 1.

    J is anything that maxcut takes, or a dimod model, which keeps its own kind of variable. Each
    pair of a matrix counts once, whether it is symmetric or triangular. A dict's terms add up. As
    in a file, a row (i, i, value) is a field.
    """
    return make_ising(J, h, offset, weight, take_reading(options, format)).solve(options)


def make_qubo(
    Q: Any,
    linear: Any,
    offset: float | None,
    weight: str | None,
    reading: Reading,
    problem: int | None = None,
) -> Made:
    if is_path(Q):
        refuse("a file", linear=linear, offset=offset, weight=weight)
        read = _core.read_spins(_core.LEHR_QUBO, source(Q), reading, problem or 0)
        return Made(read)
    weight = reading.choice(Q, weight)
    refuse("data in memory", problem=problem)
    if _is_bundle(Q, 1):
        refuse("(Q, offset)", offset=offset)
        Q, offset = Q
    if _sources.could_be_rows(Q):
        raise ValueError(
            "Q could be a matrix or rows of terms: give np.array(Q), or a dict {(i, j): value}"
        )
    terms = _sources.read(Q, "Q", weight)
    _add_singles(terms, Q, weight, linear, "linear", offset)
    kind = kind_of(Q) if _sources.is_bqm(Q) else _core.LEHR_QUBO
    return _made(kind, terms, "Q")


def qubo(
    Q: Pairs | Path,
    linear: ArrayLike | Mapping[Any, float] | None = None,
    *,
    offset: float | None = None,
    weight: str | None = None,
    format: str | None = None,
    problem: int | None = None,
    **options: Any,
) -> Result:
    """Minimises offset + linear @ x + x @ Q @ x, for x of 0 or 1.

    Q is anything that ising takes, and all its terms add up. `problem` picks one, from 1, of those
    in an OR-Library file.
    """
    return make_qubo(Q, linear, offset, weight, take_reading(options, format), problem).solve(
        options
    )
