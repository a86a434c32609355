"""Every kind of problem at three sizes: beside its peers, through each interface, and by exchange.

--only takes kinds (such as tsp) and sizes (tiny, ordinary, large).
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import math
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import instances
import numpy as np
import scipy.stats
from against import command_row, compare
from common import LEHR, Bench, lehr, main, scratch, show
from harness import EXCHANGES
from interfaces import interfaces
from labelled import labelled
from sklearn.neural_network import MLPClassifier
from wide_peers import PEERS
from workloads import KINDS, SEED, SIZES, Workload, arguments, workloads

SECONDS = {"tiny": 0.02, "ordinary": 0.25, "large": 1.0, "own": 2.0}
TARGETS = {"minimize": 1e-6}
# How nearly a peer's value must be met. Under a constraint it is only as exact as the tolerance.
ROUNDING, SLACKS = 1e-9, {"constrained": 1e-6}
NOT_IN_FIRST_RELEASE = ("solve", "constrained", "measure")


@dataclass
class Race:
    """One workload, over its seeds."""

    peer: str
    ratios: list[float]
    reached: int


def interval(values: Sequence[float]) -> str:
    """The geometric mean, with its 95% confidence interval."""
    logs = np.log(values)
    if len(logs) < 2:
        return show(float(values[0]))
    half = scipy.stats.t.ppf(0.975, len(logs) - 1) * scipy.stats.sem(logs)
    middle, low, high = (show(math.exp(logs.mean() + side * half)) for side in (0, -1, 1))
    return f"{middle} ({low} to {high})"


def gain(result: dict[str, Any], over: float) -> float:
    """How much better a result is, in percent."""
    sign = 1 if result["sense"] == "max" else -1
    return round(100 * sign * (float(result["objective"]) - over) / (abs(over) or 1), 6) + 0.0


def summarise(bench: Bench, kinds: dict[str, list[Race]]) -> None:
    if bench.instances or bench.chosen(SIZES) not in ([], list(SIZES)):
        return
    table = bench.table("In short: times sooner", "problem", "sizes", "peer", *SIZES, "reached")
    for kind, races in kinds.items():
        table.add(
            kind,
            ", ".join(map(str, KINDS[kind][0])),
            ", ".join(dict.fromkeys(race.peer for race in races)),
            *(statistics.geometric_mean(race.ratios) for race in races),
            f"{sum(race.reached for race in races)} of {sum(len(race.ratios) for race in races)}",
        )


def peers(bench: Bench) -> None:
    """A run that misses the peer's value is charged all its time, and shows under "reached"."""
    table = bench.table(
        "Time to the peer's value, and quality in its budget (2 s at most), on one thread",
        *("problem", "peer", "peer, ms", "lehr, ms", "times sooner", "reached"),
        *("% better at equal time", "million steps/s"),
    )
    kinds: dict[str, list[Race]] = defaultdict(list)
    for work in workloads(bench, *PEERS):
        marks, races, equals = [], [], []
        for seed in bench.seeds(5):
            marks.append(mark := PEERS[work.kind](work, SECONDS[work.size], seed))
            run = (*arguments(work), f"--seed={seed}", "--threads=1")
            seconds = max(SECONDS[work.size], min(mark.seconds, 2))
            equals.append(lehr(*run, f"--time={seconds}"))
            sign = -1 if equals[-1]["sense"] == "max" else 1
            slack = sign * SLACKS.get(work.kind, ROUNDING) * abs(mark.objective)
            limit = 2 * max(seconds, mark.seconds)
            races.append(lehr(*run, f"--time={limit}", f"--target={mark.objective + slack!r}"))
        pairs = list(zip(marks, races, equals, strict=True))
        outcome = Race(
            statistics.mode(mark.peer for mark in marks),
            [mark.seconds / race["seconds"] for mark, race, _ in pairs],
            sum(race["stop"] != "time" for race in races),
        )
        kinds[work.kind].append(outcome)
        table.add(
            work.name,
            outcome.peer,
            1e3 * statistics.geometric_mean(mark.seconds for mark in marks),
            1e3 * statistics.geometric_mean(race["seconds"] for race in races),
            interval(outcome.ratios),
            f"{outcome.reached} of {len(races)}",
            ""
            if work.kind == "minimize"
            else statistics.median(gain(equal, mark.objective) for mark, _, equal in pairs),
            statistics.median(run["steps"] / run["seconds"] / 1e6 for run in equals),
        )
    summarise(bench, kinds)


def read_table(path: object) -> tuple[Any, Any]:
    cells = np.loadtxt(str(path), delimiter=",", skiprows=1, dtype=str)
    return cells[:, :-1].astype(float), cells[:, -1]


def accuracy(work: Workload, test: Path, seconds: float, seed: int) -> float:
    network = scratch() / "network.json"
    flags = ("--holdout=0", "--threads=1", f"--seed={seed}", f"--time={seconds}")
    lehr(*arguments(work), *flags, "--output", network)
    labels = subprocess.check_output([LEHR, "predict", network, test], text=True).split()[1:]
    return 100 * float(np.mean(labels == read_table(test)[1]))


def networks(bench: Bench) -> None:
    if bench.instances:
        return
    table = bench.table(
        "Accuracy in % on 5,000 fresh rows, with 16 tanh units on one thread",
        *("problem", "scikit-learn, ms", "scikit-learn", "lehr, as long", "lehr, 10 times as long"),
    )
    test = instances.shells(scratch() / "test.csv", 5000, 6, SEED + 1)
    for work in workloads(bench, "train"):
        rows = []
        for seed in bench.seeds(3):
            peer = MLPClassifier((16,), "tanh", solver="lbfgs", alpha=0.01, random_state=seed)
            examples, began = read_table(work.operand), time.process_time()
            peer.fit(*examples)
            seconds = time.process_time() - began
            ours = (accuracy(work, test, factor * seconds, seed) for factor in (1, 10))
            rows.append((1e3 * seconds, 100 * peer.score(*read_table(test)), *ours))
        table.add(work.name, *np.median(rows, axis=0).tolist())


def exchanges(bench: Bench) -> None:
    names = ("auto", *EXCHANGES[1:])
    table = bench.table(
        "% better than independent chains in equal time, on all threads", "problem", *names
    )
    for work in workloads(bench, "maxcut", "ising", "qubo", "tsp", "qap", "train"):
        if work.size in ("tiny", "ordinary"):
            continue
        rows = []
        for seed in bench.seeds(3):
            run = (*arguments(work), f"--seed={seed}", f"--time={SECONDS[work.size]}")
            alone = lehr(*run, "--exchange=none")["objective"]
            rows.append([gain(lehr(*run, f"--exchange={name}"), alone) for name in names])
        table.add(work.name, *np.median(rows, axis=0).tolist())


def against(bench: Bench) -> None:
    """The kinds that an earlier commit may lack run only if they are named."""
    named = {*bench.only, *(kind for kind, _ in bench.instances)}
    kinds = [kind for kind in KINDS if kind in named or kind not in NOT_IN_FIRST_RELEASE]
    rows = (
        command_row(work.name, SECONDS[work.size], *arguments(work), target=TARGETS.get(work.kind))
        for work in workloads(bench, *kinds)
    )
    compare(bench, "Every kind of problem", rows)


if __name__ == "__main__":
    sections = (peers, networks, interfaces, labelled, exchanges, against)
    main({section.__name__: section for section in sections}, comparing=["against"])
