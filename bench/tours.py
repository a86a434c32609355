"""Tours: gaps to the optimum, and races against LKH (through elkai) and GSL's siman."""

import json
import math
import os
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import instances
import lkh
import tour_instances
from against import command_row, compare
from common import (
    BUILD,
    LEHR,
    Bench,
    best_known,
    data,
    geometric_mean,
    lehr,
    main,
    scratch,
    spread,
)

MEDIUM = ["d1291.tsp", "u1817.tsp", "pcb3038.tsp", "fl3795.tsp", "rl5934.tsp"]
LARGE = {"usa13509.tsp": 10, "pla85900.tsp": 60}
# Files from TSPLIB, and kinds of tour_instances with their sizes.
RACES = ["pcb3038.tsp", "fl3795.tsp", "rl5934.tsp", "usa13509.tsp"]
RACES += ["uniform-2000", "clustered-7000", "uniform-20000"]
RACES += ["detours-500", "slope-500", "crane-1000", "random-1500", "detours-2000"]


def optima() -> dict[str, float]:
    known = best_known("tsp") | best_known("atsp")
    known["linhp318.tsp"] += 3869  # the listed value leaves out the fixed edge
    return known


def path_of(name: str) -> Path:
    return data(Path(name).suffix[1:]) / name


def gap(length: float, optimum: float) -> float:
    return 100 * (length / optimum - 1)


def measured(*arguments: object) -> tuple[float, float, float]:
    """A run's objective, its solve's seconds and its peak memory in GB."""
    command = [str(word) for word in (LEHR, *arguments, "--json", "--quiet")]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        result = json.load(process.stdout) if process.stdout else {}
        usage = os.wait4(process.pid, 0)[2]
    return result["objective"], result["seconds"], usage.ru_maxrss * 1024 / 1e9


def small(bench: Bench) -> None:
    table = bench.table(
        "Time to the optimum of up to 1,002 cities, two threads, 2 s at most",
        *("instances", "runs", "optimal", "seconds"),
    )
    known = optima()
    names = bench.chosen(n for n in known if n not in [*MEDIUM, *LARGE])
    for label, suffix in ("symmetric", ".tsp"), ("asymmetric", ".atsp"):
        chosen = [name for name in names if name.endswith(suffix)]
        options = ("--time", 2, "--threads", 2)
        runs = [
            lehr("tsp", path_of(name), *options, "--target", known[name], "--seed", seed)
            for name in chosen
            for seed in bench.seeds(3)
        ]
        if runs:
            optimal = sum(run["stop"] in ("target", "solved") for run in runs)
            seconds = spread(run["seconds"] for run in runs)
            table.add(f"{len(chosen)} {label}", len(runs), optimal, seconds)


def gaps(bench: Bench, budgets: dict[str, int]) -> None:
    table = bench.table("Gaps on two threads", "instance", "seconds", "% over optimum", "GB")
    for name in bench.chosen(budgets):
        runs = [
            measured("tsp", path_of(name), "--time", budgets[name], "--threads", 2, "--seed", seed)
            for seed in bench.seeds(3)
        ]
        over = spread(gap(run[0], optima()[name]) for run in runs)
        table.add(name, budgets[name], over, max(run[2] for run in runs))


def medium(bench: Bench) -> None:
    gaps(bench, dict.fromkeys(MEDIUM, 10))


def large(bench: Bench) -> None:
    gaps(bench, LARGE)


def million(bench: Bench) -> None:
    count, side, tour = 10**6, 10**5, scratch() / "million.tour"
    # Johnson, McGeoch and Rothberg's estimate of the Held-Karp bound for uniform cities.
    bound = side * count**0.5 * (0.70805 + 0.52229 / count**0.5)
    table = bench.table("A million cities, --time 60", "seconds", "GB", "% over estimated bound")
    for seed in bench.seeds(1):
        path = instances.cities(scratch() / "million.tsp", count, seed)
        length, seconds, memory = measured(
            "tsp", path, "--time", 60, "--threads", 2, "--seed", seed, "--tour", tour
        )
        score = subprocess.check_output([LEHR, "score", "tsp", path, tour, "--json"])
        if json.loads(score)["objective"] != length:
            raise RuntimeError("the written tour has another length")
        table.add(f"{seconds:.3f}", memory, gap(length, bound))


