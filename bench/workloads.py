"""The inputs of the wide comparison: three sizes of each kind, which nothing was tuned to."""

import math
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import instances
from common import BUILD, Bench, scratch
from constrained_instances import Model, Polynomial, Row

SEED = 2718
SIZES = ("tiny", "ordinary", "large")


@dataclass(frozen=True)
class Workload:
    kind: str  # one of KINDS
    name: str
    operand: Path | int  # a file, or the number of queens or of a function's variables
    size: str  # one of SIZES, or "own"


def projects(path: Path, count: int) -> Path:
    """The best projects within three budgets, where some need an earlier one, as an LP file."""
    draw, names = random.Random(SEED), [(f"project{k}",) for k in range(count)]
    model = Model({name: draw.randint(-20, 100) for name in names}, maximize=True)
    for _ in range(3):
        costs: Polynomial = {name: draw.randint(1, 50) for name in names}
        model.rows.append(Row(costs, upper=sum(costs.values()) // 3))
    for later in range(1, count):
        for earlier in draw.sample(range(later), min(later, draw.randint(0, 2))):
            model.rows.append(Row({names[later]: 1, names[earlier]: -1}, upper=0))
    return model.write_lp(path.with_suffix(".lp"))


# Each kind's sizes, and the writer of its file. Most kinds are named for their command.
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
    "solve": ((30, 1500, 30000), projects),
    "constrained": ((2, 15, 60), None),
    "measure": ((16, 1024, 16384), lambda path, n: instances.torus(path, math.isqrt(n), SEED)),
}
# What `instances.decay` is fitted with.
EQUATION = "y = a*exp(-b*x)*cos(c*x + d)"
BOUNDS = {"a": (0, 10), "b": (0, 2), "c": (0, 30), "d": (-3.2, 3.2)}
FUNCTION_BOX = (-25.0, 55.0)
LEAST_MEAN = 4  # the constraint on the variables of the kind "constrained"
TEMPERATURES = "1,1.5,2,3"  # of the kind "measure"


def workloads(bench: Bench, *kinds: str) -> Iterator[Workload]:
    """The user's own instances if there are any, and otherwise those that --only selects."""
    if bench.instances:
        for kind, file in bench.instances:
            if kind not in KINDS or kind in ("fit", "measure") or not KINDS[kind][1]:
                raise SystemExit(f"--instance cannot compare on a file of the kind {kind}")
            if kind in (kinds or KINDS):
                yield Workload(kind, Path(file).name, Path(file), "own")
        return
    for kind in bench.chosen(KINDS) or KINDS:
        counts, write = KINDS[kind]
        for size, n in zip(SIZES, counts, strict=True):
            if kind in (kinds or KINDS) and size in (bench.chosen(SIZES) or SIZES):
                operand = write(scratch() / f"{kind}-{n}", n) if write else n
                yield Workload(kind, f"{kind} {n}", operand, size)


def ripples(work: Workload) -> list[object]:
    """The command for the function that each program in bench/bindings has in its own language."""
    names = [f"x{i}" for i in range(int(str(work.operand)))]
    formula = "+".join(f"{x}*{x}-10*cos({x})" for x in names)
    command = ["minimize", formula, *("--var={}={}:{}".format(x, *FUNCTION_BOX) for x in names)]
    if work.kind == "constrained":
        command.append(f"--subject-to=avg({','.join(names)}) >= {LEAST_MEAN}")
    return [*command]


def arguments(work: Workload) -> list[object]:
    """The command that solves a workload."""
    if work.kind == "minimize":
        plugin = f"--plugin={BUILD}/bench/function/function_suite.so:suite_pinter"
        return [work.kind, plugin, f"--dim={work.operand}", "--bounds={}:{}".format(*FUNCTION_BOX)]
    if work.kind == "fit":
        bounds = (f"--var={name}={low}:{high}" for name, (low, high) in BOUNDS.items())
        return [work.kind, work.operand, EQUATION, *bounds]
    if work.kind == "constrained":
        return ripples(work)
    if work.kind == "measure":
        return ["ising", work.operand, "--measure", f"--temperatures={TEMPERATURES}"]
    return [work.kind, work.operand]
