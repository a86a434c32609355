"""What checkpoints and MPI cost. Comparisons run in interleaved pairs."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path
from typing import Any

import instances
from common import BUILD, LEHR, OPEN_MPI, Bench, data, lehr, main, scratch, spread

LARGE = {"G81": ("maxcut", "maxcut/G81.txt"), "usa13509": ("tsp", "tsp/usa13509.tsp")}


def fresh_checkpoint() -> Path:
    (scratch() / "run").unlink(missing_ok=True)
    return scratch() / "run"


def signals(bench: Bench) -> None:
    table = bench.table("From SIGTERM to the exit, with the save", "instance", "ms", "MB saved")
    for name in bench.chosen(LARGE):
        kind, file = LARGE[name]
        times = []
        for seed in bench.seeds(9):
            flags = ("--time=1h", "--quiet", f"--seed={seed}", f"--checkpoint={fresh_checkpoint()}")
            with subprocess.Popen(
                [LEHR, kind, data(file), *flags], stdout=subprocess.DEVNULL
            ) as job:
                time.sleep(0.5 + 0.07 * seed)
                began = time.perf_counter()
                job.send_signal(signal.SIGTERM)
                if job.wait() != 75:
                    raise RuntimeError("the job did not pause")
                times.append(1e3 * (time.perf_counter() - began))
        table.add(name, spread(times), (scratch() / "run").stat().st_size / 1e6)


def overhead(bench: Bench) -> None:
    """A run too short for a periodic save shows the fixed cost; forced saves show the rest."""
    title = "Run time with a checkpoint over that without, on G81"
    table = bench.table(title, "saves", "ratio", "ms a save", "share of a minute, %")
    work = ("maxcut", data("maxcut/G81.txt"), "--sweeps=6000", "--chains=128")
    plain, default, often = [], [], []
    for seed in bench.seeds(9):
        flags = (*work, f"--seed={seed}")
        plain.append(lehr(*flags)["seconds"])
        default.append(lehr(*flags, f"--checkpoint={fresh_checkpoint()}")["seconds"])
        often.append(
            lehr(*flags, f"--checkpoint={fresh_checkpoint()}", "--checkpoint-every=20ms")["seconds"]
        )
    table.add("default", spread(a / b for a, b in zip(default, plain, strict=True)), "", "")
    costs = spread(20 * (a / b - 1) for a, b in zip(often, plain, strict=True))
    ratios = spread(a / b for a, b in zip(often, plain, strict=True))
    table.add("every 20 ms", ratios, costs, costs.median / 600)


def on_ranks(ranks: int, *arguments: object) -> dict[str, Any]:
    command = ["mpirun", "-n", ranks, BUILD / "src/mpi/lehr-mpi", *arguments, "--json", "--quiet"]
    output = subprocess.check_output(list(map(str, command)), env=os.environ | OPEN_MPI)
    result: dict[str, Any] = json.loads(output)
    return result


def ranks(bench: Bench) -> None:
    title = "Two ranks of one thread against one process of two threads"
    table = bench.table(title, "problem", "speed ratio")
    graph = instances.graph(scratch() / "graph.txt", 5000, 10)
    cities = instances.cities(scratch() / "cities.tsp", 2000)
    for work in (("maxcut", graph, "--steps=5e9", "--chains=128"), ("tsp", cities, "--steps=1e5")):
        ratios = []
        for seed in bench.seeds(9):
            threads = lehr(*work, f"--seed={seed}", "--threads=2")
            spread_out = on_ranks(2, *work, f"--seed={seed}", "--threads=1")
            if threads["solution"] != spread_out["solution"]:
                raise RuntimeError("the ranks changed the result")
            ratios.append(threads["seconds"] / spread_out["seconds"])
        table.add(work[0], spread(ratios))


if __name__ == "__main__":
    main({section.__name__: section for section in (signals, overhead, ranks)})
