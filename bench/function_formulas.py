"""The speed of the command's formulas: fits to a long table, and formulas beside another commit."""

import resource
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.optimize
from builds import TREE
from common import Bench, Skipped, geometric_mean, lehr, scratch
from function_solvers import Vector

ROWS, NOISE, PATIENCE = 3000, 0.05, 10


@dataclass
class Curve:
    formula: str  # of x, which runs from 0 to 100
    parameters: dict[str, tuple[float, float, float]]  # the lower bound, the truth, the upper bound

    def model(self, x: Vector) -> Callable[[Vector], Any]:
        code = compile(self.formula.replace("^", "**"), "formula", "eval")
        names = {"x": x, "exp": np.exp, "sin": np.sin}
        return lambda values: eval(code, names, dict(zip(self.parameters, values, strict=True)))


def peak(index: int, height: float, centre: float, width: float) -> Curve:
    ranges = (0, height, 10), (0, centre, 100), (0.1, width, 10)
    formula = f"h{index}*exp(-0.5*((x-c{index})/w{index})^2)"
    return Curve(formula, {f"{name}{index}": own for name, own in zip("hcw", ranges, strict=True)})


def total(*terms: Curve) -> Curve:
    parameters = {name: own for term in terms for name, own in term.parameters.items()}
    return Curve("+".join(term.formula for term in terms), parameters)


BASELINE = Curve("b", {"b": (-5, 0.7, 5)})
CURVES = {
    "decays": Curve(
        "a*exp(-k*x)+b*exp(-l*x)",
        {"a": (0, 5, 10), "k": (0, 0.3, 2), "b": (0, 2, 10), "l": (0, 0.02, 2)},
    ),
    "logistic": total(
        BASELINE,
        Curve("a/(1+exp(-k*(x-c)))", {"a": (0, 4, 10), "k": (0, 0.2, 2), "c": (0, 61, 100)}),
    ),
    "ringing": Curve(
        "a*exp(-k*x)*sin(w*x+p)",
        {"a": (0, 3, 10), "k": (0, 0.03, 1), "w": (0, 1.3, 5), "p": (0, 2, 6.3)},
    ),
    "lorentzian": total(
        BASELINE,
        Curve("h*w^2/((x-c)^2+w^2)", {"h": (0, 6, 10), "c": (0, 37, 100), "w": (0.1, 1.5, 10)}),
    ),
    "3 peaks": total(BASELINE, peak(1, 5, 20, 2), peak(2, 3, 48, 3.5), peak(3, 7, 75, 1.5)),
    "5 peaks": total(*(peak(i, 2 + i, 19 * i - 8, 3.5 - 0.4 * i) for i in range(1, 6))),
}


def fit_seconds(curve: Curve, seed: int) -> tuple[float, float, float]:
    """To the fit from the true parameters: lehr's whole command, its search, and the peer's."""
    random, x = np.random.default_rng(seed), np.linspace(0, 100, ROWS)
    model = curve.model(x)
    lower, truth, upper = np.transpose(list(curve.parameters.values()))
    y = model(truth) + NOISE * random.normal(size=ROWS)

    def residuals(values: Vector) -> Any:
        return y - model(values)

    target = 2 * scipy.optimize.least_squares(residuals, truth).cost * (1 + 1e-6)
    table = scratch() / "curve.csv"
    np.savetxt(table, np.c_[x, y], delimiter=",", header="x,y", comments="")

    flags = [f"--var={name}={low}:{high}" for name, (low, _, high) in curve.parameters.items()]
    flags += [f"--target={float(target)!r}", f"--seed={seed}", "--threads=1"]
    began = cpu_seconds()
    result = lehr("fit", table, f"y={curve.formula}", *flags)
    whole = cpu_seconds() - began
    search = min(whole, result["seconds"]) if result["stop"] == "target" else np.inf

    began, cost = time.process_time(), np.inf
    while 2 * cost > target and time.process_time() < began + PATIENCE:
        start = random.uniform(lower, upper)
        cost = scipy.optimize.least_squares(residuals, start, bounds=(lower, upper)).cost
    return whole, search, time.process_time() - began


def cpu_seconds() -> float:
    """Of the commands that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def long_fits(bench: Bench) -> None:
    columns = "curve", "least_squares", "lehr's search", "times sooner", "the whole command"
    table, rows = bench.table(f"Milliseconds to fit {ROWS} rows", *columns), []
    for name in bench.chosen(CURVES):
        runs = [fit_seconds(CURVES[name], 100 + seed) for seed in bench.seeds(10)]
        whole, search, peer = (1e3 * geometric_mean(times) for times in zip(*runs, strict=True))
        rows.append((peer, search, peer / search, whole))
        table.add(name, *rows[-1])
    table.add("geometric mean", *map(geometric_mean, zip(*rows, strict=True)))


def sum_of(term: str, count: int) -> str:
    return "+".join(term.format(x=f"x{i}", next=f"x{i + 1}") for i in range(1, count + 1))


# Each one's number of variables, and the formula.
FORMULAS = {
    "line": (1, "2*x1+1"),
    "rosenbrock 2": (2, "(1-x1)^2+100*(x2-x1^2)^2"),
    "powers": (3, "x1^4-3*x2^3+abs(x3)^1.5+x1*x2/7"),
    "branches": (3, "x1<0 ? max(x2,x3,-x1) : (x2>1 && x3<2 ? min(x1,x3)^2 : sqrt(x1))"),
    "ackley 2": (2, "-20*exp(-0.2*sqrt((x1^2+x2^2)/2))-exp((cos(2*pi*x1)+cos(2*pi*x2))/2)"),
    "linear 50": (50, sum_of("3*{x}+1", 50)),
    "sphere 50": (50, sum_of("{x}^2", 50)),
    "rastrigin 30": (30, sum_of("{x}^2-10*cos(2*pi*{x})", 30)),
    "rosenbrock 30": (30, sum_of("100*({next}-{x}^2)^2+(1-{x})^2", 29)),
}


def step_nanoseconds(name: str) -> float:
    """Under plain moves, which cost the least beside the formula."""
    steps, (n, formula) = 500_000, FORMULAS[name]
    flags = f"--dim={n}", "--bounds=-5:5", "--moves=plain", "--threads=1", "--chains=1", "--seed=1"
    began = cpu_seconds()
    result = lehr("minimize", f"({formula})", *flags, f"--steps={steps}")
    return 1e9 * (cpu_seconds() - began) / int(result["steps"])


def formulas(bench: Bench) -> None:
    if not bench.against:
        raise Skipped("needs --against")
    columns = "formula", "lehr", bench.against.name, "times faster"
    table = bench.table("CPU ns for a step on a formula, at best", *columns)
    for name in bench.chosen(FORMULAS):
        builds = TREE, bench.against
        runs = [[build.call(step_nanoseconds, name) for build in builds] for _ in bench.seeds(5)]
        ours, theirs = map(min, zip(*runs, strict=True))
        table.add(name, ours, theirs, theirs / ours)
