"""The working tree beside another commit, on the same seeds and in turn."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import geometric_mean

from builds import TREE
from common import Bench, Skipped, lehr
from verdicts import ROUNDING, judged, mean, verdict


@dataclass(frozen=True)
class Outcome:
    value: float
    seconds: float
    found_after: float | None = None  # the seconds until it first had that value
    maximize: bool = False


@dataclass(frozen=True)
class Row:
    """`measure` gets the flags of a run. It is called in a process of each build's own."""

    name: str
    measure: Callable[[list[str]], Outcome]
    seconds: float


def solved(command: Sequence[object], floor: float, flags: list[str]) -> Outcome:
    result = lehr(*command, *flags)
    value = max(result["objective"], floor)
    return Outcome(value, result["seconds"], result["best_seconds"], result["sense"] == "max")


def command_row(name: str, seconds: float, *command: object, target: float | None = None) -> Row:
    """A solving command. All values below a minimisation's `target` count as equal."""
    if target is None:
        return Row(name, partial(solved, command, -math.inf), seconds)
    return Row(name, partial(solved, (*command, f"--target={target!r}"), target), seconds)


def flags_for(bench: Bench, seconds: float, seed: int) -> list[str]:
    options = {"threads": "1", "seed": str(seed)} | ({"time": str(seconds)} if seconds else {})
    return [f"--{name}={value}" for name, value in (options | bench.options).items()]


def sooner(ours: Sequence[Outcome], theirs: Sequence[Outcome]) -> str:
    """Where every run ends at one value, only the time to find it tells the sides apart."""
    if not all(math.isclose(r.value, ours[0].value, rel_tol=ROUNDING) for r in (*ours, *theirs)):
        return ""
    logs = [[math.log(r.found_after) for r in runs if r.found_after] for runs in (ours, theirs)]
    if not all(logs):
        return ""
    own, other = map(mean, logs)
    return f"{math.exp(other.value - own.value):.2f}, {verdict(own, other)}"


def compare(bench: Bench, title: str, rows: Iterable[Row]) -> None:
    if not bench.against:
        raise Skipped("needs --against")
    table = bench.table(
        f"{title}, against {bench.against.name}",
        *("problem", "s", "lehr", bench.against.name, "verdict", "times sooner", "ms in all"),
    )
    for row in rows:
        for seconds in bench.budgets(row.seconds):
            ours, theirs = [], []
            for seed in bench.seeds(10):
                flags = flags_for(bench, seconds, seed)
                ours.append(TREE.call(row.measure, flags))
                theirs.append(bench.against.call(row.measure, flags))
            values = ([run.value for run in runs] for runs in (ours, theirs))
            times = (geometric_mean(run.seconds for run in runs) for runs in (ours, theirs))
            table.add(
                row.name,
                seconds or "default",
                *judged(*values, maximize=ours[0].maximize),
                sooner(ours, theirs),
                " / ".join(f"{1e3 * time:.4g}" for time in times),
            )
