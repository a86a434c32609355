"""Functions with constraints, lists of values, workers, a log, and ask and tell."""

import concurrent.futures
import csv
import multiprocessing
import os
import threading
import time

import lehr
import numpy as np
import pytest
import scipy.sparse
from scipy.optimize import Bounds, LinearConstraint, NonlinearConstraint

BOX = [(-2, 2)] * 2
BRIEF = {"seed": 1, "steps": 1500}
# The least of x + 2 y in the unit disc, and on it where x = y.
ON_CIRCLE, ON_LINE = -np.array([1, 2]) / 5**0.5, -np.array([1, 1]) / 2**0.5


def plane(x):
    return x[0] + 2 * x[1]


def radius(x):
    return x[0] ** 2 + x[1] ** 2


def bowl(x):
    return (x[0] - 1) ** 2 + (x[1] + 0.5) ** 2


DISC = NonlinearConstraint(radius, -np.inf, 1)


@pytest.mark.parametrize(
    ("keywords", "best"),
    [
        ({"constraints": DISC}, ON_CIRCLE),
        ({"constraints": DISC, "vectorized": True}, ON_CIRCLE),
        ({"constraints": DISC, "workers": map}, ON_CIRCLE),
        ({"constraints": DISC, "jac": lambda x: [1, 2]}, ON_CIRCLE),
        (
            {"constraints": {"type": "ineq", "fun": lambda x, r: r - radius(x), "args": [1]}},
            ON_CIRCLE,
        ),
        ({"constraints": [DISC, {"type": "eq", "fun": lambda x: x[0] - x[1]}]}, ON_LINE),
        ({"constraints": (LinearConstraint([1, -1], 0, 0), DISC), "vectorized": True}, ON_LINE),
        ({"constraints": [LinearConstraint(scipy.sparse.eye(2), [-1, 0])]}, [-1, 0]),
        ({"constraints": Bounds([-1, 0], 5)}, [-1, 0]),
        (
            {"constraints": NonlinearConstraint(lambda x: [radius(x), x[0] - x[1]], 0, [1, 0])},
            ON_LINE,
        ),
    ],
)
def test_scipys_constraints(keywords, best):
    result = lehr.minimize(plane, BOX, **keywords, **BRIEF)
    assert result.x == pytest.approx(best, abs=2e-3)
    assert result.fun == pytest.approx(plane(best), abs=1e-5)
    assert result.success


def test_jacobians_are_used():
    calls = []

    def jacobian(x):
        calls.append(x)
        return [2 * x, [1, -1]]

    both = NonlinearConstraint(lambda x: [radius(x), x[0] - x[1]], 0, [1, 0], jac=jacobian)
    result = lehr.minimize(lambda x: (plane(x), [1, 2]), BOX, jac=True, constraints=both, **BRIEF)
    assert result.x == pytest.approx(ON_LINE, abs=1e-5)
    assert calls


@pytest.mark.parametrize("vectorized", [False, True])
def test_one_call_may_give_the_constraints_too(vectorized):
    records = []
    result = lehr.minimize(
        lambda x: (plane(x), [radius(x), x[0] - x[1]]),
        BOX,
        constraint_bounds=[(None, 1), (0, 0)],
        constraint_tolerance=1e-4,
        vectorized=vectorized,
        callback=lambda x, value: records.append(x),
        **BRIEF,
    )
    assert result.x == pytest.approx(ON_LINE, abs=1e-3)
    assert result.constraints.tolist() == [radius(result.x), result.x[0] - result.x[1]]
    assert max(map(radius, records)) <= 1 + 1e-4
    assert records[-1].tolist() == result.x.tolist()


def test_constraints_that_cannot_hold():
    result = lehr.minimize(plane, BOX, constraints=NonlinearConstraint(radius, 9, 10), **BRIEF)
    assert (result.success, result.feasible, result.constraints.tolist()) == (False, False, [8])


