"""lehr and its peers, each on one thread and given the same compiled function."""

import contextlib
import ctypes
import functools
import shutil
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass

import cma
import numpy as np
import scipy.optimize
from common import BUILD, ROOT, Skipped
from numpy.typing import NDArray

Vector = NDArray[np.float64]
SUITE = BUILD / "bench/function/function_suite.so"
POINTER = ctypes.c_void_p


class Function(ctypes.Structure):
    """A suite_function."""

    _fields_ = (
        *((name, POINTER) for name in ("shape", "optimum", "rotation")),
        *((name, ctypes.c_double) for name in ("target", "calls", "reached")),
    )


@dataclass
class Task:
    shape: str
    n: int
    lower: float
    upper: float
    optimum: Vector
    rotation: Vector
    target: float
    budget: int
    seed: int

    def function(self) -> Function:
        shape = ctypes.cast(suite()[f"suite_{self.shape}"], POINTER)
        rotation = self.rotation.ctypes.data if self.rotation.size else None
        return Function(shape, self.optimum.ctypes.data, rotation, self.target)


@dataclass
class Run:
    seconds: float  # of CPU time
    calls: float
    reached: float  # the call that met the target, or 0


class Finished(Exception):
    """Stops a peer at its target, or at the end of its budget."""


@functools.cache
def suite() -> ctypes.CDLL:
    library = ctypes.CDLL(str(SUITE))
    library.suite_value.restype = ctypes.c_double
    library.suite_value.argtypes = (POINTER, ctypes.c_size_t, POINTER)
    return library


def solve(value: object, user: object, n: int, box: tuple[float, float], **options: float) -> None:
    """lehr_minimize, for a function that keeps its own account."""
    given = {**options, "threads": 1}
    text = " ".join(f"{name}={number!r}" for name, number in given.items())
    if not suite().suite_lehr(value, user, n, *map(ctypes.c_double, box), text.encode()):
        raise RuntimeError(f"lehr failed with {text}")


def timed(task: Task, solver: Callable[[Function], object]) -> Run:
    function = task.function()
    began = time.process_time()
    solver(function)
    return Run(time.process_time() - began, function.calls, function.reached)


def run_lehr(task: Task) -> Run:
    box, value = (task.lower, task.upper), suite().suite_value
    options = {"seed": task.seed, "steps": task.budget, "target": task.target}
    return timed(task, lambda f: solve(value, ctypes.byref(f), task.n, box, **options))


def run_siman(task: Task) -> Run:
    box = ctypes.c_double(task.lower), ctypes.c_double(task.upper)
    siman = suite().suite_siman
    return timed(task, lambda f: siman(ctypes.byref(f), task.n, *box, task.budget, task.seed))


def run_nlopt(method: str, task: Task) -> Run:
    box = ctypes.c_double(task.lower), ctypes.c_double(task.upper)
    rest = task.budget, task.seed, method.encode()
    return timed(task, lambda f: suite().suite_nlopt(ctypes.byref(f), task.n, *box, *rest))


Objective = Callable[[Vector], float]
Peer = Callable[[Objective, int, tuple[float, float], int], None]


def dual_annealing(objective: Objective, n: int, box: tuple[float, float], seed: int) -> None:
    with contextlib.suppress(Finished):
        scipy.optimize.dual_annealing(objective, [box] * n, maxiter=10**9, rng=seed)


def cma_es(objective: Objective, n: int, box: tuple[float, float], seed: int) -> None:
    """Restarted with a doubling population (IPOP), as its authors run it on BBOB."""
    random, width = np.random.default_rng(seed), box[1] - box[0]
    options = {"bounds": list(box), "seed": seed, "verbose": -9}

    def start() -> Vector:
        return box[0] + width * random.uniform(0.1, 0.9, n)

    with contextlib.suppress(Finished):
        cma.fmin2(objective, start, width / 5, options, restarts=99)


def run_python(peer: Peer, task: Task) -> Run:
    point = np.empty(task.n)
    value, address = suite().suite_value, point.ctypes.data

    def solver(function: Function) -> None:
        user = ctypes.addressof(function)

        def objective(x: Vector) -> float:
            point[:] = x
            result: float = value(address, task.n, user)
            if result <= task.target or function.calls >= task.budget:
                raise Finished
            return result

        peer(objective, task.n, (task.lower, task.upper), task.seed)

    return timed(task, solver)


@functools.cache
def gensa_command() -> list[str]:
    rscript = shutil.which("Rscript")
    if not rscript or subprocess.call([rscript, "-e", "library(GenSA)"], stderr=subprocess.DEVNULL):
        raise Skipped("needs Rscript with GenSA on PATH (conda-forge: r-gensa)")
    script = ROOT / "bench/function/gensa.R"
    return [rscript, str(script), str(SUITE.with_name("gensa.so")), str(SUITE)]


def run_gensa(task: Task) -> Run:
    head = [task.n, task.lower, task.upper, task.target, task.budget, task.seed]
    numbers = " ".join(map(str, [*head, *task.optimum, *task.rotation.flat]))
    command = [*gensa_command(), f"suite_{task.shape}"]
    seconds, calls, reached = map(
        float, subprocess.check_output(command, input=numbers, text=True).split()
    )
    return Run(seconds, calls, reached if reached <= task.budget else 0)


SOLVERS: dict[str, Callable[[Task], Run]] = {
    "lehr": run_lehr,
    "dual_annealing": functools.partial(run_python, dual_annealing),
    "GenSA": run_gensa,
    "CMA-ES": functools.partial(run_python, cma_es),
    "siman": run_siman,
}
