"""Projections to large machines, from the simulated one in projection/machine.c.

A run of s seconds on n workers takes n s seconds of one core, so the runs are short. They go by
processor time, and so run side by side on LEHR_JOBS cores, or on all.
"""

import json
import math
import os
import subprocess
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

import instances
import numpy as np
from batch import fresh_checkpoint, on_ranks
from common import BUILD, LEHR, Bench, best_known, data, main, scratch, spread
from measure_exact import lattice, torus
from verdicts import judged

Run = dict[str, Any]

SIMULATED = BUILD / "bench/projection"
MINUTE, HOUR = 60, 3600


@cache
def square(side: int) -> Path:
    return instances.torus(scratch() / f"square{side}.txt", side)


@cache
def rows() -> Path:
    return instances.shells(scratch() / "rows.csv", 100_000, 10)


@cache
def ferromagnet() -> Path:
    return lattice("ferromagnet", np.ones((16, 16, 2))).file()


# Each has a subcommand and a file. Any other name is a problem of bench/moves.
FILES: dict[str, tuple[str, Callable[[], Path]]] = {
    "G35": ("maxcut", partial(data, "maxcut/G35.txt")),
    "G81": ("maxcut", partial(data, "maxcut/G81.txt")),
    "lattice-1M": ("maxcut", partial(square, 1000)),
    "lattice-10M": ("maxcut", partial(square, 3163)),
    "usa13509": ("tsp", partial(data, "tsp/usa13509.tsp")),
    "tai100a": ("qap", partial(data, "qap/tai100a.dat")),
    "rows-100k": ("train", rows),
    "ferromagnet": ("ising", ferromagnet),
}


def command_for(name: str, simulated: bool = True, /, **options: object) -> list[str]:
    options["pin"] = "off" if simulated else "on"
    if name not in FILES:
        options["seeds"] = options.pop("seed")
        driver = (SIMULATED if simulated else BUILD / "bench/moves") / "moves"
        return [str(driver), name, "lehr", *(f"{key}={value}" for key, value in options.items())]
    kind, file = FILES[name]
    flags = (f"--{key}" + f"={value}" * (value is not True) for key, value in options.items())
    return [str(SIMULATED / "lehr" if simulated else LEHR), kind, str(file()), "--json", *flags]


def execute(command: list[str]) -> Run:
    """The result, and from the simulated machine its account of the time."""
    done = subprocess.run(command, capture_output=True, check=False)
    if done.returncode not in (0, 3):
        raise RuntimeError(done.stderr.decode())
    result: Run = json.loads(done.stdout)
    result.pop("solution", None)
    if Path(command[0]).parent == SIMULATED:
        result |= json.loads(next(s for s in done.stderr.splitlines() if s.startswith(b'{"set_up')))
        result["seconds"] = result["set_up"] + result["clock"]
    return result


def simulate(commands: Iterable[list[str]]) -> list[Run]:
    with ThreadPoolExecutor(int(os.environ.get("LEHR_JOBS", os.cpu_count() or 1))) as pool:
        return list(pool.map(execute, commands))


def threads(bench: Bench) -> None:
    """The check of the method, and the speed of two threads on one pack."""
    cases: dict[str, tuple[str, dict[str, object]]] = {
        "lattice-1M": ("one pack", {"chains": 32, "sweeps": 800, "exchange": "none"}),
        "rows-100k": ("one pack", {"steps": 5e4}),
        "G35": ("a pack each", {"chains": 128, "sweeps": 2e4}),
        "usa13509": ("packs", {"chains": 16, "steps": 1e6}),
        "tai100a": ("packs", {"chains": 8, "steps": 5e8}),
        "hypercube": ("proposals", {"time": 0.5}),
    }
    table = bench.table(
        "Steps a second on two threads over one",
        *("problem", "threads share", "real", "projected", "same result"),
    )
    for name in bench.chosen(cases):
        shared, options = cases[name]
        ratios, same = [], True
        for simulated, seeds in ((False, bench.seeds(3)), (True, range(1, 2))):
            pairs = [
                [
                    execute(command_for(name, simulated, seed=s, threads=n, **options))
                    for n in (1, 2)
                ]
                for s in seeds
            ]
            speeds = ([run["steps"] / run["seconds"] for run in pair] for pair in pairs)
            ratios.append(spread(two / one for one, two in speeds))
            same &= all(one["objective"] == two["objective"] for one, two in pairs)
        table.add(name, shared, *ratios, "" if "time" in options else "yes" if same else "NO")


