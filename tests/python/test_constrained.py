"""lehr.solve, lehr.milp and the sampler's constrained models, against exact solvers."""

import itertools
import runpy

import dimod
import lehr
import numpy as np
import pytest
import scipy.optimize
import scipy.sparse
from scipy.optimize import Bounds, LinearConstraint

BRIEF = {"seed": 1, "steps": 50000}
KNAPSACK = """Maximize
 worth: 10 tent + 13 stove + 7 rope + 8 lamp + 2
Subject To
 weight: 4 tent + 6 stove + 3 rope + 5 lamp <= 10
Binaries
 tent stove rope lamp
End
"""


def test_a_file(tmp_path):
    (path := tmp_path / "pack.lp").write_text(KNAPSACK)
    result = lehr.solve(path, **BRIEF)
    assert (result.fun, result.success) == (25, True)
    assert dict(zip(result.names, result.x, strict=True)) == {
        "tent": 1,
        "stove": 1,
        "rope": 0,
        "lamp": 0,
    }
    (tmp_path / "best.sol").write_text("stove 1\ntent 1\nrope 0\nlamp 0\n")
    for start in tmp_path / "best.sol", {"stove": 1, "tent": 1, "rope": 0, "lamp": 0}:
        assert lehr.solve(path, start=start, steps=2).fun == 25
    with pytest.raises(ValueError, match="tant"):
        lehr.solve(path, start={"tant": 1})


@pytest.mark.parametrize("seed", range(5))
def test_milp_agrees_with_scipy(seed):
    random = np.random.default_rng(seed)
    c, matrix = random.integers(-9, 9, 6), random.integers(-3, 7, (4, 6))
    middle = matrix @ random.integers(0, 4, 6)
    rows = [
        LinearConstraint(scipy.sparse.csr_array(matrix[:2]), ub=middle[:2] + 3),
        (matrix[2], middle[2], middle[2]),
        LinearConstraint(matrix[3:], middle[3] - 4, middle[3] + 4),
    ]
    given = {"integrality": 1, "bounds": Bounds(-1, 5), "constraints": rows}
    least = scipy.optimize.milp(c, **given).fun
    result = lehr.milp(c, **given, target=least + 1e-6, steps=1e7, seed=1)
    assert result.fun == c @ result.x == pytest.approx(least)
    assert (result.success, result.status, result.x.dtype) == (True, 0, float)


def test_milps_defaults_are_real_variables_from_zero():
    rows = ([[-1, 1], [3, 2], [2, 3]], -np.inf, [1, 12, 12])
    assert lehr.milp([0, -1], constraints=rows, integrality=1, **BRIEF).fun == -2
    assert lehr.milp([0, -1], constraints=rows, **BRIEF).fun == pytest.approx(-2.8, abs=1e-2)


def test_milp_without_a_feasible_point():
    rows = [([1, 1], 0, 9), ([2, 2], 3, 3)]
    with pytest.warns(RuntimeWarning, match="ignores mip_rel_gap"):
        options = {"time_limit": 0.02, "mip_rel_gap": 0.1, "presolve": False}
        result = lehr.milp([1, 1], integrality=1, bounds=(0, 1), constraints=rows, options=options)
    assert (result.success, result.status, result.x, result.fun) == (False, 1, None, None)
    assert result.violated == [1]
    with pytest.raises(ValueError, match="semi-continuous"):
        lehr.milp([1, 1], integrality=[0, 2])


def mixed_model(**soft):
    a, b = dimod.Binaries(["a", ("b", 1)])
    s, t = dimod.Spins([7, "t"])
    k = dimod.Integer("k", lower_bound=-2, upper_bound=4)
    cqm = dimod.CQM()
    cqm.set_objective(3 * a - 2 * b * k + 4 * s * t + s * k + k * k - 5 * k + 1.5)
    cqm.add_constraint(a * k + s + 1 >= 1, label=("floor", 0))
    cqm.add_constraint(a + b + t == 1, label="pick", **soft)
    cqm.add_constraint(3 * b - s + t <= -1, label="cap", **soft)
    return cqm


