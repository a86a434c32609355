"""Formulas give what C gives, at one point and over rows, and their derivatives are right."""

import ast
import ctypes
import math
import random
import re

import numpy as np
import pytest

LIBM = ctypes.CDLL("libm.so.6")


def libm(name, arguments=1):
    """As in Python's math, but with NaN and infinities in place of exceptions."""
    function = LIBM[name]
    function.restype, function.argtypes = ctypes.c_double, [ctypes.c_double] * arguments
    return function


SMOOTH = ["sqrt", "cbrt", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "fabs"]
SMOOTH += ["sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh"]
SMOOTH += ["atanh", "erf", "erfc", "tgamma", "lgamma", "j0", "j1"]
UNARY = {name: libm(name) for name in [*SMOOTH, "floor", "ceil", "trunc", "round", "rint"]}
BINARY = {name: libm(name, 2) for name in ("fmin", "fmax", "fmod", "atan2", "hypot", "copysign")}
POW = libm("pow", 2)
ARITHMETIC = {ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide}
LOGIC = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
LOGIC |= {"==": np.equal, "!=": np.not_equal, "&&": np.logical_and, "||": np.logical_or}


def random_formula(draw, depth):
    """A tree, which Python writes with the fewest brackets, and its value as a function."""
    if depth == 0:
        if draw.random() < 0.7:
            name = draw.choice("xyz")
            return ast.Name(name), lambda at: at[name]
        number = draw.choice([0, 1, 7, 12, 100, 0.1, 0.5, 2.5, 1e-7, 1e8])
        return ast.Constant(number), lambda _: float(number)
    (a, f), (b, g), (c, h) = (random_formula(draw, draw.randrange(depth)) for _ in range(3))
    first, second, third = (ast.unparse(tree) for tree in (a, b, c))
    kind = draw.randrange(12)
    if kind < 5:
        sign, operate = draw.choice(list(ARITHMETIC.items()))
        return ast.BinOp(a, sign(), b), lambda at: operate(f(at), g(at))
    if kind == 5:
        power = draw.choice([3, 4, 5, 0.5])
        return ast.BinOp(a, ast.Pow(), ast.Constant(power)), lambda at: POW(f(at), power)
    if kind == 6:
        return ast.UnaryOp(ast.USub(), a), lambda at: -f(at)
    if kind == 7:
        name, test = draw.choice(list(LOGIC.items()))
        return ast.Name(f"({first} {name} {second})"), lambda at: float(test(f(at), g(at)))
    if kind == 8:
        text = f"({first} < 1 ? {second} : {third})"
        return ast.Name(text), lambda at: g(at) if f(at) < 1 else h(at)
    if kind == 9:
        name, binary = draw.choice(list(BINARY.items()))
        return ast.Name(f"{name}({first}, {second})"), lambda at: binary(f(at), g(at))
    name, unary = draw.choice(list(UNARY.items()))
    return ast.Name(f"{name}({first})"), lambda at: unary(f(at))


def value(lehr, formula, **at):
    variables = (f"--var={name}={number!r}" for name, number in at.items())
    return lehr.json("minimize", formula, *variables)["objective"]


def table(**columns):
    rows = (
        ",".join(repr(float(cell)) for cell in row) for row in zip(*columns.values(), strict=True)
    )
    return "\n".join([",".join(columns), *rows])


def over_rows(lehr, formula, z, **columns):
    """The formula stands on both sides, and rows where it is not finite give 0.5."""
    side = f"(abs({formula}) < 1e300 ? {formula} : 0.5) + 0*z"
    result = lehr.json("fit", "-", f"{side} = {side}", f"--var=z={z!r}", stdin=table(**columns))
    return result["fit"]["fitted"]