def in_a_minute(run: Run, workers: int) -> float:
    """The steady rounds fill the minute, and all else in the run counts as lost."""
    once: float = run["seconds"] - run["steady"]
    share: float = run["work"] / (workers * run["steady"] or math.nan)
    return 100 * share * (1 - once / MINUTE)


def miniature(name: str, workers: int, seconds: float) -> list[str]:
    """A short run with the chains that a minute gets; own moves have one for each worker.

    One round of merging would take the largest lattice a minute of a core, so it only sweeps.
    Its rounds are long, and it needs twice the time for a second one to begin.
    """
    large: dict[str, object] = {"time": 2.5 * seconds, "anneals": 1}
    largest = large | {"time": 5 * seconds, "exchange": "none"}
    cases: dict[str, dict[str, object]] = {
        "G81": {"chains": 64 * workers},
        "lattice-1M": large | {"chains": 8 * workers},
        "lattice-10M": largest | {"chains": 2 * max(32, workers)},
        "usa13509": large | {"chains": 512},
        "flowshop": {"chains": workers},
    }
    options = {"seed": 1, "threads": workers, "time": seconds} | cases.get(name, {})
    return command_for(name, True, **options)


def efficiency(bench: Bench) -> None:
    """The large problems take long, and so have only the largest machine."""
    machines = [int(count) for count in bench.options.get("workers", "16,64,128").split(",")]
    table = bench.table(
        "Projected per cent of the workers' time that is spent on work, in a minute",
        *("problem", *(f"{workers} workers" for workers in machines)),
        *("set-up, s", "serial ms a round"),
    )
    large = ("lattice-10M", "lattice-1M", "usa13509")
    names = bench.chosen((*large, "G81", "G35", "tai100a", "flowshop"))
    cells = [(name, n) for name in names for n in machines[-1 if name in large else 0 :]]
    commands = (miniature(name, workers, bench.budgets(0.13)[0]) for name, workers in cells)
    runs = dict(zip(cells, simulate(commands), strict=True))
    for name in names:
        shares = (in_a_minute(runs[name, n], n) if (name, n) in runs else "" for n in machines)
        largest = runs[name, machines[-1]]
        serial = 1e3 * largest["serial"] / (largest["steady_rounds"] or math.nan)
        table.add(name, *shares, largest["set_up"], serial)


def target(bench: Bench) -> None:
    """The target is the next cut below the best known. A run that misses it counts as infinite."""
    table = bench.table(
        "Projected seconds to a target",
        *("problem", "target", "2 workers", "64 workers", "times sooner"),
    )
    below = {"G35": 1, "G81": 2}
    for name in bench.chosen(below):
        goal, limit = best_known("maxcut")[f"{name}.txt"] - below[name], bench.budgets(5)[0]
        times = []
        for workers, seconds in ((2, limit), (64, limit / 12)):
            runs = simulate(
                command_for(name, seed=seed, threads=workers, time=seconds, target=goal)
                for seed in bench.seeds(3)
            )
            times.append(spread(r["seconds"] if r["stop"] == "target" else math.inf for r in runs))
        few, many = (side.median for side in times)
        table.add(name, goal, *times, few / many if few < math.inf else f"over {limit / many:.0f}")


def answers(bench: Bench) -> None:
    """These end with one anneal that fills the time, so it is the answers that are compared."""
    table = bench.table(
        "Projected objectives: 64 workers in s seconds, against 2 in s and in 12 times s",
        *("problem", "s", "64 workers", "2 workers", "verdict", "2 workers, 12 x s", "verdict"),
    )
    for name in bench.chosen(("usa13509", "tai100a", "flowshop", "bisection")):
        for seconds in bench.budgets(0.12):
            sides, seeds = ((64, seconds), (2, seconds), (2, 12 * seconds)), bench.seeds(3)
            runs = simulate(
                command_for(name, seed=seed, threads=workers, time=limit)
                for seed in seeds
                for workers, limit in sides
            )
            objectives = ([run["objective"] for run in runs[side::3]] for side in range(3))
            table.add(name, seconds, *judged(*objectives))


