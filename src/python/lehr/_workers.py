"""Evaluations in parallel: SciPy's `workers`."""

import contextlib
import operator
import os
import signal
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ._arrays import Reals
from ._solve import warn_of_one_thread

Evaluate: TypeAlias = Callable[[Reals], Reals]
Workers: TypeAlias = int | Callable[[Any, Any], Iterable[Any]]


class Team(NamedTuple):
    evaluate: Evaluate  # from rows of points to rows of values
    size: int  # 0 if unknown
    are_threads: bool = False

    def spec(self, expensive: bool | None) -> dict[str, Any]:
        """To hand a point to a worker takes so long that it only pays for a slow function."""
        return {"workers": self.size, "expensive": expensive is None or expensive}


def count(workers: int) -> int:
    if operator.index(workers) == -1:
        return len(os.sched_getaffinity(0))
    if workers < 1:
        raise ValueError(f"workers must be a count, -1 for every CPU, or a map, not {workers}")
    return int(workers)


# In a worker process, its function. It arrives once, and under fork without being pickled.
_evaluate: Evaluate


def _begin_worker(evaluate: Evaluate) -> None:
    global _evaluate
    _evaluate = evaluate
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C is the parent's to report


def _evaluate_in_worker(point: Reals) -> Reals:
    return _evaluate(point)


def _team(map_like: Callable[[Any, Any], Iterable[Any]], evaluate: Evaluate, size: int) -> Team:
    def evaluate_all(points: Reals) -> Reals:
        rows = list(map_like(evaluate, points))
        if len(rows) != len(points):
            raise ValueError(f"workers gave {len(rows)} answers for {len(points)} points")
        return np.array(rows, float)

    return Team(evaluate_all, size)


@contextlib.contextmanager
def _team_of(evaluate: Evaluate, workers: Workers, threads: bool) -> Iterator[Team]:
    """A count of workers are processes, or with `threads` threads, that last as long as this."""
    if callable(workers):
        pool = getattr(workers, "__self__", None)  # the standard pools know their size
        size = getattr(pool, "_processes", None)
        yield _team(
            workers, evaluate, size if isinstance(size, int) else getattr(pool, "_max_workers", 0)
        )
        return
    import concurrent.futures  # slow to import, and seldom needed

    size = count(workers)
    executor: concurrent.futures.Executor
    if threads:
        executor = concurrent.futures.ThreadPoolExecutor(size)
    else:
        executor = concurrent.futures.ProcessPoolExecutor(size, None, _begin_worker, (evaluate,))
        evaluate = _evaluate_in_worker
    try:
        # Forks now, so that no worker inherits the solve's pins or its locks on files.
        executor.submit(int).result()
        yield _team(executor.map, evaluate, size)._replace(are_threads=threads)
    finally:
        executor.shutdown(cancel_futures=True)


def chosen(
    evaluate: Evaluate, workers: Workers | None, thread_safe: bool | None, options: dict[str, Any]
) -> contextlib.AbstractContextManager[Team | None]:
    """The team that the user's keywords ask for, if any."""
    if workers is None and thread_safe:
        workers = -1 if options.get("threads") is None else int(options["threads"])
    elif not thread_safe:
        warn_of_one_thread(options, ": give workers, or thread_safe if the function releases it")
    if workers is None or (not callable(workers) and count(workers) == 1):
        return contextlib.nullcontext()
    return _team_of(evaluate, workers, bool(thread_safe))
