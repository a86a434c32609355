"""Labelled input gives the optimum of the same problem, under the user's own labels."""

import itertools
import json

import dimod
import lehr
import networkx as nx
import numpy as np
import pandas as pd
import pytest

RANDOM = np.random.default_rng(2)
BRIEF = {"seed": 1, "steps": 20000}
WORDS = ["pear", "fig", "lime", "date", "kiwi", "plum", "apple"]
MIXED = ["a", (1, 2), 5, frozenset("bc"), ("x", 0), -3, "0"]
N = len(WORDS)
UPPER = np.triu(RANDOM.integers(-30, 30, (N, N)), 1).astype(float)
LOPSIDED = RANDOM.integers(1, 60, (N, N)) * (1 - np.eye(N))
FIELDS = RANDOM.integers(-20, 20, N).astype(float)
BITS = np.array(list(itertools.product((0, 1), repeat=N)))
ORDERS = np.array([(0, *rest) for rest in itertools.permutations(range(1, N))])
PAIRS = list(itertools.combinations(range(N), 2))


def rows(labels, matrix=UPPER, pairs=PAIRS):
    return [(labels[i], labels[j], matrix[i, j]) for i, j in reversed(pairs)]


def graph(labels, matrix=UPPER, pairs=PAIRS, kind=nx.Graph, weight="weight"):
    made = kind()
    made.add_weighted_edges_from(rows(labels, matrix, pairs), weight)
    return made


def frame(labels, matrix):
    """Its columns are in another order than its rows."""
    return pd.DataFrame(
        matrix, pd.Index(labels, tupleize_cols=False), pd.Index(labels, tupleize_cols=False)
    ).iloc[:, ::-1]


def halves(labels):
    """Each weight split over two parallel edges."""
    made = graph(labels, UPPER / 2, kind=nx.MultiGraph)
    made.add_weighted_edges_from(rows(labels, UPPER / 2))
    return made


FORMS = {
    "dict": lambda labels: {(u, v): w for u, v, w in rows(labels)},
    "rows": rows,
    "generator": lambda labels: iter(rows(labels)),
    "graph": graph,
    "multigraph": halves,
    "edge view": lambda labels: graph(labels).edges(data=True),
    "matrix frame": lambda labels: frame(labels, UPPER),
    "edge frame": lambda labels: nx.to_pandas_edgelist(graph(labels)).iloc[:, ::-1],
}
forms = pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
labellings = pytest.mark.parametrize(
    "labels", [WORDS, MIXED, [40, 7, 1000, 3, 12, 5, 6], [3, 0, 6, 1, 5, 2, 4]], ids=str
)


def in_our_order(result, labels):
    values = dict(zip(result.names, result.x, strict=True))
    return np.array([values[label] for label in labels])


@forms
@labellings
def test_spins(form, labels):
    fields = dict(zip(labels, FIELDS, strict=True))
    for result, value, states, best in (
        (lehr.maxcut(form(labels), **BRIEF), lambda x: UPPER[x[:, None] != x].sum(), BITS, max),
        (
            lehr.ising(form(labels), fields, offset=2, **BRIEF),
            lambda s: s @ UPPER @ s + FIELDS @ s + 2,
            2 * BITS - 1,
            min,
        ),
        (
            lehr.qubo(form(labels), fields, **BRIEF),
            lambda x: x @ UPPER @ x + FIELDS @ x,
            BITS,
            min,
        ),
    ):
        assert result.fun == value(in_our_order(result, labels)) == best(map(value, states))


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
@pytest.mark.parametrize("solver", [lehr.ising, lehr.qubo, lehr.solve])
def test_a_dimod_model_keeps_its_variables(vartype, solver):
    bqm = dimod.BQM(dict(zip(MIXED, FIELDS, strict=True)), FORMS["dict"](MIXED), 1.5, vartype)
    result = solver(bqm, **BRIEF)
    least = dimod.ExactSolver().sample(bqm).first.energy
    assert result.fun == bqm.energy(dict(zip(result.names, result.x, strict=True))) == least
    assert lehr.qubo(bqm.to_qubo(), **BRIEF).fun == pytest.approx(least)
    assert lehr.ising(bqm.to_ising(), **BRIEF).fun == pytest.approx(least)


