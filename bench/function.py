"""Functions of real variables and curve fits, against dual_annealing, GenSA, CMA-ES and siman.

--only takes the names of functions, of fits (such as MGH10), of BBOB functions (f1 to f24) and of
solvers. lehr always runs.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import ctypes
import functools
import statistics
import tempfile
from collections.abc import Iterable
from pathlib import Path

import cocoex
import function_counts
import function_nist
import function_solvers as solvers
import numpy as np
from against_functions import against
from common import Bench, data, geometric_mean, lehr, main, show, spread
from function_formulas import formulas, long_fits
from function_solvers import SOLVERS, Run, Task, Vector

# Each one's shape, dimension, box, and whether it is rotated.
FUNCTIONS = {
    "rastrigin": ("rastrigin", 30, -5.12, 5.12, False),
    "schwefel": ("schwefel", 30, -500, 500, False),
    "griewank": ("griewank", 10, -600, 600, False),
    "rosenbrock": ("rosenbrock", 30, -5, 10, False),
    "rotated-rastrigin": ("rastrigin", 10, -5.12, 5.12, True),
    "rotated-ellipsoid": ("ellipsoid", 10, -5, 5, True),
}
VALUE_FN = ctypes.CFUNCTYPE(
    ctypes.c_double, ctypes.POINTER(ctypes.c_double * 10), ctypes.c_size_t, ctypes.c_void_p
)


def some(bench: Bench, names: Iterable[str]) -> list[str]:
    """Those that --only names, or all if it names none of these."""
    names = list(names)
    return bench.chosen(names) or names


def peers(bench: Bench, *names: str) -> list[str]:
    return [name for name in some(bench, SOLVERS) if name in names]


def task_for(name: str, seed: int) -> Task:
    """The minimum is anywhere in the middle three fifths of each range."""
    shape, n, lower, upper, rotated = FUNCTIONS[name]
    random = np.random.default_rng([seed, 1])
    optimum = lower + (upper - lower) * random.uniform(0.2, 0.8, n)
    rotation = np.linalg.qr(random.normal(size=(n, n)))[0].copy() if rotated else np.empty(0)
    shift = np.zeros(n) if shape == "schwefel" else optimum
    return Task(shape, n, lower, upper, shift, rotation, 1e-6, 300_000, seed)


def classic(bench: Bench) -> None:
    """A peer's time counts only its successes; lehr's counts the same seeds, solved or not."""
    others = peers(bench, "dual_annealing", "GenSA", "CMA-ES", "siman")
    columns = "function", "solver", "solved", "median evaluations", "median CPU ms", "times lehr's"
    table = bench.table("To 1e-6 within 300,000 evaluations", *columns)
    ratios: dict[str, list[float]] = {peer: [] for peer in others}
    for name in some(bench, FUNCTIONS):
        tasks = [task_for(name, seed) for seed in bench.seeds(10)]
        runs: dict[str, list[Run]] = {}
        for solver in ["lehr", *others]:
            runs[solver] = [SOLVERS[solver](task) for task in tasks]
            pairs = [(a, b) for a, b in zip(runs[solver], runs["lehr"], strict=True) if a.reached]
            if not pairs:
                table.add(name, solver, f"0/{len(tasks)}", "", "", "")
                continue
            ratio = geometric_mean(theirs.seconds / ours.seconds for theirs, ours in pairs)
            ratios.get(solver, []).append(ratio)
            calls = statistics.median(run.reached for run, _ in pairs)
            seconds = statistics.median(run.seconds for run, _ in pairs)
            table.add(name, solver, f"{len(pairs)}/{len(tasks)}", calls, 1e3 * seconds, ratio)
    table = bench.table("CPU time where the peer succeeds", "peer", "functions", "times lehr's")
    for peer, values in ratios.items():
        table.add(peer, len(values), geometric_mean(values) if values else "")


def polish(bench: Bench) -> None:
    """The functions that a local method can finish alone, if it is restarted."""
    columns = "function", "solver", "solved", "median evaluations", "median CPU ms"
    table = bench.table("lehr's whole search against NLopt's descents", *columns)
    methods = {"lehr": solvers.run_lehr} | {
        method: functools.partial(solvers.run_nlopt, method) for method in ("LD_LBFGS", "LD_SLSQP")
    }
    for name in some(bench, ["rosenbrock", "rotated-ellipsoid"]):
        for method, solve in methods.items():
            runs = [solve(task_for(name, seed)) for seed in bench.seeds(10)]
            solved = f"{sum(run.reached > 0 for run in runs)}/{len(runs)}"
            calls = statistics.median(run.calls for run in runs)
            table.add(name, method, solved, calls, 1e3 * statistics.median(r.seconds for r in runs))


def overhead(bench: Bench) -> None:
    """The whole cost of an evaluation of a 30-D sphere, with a target that is never met."""
    table = bench.table("Cost of an evaluation", "solver", "microseconds", "times lehr's")
    optimum = np.linspace(-3, 3, 30)
    costs: dict[str, list[float]] = {}
    for seed in bench.seeds(5):
        for solver in ["lehr", *peers(bench, "dual_annealing", "GenSA", "siman")]:
            task = Task("sphere", 30, -5, 5, optimum, np.empty(0), -1, 300_000, seed)
            run = SOLVERS[solver](task)
            costs.setdefault(solver, []).append(1e6 * run.seconds / run.calls)
    for solver, values in costs.items():
        ratios = (a / b for a, b in zip(values, costs["lehr"], strict=True))
        table.add(solver, spread(values), spread(ratios))


def lehr_peer(objective: solvers.Objective, n: int, box: tuple[float, float], seed: int) -> None:
    """Ends by the target that the objective's values are measured from."""
    value = VALUE_FN(lambda x, _n, _user: objective(np.frombuffer(x.contents)))
    solvers.solve(value, None, n, box, seed=seed, steps=100_000, target=1e-5)


