"""The engine's throughput, scaling and exchanges, with peers beside it.

Every comparison runs its sides in turn, repeat by repeat, so that a noisy machine hits both.
"""

import math
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import instances
from common import BUILD, Bench, lehr, machine, main, scratch, spread
from spins import rates

CUSTOM = BUILD / "bench/harness/custom"
EXCHANGES = ("none", "best", "population", "tempering")


@cache
def graph() -> Path:
    return instances.graph(scratch() / "graph.txt", 2000, 20)


def rate(result: Mapping[str, Any]) -> float:
    return float(result["steps"] / result["seconds"])


def compare(bench: Bench, title: str, sides: Mapping[str, Sequence[object]]) -> None:
    """Each side's speed on the same work, and its ratio to the first side's."""
    work = ("maxcut", graph(), "--sweeps=10000", f"--chains={64 * int(str(machine()['threads']))}")
    runs = [
        [lehr(*work, f"--seed={seed}", *flags) for flags in sides.values()]
        for seed in bench.seeds(9)
    ]
    table = bench.table(title, "", "million steps/s", "per thread", "per chain", "ratio")
    for side, name in enumerate(sides):
        speeds, first = [rate(run[side]) / 1e6 for run in runs], runs[0][side]
        table.add(
            name,
            spread(speeds),
            spread(speeds).median / first["threads"],
            spread(speeds).median / first["chains"],
            spread(rate(run[side]) / rate(run[0]) for run in runs),
        )


def scaling(bench: Bench) -> None:
    most = int(str(machine()["threads"]))
    counts = sorted({2**power for power in range(most.bit_length())} | {most})
    sides = {f"{count} threads": [f"--threads={count}"] for count in counts}
    compare(bench, "Threads, with the default exchange (efficiency is the ratio per thread)", sides)


def pinning(bench: Bench) -> None:
    compare(bench, "Pinning", {"unpinned": ["--pin=off"], "pinned": ["--pin=on"]})


def simd(bench: Bench) -> None:
    targets = ["baseline", "avx2", "avx512"]
    targets = targets[: targets.index(str(machine()["simd"])) + 1]
    compare(bench, "SIMD targets", {target: [f"--simd={target}"] for target in targets})


def exchanges(bench: Bench) -> None:
    sides = {name: [f"--exchange={name}"] for name in EXCHANGES}
    compare(bench, "The cost of each exchange", sides)


def target(bench: Bench) -> None:
    goal = round(0.999 * lehr("maxcut", graph(), "--steps=4e9", "--seed=0")["objective"])
    table = bench.table(f"Time to a cut of {goal}", "exchange", "ms", "reached")
    for name in ("auto", *EXCHANGES):
        flags = (f"--exchange={name}", f"--target={goal}", "--time=2")
        runs = [lehr("maxcut", graph(), *flags, f"--seed={seed}") for seed in bench.seeds(9)]
        times = [1e3 * run["seconds"] if run["stop"] == "target" else math.inf for run in runs]
        table.add(name, spread(times), f"{sum(map(math.isfinite, times))} of {len(times)}")


def custom_speed(solver: str, size: int, seed: int) -> float:
    steps = 2e6 if solver == "gsl" and size > 1 else 1e7
    return float(
        subprocess.check_output([CUSTOM, solver, *map(str, (size, steps, seed))]).split()[0]
    )


def siman(bench: Bench) -> None:
    title = "A user's O(1) move on one thread, in million steps/s"
    table = bench.table(title, "doubles in the state", "lehr", "GSL siman", "ratio")
    for size in (1, 1000):
        pairs = [
            (custom_speed("lehr", size, s), custom_speed("gsl", size, s)) for s in bench.seeds(9)
        ]
        ours, theirs = zip(*pairs, strict=True)
        table.add(
            size,
            spread(speed / 1e6 for speed in ours),
            spread(speed / 1e6 for speed in theirs),
            spread(a / b for a, b in pairs),
        )


def tiny(bench: Bench) -> None:
    times = [float(subprocess.check_output([CUSTOM, "tiny"])) for _ in bench.seeds(9)]
    table = bench.table("A whole solve of 1,000 steps through the library, on all threads", "ms")
    table.add(spread(1e3 * time for time in times))


if __name__ == "__main__":
    sections = (scaling, pinning, simd, exchanges, target, siman, rates, tiny)
    main({section.__name__: section for section in sections})
