"""The Python package beside the packages that it takes the place of."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import contextlib
import math
import sys
import time
from collections.abc import Callable
from typing import Any

import dimod
import dwave.samplers
import numpy as np
import scipy.optimize
from common import BUILD, Bench, data, geometric_mean, main, spread

sys.path.insert(0, str(BUILD / "src/python"))
import lehr

SAMPLERS: list[Any] = [dwave.samplers.SimulatedAnnealingSampler, lehr.Sampler]
N, TARGET, MOST_CALLS = 30, 1e-6, 500_000
SHIFT = np.random.default_rng(1).uniform(-2, 2, N)


def race(bqm: Any, calls: range, **keywords: Any) -> list[object]:
    """Each sampler's time and mean energy, and the ratios of their times."""
    samplers: list[Any] = [kind() for kind in SAMPLERS]
    seconds, energies = np.zeros((2, 2, len(calls)))
    for k, seed in enumerate(calls):
        for which, sampler in enumerate(samplers):
            began = time.perf_counter()
            samples = sampler.sample(bqm, seed=seed, **keywords)
            seconds[which, k] = time.perf_counter() - began
            energies[which, k] = samples.record.energy.mean()
    means = [f"{mean:.2f}" for mean in energies.mean(axis=1)]
    return [*np.median(1e3 * seconds, axis=1).tolist(), spread(seconds[0] / seconds[1]), *means]


def sampler(bench: Bench) -> None:
    table = bench.table(
        "The same call with 1,000 sweeps, each sampler at its default temperatures",
        *("model", "reads", "dwave-samplers, ms", "lehr, ms", "times faster"),
        *("mean energy, dwave-samplers", "lehr"),
    )
    generated = {
        "complete20": (dimod.generators.ran_r(1, 20, seed=1), 1, 300),
        "real20": (dimod.generators.gnp_random_bqm(20, 0.3, "BINARY", random_state=1), 1, 300),
        "real200": (dimod.generators.gnp_random_bqm(200, 0.1, "SPIN", random_state=1), 10, 10),
    }
    for name in bench.chosen([*generated, "G22"]):
        if name in generated:
            bqm, reads, calls = generated[name]
        else:
            edges = np.loadtxt(data("maxcut/G22.txt"), int, skiprows=1).tolist()
            bqm, reads, calls = dimod.BQM({}, {(i, j): w for i, j, w in edges}, "SPIN"), 100, 10
        table.add(name, reads, *race(bqm, bench.seeds(calls), num_reads=reads, num_sweeps=1000))


def rastrigin(x: Any) -> Any:
    z = (x.T - SHIFT).T
    return np.sum(z * z - 10 * np.cos(2 * np.pi * z), axis=0) + 10 * N


def schwefel(x: Any) -> Any:
    return 418.9828872724338 * N - np.sum(x * np.sin(np.sqrt(np.abs(x))), axis=0)


def rosenbrock(x: Any) -> Any:
    return np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2, axis=0)


FUNCTIONS = {
    "rastrigin": (rastrigin, (-5.12, 5.12)),
    "schwefel": (schwefel, (-500, 500)),
    "rosenbrock": (rosenbrock, (-5, 10)),
}
Solver = Callable[[Any, Any, int], object]
SOLVERS: dict[str, Solver] = {
    "SciPy": lambda f, box, seed: scipy.optimize.dual_annealing(f, box, maxiter=10**6, rng=seed),
    "lehr.minimize": lambda f, box, seed: lehr.minimize(f, box, seed=seed),
    "vectorized": lambda f, box, seed: lehr.minimize(f, box, vectorized=True, seed=seed),
    "lehr.dual_annealing": lambda f, box, seed: lehr.dual_annealing(f, box, rng=seed),
}


class Finished(Exception):
    """Stops every solver alike, at the target or at the limit on calls."""


def to_target(solver: Solver, name: str, seed: int) -> tuple[float, int, bool]:
    function, ends = FUNCTIONS[name]
    calls, least = 0, math.inf

    def counted(x: Any) -> Any:
        nonlocal calls, least
        value = function(x)
        calls += x.size // N
        least = value if x.ndim == 1 else value.min()
        if least <= TARGET or calls >= MOST_CALLS:
            raise Finished
        return value

    began = time.process_time()
    with contextlib.suppress(Finished):
        solver(counted, [ends] * N, seed)
    return time.process_time() - began, calls, least <= TARGET


def minimize(bench: Bench) -> None:
    table = bench.table(
        "To within 1e-6 of the minimum in 30 dimensions, in NumPy: geometric means over seeds",
        *("function", "solver", "reached", "CPU ms", "evaluations", "times sooner"),
    )
    for name in bench.chosen(FUNCTIONS):
        runs = [[to_target(s, name, seed) for s in SOLVERS.values()] for seed in bench.seeds(10)]
        seconds, calls, reached = np.array(runs).T
        for k, solver in enumerate(SOLVERS):
            table.add(
                *(name, solver, f"{reached[k].sum():.0f} of {len(runs)}"),
                *(geometric_mean(values) for values in (1e3 * seconds[k], calls[k])),
                geometric_mean(seconds[0] / seconds[k]),
            )


if __name__ == "__main__":
    main({"sampler": sampler, "minimize": minimize})