@pytest.mark.parametrize("seed", range(4))
@np.errstate(all="ignore")
def test_random_formulas_give_the_same_bits_as_python_on_libm(lehr, seed):
    draw = random.Random(seed)
    xs = sorted(draw.choice([draw.uniform(-3, 3), draw.randint(-4, 40)]) for _ in range(150))
    ys = [draw.choice([draw.gauss(0, 1), 0.0, 2.5, -1e8]) for _ in xs]
    for _ in range(20):
        tree, function = random_formula(draw, 5)
        formula, z = ast.unparse(tree), draw.uniform(-2, 2)
        points = [{"x": float(x), "y": y, "z": z} for x, y in zip(xs, ys, strict=True)]
        exact = [function(at) for at in points]
        expected = [number if abs(number) < 1e300 else 0.5 for number in exact]
        assert over_rows(lehr, formula, z, x=xs, y=ys) == expected, formula
        row = draw.randrange(len(xs))
        if math.isfinite(exact[row]):
            assert value(lehr, formula, **points[row]) == exact[row], formula


@pytest.mark.parametrize("power", [3, 4])
def test_small_powers_round_as_pow_does(lehr, power):
    """A product of doubles differs in a third of cases, and exact rounding in one of a thousand."""
    draw = random.Random(power)
    for _ in range(4):
        xs = [draw.uniform(-2, 2) * 2.0 ** draw.randint(-40, 40) for _ in range(2000)]
        assert over_rows(lehr, f"x^{power}", 1, x=xs) == [x**power for x in xs]


@pytest.mark.parametrize(
    ("formula", "x", "right"),
    [
        ("10*floor((x+11)/12) - x", 37, 3),
        ("ceil(x*7/100)", 100, 7),
        ("(x-1)/3 >= 2", 7, 1),
        ("(0.5 && 1) + (x || 0) + !x + !0", 0.5, 3),
        ("1 || x && 0", 0, 1),
        ("asinh(x)", -1e8, math.asinh(-1e8)),
        ("ceil(log2(x))", 2**29, 29),
        ("rint(x) + 10*round(x)", 2.5, 32),
        ("pi + _pi", 0, 2 * math.pi),
        ("e^x", 3, math.e**3),
        ("-x^2", 3, -9),
        ("2**-x*3", 3, 0.375),
        ("2^x^2", 3, 512),
        ("1/2 + .5 + 1. + 1E+1", 0, 12),
        ("exp[-x] + ln (x)", 3, math.exp(-3) + math.log(3)),
        ("(0 < x) + (1 < x && x <= 3) + min(x, 5, 2)", 3, 4),
        ("x < 1 ? 10 : x < 2 ? 20 : x < 4 ? x > 2 ? 30 : 40 : 50", 3, 30),
        ("max(x, 4) + floor(x/2) + mod(-7, x) + gamma(x) + sign(-x)", 3, 5),
        ("sum(x, 1, 2) + avg(x, 4, 8) + max(x)", 3, 14),
        pytest.param("x" + " + x" * 20000, 1, 20001, id="long"),
        pytest.param("(" * 2000 + "x" + ")" * 2000, 1, 1, id="deep"),
    ],
)
def test_formulas_mean_what_they_say(lehr, formula, x, right):
    assert value(lehr, formula, x=x) == right


@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize(
    ("formula", "function"),
    [
        ("exp(-k*x)*cos(k*x) + sin(k*x)", lambda u: math.exp(-u) * math.cos(u) + math.sin(u)),
        (
            "log(k*x) + (k*x)^1.5 + exp(-99*(k*x))",
            lambda u: math.log(u) + u**1.5 + math.exp(-99 * u),
        ),
        ("floor(exp(log(k*x)))", lambda u: math.floor(math.exp(math.log(u)))),
    ],
)
def test_vector_functions_never_show_in_a_sum_of_squares(lehr, formula, function, noise):
    xs = range(1, 302)
    rows = table(x=xs, y=[function(0.5 * x) + noise for x in xs])
    result = lehr.json("fit", "-", f"y = {formula}", "--var=k=0.5", stdin=rows)
    assert result["objective"] == pytest.approx(len(xs) * noise**2, rel=1e-11, abs=0)


def test_whole_numbers_of_boxes_are_counted_right(lehr):
    result = lehr.json("minimize", "10*floor((n+11)/12) - n", "--var=n=1:40:int", "--steps=2000")
    assert (result["objective"], result["solution"]) == (-6, [36])


