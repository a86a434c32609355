"""None is "not given", for every keyword of every call."""

import functools
import inspect

import dimod
import lehr
import numpy as np
import pytest

MATRIX = np.triu(np.random.default_rng(1).integers(1, 9, (6, 6)), 1)
BOX = [(0.5, 2.5)] * 2
BRIEF = {"seed": 1, "steps": 300}
SAMPLER = lehr.Sampler()


class Walk:
    copy = size = initial = fingerprint = reversible = violations = None

    def evaluate(self, state):
        return abs(state - 0.3)

    def perturb(self, state, step):
        return state + step.normal()


def bowl(x):
    return np.sum((x - 1.3) ** 2)


def told(bounds, **keywords):
    optimizer = lehr.Optimizer(bounds, **keywords)
    for points in optimizer:
        optimizer.tell(list(map(bowl, points)))
    return optimizer.result()


def first_of(each):
    return functools.wraps(each)(lambda *given, **keywords: each(*given, **keywords).results[0])


told.__signature__ = inspect.signature(lehr.Optimizer)
CALLS = {
    "Optimizer": (told, [BOX], BRIEF),
    "anneal": (lehr.anneal, [Walk(), 5.0], BRIEF),
    "dual_annealing": (lehr.dual_annealing, [bowl, BOX], {"seed": 1}),
    "fit": (lehr.fit, [lambda t, a, b: a * t + b, [0, 1, 2], [1.3, 2, 4], BOX], BRIEF),
    "hamilton": (lehr.hamilton, [MATRIX], BRIEF),
    "ising": (lehr.ising, [MATRIX], BRIEF),
    "ising_each": (first_of(lehr.ising_each), [[MATRIX]], BRIEF),
    "maxcut_each": (first_of(lehr.maxcut_each), [[MATRIX]], BRIEF),
    "qubo_each": (first_of(lehr.qubo_each), [[MATRIX - 3]], BRIEF),
    "maxcut": (lehr.maxcut, [MATRIX], BRIEF),
    "milp": (lehr.milp, [[1, 2]], BRIEF),
    "minimize": (lehr.minimize, [bowl, BOX], BRIEF),
    "qap": (lehr.qap, [MATRIX, MATRIX.T], BRIEF),
    "qubo": (lehr.qubo, [MATRIX - 3], BRIEF),
    "queens": (lehr.queens, [8], BRIEF),
    "solve": (lehr.solve, [{(0, 1, 2): -1, (1,): 0.5}], BRIEF),
    "train": (lehr.train, [MATRIX, [0, 1] * 3], BRIEF),
    "tsp": (lehr.tsp, [MATRIX + MATRIX.T], BRIEF),
    "sample": (SAMPLER.sample, [dimod.BQM(MATRIX, "SPIN")], {"seed": 1}),
    "sample_cqm": (
        SAMPLER.sample_cqm,
        [dimod.CQM.from_bqm(dimod.BQM(MATRIX - 3, "BINARY"))],
        BRIEF,
    ),
    "sample_poly": (SAMPLER.sample_poly, [dimod.BinaryPolynomial({"abc": 1}, "SPIN")], BRIEF),
}


def test_every_solver_is_listed():
    assert {*lehr.__all__} - {*CALLS} == {
        "OPTIONS",
        "Progress",
        "Result",
        "Step",
        "load",
        "predict",
    }


@pytest.mark.parametrize("name", CALLS)
def test_none_is_not_given(name):
    call, arguments, keywords = CALLS[name]
    parameters = list(inspect.signature(call).parameters.values())[len(arguments) :]
    names = [each.name for each in parameters if each.kind != each.VAR_KEYWORD]
    if "steps" in keywords:
        names += {*lehr.OPTIONS, "progress"} - {"start" if name == "anneal" else None}
    plain, padded = (
        call(*arguments, **given) for given in (keywords, dict.fromkeys(names) | keywords)
    )
    if name.startswith("sample"):
        assert plain.record.sample.tolist() == padded.record.sample.tolist()
    else:
        assert (plain.fun, plain.nfev) == (padded.fun, padded.nfev)
        assert np.array_equal(plain.x, padded.x)


def test_none_by_position_and_bounds_from_a_dict():
    bounds = {"a": BOX[0], "b": BOX[1]}.values()
    result = lehr.dual_annealing(bowl, bounds, None, None, None, None, maxfun=300, seed=1)
    assert result.x == pytest.approx([1.3, 1.3])