def test_terms_of_a_dict_add_up_and_fields_may_bring_variables():
    result = lehr.ising({("a", "b"): 1, ("b", "a"): 2}, pd.Series({"c": 5, "a": -1}))
    assert (result.fun, result.names, result.x.tolist()) == (-9, ["a", "b", "c"], [1, -1, -1])
    assert lehr.ising({(0, 1): 1}, [0, 2, -3]).x.tolist() == [1, -1, 1]
    assert lehr.ising({}, {"alone": 2}).fun == -2
    assert lehr.ising([("a", "a", -1), ("a", "b", 3)], {"b": 0.5}).x.tolist() == [1, -1]


def test_graphs_as_networkx_keeps_them():
    ring = nx.cycle_graph(5)
    ring.add_node("alone")
    assert (lehr.maxcut(ring).fun, lehr.maxcut(ring).names) == (4, [0, 1, 2, 3, 4, "alone"])
    assert lehr.maxcut(nx.to_dict_of_lists(ring)).fun == lehr.maxcut(ring.edges).fun == 4
    best = lehr.maxcut(UPPER, **BRIEF).fun
    assert lehr.maxcut(nx.to_dict_of_dicts(graph(WORDS)), **BRIEF).fun == best
    assert lehr.maxcut(graph(WORDS).to_directed(), **BRIEF).fun == best
    assert lehr.maxcut(graph(WORDS, weight="load"), weight="load", **BRIEF).fun == best
    table = pd.DataFrame(rows(WORDS), columns=["a", "b", "c"])
    assert lehr.maxcut(table, columns=["a", "b", "c"], **BRIEF).fun == best
    assert lehr.maxcut(table, weight="c", **BRIEF).fun == best
    assert (
        lehr.maxcut(pd.DataFrame({"source": [0, 1, 2], "target": [1, 2, 0], "weight": 3})).fun == 6
    )
    assert lehr.maxcut(nx.MultiGraph([(0, 1), (0, 1)]).edges).fun == 2
    assert lehr.maxcut(pd.DataFrame({"source": [0, 1], "target": [1, 2]})).fun == 2
    assert lehr.maxcut([(0, 1, 1.0), (1, 2, 2.0), (0, 2, 4.0)]).fun == 6
    biased = graph(WORDS, weight="bias")
    nx.set_node_attributes(biased, dict(zip(WORDS, FIELDS, strict=True)), "bias")
    assert lehr.ising(biased, weight="bias", **BRIEF).fun == lehr.ising(UPPER, FIELDS, **BRIEF).fun


def length(matrix, order):
    return matrix[order, np.roll(order, -1, axis=-1)].sum(axis=-1)


def assert_shortest(result, labels, matrix):
    order = np.array([labels.index(name) for name in result.names])
    assert sorted(order) == list(range(N))
    assert result.fun == pytest.approx(length(matrix, order))
    assert result.fun == pytest.approx(length(matrix, ORDERS).min())


@labellings
def test_tours_by_their_legs(labels):
    both = np.triu(LOPSIDED) + np.triu(LOPSIDED).T
    assert_shortest(lehr.tsp(graph(labels, both), **BRIEF), labels, both)
    assert_shortest(lehr.tsp(edges=rows(labels, both), **BRIEF), labels, both)
    arcs = list(itertools.permutations(range(N), 2))
    for form in (
        graph(labels, LOPSIDED, arcs, nx.DiGraph),
        {(u, v): w for u, v, w in rows(labels, LOPSIDED, arcs)},
        frame(labels, LOPSIDED),
    ):
        assert_shortest(lehr.tsp(form, **BRIEF), labels, LOPSIDED)


