"""Constraints, workers, many variables and peaks, counted in evaluations.

A peer's count does not depend on the machine or its load, so it is measured once and remembered.
"""

import contextlib
import math
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import cma
import cocoex
import numpy as np
import scipy.optimize
from builds import remembered
from common import BUILD, Bench, geometric_mean
from function_solvers import Finished, Vector, cma_es
from pymoo.problems import get_problem

sys.path.insert(0, str(BUILD / "src/python"))
import lehr

# The best known values of CEC 2006 (Liang et al.), at which equalities hold to 1e-4.
CEC = {
    "g1": -15, "g2": -0.8036191042, "g3": -1.0005001, "g4": -30665.5386717834,
    "g5": 5126.4967140071, "g6": -6961.8138755802, "g7": 24.3062090681, "g8": -0.0958250415,
    "g9": 680.6300573745, "g10": 7049.2480205286, "g11": 0.7499, "g12": -1, "g13": 0.053941514,
    "g14": -47.7648884595, "g15": 961.7150222899, "g16": -1.9051552586, "g17": 8853.5338748065,
    "g18": -0.8660254038, "g19": 32.6555929502, "g21": 193.72451007, "g23": -400.0551,
    "g24": -5.5080132716,
}  # fmt: skip
CEC_SLACK = 1e-4
BBOB_FLOOR = 1e-8
BBOB_HELD_OUT = 10  # The defaults were tuned on instances 1 to 9.

T = TypeVar("T")


def measured(measure: Callable[..., T], solver: str, *arguments: object) -> T:
    if solver == "lehr":
        return measure(solver, *arguments)
    key = measure.__name__, solver, arguments, scipy.__version__, cma.__version__
    return remembered(key, lambda: measure(solver, *arguments))


@dataclass
class Race:
    """A function with constraints c <= 0 that counts its points, and ends a solver that is done."""

    evaluate: Callable[[Vector], tuple[float, Vector]]
    solves: Callable[[float, Vector], bool]
    lower: Vector
    upper: Vector
    budget: int
    integers: int = 0  # The first variables.
    calls: int = 0
    solved: bool = False

    def __post_init__(self) -> None:
        self.seen: dict[bytes, tuple[float, Vector]] = {}

    def __call__(self, x: Vector) -> tuple[float, Vector]:
        """Peers ask for the value and the constraints apart, and pay for a point once."""
        key = np.asarray(x).tobytes()
        if key not in self.seen:
            self.seen[key] = self.evaluate(x)
            self.calls += 1
            self.solved = bool(self.solves(*self.seen[key]))
        if self.solved or self.calls >= self.budget:
            raise Finished
        return self.seen[key]

    def value(self, x: Vector) -> float:
        return self(x)[0]

    def constraints(self, x: Vector) -> Vector:
        return self(x)[1]

    @property
    def bounds(self) -> scipy.optimize.Bounds:
        return scipy.optimize.Bounds(self.lower, self.upper)

    @property
    def integrality(self) -> list[bool]:
        return [i < self.integers for i in range(len(self.lower))]

    @property
    def count(self) -> int:
        return len(self.evaluate(self.upper)[1])


def by_lehr(race: Race, seed: int) -> None:
    options: dict[str, Any] = {"seed": seed, "steps": race.budget, "integrality": race.integrality}
    if race.count:
        lehr.minimize(race, race.bounds, constraint_bounds=[(-np.inf, 0)] * race.count, **options)
    else:
        lehr.minimize(race.value, race.bounds, **options)


def by_slsqp(race: Race, seed: int) -> None:
    random = np.random.default_rng(seed)
    inequality: Any = {"type": "ineq", "fun": lambda x: -race.constraints(x)}
    while True:
        scipy.optimize.minimize(
            race.value,
            random.uniform(race.lower, race.upper),
            method="SLSQP",
            bounds=race.bounds,
            constraints=inequality,
            options={"ftol": 1e-12, "maxiter": 300},
        )


def by_evolution(race: Race, seed: int) -> None:
    inequality = scipy.optimize.NonlinearConstraint(race.constraints, -np.inf, 0)
    random = np.random.default_rng(seed)
    while True:
        scipy.optimize.differential_evolution(
            race.value,
            race.bounds,
            constraints=inequality if race.count else (),
            integrality=race.integrality,
            tol=1e-12,
            rng=random,
        )