def test_a_variable_may_share_its_name_with_a_function(lehr):
    assert value(lehr, "gamma*gamma(4) + e", gamma=2, e=1) == 13


SLOPES = [f"{name}(p*x)" for name in SMOOTH if name != "acosh"]
SLOPES += [f"{name}({pair})" for name in (*BINARY, "min", "max") for pair in ("p, x", "x, p")]
SLOPES += ["acosh(1 + p*x)", "tgamma(-p - x)", "abs(x - p)", "p^x", "x^p", "(p - x)^2", "(p - x)^3"]
SLOPES += ["(p - x)^4", "(p + x)^-5", "x/p - p/x", "-p*x*p", "x*sqrt(2*pi*p)", "p + floor(9*x*p)"]
SLOPES += ["x < 0.3 ? p^2 : x < 0.5 ? 1 : sqrt(x - 0.5)*p", "p < 0 ? log(-p) : p*x", "p"]
SLOPES += ["sqrt(p*(x > 0.5))", "1/(1 + (p/(x > 0.5))^2.5)", "(x > 0.5)^p + p"]
SLOPES += ["sin(40*p*x)", "cos(p - 40*x)", "cos(99*p + 2e6 + x)"]
SLOPES.remove("copysign(x, p)")


def test_standard_errors_show_the_right_derivative_of_every_operation(lehr):
    """With residuals of 1 and -1 in pairs, p stays where it is, and its error is s / |J|."""
    xs = np.repeat(np.linspace(0.113, 0.907, 90), 2)
    noise = np.resize([1e-3, -1e-3], len(xs))
    best, step = 0.6037, 1e-7
    for formula in SLOPES:
        at_best, ahead = (re.sub(r"\bp\b", repr(p), formula) for p in (best, best + step))
        equation = f"({at_best}) + noise = {formula}"
        flags = ["--var=p=0.60369:0.60372", "--steps=40", "--seed=1"]
        result = lehr.json("fit", "-", equation, *flags, stdin=table(x=xs, noise=noise))
        slopes = over_rows(lehr, f"(({ahead}) - ({at_best}))/{step}", 1, x=xs)
        expected = result["fit"]["residual_deviation"] / np.linalg.norm(slopes)
        assert result["solution"] == pytest.approx([best], abs=1e-7), formula
        assert result["standard_errors"] == pytest.approx([expected], rel=1e-3), formula


@pytest.mark.parametrize(
    ("formula", "message", "fault"),
    [
        ("x^2 + xx", "'xx' is not declared", "xx"),
        ("1 + sine(x)", "unknown function 'sine'", "sine"),
        ("(x) + θθ + sine(x)", "unknown function", "sine"),
        ("x \N{MINUS SIGN} 1", "unexpected token", "\N{MINUS SIGN}"),
        ("0 < (x) < 1 ? -x : 5", "do not chain", "<"),
        ("x=3", "'=' has no place", "="),
        ("1,5*x", "decimals with a point", ","),
        ("x + * 2", "unexpected operator", "*"),
        ("3 + 2x", "unexpected variable", "x"),
        ("sin(x))", "unexpected parenthesis", ")"),
        ("1 +\n\t(x", "is not closed", "("),
        ("x ? 1", "has no :", "?"),
        ("1 + log(x, 2)", "log takes one argument, not 2", "log"),
        ("x*1e999", "too large", "1e999"),
        pytest.param("x + " * 40 + "oops", "'oops' is not declared", "oops", id="far"),
        pytest.param("x % 2" + " + x^2" * 400, "write mod(a, b)", "%", id="long"),
    ],
)
def test_points_at_a_typo(lehr, formula, message, fault):
    lines = lehr("minimize", formula, "--var=x=0:1", status=2).stderr.splitlines()
    said, excerpt, caret = lines[:3]
    assert message in said
    assert caret.index("^") == excerpt.rindex(fault)


@pytest.mark.parametrize("opening", ["(", "!", "x^", "x?1:", "sin("])
def test_refuses_endless_nesting(lehr, opening):
    assert "nested" in lehr("minimize", opening * 30000, "--var=x=0:1", status=2).stderr