def test_named_points_with_a_start_and_a_fixed_edge():
    points = RANDOM.random((N, 2))
    matrix = np.linalg.norm(points[:, None] - points, axis=2)
    named = dict(zip(WORDS, points, strict=True))
    assert_shortest(lehr.tsp(named, start=WORDS, **BRIEF), WORDS, matrix)
    listed = [(name, *point) for name, point in named.items()]
    assert_shortest(lehr.tsp(listed, **BRIEF), WORDS, matrix)
    fixed = lehr.tsp(named, fixed_edges=[("pear", "kiwi")], **BRIEF)
    assert fixed.fun == pytest.approx(length(matrix, ORDERS[ORDERS[:, 1] == 4]).min())


@pytest.mark.parametrize(
    "columns",
    [("id", "x", "y"), ("y", "name", "x"), ("longitude", "name", "latitude"), ("id", "lat", "lon")],
)
def test_a_frame_of_cities_is_read_as_its_file(columns, tmp_path):
    cells = {"id": np.arange(N) * 100 + 7, "name": WORDS}
    table = pd.DataFrame({name: cells.get(name, RANDOM.random(N) * 60) for name in columns})
    table.to_csv(tmp_path / "cities.csv", index=False)
    result, from_file = lehr.tsp(table, **BRIEF), lehr.tsp(tmp_path / "cities.csv", **BRIEF)
    assert result.fun == pytest.approx(from_file.fun)
    key = "id" if "id" in columns else "name"
    assert result.names == table[key].iloc[result.x].tolist()
    indexed = lehr.tsp(table.set_index(key), **BRIEF)
    assert (indexed.fun, indexed.names) == (result.fun, result.names)


def test_a_frame_with_a_metric_and_a_fixed_edge():
    points = RANDOM.integers(0, 50, (N, 2))
    table = pd.DataFrame({"size": FIELDS, "y": points[:, 1], "city": WORDS, "x": points[:, 0]})
    matrix = np.abs(points[:, None] - points).sum(axis=2)
    result = lehr.tsp(table, metric="manhattan", fixed_edges=[("pear", "kiwi")], **BRIEF)
    assert result.fun == length(matrix, ORDERS[ORDERS[:, 1] == 4]).min()
    legs = pd.DataFrame(rows(range(10, 17), matrix), columns=["from", "to", "km"])
    assert_shortest(lehr.tsp(legs, **BRIEF), list(range(10, 17)), matrix)


def test_two_markers_for_forbidden_roads():
    matrix = np.where(LOPSIDED > 35, np.inf, LOPSIDED)
    marked = np.where(LOPSIDED > 45, 1e30, np.where(LOPSIDED > 40, 1e20, matrix))
    assert lehr.tsp(marked, **BRIEF).fun == length(matrix, ORDERS).min() < np.inf


def test_cycles():
    board = nx.grid_2d_graph(4, 5)
    for form in board, list(board.edges), nx.to_pandas_edgelist(board), board.to_directed():
        cycle = lehr.hamilton(form, seed=1).names
        assert len(set(cycle)) == 20
        assert all(map(board.has_edge, cycle, cycle[1:] + cycle[:1]))
    assert lehr.hamilton([(k, k % 6 + 1) for k in range(1, 7)]).success


def test_an_assignment_of_frames():
    places = list("ABCDEFG")
    result = lehr.qap(frame(WORDS, LOPSIDED), frame(places, UPPER), **BRIEF)
    chosen = [places.index(place) for place in result.locations]
    assert result.names == WORDS
    assert result.fun == (LOPSIDED * UPPER[chosen][:, chosen]).sum()
    assert result.fun == lehr.qap(LOPSIDED, UPPER, **BRIEF).fun


def test_a_network_reads_frames_by_name():
    table = pd.DataFrame({"a": [0, 0, 1, 1], "odd": list("nyyn"), "b": [0, 5, 0, 5], "id": 7})
    trained = lehr.train(table, label="odd", ignore="id", hidden=8, holdout=0, **BRIEF)
    assert lehr.predict(trained, table.iloc[:, ::-1]).tolist() == list("nyyn")