def by_cma(race: Race, seed: int) -> None:
    """With its augmented Lagrangian, or its handling of integers, and a doubling population."""
    random = np.random.default_rng(seed)
    for restart in range(99):
        options = {
            "bounds": [race.lower, race.upper],
            "CMA_stds": race.upper - race.lower,
            "integer_variables": list(range(race.integers)),
            "popsize_factor": 2**restart,
            "seed": seed + restart,
            "verbose": -9,
        }
        start = random.uniform(race.lower, race.upper)
        if race.count:
            cma.fmin_con2(race.value, start, 0.2, race.constraints, options=options)
        else:
            cma.fmin2(race.value, start, 0.2, options)


RACERS = {"lehr": by_lehr, "SLSQP": by_slsqp, "evolution": by_evolution, "CMA-ES": by_cma}


def run(solver: str, race: Race, seed: int) -> Race:
    with contextlib.suppress(Finished), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        RACERS[solver](race, seed)
    return race


def cec_race(name: str, budget: int) -> Race:
    """Each equality is two inequalities, for every solver. pymoo's g11 lacks its equality."""
    problem = get_problem(name)

    def evaluate(x: Vector) -> tuple[float, Vector]:
        out: dict[str, Any] = {"G": [], "H": []}
        problem._evaluate(x[None], out)
        less, equal = np.ravel(out["G"]), np.ravel(out["H"])
        if name == "g11":
            less, equal = equal, less
        return np.ravel(out["F"])[0], np.r_[less, equal - CEC_SLACK, -equal - CEC_SLACK]

    def g12(x: Vector) -> tuple[float, Vector]:
        """pymoo takes milliseconds to find the nearest of the 729 balls."""
        offset = x - np.clip(np.rint(x), 1, 9)
        return float((x - 5) @ (x - 5)) / 100 - 1, np.array([offset @ offset - 0.0625])

    def solves(value: float, constraints: Vector) -> bool:
        return value <= CEC[name] + CEC_SLACK and constraints.max() <= 1e-8

    return Race(g12 if name == "g12" else evaluate, solves, problem.xl, problem.xu, budget)


def cec_evaluations(solver: str, name: str, seed: int) -> tuple[int, bool]:
    """lehr has its default budget, and SLSQP 20,000 evaluations, which a failure counts as."""
    budget = 20_000 * (get_problem(name).n_var if solver == "lehr" else 1)
    race = run(solver, cec_race(name, budget), seed)
    return race.calls, race.solved


def cec(bench: Bench) -> None:
    columns = "solver", "runs solved", "missed in over a tenth of seeds", "evaluations"
    table = bench.table("CEC 2006 to 1e-4", *columns, "without g02 and g11")
    for solver in "lehr", "SLSQP":
        runs = {
            name: [measured(cec_evaluations, solver, name, 100 + seed) for seed in bench.seeds(10)]
            for name in bench.chosen(CEC)
        }
        solved = {name: [done for _, done in own] for name, own in runs.items()}
        missed = [name for name, own in solved.items() if sum(own) < 0.9 * len(own)]
        means = {name: geometric_mean(calls for calls, _ in own) for name, own in runs.items()}
        usual = [mean for name, mean in means.items() if name not in ("g2", "g11")]
        table.add(
            solver,
            f"{sum(map(sum, solved.values()))}/{sum(map(len, solved.values()))}",
            ", ".join(f"g{name[1:]:0>2}" for name in missed) or "none",
            geometric_mean(means.values()),
            geometric_mean(usual) if usual else "",
        )


def coco_races(suite: str, instance: int, budget: int) -> Iterator[Race]:
    for problem in cocoex.Suite(suite, "", f"dimensions:10 instance_indices:{instance}"):

        def evaluate(x: Vector, p: Any = problem) -> tuple[float, Vector]:
            return p(x), p.constraint(x) if p.number_of_constraints else np.empty(0)

        def solves(_value: float, _constraints: Vector, p: Any = problem) -> bool:
            return bool(p.final_target_hit)

        integers = problem.number_of_integer_variables
        yield Race(evaluate, solves, problem.lower_bounds, problem.upper_bounds, budget, integers)


def coco_solved(solver: str, suite: str, instance: int) -> list[bool]:
    return [run(solver, race, instance).solved for race in coco_races(suite, instance, 10_000)]


