"""Max-Cut, Ising and QUBO against dwave-samplers, OpenJij and the best known values."""

import math
import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import instances
import spins_instances as families
from against import Row, command_row, compare
from builds import TREE, Build
from common import (
    LEHR,
    Bench,
    Skipped,
    best_known,
    data,
    geometric_mean,
    lehr,
    machine,
    main,
    scratch,
    spread,
)
from spins_peers import PEERS, Model, anneal, dwave_rate, sweep_seconds, within

GSET = [f"G{n}.txt" for n in (1, 6, 11, 14, 18, 22, 23, 27, 32, 35, 39, 43, 48, 51, 55, 57, 58)]
GSET += [f"G{n}.txt" for n in (59, 60, 63, 65, 70, 81)]
EASY_SHARE = 0.1  # of the budget; a record that every seed reaches sooner is not listed by itself
K2000 = "K2000.txt.gz"
SWEEPS = 2000  # in an anneal whose speed is measured
# These copies have the OR-Library's sign, so their listed value is minus their maximum.
REVERSED = ("bqp1000-2.sparse", "bqp1000-5.sparse")

# The better peer, and the anneals into which it best splits 10 s: see the section `sweeps`.
RIVALS = {
    "maxcut/G14.txt": ("OpenJij", 10),
    "maxcut/G22.txt": ("OpenJij", 10),
    "maxcut/G35.txt": ("OpenJij", 10),
    "maxcut/G55.txt": ("dwave-samplers", 10),
    "maxcut/G70.txt": ("dwave-samplers", 1),
    "maxcut/G81.txt": ("OpenJij", 1),
    f"maxcut/{K2000}": ("OpenJij", 1),
    "maxcut/t3g7_5555": ("dwave-samplers", 1000),
    "qubo/bqp1000-2.sparse": ("OpenJij", 1000),
}

FRESH: dict[str, Callable[[Path], Path]] = {
    "maxcut random": partial(instances.graph, nodes=4000, degree=8),
    "maxcut hubs": partial(families.hubs, nodes=5000, links=4),
    "maxcut torus": partial(instances.torus, side=120),
    "maxcut square": partial(families.lattice, side=100, dimensions=2),
    "maxcut cubic": partial(families.lattice, side=14, dimensions=3),
    "maxcut complete": partial(families.complete, nodes=700),
    "ising fields": partial(instances.quadratic, nodes=5000, degree=6, vartype="SPIN"),
    "qubo beasley": partial(families.beasley, variables=2500),
    "qubo independent": partial(families.independent_set, nodes=3000, degree=10),
    "qubo salesman": partial(families.salesman, cities=20),
}

# Complete graphs, by weights and size, and the most seconds that a run may take.
DENSE = {
    f"{kind}-{n}": s for n, s in ((1000, 1), (2000, 3), (4000, 5)) for kind in ("signs", "gauss")
}
UNSOLVED_SIZE = 4000  # no run of seconds finds the best cut, so the target is the other build's


@dataclass(frozen=True)
class Hits:
    hits: int
    runs: int
    seconds: float  # of all the runs

    @property
    def mean(self) -> float:
        """The time for each hit. Without any, it is more than this."""
        return self.seconds / max(1, self.hits)

    def __str__(self) -> str:
        return f"{'' if self.hits else 'over '}{self.mean:.3g} ({self.hits} of {self.runs})"


def solve(path: Path, *flags: object) -> dict[str, Any]:
    """A public instance, whose folder names its kind."""
    return lehr(path.parent.name, path, *flags, *["--maximize"] * (path.name in REVERSED))


def rate_rows(kind: str, path: Path, targets: list[str], seeds: range) -> list[list[float]]:
    """Attempts a second on each SIMD target, and last the peer's at the temperatures lehr took."""
    model, rows = Model(path), []
    for seed in seeds:
        flags = ("--moves", "plain", "--sweeps", SWEEPS, "--chains", 64, "--threads", 1)
        runs = [lehr(kind, path, *flags, "--seed", seed, "--simd", simd) for simd in targets]
        temperatures = [t for t in runs[0]["history"]["temperature"] if t > 0]
        theirs = dwave_rate(model, temperatures, round(SWEEPS / len(temperatures)), seed)
        rows.append([*(run["steps"] / run["seconds"] for run in runs), theirs])
    return rows


