"""Means with their standard errors, and whether two of them differ beyond noise."""

import math
import statistics
from collections.abc import Iterable
from dataclasses import dataclass

import scipy.special
from common import Bench, Table, show

# A table has dozens of rows, so one in twenty is expected to look doubtful by chance.
SURE, DOUBTFUL = 0.01, 0.05
ROUNDING = 1e-9  # means that are relatively this close are equal


@dataclass(frozen=True)
class Mean:
    value: float
    error: float
    count: int

    def __str__(self) -> str:
        if not self.error > ROUNDING * abs(self.value):
            return f"{self.value:.8g}"
        decimals = max(0, 1 - math.floor(math.log10(self.error)))
        return f"{self.value:.{decimals}f} ± {self.error:.{decimals}f}"


def mean(values: Iterable[float]) -> Mean:
    sample = list(values)
    deviation = statistics.stdev(sample) if len(sample) > 1 else math.nan
    return Mean(statistics.fmean(sample), deviation / math.sqrt(len(sample)), len(sample))


def verdict(ours: Mean, theirs: Mean, maximize: bool = False) -> str:
    """By Welch's test, with the difference in standard errors. A doubtful one ends in "?"."""
    if math.isclose(ours.value, theirs.value, rel_tol=ROUNDING):
        return "level"
    if min(ours.count, theirs.count) < 2:
        return "too few seeds"
    gain = ours.value - theirs.value if maximize else theirs.value - ours.value
    word = "better" if gain > 0 else "WORSE"
    error = math.hypot(ours.error, theirs.error)
    if error == 0:
        return word
    freedom = error**4 / sum(side.error**4 / (side.count - 1) for side in (ours, theirs))
    chance = 2 * scipy.special.stdtr(freedom, -abs(gain) / error)
    if chance > DOUBTFUL:
        word = "level"
    elif chance > SURE:
        word += "?"
    return f"{word} ({gain / error:+.1f})"


def judged(ours: Iterable[float], *peers: Iterable[float], maximize: bool = False) -> list[object]:
    """A row's cells: our mean, and then each peer's with the verdict on ours."""
    own = mean(ours)
    cells: list[object] = [own]
    for theirs in map(mean, peers):
        cells += [theirs, verdict(own, theirs, maximize)]
    return cells


def tally(bench: Bench, table: Table, *naming: int) -> None:
    """Counts a table's first verdicts, and names the worse rows by the columns `naming`."""
    column = table.columns.index("verdict")
    words = [str(row[column]).split()[0] for row in table.rows]
    worse = (
        " ".join(show(row[c]) for c in (*naming, column))
        for row, word in zip(table.rows, words, strict=True)
        if word.startswith("WORSE")
    )
    better, level = sum(word.startswith("better") for word in words), words.count("level")
    bench.table(table.title, "better", "level", "worse").add(better, level, "; ".join(worse) or 0)
