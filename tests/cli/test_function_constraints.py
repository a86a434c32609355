"""--subject-to, and variables that take their values from a list."""

import itertools
import math

import pytest

PLANE = ["--var=x=-2:2", "--var=y=-2:2", "--seed=1", "--steps=3000"]


@pytest.mark.parametrize(
    ("constraints", "solution", "values"),
    [
        (["x^2 + y^2 <= 2"], [-1, -1], [2]),
        (["1 + 1 >= x^2 + y^2"], [-1, -1], [2]),
        (["x^2 <= 2 - y^2"], [-1, -1], [0]),
        (["x*y = 1", "x >= 0"], [1, 1], [1, 1]),
        (["y == x^2"], [-0.5, 0.25], [0]),
        (["1 <= x <= 1.5", "0 >= y - x >= -0.5"], [1, 0.5], [1, -0.5]),
        (["(x < 0 ? -x : x) <= 1"], [-1, -2], [1]),
    ],
)
def test_every_way_of_writing_a_constraint(lehr, constraints, solution, values):
    result = lehr.json("minimize", "x + y", *PLANE, *(f"--subject-to={c}" for c in constraints))
    assert result["feasible"]
    assert result["solution"] == pytest.approx(solution, abs=1e-4)
    assert result["constraints"] == pytest.approx(values, abs=1e-4)


def test_says_which_constraints_cannot_be_met(lehr):
    arguments = ["maximize", "x", *PLANE, "--subject-to=y <= 1", "--subject-to=x >= 2.01"]
    text = lehr(*arguments, status=3).stdout
    assert "y <= 1 holds" in text
    assert "x >= 2.01 is violated, at 2" in text
    assert lehr.json(*arguments, "--tolerance=0.1")["feasible"]


@pytest.mark.parametrize(
    ("constraint", "message"),
    [
        ("x + y", "compares nothing"),
        ("x < 1", "takes <=, >= or ="),
        ("x != 1", "takes <=, >= or ="),
        ("x >= 0 && y >= 0", "one comparison"),
        ("0 <= x >= 1", "a range is written"),
        ("0 <= x <= y <= 1", "a range is written"),
        ("0 <= x <= y", "constants at both ends"),
        ("1 <= x <= 0", "can never hold"),
        ("1 <= 2", "has no variable"),
        ("g1 <= 0", "'g1' is not declared"),
        ("x <=", "empty"),
    ],
)
def test_refuses_a_constraint_that_is_not_clear(lehr, constraint, message):
    assert message in lehr("minimize", "x", *PLANE, "--subject-to", constraint, status=2).stderr


def test_a_program_prints_its_constraints_after_its_value(lehr):
    command = """--command=awk '{ printf "%.17g %.17g, %.17g", $1 + $2, $1^2 + $2^2, $1 }'"""
    arguments = ["minimize", command, *PLANE, "--steps=100", "--subject-to=g1 <= 1"]
    assert "should be 2" in lehr(*arguments, status=1).stderr
    result = lehr.json(*arguments, "--subject-to=g2 = 2*y")
    assert result["solution"] == pytest.approx([-2 / math.sqrt(5), -1 / math.sqrt(5)], abs=1e-4)


def test_a_fit_takes_constraints(lehr):
    arguments = ["fit", "-", "y = a + b*x", "--var=a=-9:9", "--var=b=-9:9", "--steps=500"]
    result = lehr.json(*arguments, "--subject-to=a + b = 1", stdin="x,y\n0,0\n1,2\n2,4\n3,7\n")
    assert result["solution"] == pytest.approx([1 - 16 / 6, 16 / 6], abs=1e-5)


def test_lists_of_numbers_and_of_labels(lehr):
    formula = "abs((metal == steel ? 7.8 : metal == brass ? 8.5 : 2.7)*d^2*n - 500)"
    lists = ["--var=metal=steel,brass,alloy", "--var=d=8, 2.5,3,1/3", "--var=n=1:5:int"]
    choices = itertools.product((7.8, 8.5, 2.7), (8, 2.5, 3, 1 / 3), range(1, 6))
    best = min(abs(density * d**2 * n - 500) for density, d, n in choices)
    result = lehr.json("minimize", formula, *lists, "--steps=3000", "--seed=1")
    assert result["objective"] == pytest.approx(best)
    assert (result["solution"], result["labels"]) == ([0, 8, 1], {"metal": "steel"})
    assert "metal = steel\n" in lehr("minimize", formula, *lists, "--steps=3000").stdout


def test_a_program_gets_labels_and_listed_numbers_as_they_were_typed(lehr, tmp_path):
    command = f"--command=sh -c 'read line; echo {{k}} {{d}} $line >>{tmp_path}/runs; echo 1'"
    lehr("minimize", command, "--var=k=cg,-O2", "--var=d=0.1,30", "--steps=20")
    expected = {f"{k} {d} {k} {d}" for k in ("cg", "-O2") for d in ("0.1", "30")}
    assert set((tmp_path / "runs").read_text().splitlines()) == expected


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        (["x=1,2,1"], "a value twice"),
        (["x=1,2,"], "an empty value"),
        (["x=a b,c"], "a label is one word"),
        (["x=a,b", "y=b,a"], "different places"),
        (["x=a,x"], "both a label and a variable"),
    ],
)
def test_refuses_a_list_that_is_not_clear(lehr, variables, message):
    flags = (f"--var={variable}" for variable in variables)
    assert message in lehr("minimize", "x == a", *flags, status=2).stderr