def test_lists_of_values_and_categories():
    stiffness, seen = {"oak": 3, "steel": 0, None: 5}, set()

    def cost(x):
        material, width, count, length = x
        seen.add((material, width, count))
        return stiffness[material] + (width - 0.3) ** 2 + (count - 7) ** 2 + (length - 2.5) ** 2

    bounds = {
        "material": list(stiffness),
        "width": {0.1, 0.25, 4},
        "count": range(0, 20, 4),
        "length": (0, 9),
    }
    start = {"length": 1, "count": 4, "width": 4, "material": "oak"}
    result = lehr.minimize(cost, bounds, x0=start, integrality=None, **BRIEF)
    assert result.x.tolist() == ["steel", 0.25, 8, pytest.approx(2.5)]
    assert (result.names, result.fun) == (list(bounds), cost(result.x))
    assert {width for _, width, _ in seen} == bounds["width"]
    assert {count for _, _, count in seen} <= {*bounds["count"]}
    named = lehr.minimize(bowl, {"a": (-2, 2), "b": (-0.9, 2)}, integrality=["b"], **BRIEF)
    assert named.x == pytest.approx([1, 0])


def test_a_count_of_workers_are_processes():
    parent = os.getpid()
    result = lehr.minimize(
        lambda x: bowl(x) + (os.getpid() == parent), BOX, workers=2, steps=300, seed=1
    )
    assert (result.fun, result.workers) == (pytest.approx(0, abs=1e-9), 2)
    assert not multiprocessing.active_children()
    with pytest.raises(ZeroDivisionError):
        lehr.minimize(lambda x: 1 / 0, BOX, workers=2)
    with pytest.raises(concurrent.futures.BrokenExecutor):
        lehr.minimize(lambda x: os._exit(1), BOX, workers=2)


def test_any_map_gets_batches_and_gives_the_same_result():
    sizes = []

    def counting(function, points):
        sizes.append(len(points))
        return map(function, points)

    options = {"seed": 2, "steps": 300, "constraints": DISC}
    with multiprocessing.Pool(2) as pool:
        pooled = lehr.minimize(bowl, BOX, workers=pool.map, **options)
    assert pooled.x.tolist() == lehr.minimize(bowl, BOX, workers=2, **options).x.tolist()
    assert (
        lehr.minimize(bowl, BOX, workers=counting, **options).nfev == sum(sizes) > 1.5 * len(sizes)
    )
    with pytest.raises(ValueError, match="workers gave 0 answers"):
        lehr.minimize(lambda x: next(iter(())), BOX, workers=map)


def test_a_thread_safe_function_runs_on_threads():
    threads = set()

    def waits(x):
        threads.add(threading.get_ident())
        if len(threads) < 2:
            time.sleep(0.002)  # so that the pool needs its second thread
        return bowl(x)

    result = lehr.minimize(waits, BOX, threads=2, thread_safe=True, steps=200, seed=1)
    assert len(threads) == result.threads == 2
    with pytest.warns(RuntimeWarning, match="interpreter lock: give workers") as warned:
        lehr.minimize(bowl, BOX, threads=2, steps=20)
    assert warned[0].filename == __file__


def test_a_log_spares_a_later_run_its_evaluations(tmp_path):
    seen = []

    def cost(x):
        seen.append(tuple(x))
        return (x[0] - 3) ** 2 + (x[1] != "b")

    path = tmp_path / "log.csv"
    lehr.minimize(cost, {"n": range(5), "kind": ["a", "b"]}, log_file=path, steps=6, seed=1)
    with path.open() as file:
        rows = list(csv.DictReader(file))
    assert [(float(row["n"]), row["kind"]) for row in rows] == seen
    later = lehr.minimize(cost, {"n": range(6), "kind": ["b", "c", "a"]}, log_file=path, steps=99)
    assert (later.fun, later.x.tolist()) == (0, [3, "b"])
    assert len(set(seen)) == len(seen) <= 18