def rates(bench: Bench) -> None:
    best = str(machine()["simd"])
    targets = ["avx2", best] if best == "avx512" else [best]
    columns = *targets, "dwave-samplers", *(f"ratio, {simd}" for simd in targets)
    table = bench.table("Million attempts a second", "instance", *columns)

    def add(name: str, kind: str, path: Path) -> list[float]:
        rows = rate_rows(kind, path, targets, bench.seeds(9))
        ratios = [spread(row[k] / row[-1] for row in rows) for k in range(len(targets))]
        table.add(name, *(median(side) / 1e6 for side in zip(*rows, strict=True)), *ratios)
        return [ratio.median for ratio in ratios]

    for name in bench.chosen(["gaussian-6", "gaussian-20"]):
        path = instances.quadratic(scratch() / name, 5000, int(name.split("-")[1]), "SPIN")
        add(name, "ising", path)
    for name in bench.chosen([K2000]):
        add(name, "maxcut", data(f"maxcut/{name}"))
    if names := bench.chosen(f"G{n}.txt" for n in (1, 14, 22, 55, 70, 81)):
        ratios = [add(name, "maxcut", data(f"maxcut/{name}")) for name in names]
        means = map(geometric_mean, zip(*ratios, strict=True))
        table.add("Gset, geometric mean", *[""] * (len(targets) + 1), *means)


def sweeps(bench: Bench) -> None:
    table = bench.table("The peers in 10 s", "instance", "peer", "anneals", "value", "reached, s")
    for name in bench.chosen(RIVALS):
        model = Model(data(name), Path(name).name in REVERSED)
        for peer in PEERS:
            for anneals in (1, 10, 100, 1000):
                read = within(peer, model, 10, anneals, 100)
                table.add(name, peer, anneals, read.objective, read.seconds)


def race_on(name: str, seeds: range) -> list[tuple[float, float, float]]:
    """For each seed the peer's value and time, and lehr's median time to that value."""
    path, (peer, anneals) = data(name), RIVALS[name]
    model = Model(path, path.name in REVERSED)
    length, rows = round(10 / anneals / sweep_seconds(peer, model)), []
    for seed in seeds:
        read = model.best(anneal(peer, model, length, anneals, seed))
        flags = ("--threads", 1, "--time", 10, "--target", round(read.objective))
        runs = [solve(path, *flags, "--seed", 10 * seed + k) for k in range(5)]
        ours = median(run["seconds"] if run["stop"] == "target" else float("inf") for run in runs)
        rows.append((read.objective, read.seconds, ours))
    return rows


def race(bench: Bench) -> None:
    """Two instances run at a time, on one thread each."""
    columns = "instance", "peer", "value", "peer, s", "lehr, s", "ratio"
    table, ratios = bench.table("Time to the value of the better peer's 10 s", *columns), []
    names = bench.chosen(RIVALS)
    with ProcessPoolExecutor(2) as pool:
        races = pool.map(partial(race_on, seeds=bench.seeds(3)), names)
        for name, rows in zip(names, races, strict=True):
            values, theirs, ours = zip(*rows, strict=True)
            ratios.append(spread(a / b for a, b in zip(theirs, ours, strict=True)))
            peer = "{} x {}".format(*RIVALS[name])
            table.add(name, peer, spread(values), median(theirs), median(ours), ratios[-1])
    medians = [ratio.median for ratio in ratios]
    table.add("geometric mean", "", "", "", "", min(medians) and geometric_mean(medians))


def gset(bench: Bench) -> None:
    """Only the graphs whose records take a while are also run without a target."""
    best, seconds, easy = best_known("maxcut"), bench.budgets(20)[0], []
    table = bench.table(
        f"Gset, {seconds:g} s on two threads",
        *("graph", "best known", "with it as the target", "after, s", "with no target", "gap, %"),
    )
    for name in bench.chosen(GSET):
        path, flags = data(f"maxcut/{name}"), ("--time", seconds, "--threads", 2)
        aimed = [solve(path, *flags, "--seed", s, "--target", best[name]) for s in bench.seeds(5)]
        times = [run["seconds"] if run["stop"] == "target" else math.inf for run in aimed]
        if max(times) < EASY_SHARE * seconds:
            easy.append(median(times))
            continue
        free = spread(solve(path, *flags, "--seed", s)["objective"] for s in bench.seeds(5))
        cuts = spread(run["objective"] for run in aimed)
        gap = 100 * (1 - min(cuts.median, free.median) / best[name])
        table.add(Path(name).stem, best[name], cuts, median(times), free, gap)
    if easy:
        table.add(f"{len(easy)} others", "", "all reached", f"{max(easy):.2g} at most", "", 0)


def mean_time(build: Build, path: Path, target: float, seconds: float, seeds: range) -> Hits:
    flags = ("--threads=2", f"--time={seconds}", f"--target={target!r}")
    runs = [build.call(lehr, "maxcut", path, *flags, f"--seed={seed}") for seed in seeds]
    return Hits(
        sum(r["stop"] == "target" for r in runs), len(runs), sum(r["seconds"] for r in runs)
    )


