"""The built-in models. Arrays count from 0; a solution to a file is numbered as the file is."""

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _core
from ._arrays import Entries, Matrix, Path, is_path, source
from ._result import Result
from ._solve import solve


def _refuse(kind: str, **keywords: object) -> None:
    for name, value in keywords.items():
        if value is not None:
            raise TypeError(f"{name} does not go with {kind}")


def _graph(
    graph: object, edges: ArrayLike | None, weights: ArrayLike | None, nodes: int | None
) -> Entries:
    if graph is not None:
        _refuse("a matrix", edges=edges, weights=weights, nodes=nodes)
        return _arrays.edges(graph, "graph")
    if edges is None:
        raise TypeError("give a graph, or its edges")
    ends = _arrays.pairs(edges, "edges")
    size = int(ends.max(initial=-1)) + 1 if nodes is None else _count(nodes, "nodes")
    values = (
        np.ones(len(ends)) if weights is None else _arrays.vector(weights, "weights", len(ends))
    )
    return Entries(size, ends[:, 0].copy(), ends[:, 1].copy(), values)


def _is_mirrored(terms: Entries) -> bool:
    first, second = terms.rows.astype(np.int64), terms.columns.astype(np.int64)
    balanced = 0 < np.count_nonzero(first < second) == np.count_nonzero(first > second)
    return bool(balanced) and np.array_equal(
        np.sort(first * terms.size + second), np.sort(second * terms.size + first)
    )


def _count(value: int, name: str) -> int:
    if not 0 <= operator.index(value) <= _arrays.LARGEST_INDEX:
        raise ValueError(f"{name} must be from 0 to {_arrays.LARGEST_INDEX}, not {value}")
    return int(value)


def _spins(
    kind: int, terms: Entries, linear: Matrix | None, name: str, offset: float | None
) -> _core.Problem:
    singles = None if linear is None else _arrays.vector(linear, name, terms.size)
    return _core.spins(
        kind, terms.size, singles, terms.rows, terms.columns, terms.values, offset or 0
    )


def maxcut(
    graph: Matrix | Path | None = None,
    *,
    edges: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    nodes: int | None = None,
    format: str | None = None,
    **options: Any,
) -> Result:
    """Splits a graph so that the edges between its sides weigh most. `x` is each node's side.

    Give a file, an adjacency matrix (symmetric or triangular), or `edges` as rows of two nodes.
    """
    if is_path(graph):
        _refuse("a file", edges=edges, weights=weights, nodes=nodes)
        return solve(_core.read_spins(_core.LEHR_MAXCUT, source(graph), format, 0), options)
    _refuse("arrays", format=format)
    terms = _graph(graph, edges, weights, nodes)
    if edges is not None and _is_mirrored(terms):
        raise ValueError(
            "every edge is listed in both directions, which would double it: "
            "list each once, or give the adjacency matrix"
        )
    return solve(_spins(_core.LEHR_MAXCUT, terms, None, "", None), options)


def ising(
    J: Matrix | Path,
    h: Matrix | None = None,
    *,
    offset: float | None = None,
    format: str | None = None,
    **options: Any,
) -> Result:
    """Minimises offset + sum of h[i] s[i] + sum over pairs of J[i, j] s[i] s[j], for s of -1 or 1.

    Each pair counts once, whether J is symmetric or triangular. J may be a file instead.
    """
    if is_path(J):
        _refuse("a file", h=h, offset=offset)
        return solve(_core.read_spins(_core.LEHR_ISING, source(J), format, 0), options)
    _refuse("arrays", format=format)
    return solve(_spins(_core.LEHR_ISING, _arrays.edges(J, "J"), h, "h", offset), options)


def qubo(
    Q: Matrix | Path,
    linear: Matrix | None = None,
    *,
    offset: float | None = None,
    format: str | None = None,
    problem: int | None = None,
    **options: Any,
) -> Result:
    """Minimises offset + linear @ x + x @ Q @ x, for x of 0 or 1.

    Q may be a file instead, and `problem` then picks one, from 1, of an OR-Library file's.
    """
    if is_path(Q):
        _refuse("a file", linear=linear, offset=offset)
        read = _core.read_spins(_core.LEHR_QUBO, source(Q), format, problem or 0)
        return solve(read, options)
    _refuse("arrays", format=format, problem=problem)
    terms = _arrays.entries(Q, "Q")
    return solve(_spins(_core.LEHR_QUBO, terms, linear, "linear", offset), options)


