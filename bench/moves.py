"""Problems with their own moves, against a plain Metropolis loop whose ends come from a grid.

--only takes problems, "tune" and "held-out". Tune lehr on those of "tune" alone.
"""

from collections.abc import Callable, Mapping
from itertools import product
from statistics import geometric_mean, median

from builds import TREE, Build
from common import Bench, Skipped, main
from moves_loop import Run, loop, repeatable, run, steps_in, tuned_ends
from verdicts import mean, verdict

PROBLEMS = {
    "tune": (
        *("colouring", "hypercube", "protein", "flowshop", "routing"),
        *("jobshop", "sudoku", "circles", "labs", "clauses"),
        *("bisection", "exams", "cluster", "bins", "arrangement"),
    ),
    "held-out": ("salesman", "medians", "placement", "tardiness", "potts"),
}

# Makes one run on a problem, for a budget in seconds and a seed.
Side = Callable[[str, float, int], Run]


def cell(runs: list[Run]) -> str:
    infeasible = sum(not r["feasible"] for r in runs)
    return f"{mean(r['objective'] for r in runs)}" + f", {infeasible} infeasible" * bool(infeasible)


def ends(runs: list[Run]) -> str:
    return " to ".join(f"{median(r[end] for r in runs):.3g}" for end in ("hot", "cold"))


def compare(bench: Bench, title: str, ours: Side, peers: Mapping[str, Side]) -> None:
    """The sides take turns, seed by seed, so that a noisy machine hits all of them."""
    budgets = bench.budgets(0.1, 1, 10)
    if min(budgets) <= 0:
        raise Skipped("the loop has no default budget")
    columns = [column for name in peers for column in (name, "verdict")]
    table = bench.table(
        title,
        *("half", "problem", "s", "lehr", *columns),
        *("lehr's ends", "chains", "loop's ends", "steps/s over loop's"),
    )
    for (half, problem), seconds in product(bench.chosen_halves(PROBLEMS), budgets):
        turns = [
            [side(problem, seconds, seed) for side in (ours, *peers.values())]
            for seed in bench.seeds(10)
        ]
        own, *others = map(list, zip(*turns, strict=True))
        cells = []
        for theirs in others:
            means = (mean(r["objective"] for r in runs) for runs in (own, theirs))
            cells += [cell(theirs), verdict(next(means), next(means))]
        speeds = [geometric_mean(r["steps"] / r["cpu"] for r in runs) for runs in (own, others[0])]
        table.add(
            *(half, problem, seconds, cell(own), *cells),
            *(ends(own), median(r["chains"] for r in own), ends(others[0]), speeds[0] / speeds[1]),
        )


def given(bench: Bench) -> list[str]:
    return [f"{name}={value}" for name, value in bench.options.items()]


def loop_by_steps(problem: str, seconds: float, seed: int) -> Run:
    return loop(problem, tuned_ends(problem, seconds), steps_in(problem, seconds), seed)


def loop_by_time(problem: str, seconds: float, seed: int) -> Run:
    temperatures = tuned_ends(problem, seconds).settings()
    return run(TREE, problem, "loop", seed, f"time={seconds}", *temperatures)


def steps(bench: Bench) -> None:
    """A busy machine changes none of the means, and only the working tree's runs are not cached."""

    def settings(problem: str, seconds: float) -> list[str]:
        return [f"steps={steps_in(problem, seconds)}", "threads=1", *given(bench)]

    peers: dict[str, Side] = {"loop": loop_by_steps}
    if commit := bench.against:
        peers[commit.name] = lambda problem, seconds, seed: repeatable(
            commit, problem, "lehr", seed, *settings(problem, seconds)
        )
    compare(
        bench,
        "The steps that the loop takes in s seconds",
        lambda problem, s, seed: run(TREE, problem, "lehr", seed, *settings(problem, s)),
        peers,
    )


def timed(bench: Bench, build: Build, count: int) -> Side:
    """lehr on `count` threads, which share the budget's seconds."""
    return lambda problem, seconds, seed: run(
        build, problem, "lehr", seed, f"time={seconds / count}", f"threads={count}", *given(bench)
    )


def time(bench: Bench) -> None:
    peers: dict[str, Side] = {"loop": loop_by_time}
    if bench.against:
        peers[bench.against.name] = timed(bench, bench.against, 1)
    compare(bench, "s seconds on one thread", timed(bench, TREE, 1), peers)


def threads(bench: Bench) -> None:
    alone = timed(bench, TREE, 1)
    peers: dict[str, Side] = {
        "loop, s": loop_by_time,
        "one thread, s / 2": lambda problem, seconds, seed: alone(problem, seconds / 2, seed),
    }
    if bench.against:
        peers[bench.against.name] = timed(bench, bench.against, 2)
    compare(bench, "s / 2 seconds on two threads", timed(bench, TREE, 2), peers)


if __name__ == "__main__":
    sections = {section.__name__: section for section in (steps, time, threads)}
    main(sections, comparing=list(sections))
