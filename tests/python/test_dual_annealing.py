"""The same scripts, run with SciPy's dual_annealing and with lehr's."""

import inspect
import warnings

import lehr
import numpy as np
import pytest
import scipy.optimize

BOX = [(-5.12, 5.12)] * 3

both = pytest.mark.parametrize(
    "solve", [scipy.optimize.dual_annealing, lehr.dual_annealing], ids=["scipy", "lehr"]
)


def rastrigin(x, shift=0.5):
    return np.sum((x - shift) ** 2 + 10 - 10 * np.cos(2 * np.pi * (x - shift)))


def slopes(x, shift):
    return 2 * (x - shift) + 20 * np.pi * np.sin(2 * np.pi * (x - shift))


def test_the_signature_is_scipys():
    def described(function):
        parameters = inspect.signature(function).parameters.values()
        return [(p.name, p.default, p.kind) for p in parameters if p.name != "seed"]

    assert described(lehr.dual_annealing) == described(scipy.optimize.dual_annealing)


@both
def test_the_result(solve):
    result = solve(rastrigin, scipy.optimize.Bounds([-5] * 3, [5] * 3), (1.5,), 300, rng=1)
    assert isinstance(result, scipy.optimize.OptimizeResult)
    assert {*result} == {"message", "success", "status", "fun", "x", "nit", "nfev", "njev", "nhev"}
    assert result.x == pytest.approx([1.5] * 3, abs=1e-5)
    assert (result.success, result.status, result.nit) == (True, 0, 300)
    assert result.message == ["Maximum number of iteration reached"]
    assert 1800 < result.nfev < 2400


@both
def test_without_local_search_an_iteration_is_two_calls_a_variable(solve):
    result = solve(rastrigin, BOX, maxiter=50, no_local_search=True, rng=2)
    assert result.nfev == pytest.approx(300, abs=10)
    assert result.fun > 1e-10


@both
def test_maxfun(solve):
    result = solve(rastrigin, BOX, maxfun=100, no_local_search=True, rng=3)
    assert result.nfev <= 100
    assert not result.success
    assert "Maximum number of function call" in result.message[0]


@both
def test_x0(solve):
    assert solve(rastrigin, BOX, x0=[0.5] * 3, maxiter=1).fun == 0


@both
def test_jac_gets_the_arguments(solve):
    local = {"jac": slopes}
    result = solve(rastrigin, BOX, args=(-1,), maxiter=300, minimizer_kwargs=local, rng=4)
    assert result.x == pytest.approx([-1] * 3, abs=1e-5)
    assert result.njev > 0


@both
def test_the_callback(solve):
    seen = []

    def callback(x, f, context):
        assert (rastrigin(x), context in (0, 1, 2)) == (f, True)
        seen.append(f)
        return f < 1e-6

    result = solve(rastrigin, BOX, callback=callback, rng=5)
    assert seen == sorted(seen, reverse=True)
    assert (result.fun, result.success) == (seen[-1], False)
    assert result.message == ["Callback function requested to stop early by returning True"]


@both
@pytest.mark.parametrize(
    "seeding",
    [
        lambda k: {"rng": k},
        lambda k: {"seed": k},
        lambda k: {"rng": np.random.default_rng(k)},
        lambda k: {"seed": np.random.RandomState(k)},
        lambda k: np.random.seed(k) or {},
    ],
)
def test_seeding(solve, seeding):
    ends = [solve(rastrigin, BOX, (), 3, no_local_search=True, **seeding(k)).fun for k in (1, 1, 2)]
    assert ends[0] == ends[1] != ends[2]


@both
@pytest.mark.parametrize(
    "keywords",
    [
        {"bounds": [(1, 0)]},
        {"bounds": [(0, np.inf)]},
        {"x0": [0]},
        {"restart_temp_ratio": 1},
        {"func": lambda x: None},
        {"func": lambda x: np.inf},
    ],
)
def test_mistakes(solve, keywords):
    with pytest.raises(ValueError, match=r"\w"):
        solve(**{"func": rastrigin, "bounds": BOX, **keywords})


def test_tuning_is_warned_of_once():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        for _ in range(3):
            lehr.dual_annealing(rastrigin, BOX, maxiter=1, visit=2.9, initial_temp=10)
        lehr.dual_annealing(rastrigin, BOX, maxiter=1, visit=2.62)
    assert [(str(w.message), w.filename) for w in caught] == [
        ("lehr.dual_annealing ignores initial_temp, visit", __file__)
    ]
