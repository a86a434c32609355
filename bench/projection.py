"""Projections to large machines, from the simulated one in projection/machine.c.

A run of s seconds on n workers takes n s seconds of one core. Speculative moves need real threads,
so own moves are projected as chains alone.
"""

import json
import math
import statistics
import subprocess
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import instances
from common import BUILD, LEHR, Bench, data, main, scratch, spread

SIMULATED = BUILD / "bench/projection"
MINUTE = 60


@cache
def lattice() -> Path:
    return instances.torus(scratch() / "lattice.txt", 1000)


# A subcommand and its file, or a problem of bench/moves.
PROBLEMS: dict[str, Callable[[], tuple[str, Path | None]]] = {
    "G35": lambda: ("maxcut", data("maxcut/G35.txt")),
    "G81": lambda: ("maxcut", data("maxcut/G81.txt")),
    "lattice": lambda: ("maxcut", lattice()),
    "usa13509": lambda: ("tsp", data("tsp/usa13509.tsp")),
    "tai100a": lambda: ("qap", data("qap/tai100a.dat")),
    "flowshop": lambda: ("flowshop", None),
}


def solve(name: str, *, simulated: bool = True, **options: object) -> dict[str, Any]:
    """The result, and on the simulated machine its account of the time."""
    kind, file = PROBLEMS[name]()
    command: list[object]
    if file:
        command = [SIMULATED / "lehr" if simulated else LEHR, kind, file, "--json", "--quiet"]
        command += [f"--{option}={value}" for option, value in options.items()]
    else:
        command = [(SIMULATED if simulated else BUILD / "bench/moves") / "moves", kind, "lehr"]
        options["seeds"] = options.pop("seed")
        command += [f"{option}={value}" for option, value in options.items()]
    if simulated:
        command.append("--pin=off" if file else "pin=off")
    done = subprocess.run(list(map(str, command)), capture_output=True, check=True)
    result: dict[str, Any] = json.loads(done.stdout)
    return result | (json.loads(done.stderr.splitlines()[-1]) if simulated else {})


def method(bench: Bench) -> None:
    """Two simulated workers against two real threads, each over one of its own kind."""
    table = bench.table("Steps a second on two workers over one", "problem", "projected", "real")
    for name in bench.chosen(PROBLEMS):
        cells = []
        for simulated in (True, False):
            ratios = []
            for seed in bench.seeds(3):
                pair = [
                    solve(
                        name, simulated=simulated, seed=seed, threads=n, chains=chains(name), time=2
                    )
                    for n in (1, 2)
                ]
                one, two = (run["steps"] / run.get("clock", run["seconds"]) for run in pair)
                ratios.append(two / one)
            cells.append(spread(ratios))
        table.add(name, *cells)


def chains(name: str) -> int:
    """Two packs, or one that both threads share."""
    return {"G35": 128, "G81": 128, "lattice": 64}.get(name, 2)


def efficiency(bench: Bench) -> None:
    """A minute's rounds are longer than these, so its figure errs low."""
    table = bench.table(
        "Projected efficiency: the share of the workers' time that is spent on work",
        *("problem", "workers", "s", "chains", "objective", "set-up, s", "serial ms a round"),
        *("in the rounds, %", "in a minute with the set-up, %"),
    )
    for name in bench.chosen(PROBLEMS):
        for seconds in bench.budgets(0.5):
            for workers in (2, 16, 64, 128):
                run = solve(name, seed=1, threads=workers, time=seconds)
                share = 100 * run["work"] / (workers * run["clock"])
                serial = 1e3 * run["serial"] / run["rounds"] if "rounds" in run else ""
                table.add(
                    *(name, workers, seconds, run["chains"], run["objective"], run["set_up"]),
                    *(serial, share, share * (1 - run["set_up"] / MINUTE)),
                )


def target(bench: Bench) -> None:
    """The target is what two workers reach in s seconds. A run that misses it counts as inf."""
    table = bench.table(
        "Projected seconds to a target, after the set-up",
        *("problem", "target", "2 workers", "64 workers", "times sooner"),
    )
    for name in bench.chosen(PROBLEMS):
        for seconds in bench.budgets(10):
            goal = solve(name, seed=0, threads=2, time=seconds)["objective"]
            medians = []
            for workers, limit in ((2, 4 * seconds), (64, seconds / 2)):
                runs = [
                    solve(name, seed=seed, threads=workers, time=limit, target=goal)
                    for seed in bench.seeds(5)
                ]
                times = [run["clock"] if run["clock"] < limit else math.inf for run in runs]
                medians.append(statistics.median(times))
            table.add(name, goal, *medians, medians[0] / medians[1])


if __name__ == "__main__":
    sections = {section.__name__: section for section in (method, efficiency, target)}
    main(sections, comparing=list(sections))
