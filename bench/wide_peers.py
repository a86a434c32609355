"""The best peer's answer to each workload, on one thread, and when it first had it."""

import itertools
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import assignment
import function_solvers
import instances
import numpy as np
import scipy.optimize
import spins_peers
import tours
from common import scratch
from workloads import BOUNDS, FUNCTION_BOX, Workload


@dataclass(frozen=True)
class Mark:
    peer: str
    objective: float
    seconds: float


spin_model = cache(spins_peers.Model)


@cache
def spin_costs(peer: str, model: spins_peers.Model) -> tuple[float, float]:
    """The seconds of a call that does next to nothing on a prebuilt model, and of a sweep."""
    sweep, began = spins_peers.sweep_seconds(peer, model), time.process_time()
    spins_peers.anneal(peer, model, 2, 1, 1)
    return time.process_time() - began, sweep


def spins(work: Workload, seconds: float, seed: int) -> Mark:
    """Each peer tries two long anneals, and thirty short ones."""
    model, marks = spin_model(work.operand), []
    for peer, reads in itertools.product(spins_peers.PEERS, (2, 30)):
        call, sweep = spin_costs(peer, model)
        sweeps = max(2, round(seconds / reads / sweep))
        best = model.best(spins_peers.anneal(peer, model, sweeps, reads, seed))
        marks.append(Mark(peer, best.objective, call + best.seconds))
    return min(marks, key=lambda mark: (round(model.sign * mark.objective, 6), mark.seconds))


run_lkh = cache(tours.run_lkh)  # elkai fixes its seed


def tsp(work: Workload, _seconds: float, _seed: int) -> Mark:
    """One run, however long it takes."""
    return Mark("LKH", *run_lkh(Path(str(work.operand))))


def hamilton(work: Workload, _seconds: float, _seed: int) -> Mark:
    """elkai cannot read a graph, so LKH gets a matrix in which each missing edge costs 1."""
    path = scratch() / f"{work.name}.tsp"
    if not path.exists():
        words = Path(str(work.operand)).read_text().split("EDGE_DATA_SECTION")[1].split()
        ends = np.array(words[: words.index("-1")], dtype=int).reshape(-1, 2).T - 1
        costs = np.ones((ends.max() + 1,) * 2, dtype=int)
        costs[ends[0], ends[1]] = costs[ends[1], ends[0]] = 0
        header = ["TYPE: TSP", f"DIMENSION: {len(costs)}", "EDGE_WEIGHT_TYPE: EXPLICIT"]
        header += ["EDGE_WEIGHT_FORMAT: FULL_MATRIX", "EDGE_WEIGHT_SECTION"]
        instances.write_lines(path, [*header, *(" ".join(map(str, row)) for row in costs), "EOF"])
    return Mark("LKH", *run_lkh(path))


def restarted(peer: str, attempt: Callable[[], float], seconds: float) -> Mark:
    began, best = time.process_time(), Mark(peer, np.inf, 0)
    while time.process_time() - began < seconds:
        value = attempt()
        if value + 1e-9 * abs(value) < best.objective:
            best = Mark(peer, value, time.process_time() - began)
    return best


def qap(work: Workload, seconds: float, seed: int) -> Mark:
    return restarted("SciPy", assignment.faq(Path(str(work.operand)), seed), seconds)


def fit(work: Workload, seconds: float, seed: int) -> Mark:
    x, y = np.loadtxt(str(work.operand), delimiter=",", skiprows=1).T
    random, (lower, upper) = np.random.default_rng(seed), np.transpose(list(BOUNDS.values()))

    def residuals(p: Any) -> Any:
        return p[0] * np.exp(-p[1] * x) * np.cos(p[2] * x + p[3]) - y

    def attempt() -> float:
        start = random.uniform(lower, upper)
        return 2 * float(scipy.optimize.least_squares(residuals, start, bounds=(lower, upper)).cost)

    return restarted("SciPy", attempt, seconds)


def minimize(work: Workload, _seconds: float, seed: int) -> Mark:
    """The sooner to reach 1e-6. If both fail in 300,000 evaluations, the sooner to give up."""
    size, empty = int(str(work.operand)), np.empty(0)
    task = function_solvers.Task(
        "pinter", size, *FUNCTION_BOX, np.zeros(size), empty, 1e-6, 300_000, seed
    )
    runs = {peer: function_solvers.SOLVERS[peer](task) for peer in ("GenSA", "dual_annealing")}
    peer = min(runs, key=lambda name: (not runs[name].reached, runs[name].seconds))
    return Mark(peer if runs[peer].reached else f"{peer}, which gave up", 1e-6, runs[peer].seconds)


PEERS: dict[str, Callable[[Workload, float, int], Mark]] = {
    "maxcut": spins,
    "ising": spins,
    "qubo": spins,
    "tsp": tsp,
    "hamilton": hamilton,
    "qap": qap,
    "minimize": minimize,
    "fit": fit,
}
