"""From keywords to the library's options, and from its answer to a Result or an exception."""

import datetime
import math
import os
import threading
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arrays import Reals, reals
from ._result import Result, from_fields


class Progress(NamedTuple):
    """What the keyword `progress` is called with, about ten times a second."""

    best: float
    current: float
    temperature: float
    acceptance: float
    seconds: float
    fraction: float
    steps: int


def seed_from(generator: np.random.Generator | np.random.RandomState) -> int:
    return int(generator.random() * 2**53)


def _encoded(name: str, value: Any) -> bytes | Reals:
    """Text as on the command line, or numbers. The library checks both."""
    if isinstance(value, bool | np.bool_):
        return b"on" if value else b"off"
    if isinstance(value, int | np.integer):
        return b"%d" % value
    if isinstance(value, str | os.PathLike):
        return os.fsencode(value)
    if isinstance(value, datetime.timedelta):
        return b"%rs" % value.total_seconds()
    if name == "seed" and isinstance(value, np.random.Generator | np.random.RandomState):
        return b"%d" % seed_from(value)
    return reals(value, name)


def run(problem: _core.Problem, options: dict[str, Any]) -> dict[str, Any]:
    """Solves, and gives the fields as the extension does."""
    given = {name: value for name, value in options.items() if value is not None}
    report: Callable[[Progress], object] | None = given.pop("progress", None)
    schedule = given.pop("schedule") if callable(given.get("schedule")) else None
    for name in options.keys() - _core.OPTIONS.keys() - {"progress"}:
        raise TypeError(f"unknown option {name!r}; lehr.OPTIONS lists them")
    fields, raised = _core.solve(
        problem,
        {name: _encoded(name, value) for name, value in given.items()},
        None if report is None else lambda *values: report(Progress(*values)),
        schedule,
        threading.current_thread() is threading.main_thread(),  # only it is sent Ctrl-C
    )
    if isinstance(raised, KeyboardInterrupt):
        sound = fields and math.isfinite(fields["objective"])
        vars(raised)["result"] = from_fields(fields) if fields and sound else None
    if raised is not None:
        raise raised
    assert fields is not None
    return fields


def solve(problem: _core.Problem, options: dict[str, Any]) -> Result:
    result = from_fields(run(problem, options))
    if "warning" in result:
        warnings.warn(result.warning, RuntimeWarning, stacklevel=3)
    return result
