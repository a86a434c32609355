"""The built-in models against enumeration, whatever holds their numbers."""

import itertools

import lehr
import numpy as np
import pytest
import scipy.io
import scipy.sparse

N = 7
RANDOM = np.random.default_rng(1)
LOPSIDED, OTHER = RANDOM.integers(1, 60, (2, N, N))
UPPER = np.triu(LOPSIDED - 30, 1)
BITS = np.array(list(itertools.product((0, 1), repeat=N)))
ORDERS = np.array(list(itertools.permutations(range(N))))
BRIEF = {"seed": 1, "steps": 20000}

held = pytest.mark.parametrize(
    "hold",
    [
        np.ndarray.tolist,
        lambda a: a.astype(np.int8),
        lambda a: a.astype(">f4"),
        lambda a: a.astype(object),
        lambda a: np.asfortranarray(a, np.float64),
        lambda a: np.repeat(a[::-1] * 1.0, 2, axis=1)[::-1, ::2],
        scipy.sparse.csc_matrix,
        scipy.sparse.coo_array,
        scipy.sparse.lil_array,
        scipy.sparse.dok_array,
    ],
    ids=["list", "int8", "swapped", "object", "fortran", "strided", "csc", "coo", "lil", "dok"],
)


def assert_best(result, value, candidates, best=min):
    assert result.fun == value(result.x) == best(map(value, candidates))


@held
@pytest.mark.parametrize("matrix", [UPPER, UPPER.T, UPPER + UPPER.T, UPPER + np.tril(UPPER.T, -3)])
def test_maxcut_and_ising_count_each_pair_once(hold, matrix):
    cut = lehr.maxcut(hold(matrix), **BRIEF)
    assert_best(cut, lambda x: UPPER[x[:, None] != x].sum(), BITS, max)
    ground = lehr.ising(hold(matrix), OTHER[0], offset=0.5, **BRIEF)
    assert_best(ground, lambda s: s @ UPPER @ s + OTHER[0] @ s + 0.5, 2 * BITS - 1)


@held
def test_qubo(hold):
    result = lehr.qubo(hold(LOPSIDED - 30), -OTHER[0], offset=2, **BRIEF)
    assert_best(result, lambda x: x @ (LOPSIDED - 30) @ x - OTHER[0] @ x + 2, BITS)


@held
def test_a_tour_goes_from_row_to_column(hold):
    result = lehr.tsp(hold(LOPSIDED), **BRIEF)
    assert_best(result, lambda order: LOPSIDED[order, np.roll(order, -1)].sum(), ORDERS[:720])


@held
def test_qap(hold):
    result = lehr.qap(hold(LOPSIDED), hold(OTHER), **BRIEF)
    costs = (LOPSIDED * OTHER[ORDERS[:, :, None], ORDERS[:, None, :]]).sum(axis=(1, 2))
    assert result.fun == (LOPSIDED * OTHER[result.x][:, result.x]).sum() == costs.min()


@held
def test_coordinates_and_fixed_edges(hold):
    def length(order):
        return np.abs(OTHER[order, :2] - OTHER[np.roll(order, 1), :2]).sum()

    result = lehr.tsp(hold(OTHER[:, :2]), metric="manhattan", fixed_edges=[(0, 4)], **BRIEF)
    assert_best(result, length, [order for order in ORDERS[:720] if order[1] == 4])


def test_open_paths(examples):
    def length(order):
        return np.abs(np.diff(OTHER[order, :2], axis=0)).sum()

    for ends, orders in [
        ({"open": True}, ORDERS),
        ({"first": 3}, ORDERS[ORDERS[:, 0] == 3]),
        ({"first": 5, "last": 0}, ORDERS[(ORDERS[:, 0] == 5) & (ORDERS[:, -1] == 0)]),
    ]:
        result = lehr.tsp(OTHER[:, :2], metric="manhattan", **ends, **BRIEF)
        assert_best(result, length, orders)
    assert lehr.tsp({"a": (0, 0), "b": (2, 0), "c": (1, 0)}, last="a").names == ["b", "c", "a"]
    assert lehr.tsp(examples / "capitals.csv", first="Berlin", **BRIEF).names[0] == "Berlin"


def test_graphs_as_edges():
    ring = [(k, (k + 3) % 10) for k in range(10)]
    assert lehr.maxcut(edges=ring, weights=range(10), nodes=12).fun == 45
    cycle = lehr.hamilton(edges=np.array([*ring, (0, 5)], np.uint8))
    assert cycle.success
    assert set(np.diff(cycle.x) % 10) in ({3}, {7})
    path = lehr.hamilton(scipy.sparse.eye(5, k=1, dtype=bool), **BRIEF)
    assert (path.success, path.fun) == (False, 1)
    assert "degree 1" in path.impossible


def test_queens():
    columns, rows = lehr.queens(np.int16(50)).x, np.arange(50)
    assert sorted(columns) == list(rows)
    assert len({*(columns + rows)}) == len({*(columns - rows)}) == 50


def test_duplicates_in_a_sparse_matrix_add_up_without_overflow():
    twice = scipy.sparse.coo_array((np.int8([100, 100]), ([0, 0], [1, 1])), (2, 2))
    assert lehr.maxcut(twice).fun == 200


