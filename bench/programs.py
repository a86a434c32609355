"""A slow program under `lehr minimize --command`: what workers gain, beside SciPy's.

--only takes problems (such as rosenbrock-8).
"""

import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
import scipy.optimize
from common import ROOT, Bench, lehr, main, scratch, show
from numpy.typing import NDArray

PROBLEMS = ("valley-8", "valley-30", "rosenbrock-8", "rosenbrock-16", "rastrigin-8")
WORKERS = (8, 32)
TARGET, BOUND = 1e-6, 5
PATIENCE = 2  # the peer is stopped after this many times lehr's time


@cache
def program() -> Path:
    path = scratch() / "sleeper"
    source = ROOT / "bench/sleeper.c"
    subprocess.run(["cc", "-O2", "-static", source, "-lm", "-o", path], check=True)
    return path


def ours(shape: str, n: int, seed: int, workers: int) -> float:
    """Seconds to the target, or infinity."""
    box = (f"--dim={n}", f"--bounds={-BOUND}:{BOUND}")
    share = [f"--workers={workers}"] if workers > 1 else []
    command = f"--command={program()} {shape} {seed}"
    result = lehr("minimize", command, *box, *share, f"--seed={seed}", f"--target={TARGET}")
    return float(result["seconds"]) if result["stop"] == "target" else np.inf


def theirs(shape: str, n: int, seed: int, workers: int, limit: float) -> float:
    """The value that differential_evolution has reached within `limit` seconds."""
    deadline, best = time.monotonic() + limit, np.inf

    def run(x: NDArray[np.float64]) -> float:
        nonlocal best
        if time.monotonic() > deadline:
            return np.inf
        line = " ".join(map(repr, x.tolist()))
        value = float(subprocess.check_output([program(), shape, str(seed)], input=line, text=True))
        best = min(best, value)
        return value

    def stop(intermediate_result: scipy.optimize.OptimizeResult) -> None:
        if time.monotonic() > deadline or intermediate_result.fun <= TARGET:
            raise StopIteration

    with ThreadPoolExecutor(workers) as pool:
        scipy.optimize.differential_evolution(
            run,
            scipy.optimize.Bounds(np.full(n, -BOUND), np.full(n, BOUND)),
            workers=pool.map,
            updating="deferred",
            rng=seed,
            callback=stop,
        )
    return best


def workers(bench: Bench) -> None:
    table = bench.table(
        f"A program that sleeps 20 ms: time to {TARGET:g}, as medians",
        *("problem", "workers", "one worker, s", "these, s", "times sooner"),
        f"differential_evolution's value after {PATIENCE} times as long",
    )
    for problem in bench.chosen(PROBLEMS):
        shape, n = problem.split("-")[0], int(problem.split("-")[1])
        seeds = bench.seeds(10)
        with ThreadPoolExecutor(len(seeds)) as pool:  # these runs mostly sleep
            pending = [pool.submit(ours, shape, n, seed, 1) for seed in seeds]
        alone = statistics.median(run.result() for run in pending)
        for count in WORKERS:
            shared = statistics.median(ours(shape, n, seed, count) for seed in seeds)
            limit = PATIENCE * min(shared, alone, 60)
            peer = statistics.median(theirs(shape, n, seed, count, limit) for seed in seeds)
            table.add(problem, count, alone, shared, alone / shared, show(peer))


if __name__ == "__main__":
    main({"workers": workers})