def coco(bench: Bench) -> None:
    table = bench.table("COCO in 10-D: solved within 10,000 evaluations", "suite", *RACERS)
    for suite in bench.chosen(["bbob-constrained", "bbob-mixint"]):
        cells = []
        for solver in RACERS:
            if solver == "SLSQP" and suite == "bbob-mixint":
                cells.append("takes no integers")
                continue
            runs = [measured(coco_solved, solver, suite, BBOB_HELD_OUT + i) for i in bench.seeds(1)]
            cells.append(f"{sum(map(sum, runs))}/{sum(map(len, runs))}")
        table.add(suite, *cells)


def shape(name: str, n: int, seed: int, width: float = 5) -> Callable[[Vector], Any]:
    """Of one point, or of the columns of many. The minimum is 0, within the middle three fifths."""
    random = np.random.default_rng([seed, n])
    optimum = random.uniform(-0.6 * width, 0.6 * width, n)
    rotation = np.linalg.qr(random.normal(size=(n, n)))[0]
    weights = 1e4 ** np.linspace(0, 1, n)

    def value(x: Vector) -> Any:
        z = (x.T - optimum) @ rotation if name.startswith("rotated") else x.T - optimum
        if name.endswith("ellipsoid"):
            return z**2 @ weights
        if name.endswith("rosenbrock"):
            head = z[..., :-1]
            return (100 * (z[..., 1:] - head * (head + 2)) ** 2 + head**2).sum(-1)
        squares, ripples = (z**2).mean(-1), np.cos(2 * np.pi * z).mean(-1)
        if name.endswith("rastrigin"):
            return n * (squares + 10 - 10 * ripples)
        return 20 + np.e - 20 * np.exp(-0.2 * np.sqrt(squares)) - np.exp(ripples)

    return value


def batches_to_target(solver: str, name: str, n: int, count: int, seed: int) -> list[int]:
    """The sizes of the batches up to 1e-4, or up to 2,000 evaluations a variable."""
    function, box = shape(name, n, seed), scipy.optimize.Bounds([-5] * n, [5] * n)
    sizes: list[int] = []
    left = 2000 * n

    def evaluate(columns: Vector) -> Any:
        nonlocal left
        values = function(columns)
        sizes.append(len(values))
        left -= len(values)
        if values.min() <= 1e-4 or left <= 0:
            raise Finished
        return values

    with contextlib.suppress(Finished):
        if solver == "evolution":
            scipy.optimize.differential_evolution(
                evaluate, box, vectorized=True, updating="deferred", tol=0, rng=seed
            )
        else:
            optimizer = lehr.Optimizer(box, workers=count, steps=2 * left, seed=seed)
            for points in optimizer:
                optimizer.tell(evaluate(np.transpose(points)))
    return sizes


def rounds_to_target(solver: str, name: str, n: int, count: int, seed: int) -> int:
    """The peer's batches are its generations, whatever the number of workers."""
    sizes = measured(batches_to_target, solver, name, n, count if solver == "lehr" else 0, seed)
    return sum(math.ceil(size / count) for size in sizes)


def workers(bench: Bench) -> None:
    """With a function that takes a fixed time, the time to a target is that of its rounds."""
    columns = "function", "n", "1 worker", "times sooner on 8", "on 32"
    table = bench.table("Rounds to 1e-4", *columns, "than evolution on 8", "on 32")
    gains = []
    for name in bench.chosen(["rotated-ellipsoid", "rosenbrock", "rastrigin", "rotated-ackley"]):
        for n in 8, 16, 30:
            one, eight, many, peer_eight, peer_many = (
                geometric_mean(
                    rounds_to_target(solver, name, n, count, 100 + seed) for seed in bench.seeds(10)
                )
                for solver, counts in [("lehr", [1, 8, 32]), ("evolution", [8, 32])]
                for count in counts
            )
            gains.append((one / eight, one / many, peer_eight / eight, peer_many / many))
            table.add(name, n, one, *gains[-1])
    table.add("geometric mean", "", "", *map(geometric_mean, zip(*gains, strict=True)))


def bbob_gap(solver: str, function: int, n: int, instance: int) -> float:
    problem = cocoex.BareProblem("bbob", function, n, instance)
    best, gaps = problem.best_value(), [math.inf]

    def objective(x: Vector) -> float:
        gaps.append(problem(x) - best)
        if gaps[-1] <= BBOB_FLOOR or len(gaps) > 1500 * n:
            raise Finished
        return gaps[-1]

    if solver == "CMA-ES":
        cma_es(objective, n, (-5, 5), instance)
    else:
        with contextlib.suppress(Finished):
            lehr.minimize(objective, [(-5, 5)] * n, steps=1500 * n, seed=instance)
    return max(BBOB_FLOOR, min(gaps))


