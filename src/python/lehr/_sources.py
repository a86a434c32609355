"""From whatever holds a graph or a quadratic model to its terms.

This is the one place that knows matrices, dicts, dimod's models, networkx's graphs, rows of edges
and data frames. None of their libraries is imported.
"""

import itertools
from collections.abc import Iterable, Mapping, Sequence, Set
from numbers import Integral, Real
from operator import itemgetter, methodcaller
from typing import Any, TypeAlias

import numpy as np

from . import _arrays, _core, _frames, _tables
from ._arrays import Indices, Matrix, Reals, reals
from ._labels import Names, are_all, by_label, count_from_zero, in_order, number
from ._solve import refuse
from ._terms import Terms

# dimod, networkx and pandas need not be installed, so their types cannot be named.
Pairs: TypeAlias = Matrix | Mapping[Any, Any] | Iterable[Any] | object

flatten = itertools.chain.from_iterable


def is_bqm(given: object) -> bool:
    return hasattr(given, "to_numpy_vectors") and hasattr(given, "vartype")


def is_graph(given: object) -> bool:
    return hasattr(given, "adjacency") and hasattr(given, "is_multigraph")


def from_bqm(bqm: Any, names: Iterable[Any]) -> Terms:
    names = list(names)
    linear, (rows, columns, values), offset = bqm.to_numpy_vectors(names)
    return Terms(
        len(names),
        np.ascontiguousarray(rows, np.int32),
        np.ascontiguousarray(columns, np.int32),
        reals(values, "the quadratic biases"),
        names,
        reals(linear, "the linear biases"),
        float(offset),
    )


def _numbers(values: Iterable[Any], name: str) -> Reals:
    try:
        return np.fromiter(values, float)
    except (TypeError, ValueError) as error:
        raise type(error)(f"the weights of {name} must be real numbers: {error}") from None


def _attribute(edges: Sequence[Any], weight: str | None, name: str) -> tuple[Reals, bool]:
    """Each edge's weight, which as in networkx is 1 if it has none, and whether all have one."""
    key = weight or "weight"
    try:
        return _numbers(map(itemgetter(key), edges), name), True
    except KeyError:
        pass
    if any(map(methodcaller("__contains__", key), filter(None, edges))):
        return _numbers(map(methodcaller("get", key, 1), edges), name), False
    others = [other for other, value in edges[0].items() if isinstance(value, Real)]
    if weight is not None or others:
        raise ValueError(
            f"no edge of {name} has the attribute {key!r}, and the first has {list(edges[0])}: "
            "name the one to use with weight=, or for weights of 1 give the edges alone"
        )
    return np.ones(len(edges)), False


def _weigh(terms: Terms, given: Any, weight: str | None, name: str) -> Terms:
    """Takes the weights from numbers, or from dicts of attributes."""
    if len(given) and isinstance(given[0], Mapping):
        terms.values, terms.is_weighted = _attribute(given, weight, name)
    else:
        terms.values, terms.is_weighted = reals(given, f"the weights of {name}", 1), True
    return terms


def _unweighted(rows: Indices, columns: Indices, names: Names) -> Terms:
    return Terms(len(names), rows, columns, np.ones(len(rows)), names, is_weighted=False)


def _settled(terms: Terms) -> Terms:
    """Labels 0 to n - 1 stand for themselves, and those that came in no order are sorted."""
    if terms.names is not None and (terms.is_open or count_from_zero(terms.names)):
        terms.reorder(in_order(terms.names))
    return terms


def _from_neighbours(neighbours: Mapping[Any, Any]) -> Terms:
    degrees = list(map(len, neighbours.values()))
    rows = np.repeat(np.arange(len(degrees), dtype=np.int32), degrees)
    numbers, names = number(itertools.chain(neighbours, flatten(neighbours.values())))
    return _unweighted(rows, numbers[len(degrees) :], names)


def _edge_data(neighbours: Mapping[Any, Any]) -> Iterable[Any]:
    return flatten(map(methodcaller("values"), neighbours.values()))


def _from_graph(graph: Any, name: str, weight: str | None, weighted: bool) -> Terms:
    neighbours = dict(graph.adjacency())
    terms = _from_neighbours(neighbours)
    terms.is_matrix = terms.is_directed = graph.is_directed()
    once = (terms.rows <= terms.columns) | terms.is_directed
    terms.keep(once)
    if not weighted:
        return terms
    plain = _core.weights(tuple(neighbours.values()), once.tobytes(), weight or "weight")
    if plain is not None and not graph.is_multigraph():
        terms.values, terms.is_weighted = np.frombuffer(plain), True
        return terms
    edges = list(itertools.compress(_edge_data(neighbours), once.tobytes()))
    if graph.is_multigraph():
        terms.keep(np.repeat(np.arange(len(edges)), list(map(len, edges))))
        edges = list(flatten(map(methodcaller("values"), edges)))
    return _weigh(terms, edges, weight, name)