@dataclass
class Race:
    """One seed's runs of both solvers."""

    theirs: lkh.Tour
    seconds: float  # until lehr had a tour as short; infinite if it never did
    excess: float  # of lehr's tour over LKH's, in percent, when both have the whole time


def race(path: Path, seconds: float, seed: int) -> Race:
    theirs = lkh.tours(path, seconds, seed)[-1]
    options = ("--time", seconds, "--threads", 1, "--pin", "off", "--seed", seed)
    aimed = lehr("tsp", path, *options, "--target", theirs.length)
    excess = gap(lehr("tsp", path, *options)["objective"], theirs.length)
    return Race(theirs, aimed["seconds"] if aimed["stop"] == "target" else math.inf, excess)


def tuned_lkh(bench: Bench) -> None:
    """Two races run at a time, if there are two cores."""
    seconds, ratios = bench.budgets(10)[0], []
    table = bench.table(
        f"Time to the tour that LKH finds in {seconds:g} s, one thread",
        *("instance", "LKH, s", "lehr, s", "times sooner", f"% over LKH after {seconds:g} s"),
    )
    paths = {
        name: path_of(name) if "." in name else tour_instances.write(scratch(), name, seed=1)
        for name in bench.chosen(RACES)
    }
    with ThreadPoolExecutor(min(2, len(os.sched_getaffinity(0)))) as pool:
        started = {
            name: [pool.submit(race, path, seconds, seed) for seed in bench.seeds(5)]
            for name, path in paths.items()
        }
        for name, futures in started.items():
            races = [future.result() for future in futures]
            ratio = spread(run.theirs.seconds / run.seconds for run in races)
            theirs = statistics.median(run.theirs.seconds for run in races)
            ours = statistics.median(run.seconds for run in races)
            table.add(Path(name).stem, theirs, ours, ratio, spread(run.excess for run in races))
            ratios.append(ratio.median)
    reached = [ratio for ratio in ratios if ratio > 0]
    if reached:
        label = f"geometric mean of the {len(reached)} reached"
        table.add(label, "", "", geometric_mean(reached), "")


def run_siman(path: Path, steps: float, seed: int) -> tuple[float, float]:
    command = [str(word) for word in (BUILD / "bench/tours/siman", path, steps, seed)]
    length, seconds = map(float, subprocess.check_output(command).split())
    return length, seconds


def siman(bench: Bench) -> None:
    table = bench.table(
        "% over optimum after 2 s on one thread", "instance", "siman", "lehr --moves plain", "lehr"
    )
    for name in bench.chosen(["pr1002.tsp", "pcb3038.tsp"]):
        path, optimum, seeds = path_of(name), optima()[name], bench.seeds(3)
        steps = 2 * 5e5 / run_siman(path, 5e5, 1)[1]
        cells = [spread(gap(run_siman(path, steps, seed)[0], optimum) for seed in seeds)]
        for moves in ("plain", "auto"):
            options = ("--moves", moves, "--time", 2, "--threads", 1)
            runs = [lehr("tsp", path, *options, "--seed", seed) for seed in seeds]
            cells.append(spread(gap(run["objective"], optimum) for run in runs))
        table.add(name, *cells)


def against(bench: Bench) -> None:
    known = optima()
    rows = [
        command_row(name, 1, "tsp", path_of(name), target=known[name])
        for name in bench.chosen(known)
    ]
    rows += [command_row(n, 1, "hamilton", path_of(n)) for n in bench.chosen(best_known("hcp"))]
    compare(bench, "TSPLIB and FHCP", rows)


if __name__ == "__main__":
    parts = (small, medium, large, million, tuned_lkh, siman, against)
    main({part.__name__: part for part in parts}, comparing=["against"])
