"""Tours and cycles: gaps to the optimum, and races against LKH (through elkai) and GSL's siman."""

import json
import os
import random
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import instances
from against import command_row, compare
from common import BUILD, LEHR, Bench, Skipped, best_known, data, lehr, main, scratch, spread

MEDIUM = ["d1291.tsp", "u1817.tsp", "pcb3038.tsp", "fl3795.tsp", "rl5934.tsp"]
LARGE = {"usa13509.tsp": 10, "pla85900.tsp": 60}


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
        "Up to 1,002 cities, 2 s, two threads", "instance", "optimal", "found at, s"
    )
    known = optima()
    for name in bench.chosen(n for n in known if n not in [*MEDIUM, *LARGE]):
        runs = [
            lehr("tsp", path_of(name), "--time", 2, "--threads", 2, "--seed", seed)
            for seed in bench.seeds(3)
        ]
        optimal = sum(run["objective"] == known[name] for run in runs)
        table.add(name, f"{optimal} of {len(runs)}", spread(run["best_seconds"] for run in runs))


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


def run_lkh(path: Path) -> tuple[float, float]:
    """The length and seconds of one LKH run, with the parameters that elkai gives it."""
    try:
        from elkai import _elkai
    except ImportError as error:
        raise Skipped("elkai is not installed") from error
    text = path.read_text()
    began = time.process_time()
    tour = _elkai.solve_problem("RUNS = 1\nPROBLEM_FILE = :stdin:\n", text)
    seconds = time.process_time() - began
    score = subprocess.check_output(
        [LEHR, "score", "tsp", path, "-", "--json"], input=" ".join(map(str, tour)).encode()
    )
    return json.loads(score)["objective"], seconds


def lkh(bench: Bench) -> None:
    table = bench.table(
        "Time to come within 0.1% of LKH's tour, one thread",
        *("instance", "LKH, % over optimum", "LKH, s", "lehr, s", "ratio"),
    )
    for name in bench.chosen(["dsj1000.tsp", "pr1002.tsp", *MEDIUM[:-1]]):
        length, seconds = run_lkh(path_of(name))
        options = ("--target", 1.001 * length, "--time", 60, "--threads", 1)
        runs = [lehr("tsp", path_of(name), *options, "--seed", seed) for seed in bench.seeds(3)]
        ours = spread(run["seconds"] if run["stop"] == "target" else float("inf") for run in runs)
        table.add(name, gap(length, optima()[name]), seconds, ours, seconds / ours.median)


def write_matrix(name: str, size: int, distance: Callable[[int, int], float]) -> Path:
    rows = [[round(distance(i, j)) * (i != j) for j in range(size)] for i in range(size)]
    kind = "TSP" if rows == [list(column) for column in zip(*rows, strict=True)] else "ATSP"
    header = f"TYPE: {kind}\nDIMENSION: {size}\nEDGE_WEIGHT_TYPE: EXPLICIT"
    layout = "EDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION"
    lines = (" ".join(map(str, row)) for row in rows)
    return instances.write_lines(scratch() / name, [header, layout, *lines, "EOF"])


def generated() -> dict[str, Path]:
    """Kinds of input that TSPLIB has few of."""
    draw, size = random.Random(7), 500
    spots = [complex(draw.uniform(0, 1e5), draw.uniform(0, 1e5)) for _ in range(size)]
    towns = [
        draw.choice(spots[:20]) + complex(draw.gauss(0, 500), draw.gauss(0, 500)) for _ in spots
    ]
    kinds: dict[str, Callable[[int, int], float]] = {
        "clusters": lambda i, j: abs(towns[i] - towns[j]),
        "detours": lambda i, j: abs(towns[i] - towns[j]) * draw.uniform(1, 1.3),
        "random": lambda i, j: draw.uniform(0, 1e5),
        "slope": lambda i, j: abs(spots[i] - spots[j]) + (spots[j] - spots[i]).imag / 2,
    }
    return {name: write_matrix(name, size, distance) for name, distance in kinds.items()}


def matrices(bench: Bench) -> None:
    table = bench.table(
        "Matrices of 500 cities, default budget, one thread",
        *("instance", "LKH, s", "lehr, s", "% over LKH's tour"),
    )
    paths = generated()
    for name in bench.chosen(paths):
        length, seconds = run_lkh(paths[name])
        runs = [lehr("tsp", paths[name], "--threads", 1, "--seed", seed) for seed in bench.seeds(3)]
        over = spread(gap(run["objective"], length) for run in runs)
        table.add(name, seconds, statistics.median(run["seconds"] for run in runs), over)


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


def cycles(bench: Bench) -> None:
    table = bench.table(
        "Hamiltonian cycles, two threads", "graph", "limit, s", "found", "seconds", "missing edges"
    )
    for name in bench.chosen(best_known("hcp")):
        limit = 1 if name.startswith("alb") else 10
        runs = [
            lehr("hamilton", path_of(name), "--time", limit, "--threads", 2, "--seed", seed)
            for seed in bench.seeds(3)
        ]
        found = f"{sum(run['feasible'] for run in runs)} of {len(runs)}"
        missing = statistics.median(run["objective"] for run in runs)
        table.add(name, limit, found, spread(run["seconds"] for run in runs), missing)


def against(bench: Bench) -> None:
    known = optima()
    rows = [
        command_row(name, 1, "tsp", path_of(name), target=known[name])
        for name in bench.chosen(known)
    ]
    rows += [command_row(n, 1, "hamilton", path_of(n)) for n in bench.chosen(best_known("hcp"))]
    compare(bench, "TSPLIB and FHCP", rows)


if __name__ == "__main__":
    parts = (small, medium, large, million, lkh, matrices, siman, cycles, against)
    main({part.__name__: part for part in parts}, comparing=["against"])
