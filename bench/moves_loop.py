"""Runs the driver of bench/moves, and tunes the plain loop's temperatures on a grid."""

import itertools
import json
import math
import statistics
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from builds import TREE, Build, output_of, remembered

Run = dict[str, Any]

FIRST_GRID_SEED = 1001  # far from the seeds that judge
SHORTEST = 0.01  # seconds: the budget of the grid that spans all scales
LONGEST = 1  # seconds: a grid for longer runs would take hours
ALL_SCALES = range(-32, 41, 4)  # hot ends from 2^-16 to 2^20, as in Ends
FALLS = NARROW, MODERATE, WIDE, VAST = 2, 6, 14, 30  # from hot to cold: factors of 2 to 2^15


def run(build: Build, problem: str, solver: str, seed: int, *settings: str) -> Run:
    driver = build.folder / "bench/moves/moves"
    result: Run = json.loads(output_of(driver, problem, solver, f"seeds={seed}", *settings))
    return result


class Ends(NamedTuple):
    """A point of the grid, whose temperatures are these powers of the square root of 2."""

    hot: int
    cold: int

    def settings(self) -> list[str]:
        return [f"hot={2 ** (self.hot / 2):.3g}", f"cold={2 ** (self.cold / 2):.3g}"]

    def neighbourhood(self, stride: int) -> list["Ends"]:
        """Results depend less on the cold end, so it takes longer strides."""
        shifts = itertools.product((0, -stride, stride), repeat=2)
        points = (Ends(self.hot + up, self.cold + 2 * down) for up, down in shifts)
        return list(dict.fromkeys(Ends(hot, min(hot, cold)) for hot, cold in points))


@cache
def identity(problem: str) -> tuple[str, float]:
    """Changes when the problem or the loop behaves differently, which retires cached results."""
    return problem, run(TREE, problem, "loop", 1, "steps=5000", "hot=1000", "cold=0.1")["objective"]


def repeatable(build: Build, problem: str, solver: str, seed: int, *settings: str) -> Run:
    """A run under a step budget of code that does not change, which is made only once."""
    key = identity(problem), build.name, solver, seed, settings
    return remembered(key, lambda: run(build, problem, solver, seed, *settings))


def loop(problem: str, ends: Ends, steps: int, seed: int) -> Run:
    return repeatable(TREE, problem, "loop", seed, f"steps={steps}", *ends.settings())


def race(problem: str, points: Iterable[Ends], steps: int, seeds: int) -> Ends:
    """Successive halving, by thirds: the best third goes on, with three times the seeds."""

    def score(ends: Ends) -> tuple[int, float]:
        runs = [loop(problem, ends, steps, FIRST_GRID_SEED + k) for k in range(seeds)]
        return sum(not r["feasible"] for r in runs), statistics.fmean(r["objective"] for r in runs)

    left = list(points)
    while len(left) > 1:
        left = sorted(left, key=score)[: (len(left) + 2) // 3]
        seeds *= 3
    return left[0]


def speed_at(problem: str, ends: Ends, steps: int) -> float:
    """Steps a second of CPU time."""
    seconds: float = statistics.median(loop(problem, ends, steps, s)["cpu"] for s in range(3))
    return steps / seconds


def rough_ends(problem: str) -> Ends:
    """The winner among hot ends of all scales, each with four cold ends."""
    steps = round(SHORTEST * speed_at(problem, Ends(0, 0), 50_000))
    points = (Ends(hot, hot - fall) for hot in ALL_SCALES for fall in FALLS)
    return race(problem, points, steps, seeds=1)


def steps_in(problem: str, seconds: float) -> int:
    """The steps that the loop takes in this time, from a speed of two digits."""
    rough_speed = speed_at(problem, Ends(0, 0), 50_000)
    speed = speed_at(problem, rough_ends(problem), round(10 * SHORTEST * rough_speed))
    return round(seconds * float(f"{speed:.2g}"))


def melting(problem: str, winner: Ends) -> list[Ends]:
    """Where a quench has won so far, lehr's own range shows the loop the way up."""
    steps = steps_in(problem, LONGEST)
    learnt = run(TREE, problem, "lehr", FIRST_GRID_SEED, f"steps={steps}", "threads=1")
    ends = Ends(*(round(2 * math.log2(learnt[end])) for end in ("hot", "cold")))
    return ends.neighbourhood(1) if winner.hot < ends.cold else []


@cache
def tuned_ends(problem: str, seconds: float) -> Ends:
    """Searches around the winner of a tenth of the time, and widely only while that is cheap."""
    if seconds > LONGEST:
        return tuned_ends(problem, LONGEST)
    if seconds <= SHORTEST:
        return rough_ends(problem)
    ends, steps = tuned_ends(problem, seconds / 10), steps_in(problem, seconds)
    if seconds > 10 * SHORTEST:
        return race(problem, [*ends.neighbourhood(1), *melting(problem, ends)], steps, seeds=2)
    # A quench may win the shortest runs, and then no neighbour would show the way up.
    falls = NARROW, max(MODERATE, ends.hot - ends.cold)
    points = (Ends(hot, hot - fall) for hot in ALL_SCALES for fall in falls)
    ends = race(problem, points, steps, seeds=1)
    for stride in (2, 1):
        ends = race(problem, ends.neighbourhood(stride), steps, seeds=4)
    return ends