def node_weights(graph: Any, weight: str | None) -> dict[Any, Any]:
    """The linear terms of a graph, which dimod keeps on its nodes."""
    found = graph.nodes(data=weight or "weight")
    return {node: value for node, value in found if value is not None}


def _from_mapping(mapping: Any, name: str, weight: str | None, weighted: bool) -> Terms:
    first = next(iter(mapping.values()), 0)
    if isinstance(first, Mapping | Set | list | tuple):
        terms = _from_neighbours(mapping)
        terms.is_matrix = True
        if weighted and isinstance(first, Mapping):
            _weigh(terms, list(_edge_data(mapping)), weight, name)
    else:
        if not are_all(tuple | frozenset, mapping) or set(map(len, mapping)) - {2}:
            odd = next(k for k in mapping if not isinstance(k, tuple | frozenset) or len(k) != 2)
            raise ValueError(f"the keys of {name} must be pairs of labels, not {odd!r}")
        ends, names = number(flatten(mapping))
        values = _numbers(mapping.values(), name)
        terms = Terms(len(names), ends[::2].copy(), ends[1::2].copy(), values, names)
    terms.is_open = True
    return terms


def split_rows(rows: Any, name: str, weight: str | None = None, weighted: bool = True) -> list[Any]:
    """The two or three columns of rows of edges."""
    if _frames.is_frame(rows):
        return _tables.edge_columns(rows, name, weight, weighted)
    if isinstance(rows, Mapping) and callable(rows):
        rows = rows()  # a multigraph's view of its edges would otherwise give their keys too
    if isinstance(rows, np.ndarray):
        widths = set(rows.shape[1:]) if rows.ndim == 2 else {0}
    else:
        rows = list(rows)
        widths = set(map(len, rows)) if are_all(tuple | list | np.ndarray, rows) else {0}
    if not len(rows):
        return [[], []]
    if widths not in ({2}, {3}):
        raise ValueError(f"{name} must be rows of two nodes, all with a weight or all without")
    if isinstance(rows, np.ndarray):
        return list(rows.T)
    return [list(map(itemgetter(place), rows)) for place in range(widths.pop())]


def _nodes(column: Any, name: str) -> list[Any]:
    """An array that holds weights too has turned its nodes' numbers into reals."""
    if isinstance(column, list):
        return column
    if column.dtype.kind == "f":
        for odd in column[~np.isfinite(column) | (column != np.floor(column))][:1]:
            raise ValueError(f"{name} is not a square matrix, and as rows of edges has node {odd}")
        column = column.astype(np.int64)
    nodes: list[Any] = column.tolist()
    return nodes


def _from_columns(split: list[Any], name: str, weight: str | None, weighted: bool) -> Terms:
    ends, names = number(flatten(_nodes(column, name) for column in split[:2]))
    rows, columns = np.split(ends, 2)
    suspects = () if are_all(str | Integral | tuple, names) else names
    for node in itertools.compress(itertools.count(), map(_frames.is_missing, suspects)):
        row = np.flatnonzero((rows == node) | (columns == node))[0]
        raise ValueError(f"row {row} of {name} lacks a node")
    terms = _unweighted(rows, columns, names)
    terms.is_open = True
    return _settled(_weigh(terms, split[2], weight, name) if weighted and split[2:] else terms)


def from_rows(rows: Any, name: str, weight: str | None, weighted: bool = True) -> Terms:
    return _from_columns(split_rows(rows, name, weight, weighted), name, weight, weighted)


def _holds_numbers(column: Any) -> bool:
    if isinstance(column, np.ndarray) and column.dtype != object:
        return column.dtype.kind in "iuf"
    return are_all(Real, column)


def from_edges(
    edges: Any, nodes: int | None, weight: str | None = None, weighted: bool = True
) -> Terms:
    """The keyword `edges`. Nodes that are numbers stand for themselves, and count from 0."""
    split = split_rows(edges, "edges", weight, weighted)
    if not all(map(_holds_numbers, split[:2])):
        if nodes is not None:
            raise TypeError("nodes does not go with edges that name their nodes")
        return _from_columns(split, "edges", weight, weighted)
    rows, columns = (_arrays.indices(ends, "edges") for ends in split[:2])
    most = int(max(rows.max(initial=-1), columns.max(initial=-1)))
    size = most + 1 if nodes is None else _arrays.count(nodes, "nodes")
    terms = Terms(size, rows, columns, np.ones(len(rows)), is_weighted=False)
    return _weigh(terms, split[2], weight, "edges") if weighted and split[2:] else terms