@pytest.mark.parametrize(
    ("kind", "name"),
    [("maxcut", "graph.txt"), ("tsp", "capitals.csv"), ("hamilton", "knight.edges")],
)
def test_a_file_gives_the_commands_result(command, examples, kind, name):
    expected = command.json(kind, examples / name, "--seed", 3, "--steps", 9000, status=None)
    result = getattr(lehr, kind)(examples / name, seed=3, steps=9000)
    assert result.x.tolist() == expected["solution"]
    assert (result.fun, result.nfev) == (expected["objective"], expected["steps"])
    assert result.input.format == expected["input"]["format"]


@pytest.mark.parametrize("kind", [lehr.maxcut, lehr.ising, lehr.qubo])
def test_a_matrix_means_the_same_in_a_file(kind, tmp_path):
    matrix = scipy.sparse.coo_array(UPPER + UPPER.T)
    scipy.io.mmwrite(tmp_path / "m.mtx", matrix)
    assert kind(str(tmp_path / "m.mtx"), **BRIEF).fun == kind(matrix, **BRIEF).fun


def test_qaplib(tmp_path):
    (tmp_path / "q.dat").write_text(" ".join(map(str, [N, *LOPSIDED.flat, *OTHER.flat])) + "\n")
    from_file = lehr.qap(tmp_path / "q.dat", **BRIEF)
    assert (from_file.x - 1).tolist() == lehr.qap(LOPSIDED, OTHER, **BRIEF).x.tolist()


def test_samples_and_a_schedule_of_ones_own():
    result = lehr.qubo(LOPSIDED - 30, samples=3, schedule=lambda f, hot, cold: 70 - 60 * f, **BRIEF)
    energies = sorted(x @ (LOPSIDED - 30) @ x for x in BITS)
    assert result.samples.objectives.tolist() == energies[:3]
    assert result.samples.solutions.shape == (3, N)
    assert 60 < result.history.temperature[0] <= 70


@pytest.mark.parametrize("labels", [np.array(["even", "odd"]), np.array([7, -2])])
def test_networks(labels, command, tmp_path):
    features, wanted = BITS[:8, -3:], labels[BITS[:8].sum(axis=1) % 2]
    trained = lehr.train(np.asfortranarray(features), wanted, hidden=8, holdout=0, **BRIEF)
    assert lehr.predict(trained, scipy.sparse.csr_array(features)).tolist() == wanted.tolist()
    rows = [f"{a},{b},{c},{label}" for (a, b, c), label in zip(features, wanted, strict=True)]
    (table := tmp_path / "parity.csv").write_text("\n".join(["a,b,c,parity", *rows]) + "\n")
    lehr.train(table, label="parity", hidden=[8], holdout=0, **BRIEF).save(tmp_path / "net.json")
    assert lehr.predict(tmp_path / "net.json", table).tolist() == wanted.tolist()
    assert command("predict", "net.json", table).stdout.split()[-8:] == list(map(str, wanted))


def test_regression():
    x = np.linspace(-1, 1, 40)[:, None]
    trained = lehr.train(x, 3 * x[:, 0] + 0.25, hidden=(), decay=0, **BRIEF)
    assert lehr.predict(trained, [[0.5]]) == pytest.approx([1.75], abs=1e-2)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: lehr.maxcut(LOPSIDED), ValueError, "mirror image"),
        (lambda: lehr.maxcut(np.ones((2, 3))), ValueError, "square"),
        (lambda: lehr.maxcut(edges=[(0, 1.5)]), ValueError, "whole numbers from 0, not 1.5"),
        (lambda: lehr.maxcut(edges=[(0, 2**32 + 1)]), ValueError, "4294967297"),
        (lambda: lehr.maxcut(edges=[(0, 5)], nodes=3), ValueError, "there are 3"),
        (lambda: lehr.maxcut(edges=[(0, 1)], weights=[1, 2]), ValueError, "weights must have 1"),
        (lambda: lehr.maxcut("absent.txt"), FileNotFoundError, "absent.txt"),
        (lambda: lehr.qubo([[0, np.nan], [0, 0]]), ValueError, r"Q\[0, 1\] is nan"),
        (lambda: lehr.qubo(np.eye(2) * 1j), TypeError, "complex"),
        (lambda: lehr.ising(UPPER, [1]), ValueError, "h must have 7"),
        (lambda: lehr.tsp(np.ones((3, 3))), ValueError, "ambiguous"),
        (lambda: lehr.tsp(np.ones((9, 4))), ValueError, "2 or 3 coordinates"),
        (lambda: lehr.tsp(scipy.sparse.eye(5, k=1)), ValueError, "lack some pairs"),
        (lambda: lehr.tsp(np.triu(np.ones((5, 5)))), ValueError, "one side of the diagonal"),
        (lambda: lehr.maxcut(edges=[(0, 1), (1, 0)]), ValueError, "both directions"),
        (lambda: lehr.qap(LOPSIDED, np.eye(2)), ValueError, "distance is"),
        (lambda: lehr.queens(-1), ValueError, "from 0"),
        (lambda: lehr.train(BITS, [1, 2]), ValueError, "128 rows"),
        (lambda: lehr.predict(lehr.queens(4), BITS), ValueError, "no trained network"),
    ],
)
def test_mistakes_are_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