def _by_distances(distances: Matrix) -> _core.Problem:
    if _arrays.is_sparse(distances):
        stored = distances.tocoo().tocsr().tocoo()  # keeps zeros that are stored
        size = max(stored.shape)
        if np.count_nonzero(stored.row != stored.col) < size * (size - 1):
            raise ValueError(
                "the sparse distances lack some pairs, which could mean no distance or no road: "
                "give a dense matrix, with a large distance where there is no road"
            )
    matrix = _arrays.square(distances, "distances")
    if len(matrix) > 2 and np.triu(matrix, 1).any() != np.tril(matrix, -1).any():
        raise ValueError(
            "the distances are all 0 on one side of the diagonal, which would make those roads "
            "free: for a symmetric problem, give distances + distances.T"
        )
    return _core.tsp(matrix, len(matrix), 0, None)


def _by_coordinates(coordinates: Matrix, metric: str | None) -> _core.Problem:
    points = _arrays.reals(coordinates, "coordinates", 2)
    if points.shape[1] not in (2, 3):
        raise ValueError(
            f"give rows of 2 or 3 coordinates, or a square matrix, not the shape {points.shape}"
        )
    return _core.tsp(points, len(points), points.shape[1], metric)


def tsp(
    cities: Matrix | Path | None = None,
    *,
    coordinates: Matrix | None = None,
    distances: Matrix | None = None,
    metric: str | None = None,
    fixed_edges: ArrayLike | None = None,
    format: str | None = None,
    **options: Any,
) -> Result:
    """Finds a short tour. `x` is the cities in visiting order.

    `cities` is a file, rows of 2 or 3 coordinates, or a square matrix of distances from row to
    column. `metric` is "euclidean", "manhattan", "maximum", "great-circle" or one of TSPLIB's.
    """
    if sum(given is not None for given in (cities, coordinates, distances)) != 1:
        raise TypeError("give one of cities, coordinates and distances")
    if is_path(cities):
        _refuse("a file", metric=metric)
        problem = _core.read_tour(False, source(cities), format)
    else:
        _refuse("arrays", format=format)
        array: Any = next(a for a in (cities, coordinates, distances) if a is not None)
        shape = np.shape(array)
        square = cities is not None and metric is None and shape[:1] == shape[1:]
        if square and shape in ((2, 2), (3, 3)):
            raise ValueError(f"the shape {shape} is ambiguous: say coordinates= or distances=")
        if square or distances is not None:
            _refuse("distances", metric=metric)
            problem = _by_distances(array)
        else:
            problem = _by_coordinates(array, metric)
    if fixed_edges is not None:
        _core.fix_edges(problem, _arrays.pairs(fixed_edges, "fixed_edges"))
    return solve(problem, options)


def hamilton(
    graph: Matrix | Path | None = None,
    *,
    edges: ArrayLike | None = None,
    nodes: int | None = None,
    fixed_edges: ArrayLike | None = None,
    format: str | None = None,
    **options: Any,
) -> Result:
    """Finds a cycle through every node of an undirected graph, given as for maxcut.

    `x` is the nodes in visiting order, and `fun` counts the cycle's edges that the graph lacks.
    """
    if is_path(graph):
        _refuse("a file", edges=edges, nodes=nodes)
        problem = _core.read_tour(True, source(graph), format)
    else:
        _refuse("arrays", format=format)
        size, rows, columns, _ = _graph(graph, edges, None, nodes)
        problem = _core.hamilton(np.column_stack((rows, columns)), size)
    if fixed_edges is not None:
        _core.fix_edges(problem, _arrays.pairs(fixed_edges, "fixed_edges"))
    return solve(problem, options)


def qap(flow: Matrix | Path, distance: Matrix | None = None, **options: Any) -> Result:
    """Finds the permutation x that minimises the sum of flow[i, j] * distance[x[i], x[j]].

    Give two matrices, or a QAPLIB file.
    """
    if is_path(flow):
        _refuse("a file", distance=distance)
        return solve(_core.read_qap(source(flow)), options)
    if distance is None:
        raise TypeError("qap needs both flow and distance")
    flows, distances = _arrays.square(flow, "flow"), _arrays.square(distance, "distance")
    if flows.shape != distances.shape:
        raise ValueError(f"flow is {flows.shape}, but distance is {distances.shape}")
    return solve(_core.qap(flows, distances, len(flows)), options)


def queens(n: int, **options: Any) -> Result:
    """Places n queens so that none attacks another. `x` is each row's column."""
    return solve(_core.queens(_count(n, "n")), options)