def could_be_rows(given: Any) -> bool:
    """Whether a small square of numbers is written as rows of edges are."""
    return (
        isinstance(given, list)
        and len(given) in (2, 3)
        and all(isinstance(row, tuple) and len(row) == len(given) for row in given)
        and are_all(Real, flatten(given))
        and all(isinstance(end, Integral) and int(end) >= 0 for row in given for end in row[:2])
    )


def _is_adjacency(matrix: Reals) -> bool:
    one_sided = not (np.triu(matrix).any() and np.tril(matrix).any())
    return not matrix.diagonal().any() and (one_sided or np.array_equal(matrix, matrix.T))


def _is_rows(given: Any) -> bool:
    if isinstance(given, np.ndarray):
        is_narrow = given.ndim == 2 and given.shape[1] in (2, 3)
        return is_narrow and (len(given) > 3 or given.dtype.kind in "SUT")
    if not (isinstance(given, list | tuple) and given and isinstance(given[0], list | tuple)):
        return False
    if could_be_rows(given):
        return not _is_adjacency(np.array(given))
    width = len(given[0])
    return width in (2, 3) and (len(given) != width or not are_all(Real, flatten(given)))


def _from_matrix(matrix: Any, name: str, fold: bool, names: Names | None = None) -> Terms:
    return Terms(*_arrays.entries(matrix, name, fold), names, is_matrix=True)


def _lists_edges(square: Any, undirected: bool) -> bool:
    """Whether a small square frame is a short list of edges, and not a matrix."""
    if len(square) not in (2, 3) or _frames.own_index(square) is not None:
        return False
    if not all(_holds_numbers(cells) for _, cells in _frames.columns(square)):
        return True
    if len(square) == 2:
        return undirected and not _is_adjacency(reals(square, "the frame"))
    try:
        ends = _tables.edge_columns(square, "", None, True)[:2]
    except ValueError:
        return False
    return np.array_equal(ends, np.floor(ends))


def _from_frame(frame: Any, name: str, weight: str | None, weighted: bool, fold: bool) -> Terms:
    found = _frames.matrix(frame, name)
    is_square = frame.shape[0] == frame.shape[1]
    if found is None and (not is_square or weight or _lists_edges(frame, fold)):
        return from_rows(frame, name, weight, weighted)
    matrix, names = found or _frames.square(frame, name)
    return _from_matrix(matrix, name, fold, names)


def is_stream(given: object) -> bool:
    """Whether this is a set, a view of a graph's edges or a generator."""
    is_array = _arrays.is_sparse(given) or hasattr(given, "__array__")
    if is_array or isinstance(given, Sequence):
        return False
    return isinstance(given, Set) or (isinstance(given, Iterable) and by_label(given) is None)


def read(
    given: Any, name: str, weight: str | None = None, *, weighted: bool = True, fold: bool = False
) -> Terms:
    """`weight` names the edges' attribute, or chooses a frame's columns as --columns does. With
    `fold`, a symmetric matrix may give one triangle."""
    if is_bqm(given):
        return _settled(from_bqm(given, given.variables))
    if hasattr(given, "variables"):
        raise TypeError(f"{name} is a {type(given).__name__}, which lehr.solve takes")
    if is_graph(given):
        return _settled(_from_graph(given, name, weight, weighted))
    if _frames.has_labels(given):
        return _from_frame(given, name, weight, weighted, fold)
    if _frames.is_frame(given):
        given = np.asarray(given)
    if is_stream(given) or _is_rows(given):
        return from_rows(given, name, weight, weighted)
    if (mapping := by_label(given)) is not None:
        return _settled(_from_mapping(mapping, name, weight, weighted))
    if weight is not None:
        raise TypeError("weight does not go with a matrix")
    return _from_matrix(given, name, fold)


def graph(
    given: Any, edges: Any, nodes: int | None, weight: str | None, *, weighted: bool
) -> Terms:
    """The arguments that maxcut and hamilton share."""
    if is_bqm(given):
        raise TypeError("a dimod model is no graph: lehr.ising and lehr.qubo solve it")
    if given is not None:
        refuse("a graph", edges=edges, nodes=nodes)
        return read(given, "graph", weight, weighted=weighted, fold=True)
    if edges is None:
        raise TypeError("give a graph, or its edges")
    return from_edges(edges, nodes, weight, weighted)
