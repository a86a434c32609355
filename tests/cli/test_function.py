"""lehr minimize and maximize, of formulas and plugins."""

import math
import subprocess

import pytest

BANANA = ["(1-x)^2 + 100*(y-x^2)^2", "--var", "x=-5:5", "--var", "y=-5:5"]
PLUGIN = """
#include <stddef.h>
double datum = 1;
double energy(const double *x, size_t n, void *user) {
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += (x[i] - 0.1 * i) * (x[i] - 0.1 * i);
    return sum;
}
double slopes(const double *x, size_t n, double *gradient, void *user) {
    for (size_t i = 0; i < n; i++)
        gradient[i] = 2 * (x[i] - 0.1 * i);
    return energy(x, n, user);
}
"""


def test_minimizes_a_formula(lehr):
    result = lehr.json("minimize", *BANANA, "--seed", 1)
    assert result["names"] == ["x", "y"]
    assert result["solution"] == pytest.approx([1, 1], abs=1e-6)
    assert (result["sense"], result["stop"]) == ("min", "steps")


@pytest.mark.parametrize("bounds", ["-1e15:1e15", "0:1e30", "-1e300:1e300"])
def test_a_huge_bound_stands_for_none(lehr, bounds):
    result = lehr.json("minimize", BANANA[0], f"--var=x={bounds}", f"--var=y={bounds}", "--seed=1")
    assert result["solution"] == pytest.approx([1, 1], abs=1e-4)
    assert result["at_bound"] == [0, 0]


def test_maximizes_and_says_what_rests_on_a_bound(lehr):
    arguments = ["maximize", "x*sin(x) + y + z", "--var=x=0:18", "--var=y=-1:2", "--var=z=4"]
    assert lehr.json(*arguments)["objective"] == pytest.approx(14.172374 + 6)
    text = lehr(*arguments).stdout
    assert "y = 2  (on its upper bound)" in text
    assert "z = 4  (fixed)" in text


def test_integer_and_log_variables_keep_the_order_of_their_flags(lehr):
    formula = "(log10(k) + 6)^2 + (n - 7.3)^2"
    result = lehr.json("minimize", formula, "--var", "n = 0:99:int", "--var", "k=1e-9:1e3:log")
    assert result["solution"] == [7, pytest.approx(1e-6, rel=1e-5)]


def test_bounds_may_be_formulas_and_names_greek(lehr):
    result = lehr.json("minimize", "cos(θ) + µ", "--var=θ=-pi/2:2*pi", "--var=µ=1/3:1")
    assert result["names"] == ["θ", "µ"]
    assert result["solution"] == pytest.approx([math.pi, 1 / 3])


def test_threads_change_nothing(lehr):
    arguments = ["minimize", "sin(9*x1*x2) + x3^2*abs(x1 - x2)", "--dim=3", "--bounds=1:3"]
    arguments += ["--seed=2", "--chains=6", "--steps=3000"]
    one, three = (lehr.json(*arguments, "--threads", count) for count in (1, 3))
    assert three["threads"] == 3
    assert one["solution"] == three["solution"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["x"], "declare each variable"),
        (["", "--var=x=0:1"], "empty"),
        (["(x", "--var=x=0:1"], "parenthesis"),
        (["x", "--var=x"], "NAME=LOW:HIGH"),
        (["x", "--var=x=0,5:1"], "cannot read '0,5'"),
        (["x", "--var=x=0:2*y"], "cannot read '2*y'"),
        (["x", "--var=x=-5-10"], "cannot read '-5-10'"),
        (["x", "--var=x=0:1", "--maximize"], "contradicts"),
        (["x", "--var=x=0:1:2"], "cannot read '2'"),
        (["x", "--var=x=5:1"], "5:1 of x are in the wrong order"),
        (["x", "--var=x=0:1", "--var=x=0:2"], "declared twice"),
        (["x", "--var=x=0:1", "--dim=2"], "not both"),
        (["x1", "--dim=2.5", "--bounds=0:1"], "whole number"),
        (["x", "--var=x=0:1", "--command=true"], "one of"),
        (["--var=x=0:1"], "one of"),
        (["x", "--var=x=0:1", "--timeout=3"], "needs --command"),
        (["--plugin=model.so", "--var=x=0:1"], "FILE:NAME"),
        (["--plugin=absent.so:f", "--var=x=0:1"], "absent.so"),
    ],
)
def test_refuses_bad_usage(lehr, arguments, message):
    assert message in lehr("minimize", *arguments, status=2).stderr


def test_a_formula_without_a_minimum_or_a_value_fails(lehr):
    assert "no minimum" in lehr("minimize", "log(x)", "--var=x=0:1", status=1).stderr
    assert "finite" in lehr("minimize", "sqrt(x)", "--var=x=-2:-1", status=1).stderr


def test_max_does_not_hide_a_missing_value(lehr):
    result = lehr.json("minimize", "x + max(0, sqrt(x) - 1)", "--var=x=-1:4")
    assert 0 <= result["objective"] < 1e-6


def test_a_checkpoint_belongs_to_its_formula(lehr):
    flags = ["--var=x=0:1", "--steps=100", "--checkpoint=run.lehr"]
    first, again = (lehr.json("minimize", "x^2", *flags) for _ in range(2))
    assert first["seed"] == again["seed"]
    assert "problem" in lehr("minimize", "x^3", *flags, status=2).stderr
    lehr("maximize", "x^2", *flags, status=2)


@pytest.fixture
def plugin(tmp_path):
    (tmp_path / "model.c").write_text(PLUGIN)
    subprocess.run(["cc", "-shared", "-fPIC", "-omodel.so", "model.c"], cwd=tmp_path, check=True)
    return ["--dim=12", "--bounds=-5:5", "--steps=4000", "--plugin"]


def test_a_plugin_gets_threads_only_when_asked(lehr, plugin):
    result = lehr.json("minimize", *plugin, "model.so:energy", "--chains=2")
    assert result["solution"] == pytest.approx([0.1 * i for i in range(12)], abs=1e-6)
    assert result["threads"] == 1
    result = lehr.json("minimize", *plugin, "model.so:energy", "--chains=2", "--threads=2")
    assert result["threads"] == 2


def test_a_plugin_may_give_a_gradient(lehr, plugin):
    result = lehr.json("minimize", *plugin, "./model.so:energy", "--gradient=slopes")
    assert result["calls"]["gradient"] > 0
    assert result["objective"] < 1e-20
    bounded = ["./model.so:energy", "--gradient=slopes", "--subject-to=x1 + x2 >= 1.1"]
    assert lehr.json("minimize", *plugin, *bounded)["objective"] == pytest.approx(0.5, abs=1e-5)
    assert "is data" in lehr("minimize", *plugin, "model.so:datum", status=2).stderr
    assert "no function 'enrgy'" in lehr("minimize", *plugin, "model.so:enrgy", status=2).stderr