def solves_bbob(solver: str, function: int, instance: int) -> bool:
    problem = cocoex.BareProblem("bbob", function, 10, instance)
    best, calls, solved = problem.best_value(), 0, False

    def objective(x: Vector) -> float:
        nonlocal calls, solved
        gap = float(problem(x) - best)
        calls, solved = calls + 1, solved or gap <= 1e-5
        if solver != "lehr" and (solved or calls >= 100_000):
            raise solvers.Finished
        return gap

    peer = {"lehr": lehr_peer, "dual_annealing": solvers.dual_annealing, "CMA-ES": solvers.cma_es}
    peer[solver](objective, 10, (-5, 5), instance)
    return solved


def bbob(bench: Bench) -> None:
    names = ["lehr", *peers(bench, "dual_annealing", "CMA-ES")]
    table = bench.table("BBOB in 10-D: instances solved to 1e-5", "function", *names)
    totals = np.zeros(len(names), dtype=int)
    for function in some(bench, (f"f{number}" for number in range(1, 25))):
        solves = functools.partial(solves_bbob, function=int(function[1:]))
        counts = [sum(solves(name, instance=i) for i in bench.seeds(3)) for name in names]
        totals += counts
        table.add(function, *counts)
    table.add("all", *totals.tolist())


def cluster(bench: Bench) -> None:
    table = bench.table("38 Lennard-Jones atoms in 2 s", "box", "solved", "seconds")
    plugin = f"--plugin={solvers.SUITE}:suite_lennard_jones"
    flags = [plugin, "--gradient=suite_lennard_jones_gradient", "--dim=114", "--time=2"]
    for box in "-2:2", "-5:5":
        results = [
            lehr("minimize", *flags, f"--bounds={box}", "--target=-173.9284265", f"--seed={seed}")
            for seed in bench.seeds(20)
        ]
        solved = sum(result["stop"] == "target" for result in results)
        table.add(box, f"{solved}/{len(results)}", spread(r["seconds"] for r in results))


def nist(bench: Bench) -> None:
    table = bench.table("NIST's fits in 2 s", "fit", "solved", "evaluations", "slowest ms")
    for name in some(bench, sorted(path.stem for path in data("nist").glob("*.dat"))):
        fit = function_nist.read(data(f"nist/{name}.dat"))
        flags = [*fit.flags(), "--time=2", "--threads=1", f"--target={fit.target!r}"]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "table.csv")
            path.write_text(fit.table())
            results = [
                lehr("fit", path, fit.equation, *flags, f"--seed={s}") for s in bench.seeds(10)
            ]
        solved = sum(result["objective"] <= fit.target for result in results)
        steps = spread(result["steps"] for result in results)
        table.add(
            name, f"{solved}/{len(results)}", steps, show(1e3 * max(r["seconds"] for r in results))
        )


if __name__ == "__main__":
    timed = classic, polish, overhead, bbob, cluster, nist, long_fits, formulas, against
    sections = {section.__name__: section for section in (*timed, *function_counts.SECTIONS)}
    main(sections, comparing=["formulas", "against"])