def test_a_log_is_refused_for_other_code_or_data(tmp_path):
    def run(function, *args, **keywords):
        return lehr.minimize(function, BOX, args, log_file=tmp_path / "log", steps=5, **keywords)

    run(lambda x, centre: np.sum((x - centre) ** 2), np.ones(2))
    run(lambda y, middle: np.sum((y - middle) ** 2), np.ones(2))
    for function, centre in (
        (lambda x, centre: np.sum((x - centre) ** 4), np.ones(2)),
        (lambda x, centre: np.sum((x - centre) ** 2), np.zeros(2)),
    ):
        with pytest.raises(ValueError, match="log"):
            run(function, centre)
    (tmp_path / "log").unlink()
    assert run(bowl, fingerprint="a bowl").fun >= run(lambda x: bowl(x), fingerprint="a bowl").fun
    lehr.fit(lambda t, a: a * t, [1, 2], [2, 5], [(0, 9)], log_file=tmp_path / "fit", steps=9)
    with pytest.raises(ValueError, match="fit"):
        lehr.fit(lambda t, a: a * t, [1, 2], [2, 6], [(0, 9)], log_file=tmp_path / "fit", steps=9)


def test_a_failure_is_not_logged_as_a_value(tmp_path):
    calls = []

    def failing(x):
        calls.append(x)
        return 1 / (4 - len(calls))

    with pytest.raises(ZeroDivisionError):
        lehr.minimize(failing, BOX, log_file=tmp_path / "log.csv")
    with (tmp_path / "log.csv").open() as file:
        assert [float(row["objective"]) for row in csv.DictReader(file) if row["objective"]] == [
            1 / 3,
            1 / 2,
            1,
        ]


def test_ask_and_tell():
    optimizer = lehr.Optimizer(BOX, constraint_bounds=[(None, 1)], workers=4, steps=400, seed=1)
    assert optimizer.ask().tolist() == optimizer.ask().tolist()
    with pytest.raises(ValueError, match="values must have"):
        optimizer.tell([1] * 999, [1] * 999)
    told = 0
    for points in optimizer:
        optimizer.tell(plane(points.T), radius(points.T))
        told += len(points)
    assert optimizer.done
    with pytest.raises(ValueError, match="ask first"):
        optimizer.tell([], [])
    assert optimizer.result().x == pytest.approx(ON_CIRCLE, abs=2e-3)
    assert told <= optimizer.result().nfev <= 400


def test_an_optimizer_may_be_left_or_ended_early():
    lehr.Optimizer(BOX).ask()
    optimizer = lehr.Optimizer([["a", "b"], (0, 1)], seed=1)
    points = optimizer.ask()
    optimizer.tell(points[:, 1])
    assert optimizer.result().x.tolist() == min(points.tolist(), key=lambda x: x[1])
    assert not len(optimizer.ask())


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"constraints": radius}, TypeError, "NonlinearConstraint"),
        ({"constraints": {"type": "<=", "fun": radius}}, ValueError, "'eq' or 'ineq'"),
        ({"constraints": {"type": "eq", "fun": lambda x: None}}, ValueError, "returned None"),
        ({"constraints": LinearConstraint([1, 1, 1], 0)}, ValueError, "2 columns"),
        ({"constraints": NonlinearConstraint(radius, [0, 0], 1)}, ValueError, "2 bounds"),
        (
            {"constraints": NonlinearConstraint(lambda x: x[x > 0], 0, 1), "x0": [1, 1]},
            ValueError,
            "shape",
        ),
        ({"constraint_bounds": [(0, 1)]}, ValueError, r"return \(value, constraints\)"),
        ({"workers": 0}, ValueError, "workers must be"),
        ({"bounds": [["a", "b"]], "x0": ["c"]}, ValueError, "'c', which is not among"),
        ({"bounds": [set()]}, ValueError, "no values"),
    ],
)
def test_mistakes_are_named(keywords, error, message):
    with pytest.raises(error, match=message):
        lehr.minimize(**{"fun": plane, "bounds": BOX, **keywords}, **BRIEF)


@pytest.mark.parametrize("fun", [lambda x: x[0] < 0, lambda x: [x[0] < 0, x[1] < 0]])
def test_a_comparison_is_no_constraint(fun):
    with pytest.raises(TypeError, match="return b - a"):
        lehr.minimize(sum, [(-1, 1)] * 2, constraints={"type": "ineq", "fun": fun})
