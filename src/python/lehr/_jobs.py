"""Several spin problems in one job, and their disorder average."""

from collections.abc import Iterable
from typing import Any

from . import _core
from ._result import Result, from_fields, nested
from ._solve import encode, is_main_thread, refuse, warn
from ._sources import Pairs
from ._spins import Made, make_ising, make_maxcut, make_qubo
from ._tables import take_reading


def _solve_all(made: list[Made], options: dict[str, Any]) -> Result:
    if not made:
        raise ValueError("the list of problems is empty")
    refuse("several problems", start=options.get("start"), starts=options.get("starts"))
    made[0].arrange(options)
    problems = tuple(each.problem for each in made)
    found, average, raised = _core.solve_all(problems, encode(options), is_main_thread())
    job = Result(results=[], **(nested(average) if average else {}))
    for each, fields in zip(made, found, strict=True):
        job.results.append(None if fields is None else from_fields(fields))
        if fields is not None:
            each.describe(job.results[-1])
    if raised is not None:
        vars(raised).setdefault("result", job)
        raise raised
    for warning in {each["warning"] for each in (job, *job.results) if each and "warning" in each}:
        warn(warning)
    return job


def _paired(firsts: Iterable[Any], seconds: Iterable[Any] | None, name: str) -> list[Any]:
    listed = list(firsts)
    others = [None] * len(listed) if seconds is None else list(seconds)
    if len(others) != len(listed):
        raise ValueError(f"there are {len(listed)} problems, but {name} has {len(others)} items")
    return list(zip(listed, others, strict=True))


def ising_each(
    couplings: Iterable[Pairs],
    fields: Iterable[Any] | None = None,
    *,
    weight: str | None = None,
    format: str | None = None,
    **options: Any,
) -> Result:
    """Solves several problems, each given as to lehr.ising, spread over the threads.

    The answer has their `results`, and with measure=True their average as `ladder`. Problem i has
    the seed plus i. `steps` and `sweeps` are for each, `time` is for them all, and `checkpoint`
    names a folder. A result is None if the job stopped before its turn.
    """
    reading = take_reading(options, format)
    pairs = _paired(couplings, fields, "fields")
    return _solve_all([make_ising(J, h, None, weight, reading) for J, h in pairs], options)


def qubo_each(
    matrices: Iterable[Pairs],
    linear: Iterable[Any] | None = None,
    *,
    weight: str | None = None,
    format: str | None = None,
    **options: Any,
) -> Result:
    """As ising_each, for problems given as to lehr.qubo."""
    reading = take_reading(options, format)
    pairs = _paired(matrices, linear, "linear")
    return _solve_all([make_qubo(Q, c, None, weight, reading) for Q, c in pairs], options)


def maxcut_each(
    graphs: Iterable[Pairs], *, weight: str | None = None, format: str | None = None, **options: Any
) -> Result:
    """As ising_each, for graphs given as to lehr.maxcut."""
    reading = take_reading(options, format)
    return _solve_all([make_maxcut(graph, weight, reading) for graph in graphs], options)
