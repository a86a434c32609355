"""Quadratic assignment: gaps to QAPLIB's best known costs, beside SciPy's quadratic_assignment."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import math
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import scipy.optimize
from against import command_row, compare
from common import Bench, best_known, data, lehr, main, scratch, spread
from instances import write_lines

SECONDS, THREADS = 2, 2
LARGE = ["tai50a.dat", "sko100a.dat", "tai100a.dat", "tai100b.dat", "tai150b.dat", "tai256c.dat"]
TAILLARD = {"tai25a": 1167256, "tai30a": 1818146, "tai35a": 2422002, "tai40a": 3139370}


def taillard(path: Path, size: int) -> Path:
    """QAPLIB's uniform instance of this size, from Taillard's generator (1991)."""
    state, modulus = 123456789, 2**31 - 1
    matrices = np.zeros((2, size, size), dtype=int)
    for matrix in matrices:
        for i, j in zip(*np.triu_indices(size, 1), strict=True):
            state = state * 16807 % modulus
            matrix[i, j] = matrix[j, i] = 100 * state // modulus
    rows = (" ".join(map(str, row)) for row in matrices.reshape(-1, size))
    return write_lines(path, [str(size), *rows])


def solve(path: Path, best: float, seed: int) -> dict[str, Any]:
    flags = ("--time", SECONDS, "--threads", THREADS, "--target", best, "--seed", seed)
    return lehr("qap", path, *flags)


def gap(cost: float, best: float) -> float:
    return 100 * (cost - best) / max(best, 1)


def faq(path: Path, seed: int) -> Callable[[], float]:
    """SciPy's solver, from a new random start at each call."""
    size, *values = map(float, path.read_text().split())
    flow, distance = np.reshape(values, (2, int(size), int(size)))
    options: Any = {"rng": np.random.default_rng(seed), "P0": "randomized"}
    return lambda: float(scipy.optimize.quadratic_assignment(flow, distance, options=options).fun)


def restarted_scipy(path: Path, seed: int) -> float:
    """The best of its answers in SECONDS of one core."""
    attempt, best, end = faq(path, seed), math.inf, time.process_time() + SECONDS
    while time.process_time() < end:
        best = min(best, attempt())
    return best


def time_to_best(bench: Bench, title: str, instances: dict[Path, float]) -> None:
    table = bench.table(title, "instance", "best known found", "seconds", "% over")
    for path, best in instances.items():
        runs = [solve(path, best, seed) for seed in bench.seeds(10)]
        found = f"{sum(run['objective'] <= best for run in runs)} of {len(runs)}"
        over = spread(gap(run["objective"], best) for run in runs)
        table.add(path.stem, found, spread(run["seconds"] for run in runs), over)


def small(bench: Bench) -> None:
    known = best_known("qap")
    names = bench.chosen(name for name in known if name not in LARGE)
    instances = {data("qap") / name: known[name] for name in names}
    time_to_best(bench, "Up to 64 facilities, at most 2 s on two threads", instances)


def uniform(bench: Bench) -> None:
    instances: dict[Path, float] = {
        taillard(scratch() / name, int(name[3:-1])): TAILLARD[name]
        for name in bench.chosen(TAILLARD)
    }
    time_to_best(bench, "Uniform random matrices, at most 2 s on two threads", instances)


def large(bench: Bench) -> None:
    table = bench.table("% over the best known, 2 s on two cores", "instance", "lehr", "SciPy")
    with ProcessPoolExecutor(THREADS) as pool:
        for name in bench.chosen(LARGE):
            path, best, ours, theirs = data("qap") / name, best_known("qap")[name], [], []
            for seed in bench.seeds(5):
                ours.append(gap(solve(path, best, seed)["objective"], best))
                streams = range(THREADS * seed, THREADS * (seed + 1))
                theirs.append(gap(min(pool.map(restarted_scipy, [path] * THREADS, streams)), best))
            table.add(path.stem, spread(ours), spread(theirs))


def against(bench: Bench) -> None:
    known = best_known("qap")
    rows = (
        command_row(name, 1, "qap", data("qap") / name, target=known[name])
        for name in bench.chosen(known)
    )
    compare(bench, "QAPLIB", rows)


if __name__ == "__main__":
    sections = (small, uniform, large, against)
    main({section.__name__: section for section in sections}, comparing=["against"])