def test_a_network_takes_categories_and_empty_cells():
    table = pd.DataFrame({"colour": ["red", "blue"] * 6, "size": pd.array([1, 2, None] * 4)})
    wanted = pd.Series(np.where((table.colour == "red") | table["size"].isna(), 1, 0), name="keep")
    trained = lehr.train(table, wanted, holdout=0, decay=0, **BRIEF)
    assert (trained.network.label, trained.input.filled_cells) == ("keep", 4)
    assert lehr.predict(trained, table).tolist() == wanted.tolist()


def test_a_start_by_label_and_labels_in_a_saved_result(tmp_path):
    model = FORMS["dict"](MIXED)
    best = lehr.qubo(model, **BRIEF)
    start = dict(reversed([*zip(best.names, best.x, strict=True)]))
    assert lehr.qubo(model, start=start, steps=2, moves="plain").fun == best.fun
    best.save(tmp_path / "best.json")
    assert json.loads((tmp_path / "best.json").read_text())["names"][:4] == [-3, 5, "0", "a"]
    assert len(lehr.load(tmp_path / "best.json").names) == N


def test_how_to_read_a_file(tmp_path):
    text = "Ort|Ost|Nord\nMünchen|0|0\nKöln|3|0\nFürth|3|4\nUlm|0|4\n"
    (tmp_path / "orte.txt").write_text(text, encoding="cp1252")
    how = {"encoding": "windows-1252", "separator": "|", "header": True}
    result = lehr.tsp(
        tmp_path / "orte.txt", columns={"x": "Ost", "y": "Nord", "name": "Ort"}, **how
    )
    assert (result.fun, sorted(result.names)) == (14, ["Fürth", "Köln", "München", "Ulm"])


ONE_WAY = np.roll(np.eye(5), 1, axis=1)
ALL_BUT_ONE = [*nx.cycle_graph(9).to_directed().edges][1:]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lehr.hamilton(ONE_WAY), "directed"),
        (lambda: lehr.hamilton(nx.DiGraph([(0, 1), (1, 2), (0, 2)])), "directed"),
        (lambda: lehr.maxcut(ALL_BUT_ONE), "both directions"),
        (lambda: lehr.maxcut(edges=np.argwhere(np.ones((500, 500)))[1:]), "both directions"),
        (lambda: lehr.maxcut(graph(WORDS, weight="load")), "weight="),
        (lambda: lehr.maxcut(graph(WORDS), weight="lode"), "no edge of graph has the attribute"),
        (lambda: lehr.maxcut(frame(WORDS, LOPSIDED)), r"graph\['pear', 'fig'\] is"),
        (lambda: lehr.maxcut(pd.DataFrame({"a": [1] * 5, "b": 2, "c": 3})), "columns FROM,TO"),
        (lambda: lehr.maxcut([("a", "b", 1), ("a", None, 1)]), "row 1 of graph lacks a node"),
        (lambda: lehr.qubo(pd.DataFrame(UPPER, WORDS, [*WORDS[1:], "x"])), "same labels"),
        (lambda: lehr.qubo(frame(WORDS, UPPER), {"peer": 1}), "the label 'peer'"),
        (lambda: lehr.qubo({("a", "b"): np.nan}), r"Q\['a', 'b'\] is nan"),
        (lambda: lehr.qubo({"ab": 1}), "pairs of labels, not 'ab'"),
        (lambda: lehr.qubo([(0, 0, -1), (1, 1, -1), (0, 1, 2)]), "matrix or rows"),
        (lambda: lehr.qubo({("a", "b"): 1}, start={"a": 1}), "no value for 'b'"),
        (lambda: lehr.ising({(0, 0): 1, (0, 1): 1}, {((0, 0), (0, 1)): 1}), "J first"),
        (lambda: lehr.ising({("a", "b"): 1}, [1, 2]), "give h as a dict"),
        (lambda: lehr.ising({("a", "a"): 1}), "to itself"),
        (lambda: lehr.tsp(rows(range(N), LOPSIDED)), "points or legs"),
        (lambda: lehr.tsp([(k, (k + 1) % 5, 2.5) for k in range(5)]), "points or legs"),
        (lambda: lehr.tsp(nx.complete_graph(5)), "needs a cost"),
    ],
)
def test_what_could_be_another_problem_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