def bbob_wide(bench: Bench) -> None:
    columns = "n", "lehr over twice as close", "CMA-ES over twice as close"
    table = bench.table("BBOB's 24 functions after 1,500 evaluations a variable", *columns)
    for n in 10, 20, 40:
        ratios = {
            name: geometric_mean(
                measured(bbob_gap, "CMA-ES", int(name[1:]), n, instance)
                / bbob_gap("lehr", int(name[1:]), n, instance)
                for instance in (BBOB_HELD_OUT + i for i in bench.seeds(3))
            )
            for name in bench.chosen(f"f{number}" for number in range(1, 25))
        }
        closer = [name for name, ratio in ratios.items() if ratio > 2]
        further = [name for name, ratio in ratios.items() if ratio < 0.5]
        table.add(n, *(f"{len(names)}: {' '.join(names)}" for names in (closer, further)))


def rotated(bench: Bench) -> None:
    """One run of CMA-ES, to 1e-6 or until it settles, and then lehr to the same value."""
    columns = "function", "n", "value", "evaluations, times CMA-ES's", "CPU time, times CMA-ES's"
    table = bench.table("Many variables", *columns)
    for name, width in ("rotated-ackley", 32), ("rotated-rastrigin", 5):
        for n, seed in ((n, seed) for n in (100, 250) for seed in bench.seeds(3)):
            function, box = shape(name, n, seed, width), [-width, width]
            start = np.random.default_rng(seed).uniform(-0.8 * width, 0.8 * width, n)
            options = {"bounds": box, "seed": seed, "verbose": -9, "ftarget": 1e-6}
            if name.endswith("rastrigin"):
                options["tolfun"] = 1e-3
            began = time.process_time()
            peer = cma.fmin2(function, start, 0.4 * width, options)[1].result
            middle = time.process_time()
            ours = lehr.minimize(function, [box] * n, target=max(1e-6, peer.fbest), seed=seed)
            seconds = (time.process_time() - middle) / (middle - began)
            table.add(name, n, ours.fun, ours.steps / peer.evaluations, seconds)


def peak_evaluations(solver: str, count: int, seed: int) -> float:
    """Those that reach the fit from the true parameters, or infinity."""
    random, x = np.random.default_rng([count, seed]), np.linspace(0, 100, 400)
    centres = np.linspace(8, 92, count) + random.uniform(-4, 4, count)
    truth = np.c_[random.uniform(1, 8, count), centres, random.uniform(1, 4, count)].ravel()
    lower, upper = np.tile([0, 0, 0.1], count), np.tile([10, 100, 10], count)

    def model(b: Vector) -> Any:
        return b[::3] @ np.exp(-0.5 * ((x - b[1::3, None]) / b[2::3, None]) ** 2)

    y = model(truth) + 0.05 * random.normal(size=len(x))
    calls, solved, target = 0, False, -math.inf

    def residuals(b: Vector) -> Any:
        nonlocal calls, solved
        misfit = y - model(b)
        calls, solved = calls + 1, (misfit**2).sum() <= target
        if solved or calls >= 75_000:
            raise Finished
        return misfit

    target = 2 * scipy.optimize.least_squares(residuals, truth).cost * (1 + 1e-6)
    calls = 0
    with contextlib.suppress(Finished):
        if solver == "lehr":
            lehr.fit(lambda _, *b: y - residuals(np.array(b)), x, y, np.c_[lower, upper], seed=seed)
        while solver == "least_squares":
            start = random.uniform(lower, upper)
            scipy.optimize.least_squares(residuals, start, bounds=(lower, upper))
    return calls if solved else math.inf


def peaks(bench: Bench) -> None:
    table = bench.table("Sums of Gaussian peaks", "peaks", "solver", "solved", "evaluations")
    for count in range(5, 9):
        for solver in "lehr", "least_squares":
            calls = [measured(peak_evaluations, solver, count, 100 + i) for i in bench.seeds(10)]
            solved = [number for number in calls if number < math.inf]
            mean = geometric_mean(solved) if solved else ""
            table.add(count, solver, f"{len(solved)}/{len(calls)}", mean)


SECTIONS = cec, coco, workers, bbob_wide, rotated, peaks
