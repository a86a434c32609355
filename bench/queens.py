"""Queens: the time to a solution, for the solve alone and for the whole command."""

import subprocess
import time

from common import LEHR, Bench, lehr, main, spread


def command_seconds(*arguments: object) -> float:
    began = time.perf_counter()
    subprocess.run([LEHR, *map(str, arguments), "--quiet"], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - began


def boards(bench: Bench) -> None:
    table = bench.table("Seconds to a solution", "queens", "solve", "command", "with --json")
    for size in bench.chosen(["8", "1000", "1e6", "1e7"]):
        runs = [("queens", size, "--threads", 2, "--seed", seed) for seed in bench.seeds(3)]
        table.add(
            size,
            spread(lehr(*run)["seconds"] for run in runs),
            spread(command_seconds(*run) for run in runs),
            spread(command_seconds(*run, "--json") for run in runs),
        )


if __name__ == "__main__":
    main({"boards": boards})
