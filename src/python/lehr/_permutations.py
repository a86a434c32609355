"""Tours, cycles, assignments and queens.

Arrays count from 0; a solution to a file is numbered as the file is.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _core, _frames, _sources, _tables, _terms
from ._arrays import Matrix, Path, is_path, source
from ._labels import Names, are_all, by_label, positions
from ._result import Result
from ._solve import refuse, solve
from ._sources import Pairs
from ._tables import Reading, take_reading
from ._terms import Terms

Named: TypeAlias = tuple[_core.Problem, Names | None]


def _places(nodes: Iterable[Any], names: Names | None, what: str) -> Any:
    """Nodes are given by their labels or, as in `x`, by their places."""
    nodes = list(nodes)
    if names is None or (are_all(Real, nodes) and not set(names).issuperset(nodes)):
        return _arrays.indices(nodes, what)
    return positions(nodes, names, what)


def _solve_tour(named: Named, fixed_edges: Any, options: dict[str, Any]) -> Result:
    problem, names = named
    if fixed_edges is not None:
        ends = _sources.split_rows(fixed_edges, "fixed_edges")
        if len(ends) != 2:
            raise ValueError("fixed_edges must be rows of two nodes")
        in_turn = _sources.flatten(zip(*ends, strict=True))
        _core.fix_edges(problem, _places(in_turn, names, "fixed_edges"))
    if names is None:
        return solve(problem, options)
    if options.get("start") is not None:
        options["start"] = _places(options["start"], names, "start")
    if options.get("starts") is not None:
        starts = options["starts"]
        in_turn = starts if are_all(Real, starts) else _sources.flatten(starts)
        options["starts"] = _places(in_turn, names, "starts")
    return solve(
        problem, options, lambda result: result.update(names=[names[k] for k in result.x.tolist()])
    )


def _end(named: Named, city: Any, what: str) -> Any:
    """An end of a path, in an array that is empty if the end is free."""
    problem, names = named
    if isinstance(city, str) and names is None:  # a file's names stay with its problem
        city = _core.find_node(problem, city)
    return _places([] if city is None else [city], names, what)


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


def _by_legs(legs: Terms) -> Named:
    """Legs that are all listed one way serve both. One that is left out is forbidden."""
    if not legs.is_weighted:
        raise ValueError("every leg needs a cost: name the attribute that holds it with weight=")
    for k in np.flatnonzero(np.isnan(legs.values))[:1]:
        raise ValueError(f"the cost of the leg {legs.place(k)} is nan")
    matrix = np.full((legs.size, legs.size), np.inf)
    np.minimum.at(matrix, (legs.rows, legs.columns), legs.values)
    if not legs.is_directed:
        listed = np.eye(legs.size, dtype=bool)
        listed[legs.rows, legs.columns] = True
        one_way = np.flatnonzero(~listed[legs.columns, legs.rows])
        if len(one_way) and _terms.mirrored(legs):
            raise ValueError(
                f"other legs are listed both ways, but not {legs.place(one_way[0])}: list its way "
                "back too, at a cost of inf if there is none"
            )
        matrix = np.where(listed, matrix, matrix.T)
    np.fill_diagonal(matrix, 0)
    return _by_distances(matrix), legs.names


def _by_frame(frame: Any, metric: str | None, weight: str | None, reading: Reading) -> Named:
    found = _frames.matrix(frame, "distances")
    if len(frame) == frame.shape[1] > 3 and _frames.are_positions(list(frame.columns)):
        found = _frames.square(frame, "distances")
    if found is not None:
        refuse("distances", metric=metric, weight=weight, **reading._asdict())
        return _by_distances(found[0]), found[1]
    reading = reading._replace(columns=reading.choice(frame, weight) if weight else reading.columns)
    if metric is None:
        return _tables.cities(frame, reading)
    refuse("metric", format=reading.format)
    is_globe = metric in ("great-circle", "GEO")
    problem, names = _tables.cities(frame, reading._replace(format="latlon" if is_globe else "xy"))
    return _by_coordinates(_tables.coordinates(frame, problem), metric), names


def _named_points(cities: Any) -> Mapping[Any, Any] | None:
    """A dict of coordinates, or rows that each hold a name and then coordinates."""
    if isinstance(cities, Sequence) and cities and isinstance(cities[0], tuple | list):
        if len(cities[0]) < 3 or isinstance(cities[0][0], Real):
            return None
        if not are_all(Real, cities[0][1:]):
            return None
        points = {row[0]: row[1:] for row in cities}
        if len(points) < len(cities):
            raise ValueError("two cities have one name: give legs as edges=")
        return points
    if isinstance(cities, Mapping) and are_all(tuple | list | np.ndarray, cities.values()):
        return None if _arrays.is_sparse(cities) else cities
    return None


def _lists_legs(cities: Any) -> bool:
    if _sources.is_graph(cities) or _sources.is_stream(cities) or by_label(cities) is not None:
        return True
    first = cities[0] if isinstance(cities, Sequence) and cities else None
    return isinstance(first, tuple | list) and not are_all(Real, first)


def _could_be_legs(array: Any) -> bool:
    """Whether rows of three numbers join numbered cities, once a pair and at least twice a city."""
    if np.shape(array)[1:] != (3,):
        return False
    ends = _arrays.reals(array, "cities")[:, :2]
    if not len(ends) or np.any(ends != np.floor(ends)) or np.any(ends[:, 0] == ends[:, 1]):
        return False
    degrees = np.unique(ends, return_counts=True)[1]
    return bool(degrees.min() > 1) and len(np.unique(ends, axis=0)) == len(ends)


def _by_cities(cities: Any, metric: str | None, weight: str | None) -> Named:
    """Tells coordinates, distances and legs apart."""
    if _sources.is_bqm(cities):
        raise TypeError("a dimod model has no cities: lehr.ising and lehr.qubo solve it")
    if isinstance(cities, Iterator):
        cities = list(cities)
    if (points := _named_points(cities)) is not None:
        return _by_coordinates(list(points.values()), metric), list(points)
    if _lists_legs(cities):
        refuse("legs", metric=metric)
        return _by_legs(_sources.read(cities, "cities", weight))
    array: Any = cities if _arrays.is_sparse(cities) else _arrays.reals(cities, "cities")
    shape = np.shape(array)
    if metric is None and shape in ((2, 2), (3, 3)):
        raise ValueError(f"the shape {shape} is ambiguous: say coordinates=, distances= or edges=")
    if metric is None and shape[:1] == shape[1:]:
        return _by_distances(array), None
    if metric is None and _could_be_legs(array):
        raise ValueError("the rows could be points or legs: say coordinates= or edges=")
    return _by_coordinates(array, metric), None


def tsp(
    cities: Pairs | Path | None = None,
    *,
    coordinates: Matrix | Mapping[Any, ArrayLike] | None = None,
    distances: Pairs | None = None,
    edges: Pairs | None = None,
    metric: str | None = None,
    weight: str | None = None,
    fixed_edges: Pairs | None = None,
    open: bool = False,
    first: Any = None,
    last: Any = None,
    format: str | None = None,
    **options: Any,
) -> Result:
    """Finds a short tour. `x` is the cities in visiting order, and `names` any labels they have.

    Args:
        cities: A file, a data frame, or any of the next three where there is no doubt which.
        coordinates: Rows of 2 or 3 numbers, or a dict of such.
        distances: A square matrix of costs from row to column.
        edges: Legs, as a networkx graph, a dict {(from, to): cost} or rows (from, to, cost).
        metric: "euclidean", "manhattan", "maximum", "great-circle" or one of TSPLIB's.
        weight: The attribute or the column that holds the legs' costs.
        fixed_edges: Rows of two cities that the tour must join.
        open: Find a path through the cities, without the way back.
        first: The city at which such a path begins. It implies `open`.
        last: The city at which it ends. It implies `open`.
        **options: Any of lehr.OPTIONS, and `progress`. For a file or a frame, also `columns`; and
            for a file `header`, `separator` and `encoding`, as the command takes them.
    """
    forms: list[Any] = [
        form for form in (cities, coordinates, distances, edges) if form is not None
    ]
    if len(forms) != 1:
        raise TypeError("give one of cities, coordinates, distances and edges")
    given = forms[0]
    reading = take_reading(options, format)
    named: Named
    if is_path(cities):
        refuse("a file", metric=metric, weight=weight)
        named = _core.read_tour(False, source(cities), reading), None
    elif _frames.has_labels(given) and distances is None and edges is None:
        named = _by_frame(given, metric, weight, reading)
    else:
        weight = reading.choice(edges, weight)
        if cities is not None:
            named = _by_cities(
                np.asarray(given) if _frames.is_frame(given) else given, metric, weight
            )
        elif coordinates is not None:
            points = _named_points(given)
            rows = given if points is None else list(points.values())
            named = _by_coordinates(rows, metric), None if points is None else list(points)
        else:
            refuse("distances", metric=metric)
            if _sources.is_graph(given) or by_label(given) is not None:
                named = _by_legs(_sources.read(given, "distances", weight))
            elif edges is not None:
                named = _by_legs(_sources.from_rows(given, "edges", weight))
            else:
                matrix, names = _square(given, "distances")
                named = _by_distances(matrix), names
    if open or first is not None or last is not None:
        _core.open_tour(named[0], _end(named, first, "first"), _end(named, last, "last"))
    return _solve_tour(named, fixed_edges, options)


def _square(given: Any, name: str) -> tuple[Any, Names | None]:
    return _frames.square(given, name) if _frames.has_labels(given) else (given, None)


def _has_directions(graph: Terms) -> bool:
    """A matrix has none if it is symmetric or triangular."""
    above = np.count_nonzero(graph.rows < graph.columns)
    below = np.count_nonzero(graph.rows > graph.columns)
    if not (graph.is_directed or (graph.is_matrix and above and below)):
        return False
    return bool(2 * _terms.mirrored(graph) < above + below)


def hamilton(
    graph: Pairs | Path | None = None,
    *,
    edges: Pairs | None = None,
    nodes: int | None = None,
    fixed_edges: Pairs | None = None,
    format: str | None = None,
    **options: Any,
) -> Result:
    """Finds a cycle through every node of an undirected graph, given as for maxcut.

    `x` is the nodes in visiting order, and `fun` counts the cycle's edges that the graph lacks.
    """
    reading = take_reading(options, format)
    if is_path(graph):
        refuse("a file", edges=edges, nodes=nodes)
        return _solve_tour(
            (_core.read_tour(True, source(graph), reading), None), fixed_edges, options
        )
    columns = reading.choice(edges if graph is None else graph, None)
    terms = _sources.graph(graph, edges, nodes, columns, weighted=False)
    _terms.require_finite(terms, "graph")
    if _has_directions(terms):
        raise ValueError(
            "the graph is directed, and lehr.hamilton takes undirected ones: give lehr.tsp a cost "
            "of 1 for each arc, and inf for each that is missing"
        )
    problem = _core.hamilton(np.column_stack((terms.rows, terms.columns)), terms.size)
    return _solve_tour((problem, terms.names), fixed_edges, options)


def qap(flow: Matrix | Path, distance: Matrix | None = None, **options: Any) -> Result:
    """Finds the permutation x that minimises the sum of flow[i, j] * distance[x[i], x[j]].

    Give two matrices, or a QAPLIB file. Of data frames, `names` has the labels of the facilities,
    and `locations` that of each one's location.
    """
    reading = take_reading(options)
    if is_path(flow):
        refuse("a file", distance=distance)
        return solve(_core.read_qap(source(flow), reading), options)
    reading.refuse("data in memory")
    if distance is None:
        raise TypeError("qap needs both flow and distance")
    (flows, names), (distances, places) = _square(flow, "flow"), _square(distance, "distance")
    flows, distances = _arrays.square(flows, "flow"), _arrays.square(distances, "distance")
    if flows.shape != distances.shape:
        raise ValueError(f"flow is {flows.shape}, but distance is {distances.shape}")

    def describe(result: Result) -> None:
        if names is not None:
            result.names = names
        if places is not None:
            result.locations = [places[k] for k in result.x]

    return solve(_core.qap(flows, distances, len(flows)), options, describe)


def queens(n: int, **options: Any) -> Result:
    """Places n queens so that none attacks another. `x` is each row's column."""
    return solve(_core.queens(_arrays.count(n, "n")), options)
