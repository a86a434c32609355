"""The inputs of the wide comparison: three sizes of each kind, which nothing was tuned to."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import instances
from common import BUILD, Bench, scratch

SEED = 2718
SIZES = ("tiny", "ordinary", "large")


@dataclass(frozen=True)
class Workload:
    kind: str  # the command that solves it
    name: str
    operand: Path | int  # a file, or the number of queens or of a function's variables
    size: str  # one of SIZES, or "own"


# Each kind's sizes, and the writer of its file.
KINDS: dict[str, tuple[tuple[int, int, int], Callable[[Path, int], Path] | None]] = {
    "maxcut": ((30, 1500, 15000), lambda path, n: instances.graph(path, n, 7, SEED)),
    "ising": ((30, 1500, 15000), lambda path, n: instances.quadratic(path, n, 5, "SPIN", SEED)),
    "qubo": ((30, 400, 4000), lambda path, n: instances.quadratic(path, n, 24, "BINARY", SEED)),
    "tsp": ((20, 200, 2000), lambda path, n: instances.cities(path, n, SEED)),
    "hamilton": ((20, 200, 2000), lambda path, n: instances.cubic(path, n, SEED)),
    "qap": ((8, 30, 300), lambda path, n: instances.assignment(path, n, SEED)),
    "queens": ((8, 10**5, 10**6), None),
    "minimize": ((2, 15, 150), None),
    "fit": ((20, 300, 3000), lambda path, n: instances.decay(path, n, SEED)),
    "train": ((100, 1000, 10000), lambda path, n: instances.shells(path, n, 6, SEED)),
}
# What `instances.decay` is fitted with.
EQUATION = "y = a*exp(-b*x)*cos(c*x + d)"
BOUNDS = {"a": (0, 10), "b": (0, 2), "c": (0, 30), "d": (-3.2, 3.2)}
FUNCTION_BOX = (-25.0, 55.0)


def workloads(bench: Bench, *kinds: str) -> Iterator[Workload]:
    """The user's own instances if there are any, and otherwise those that --only selects."""
    if bench.instances:
        for kind, file in bench.instances:
            if kind not in KINDS or kind == "fit" or not KINDS[kind][1]:
                raise SystemExit(f"--instance cannot compare on a file of the kind {kind}")
            if kind in (kinds or KINDS):
                yield Workload(kind, Path(file).name, Path(file), "own")
        return
    for kind in bench.chosen(KINDS) or KINDS:
        counts, write = KINDS[kind]
        for size, count in zip(SIZES, counts, strict=True):
            if kind in (kinds or KINDS) and size in (bench.chosen(SIZES) or SIZES):
                operand = write(scratch() / f"{kind}-{count}", count) if write else count
                yield Workload(kind, f"{kind} {count}", operand, size)


def arguments(work: Workload) -> list[object]:
    """The command that solves a workload."""
    if work.kind == "minimize":
        plugin = f"--plugin={BUILD}/bench/function/function_suite.so:suite_pinter"
        return [work.kind, plugin, f"--dim={work.operand}", "--bounds={}:{}".format(*FUNCTION_BOX)]
    if work.kind == "fit":
        bounds = (f"--var={name}={low}:{high}" for name, (low, high) in BOUNDS.items())
        return [work.kind, work.operand, EQUATION, *bounds]
    return [work.kind, work.operand]
