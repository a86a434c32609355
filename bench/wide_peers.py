"""The best peer's answer to each workload, on one thread, and when it first had it."""

import contextlib
import importlib
import itertools
import json
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import assignment
import constrained_peers
import function_solvers
import instances
import lkh
import numpy as np
import scipy.optimize
import spins_peers
from common import LEHR, Skipped, scratch
from workloads import BOUNDS, FUNCTION_BOX, LEAST_MEAN, Workload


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


def first_of_lkh(path: Path, seed: int) -> Mark:
    """One trial in this process, since LKH's log counts only hundredths of a second."""
    solver, text = importlib.import_module("elkai._elkai"), path.read_text()
    parameters = f"RUNS = 1\nMAX_TRIALS = 1\nSEED = {seed}\nPROBLEM_FILE = :stdin:\n"
    began = time.process_time()
    tour = solver.solve_problem(parameters, text)
    seconds = time.process_time() - began
    listed = instances.write_lines(scratch() / "lkh.tour", map(str, tour))
    score = subprocess.check_output([LEHR, "score", "tsp", path, listed, "--json"])
    return Mark("LKH", json.loads(score)["objective"], seconds)


def tsp(work: Workload, seconds: float, seed: int, **settings: object) -> Mark:
    path = Path(str(work.operand))
    if work.size == "tiny":
        return first_of_lkh(path, seed)
    while not (found := lkh.tours(path, seconds, seed, **settings)):  # its set-up took all the time
        seconds *= 2
    return Mark("LKH", found[-1].length, found[-1].seconds)


def hamilton(work: Workload, seconds: float, seed: int) -> Mark:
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
    return tsp(replace(work, operand=path), seconds, seed, OPTIMUM=0)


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
    runs = {"dual_annealing": function_solvers.SOLVERS["dual_annealing"](task)}
    with contextlib.suppress(Skipped):
        runs["GenSA"] = function_solvers.SOLVERS["GenSA"](task)
    peer = min(runs, key=lambda name: (not runs[name].reached, runs[name].seconds))
    return Mark(peer if runs[peer].reached else f"{peer}, which gave up", 1e-6, runs[peer].seconds)


def constrained(work: Workload, seconds: float, seed: int) -> Mark:
    """SLSQP with exact derivatives, from random points."""
    size, random = int(str(work.operand)), np.random.default_rng(seed)
    rule: Any = scipy.optimize.LinearConstraint(np.full((1, size), 1 / size), LEAST_MEAN)

    def ripples(x: Any) -> Any:
        return np.sum(x * x - 10 * np.cos(x)), 2 * x + 10 * np.sin(x)

    def attempt() -> float:
        found = scipy.optimize.minimize(
            ripples,
            random.uniform(*FUNCTION_BOX, size),
            jac=True,
            method="SLSQP",
            bounds=[FUNCTION_BOX] * size,
            constraints=rule,
        )
        return float(found.fun) if found.x.mean() > LEAST_MEAN - 1e-9 else np.inf

    return restarted("SLSQP", attempt, seconds)


def solve(work: Workload, seconds: float, seed: int) -> Mark:
    """HiGHS's last improvement, without its reading or any proof that follows.

    It gets more time if it has found no solution.
    """
    solver, marks = constrained_peers.read_by_highs(Path(str(work.operand))), []
    settings = {"time_limit": seconds, "random_seed": seed, "threads": 1, "mip_rel_gap": 0.0}
    for name, value in settings.items():
        solver.setOptionValue(name, value)

    def note(event: Any) -> None:
        objective = event.data_out.objective_function_value
        marks.append(Mark("HiGHS", objective, time.process_time() - began))

    solver.cbMipImprovingSolution.subscribe(note)
    began = time.process_time()
    solver.run()
    return marks[-1] if marks else solve(work, 2 * seconds, seed)


PEERS: dict[str, Callable[[Workload, float, int], Mark]] = {
    "maxcut": spins,
    "ising": spins,
    "qubo": spins,
    "tsp": tsp,
    "hamilton": hamilton,
    "qap": qap,
    "minimize": minimize,
    "fit": fit,
    "constrained": constrained,
    "solve": solve,
}
