"""lehr reads a model as the program that wrote it, or HiGHS, understands it.

Two readings agree if they give the same objective and violations at random points.
"""

import gzip
import itertools
import json
import random
import re

import dimod
import highspy
import numpy as np
import pulp
import pytest
import scipy.sparse


def score(lehr, path, point):
    lines = "".join(f"{name} {float(value)!r}\n" for name, value in point.items())
    (lehr.folder / "point.sol").write_text(lines)
    done = lehr("score", "solve", path, "point.sol", "--json", status=None)
    assert done.returncode in (0, 3), done.stderr
    result = json.loads(done.stdout)
    assert sorted(result["names"]) == sorted(point)
    return result


def outside(values, lower, upper):
    return np.maximum(np.maximum(lower - values, values - upper), 0)


def check_score(result, objective, violations):
    assert result["objective"] == pytest.approx(objective, rel=1e-9, abs=1e-9)
    expected = sorted(amount for amount in violations if amount > 1e-6)
    np.testing.assert_allclose(sorted(result["violated_by"]), expected, rtol=1e-9, atol=1e-9)


def read_by_highs(path):
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    assert highs.readModel(str(path)) != highspy.HighsStatus.kError
    return highs


def sparse(matrix, shape):
    return scipy.sparse.csc_matrix((matrix.value_, matrix.index_, matrix.start_), shape=shape)


def check_against_highs(lehr, path, points=2):
    """The points are fractional and far out, so that bounds and integrality show too."""
    model = read_by_highs(path).getModel()
    lp, rng = model.lp_, np.random.default_rng(1)
    integer = np.array([kind.value == 1 for kind in lp.integrality_] or [False] * lp.num_col_)
    for sign in (1, -1)[:points]:
        x = sign * rng.uniform(-3, 12, lp.num_col_)
        objective = lp.offset_ + x @ lp.col_cost_
        if model.hessian_.dim_:
            triangle = sparse(model.hessian_, (lp.num_col_,) * 2)
            objective += x @ triangle @ x - triangle.diagonal() @ x**2 / 2
        sums = sparse(lp.a_matrix_, (lp.num_row_, lp.num_col_)) @ x
        rows = outside(sums, np.array(lp.row_lower_), np.array(lp.row_upper_))
        bounds = outside(x, np.array(lp.col_lower_), np.array(lp.col_upper_))
        columns = np.maximum(bounds, integer * abs(x - x.round()))
        result = score(lehr, path, dict(zip(lp.col_names_, x, strict=True)))
        check_score(result, objective, [*rows, *columns])


def pulp_model(rng):
    model = pulp.LpProblem("random", rng.choice([pulp.LpMinimize, pulp.LpMaximize]))
    bounds = [(0, None), (None, None), (-3, 4), (None, -1), (2, None), (0, 5), (2, 2)]
    x = [
        model.add_variable(f"x({i},{kind})", *rng.choice(bounds), cat=kind)
        for i, kind in itertools.product(range(8), ["Binary", "Integer", "Continuous"])
    ]
    model += pulp.lpSum(rng.uniform(-9, 9) * variable for variable in x)
    for sense in [-1, 0, 1] * 3:
        terms = pulp.lpSum(rng.randint(-9, 9) * variable for variable in rng.sample(x, 14))
        model += pulp.LpConstraint(terms, sense, rhs=rng.randint(-20, 20))
    return model


@pytest.mark.parametrize("seed", range(4))
def test_files_of_pulp_and_highs(lehr, tmp_path, seed):
    model = pulp_model(random.Random(seed))
    model.writeLP(tmp_path / "pulp.lp")
    model.writeMPS(tmp_path / "pulp.mps")
    highs = read_by_highs(tmp_path / "pulp.lp")
    highs.changeObjectiveOffset(7.5)
    highs.changeRowBounds(0, -4, 9)
    # The square is a real variable's: lehr takes that of a binary one as the variable itself.
    highs.passHessian(24, 3, 1, [0, 1, *[3] * 23], [5, 1, 2], [-3.0, 4.0, 1.0])
    highs.writeModel(str(tmp_path / "highs.lp"))
    highs.writeModel(str(tmp_path / "highs.mps"))
    for name in ("pulp.lp", "pulp.mps", "highs.lp", "highs.mps"):
        check_against_highs(lehr, tmp_path / name)


@pytest.mark.parametrize("seed", range(4))
def test_quadratic_rows_of_dimod(lehr, tmp_path, seed):
    rng = random.Random(seed)
    x = [*dimod.Binaries("abc"), *(dimod.Integer(n, lower_bound=-4, upper_bound=6) for n in "ijk")]

    def polynomial():
        products = sum(rng.randint(-5, 5) * rng.choice(x) * rng.choice(x) for _ in range(8))
        return products + sum(rng.randint(1, 5) * variable for variable in x) + rng.randint(-9, 9)

    model = dimod.ConstrainedQuadraticModel()
    model.set_objective(polynomial())
    for sense in ("<=", ">=", "=="):
        model.add_constraint(
            polynomial(), sense, rng.randint(-9, 9), label=f"c{len(model.constraints)}"
        )
    (tmp_path / "dimod.lp.gz").write_bytes(gzip.compress(dimod.lp.dumps(model).encode()))
    for _ in range(3):
        point = {name: rng.randint(*((0, 1) if name in "abc" else (-4, 6))) for name in "abcijk"}
        result, violations = score(lehr, "dimod.lp.gz", point), model.violations(point)
        check_score(result, model.objective.energy(point), violations.values())
        assert result["violated"] == [name for name in violations if violations[name] > 0]


def opb_sum(text, point):
    """Each term is a coefficient and then its literals."""
    terms = re.findall(r"([+-]?\d+)((?:\s+~?x\d+)+)", text)
    return sum(
        int(coefficient) * all(point[x.lstrip("~")] != x.startswith("~") for x in literals.split())
        for coefficient, literals in terms
    )


def check_opb(lehr, path):
    text = gzip.decompress(path.read_bytes()).decode()
    rng = random.Random(1)
    point = {f"x{i + 1}": rng.randrange(2) for i in range(int(re.search(r"\d+", text)[0]))}
    objective, *rows = re.sub(r"(?m)^\*.*", "", text).split(";")[:-1]
    violations = []
    for terms, relation, side in (re.split(r"(>=|=)", row) for row in rows):
        shortfall = int(side) - opb_sum(terms, point)
        violations.append(abs(shortfall) if relation == "=" else shortfall)
    check_score(score(lehr, path, point), opb_sum(objective, point), violations)


def test_public_files(lehr, data):
    paths = sorted((data / "constrained").glob("*.gz"))
    assert paths
    for path in paths:
        if ".opb" in path.suffixes:
            check_opb(lehr, path)
        else:
            check_against_highs(lehr, path, points=1)