@pytest.mark.parametrize("soft", [{}, {"weight": 0.7}, {"weight": 0.3, "penalty": "quadratic"}])
def test_a_constrained_quadratic_model(soft):
    cqm = mixed_model(**soft)
    if not soft:
        cqm.remove_constraint("cap")
    exact = dimod.ExactCQMSolver().sample_cqm(cqm).filter(lambda row: row.is_feasible).first
    aim = {"target": exact.energy + 1e-9, "steps": 5e6, "seed": 1}
    assert lehr.solve(cqm, start=exact.sample, steps=2).fun == pytest.approx(exact.energy)
    result = lehr.solve(cqm, start={"k": exact.sample["k"]}, **aim)
    sample = dict(zip(result.names, result.x, strict=True))
    assert result.fun == pytest.approx(exact.energy)
    assert dimod.SampleSet.from_samples_cqm(sample, cqm).first.energy == pytest.approx(result.fun)
    samples = lehr.Sampler().sample_cqm(cqm, num_reads=3, **aim)
    assert samples.record.is_feasible.tolist() == [True] * 3
    assert samples.first.energy == pytest.approx(exact.energy)


def test_samples_under_a_soft_constraint_are_distinct_and_ranked():
    cqm, x, y = dimod.CQM(), dimod.Binary("x"), dimod.Binary("y")
    cqm.set_objective(-5 * x - 9 * y)
    cqm.add_constraint(x + y == 1, weight=0.5)
    samples = lehr.solve(cqm, samples=5, seed=1).samples
    assert samples.objectives.tolist() == [-13.5, -9, -5, 0.5][: len(samples.solutions)]


@pytest.mark.parametrize("seed", range(3))
def test_a_vertex_is_not_overstepped(seed):
    result = lehr.milp([-1, -1], constraints=([[1, 2], [3, 1]], -np.inf, [4, 5]), seed=seed)
    assert result.x == pytest.approx([1.2, 1.4], abs=1e-12)


def test_broken_rows_keep_their_labels():
    cqm = dimod.CQM()
    cqm.add_constraint(dimod.Binary("x") + dimod.Binary("y") >= 3, label=("too", "many"))
    result = lehr.solve(cqm, **BRIEF)
    assert (result.success, result.violated, result.x.tolist()) == (
        False,
        [("too", "many")],
        [1, 1],
    )
    assert not lehr.Sampler().sample_cqm(cqm, time_limit=0.02).first.is_feasible


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_a_polynomial(vartype):
    random = np.random.default_rng(3)
    groups = [g for size in range(6) for g in itertools.combinations("abcdefg", size)]
    terms = {group: float(random.integers(-9, 9)) for group in groups[::3]}
    polynomial = dimod.BinaryPolynomial(terms, vartype)
    least = dimod.ExactPolySolver().sample_poly(polynomial).first.energy
    result = lehr.solve(polynomial, **BRIEF)
    assert result.fun == polynomial.energy(dict(zip(result.names, result.x, strict=True))) == least
    assert lehr.Sampler().sample_poly(polynomial, **BRIEF).first.energy == least
    if vartype == "BINARY":
        assert lehr.solve(terms, **BRIEF).fun == least
        assert lehr.Sampler().sample_hubo(terms, **BRIEF).first.energy == least


@pytest.mark.parametrize(("name", "output"), [("pulp", "worth 25"), ("dimod", "cost 12")])
def test_the_examples(name, output, examples, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(examples / f"with_{name}.py"))
    assert output in capsys.readouterr().out


@pytest.mark.filterwarnings("ignore:.*may be unbounded")
def test_milp_claims_no_success_on_an_unbounded_model():
    result = lehr.milp([-1, 1], constraints=([[1, -2]], 0, np.inf), integrality=1, seed=1)
    assert (result.status, result.success) == (3, False)