def dense(bench: Bench) -> None:
    """A fresh graph's target is the better of one run by each build, on a seed of their own."""
    if not bench.against:
        raise Skipped("needs --against")
    sides, ratios = (TREE, bench.against), []
    table = bench.table(
        "Mean seconds to the best cut of a complete graph, on two threads (and the hits)",
        *("graph", "cut", "lehr", bench.against.name, "times sooner"),
    )
    for name in bench.chosen(["K2000", *DENSE]):
        if name == "K2000":
            path, target = data(f"maxcut/{K2000}"), best_known("maxcut")[K2000]
            seconds, seeds = bench.budgets(10)[0], bench.seeds(10)
        else:
            kind, size = name.split("-")
            path = families.large_complete(scratch() / "dense", int(size), kind == "signs")
            solvable = int(size) < UNSOLVED_SIZE
            seconds, seeds = bench.budgets(DENSE[name])[0], bench.seeds(5 if solvable else 3)
            scout = ("maxcut", path, "--threads=2", f"--time={seconds / 2}", "--seed=1000")
            scouts = sides if solvable else [bench.against]
            target = round(max(side.call(lehr, *scout)["objective"] for side in scouts) - 1e-6, 6)
        ours, theirs = (mean_time(side, path, target, seconds, seeds) for side in sides)
        ratios.append(theirs.mean / ours.mean)
        table.add(name, float(round(target)), ours, theirs, ratios[-1])
    if ratios:
        table.add("geometric mean", "", "", "", geometric_mean(ratios))


def others(bench: Bench) -> None:
    table = bench.table("Other instances, 1 s", "instance", "best known", "lehr", "reached, s")
    for folder in ("maxcut", "qubo"):
        best = best_known(folder)
        for name in bench.chosen(name for name in best if name not in (*GSET, K2000)):
            # qbsolv's copies of these are to be maximised, though its format is minimised.
            flags = ("--time", 1, *["--maximize"] * name.endswith(".qubo"))
            runs = [solve(data(f"{folder}/{name}"), *flags, "--seed", s) for s in bench.seeds(3)]
            table.add(
                name,
                abs(best[name]) if name in REVERSED else best[name],
                spread(run["objective"] for run in runs),
                median(run["best_seconds"] for run in runs),
            )


def fresh_on(name: str, folder: Path, seeds: range) -> list[str]:
    kind, family = name.split()
    path = FRESH[name](folder / family)
    model = Model(path)
    theirs = [[within(peer, model, 2, 1, seed).objective for seed in seeds] for peer in PEERS]
    ours = [
        [lehr(kind, path, "--threads", 1, "--time", t, "--seed", s)["objective"] for s in seeds]
        for t in (0.05, 0.3, 2)
    ]
    return [f"{median(values):.7g}" for values in theirs + ours]


def fresh(bench: Bench) -> None:
    """Two instances run at a time, on one thread each."""
    columns = *(f"{peer}, 2 s" for peer in PEERS), "lehr, 0.05 s", "lehr, 0.3 s", "lehr, 2 s"
    table, names = bench.table("Generated instances", "family", *columns), bench.chosen(FRESH)
    with ProcessPoolExecutor(2) as pool:
        rows = pool.map(partial(fresh_on, folder=scratch(), seeds=bench.seeds(3)), names)
        for name, row in zip(names, rows, strict=True):
            table.add(name, *row)


def measured(path: Path, *flags: str) -> tuple[float, float, float, int]:
    """A run's cut, seconds solving, other seconds and peak bytes. JSON would list every spin."""
    start = time.perf_counter()
    command = [str(LEHR), "maxcut", str(path), "--threads=2", "--seed=1", "--quiet", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as run:
        peak = os.wait4(run.pid, 0)[2].ru_maxrss * 1024
        whole, text = time.perf_counter() - start, run.communicate()[0]
    cut, solving = map(float, re.findall(r"(?:cut:|steps in) (\S+)", text))
    return cut, solving, whole - solving, peak


def lattice(bench: Bench) -> None:
    columns = "spins", "reading, MB/s", "ns a spin and sweep", "default run, s", "cut", "peak, GB"
    table = bench.table("Square lattices, 64 chains on two threads", *columns)
    for side in map(int, bench.chosen(["316", "1000", "3163"])):
        path = families.large_torus(scratch() / "lattice", side)
        short, long = (measured(path, f"--sweeps={n}", "--exchange=none") for n in (20, 60))
        cut, seconds, reading, peak = measured(path)
        table.add(
            side * side,
            path.stat().st_size / 1e6 / median([short[2], long[2], reading]),
            1e9 * (long[1] - short[1]) / 40 / side**2,
            seconds,
            cut,
            peak / 1e9,
        )


def against(bench: Bench) -> None:
    def rows() -> Iterator[Row]:
        for name in bench.chosen(FRESH):
            kind, family = name.split()
            yield command_row(name, 1, kind, FRESH[name](scratch() / family))
        for name in bench.chosen([*GSET, K2000]):
            yield command_row(name, 1, "maxcut", data(f"maxcut/{name}"))

    compare(bench, "Generated instances and Gset", rows())


if __name__ == "__main__":
    sections = (rates, race, gset, dense, others, fresh, lattice, sweeps, against)
    main({section.__name__: section for section in sections}, comparing=["against", "dense"])