def tempering(bench: Bench) -> None:
    table = bench.table(
        "Projected tempering of a 16 x 16 ferromagnet, against its exact energies",
        *("option", "workers", "chains", "rungs", "median error", "r.m.s. miss in errors"),
    )
    ways: dict[str, dict[str, object]] = {
        "--measure": {"measure": True},
        "--exchange tempering": {"exchange": "tempering"},
    }
    machines, seconds = (2, 16, 128), bench.budgets(0.15)[0]
    runs = iter(
        simulate(
            command_for("ferromagnet", seed=1, threads=n, time=seconds, hot=3.5, cold=2, **options)
            for options in ways.values()
            for n in machines
        )
    )
    for way in ways:
        for workers, run in zip(machines, runs, strict=False):
            ladder = run["ladder"]
            errors = np.array(ladder["energy_error"], dtype=float)
            misses = (ladder["energy"] - torus(16, ladder["temperature"])["energy"]) / errors
            table.add(
                *(way, workers, run["chains"], len(errors)),
                *(float(np.nanmedian(errors)), math.sqrt(np.nanmean(misses**2))),
            )


def bytes_a_round(file: Path) -> float:
    """What a rank receives for each chain of another, on 8 ranks."""
    work = ("maxcut", file, "--seed=1", "--sweeps=40", "--interval=2", "--threads=1")
    run = on_ranks(8, *work, "--chains=4096")
    received: float = run["mpi"]["bytes"] / run["rounds"]
    return received / (4096 * 7 / 8)


def save_cost(file: Path) -> tuple[float, float]:
    """The bytes and seconds of a checkpoint for each chain, on 8 ranks: the median of three."""
    chains, checkpoint = 32768, fresh_checkpoint()
    work = ("maxcut", file, "--seed=1", "--sweeps=1", "--exchange=none", f"--chains={chains}")

    def seconds(*flags: str) -> float:
        checkpoint.unlink(missing_ok=True)
        began = time.perf_counter()
        on_ranks(8, *work, "--threads=1", *flags)
        return time.perf_counter() - began

    pairs = [(seconds(), seconds(f"--checkpoint={checkpoint}")) for _ in range(3)]
    cost = spread(saving - plain for plain, saving in pairs).median
    return checkpoint.stat().st_size / chains, max(0, cost) / chains


def ranks(bench: Bench) -> None:
    """The costs of a chain are multiplied up, and the rounds and saves follow by lehr's rules."""
    chains, network = 1000 * 128 * 64, 1e9  # bytes a second
    meetings_in_a_round, save_spacing = 60, 200
    merging_rounds, fewest_rounds = 3 * math.log2(chains), 10
    file = FILES["G81"][1]()
    options = {"chains": 1 << 20, "sweeps": 12, "interval": 2, "exchange": "population"}
    walk = execute(command_for("ferromagnet", seed=1, threads=128, **options))
    serial = walk["serial"] / walk["steady_rounds"] / walk["chains"]
    received, (saved, saving) = bytes_a_round(FILES["G35"][1]()), save_cost(file)
    meeting, save = chains * (serial + received / network), chains * (saving + saved / network)

    table = bench.table(
        "The costs of a chain, and those projected for G81 on 1,000 ranks of 128 threads at 1 GB/s",
        *("for each", "bytes a chain", "ns a chain", "s in all", "% of 1 hour", "% of 4 hours"),
    )
    exchanges, saves = [], []
    for seconds in (HOUR, 4 * HOUR):
        least_anneal = meetings_in_a_round * meeting * (fewest_rounds + merging_rounds)
        merging = max(1, seconds // least_anneal) * merging_rounds * meeting
        exchanges.append(100 * (1 / meetings_in_a_round + merging / seconds))
        first_save = save_spacing * chains * saved / 1e9
        periodic = max(0, math.ceil((seconds - first_save) / (save_spacing * save)))
        saves.append(100 * (periodic + 1) * save / seconds)
    table.add("exchange", received, 1e9 * serial, meeting, *exchanges)
    table.add("checkpoint", saved, 1e9 * saving, save, *saves)


if __name__ == "__main__":
    chosen = (threads, efficiency, target, answers, tempering, ranks)
    sections = {section.__name__: section for section in chosen}
    main(sections, comparing=list(sections))
