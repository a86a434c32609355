"""From keywords to the library's options, and from its answer to a Result or an exception."""

import datetime
import functools
import inspect
import math
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, ParamSpec, TypeAlias, TypeVar

import numpy as np

from . import _core
from ._arrays import Reals, reals, scalar
from ._result import Result, from_fields

Finish: TypeAlias = Callable[[dict[str, Any]], Result]
Observe: TypeAlias = Mapping[str, Callable[[Any], float]]
Given = ParamSpec("Given")
Answer = TypeVar("Answer")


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


def seconds_in(time: float | str | datetime.timedelta) -> float:
    text = _encoded("time", time)
    return _core.parse_time(text if isinstance(text, bytes) else b"%r" % float(text))


class Observer(NamedTuple):
    """The extension calls `measure` with a state, or with a bytearray of `length` doubles."""

    names: tuple[str, ...]
    measure: Callable[[Any], Reals]
    length: int


def observer(
    observe: Observe | None, decode: Callable[[Any], Any], length: int = 0
) -> Observer | None:
    if observe is None:
        return None
    if not (isinstance(observe, Mapping) and all(map(callable, observe.values()))):
        raise TypeError("observe must be a dict that has a function for each name")
    functions = dict(observe)

    def measure(state: Any) -> Reals:
        return np.array([scalar(function(decode(state))) for function in functions.values()])

    return Observer(tuple(functions), measure, length)


class Settings(NamedTuple):
    """The options as the extension takes them."""

    values: dict[str, bytes | Reals]
    progress: Callable[..., object] | None
    schedule: Callable[[float, float, float], float] | None
    observer: Observer | None


def encode(options: dict[str, Any]) -> Settings:
    given = {name: value for name, value in options.items() if value is not None}
    report: Callable[[Progress], object] | None = given.pop("progress", None)
    schedule = given.pop("schedule") if callable(given.get("schedule")) else None
    observe = given.pop("observe", None)
    for name in options.keys() - _core.OPTIONS.keys() - {"progress", "observe"}:
        raise TypeError(f"unknown option {name!r}; lehr.OPTIONS lists them")
    if not isinstance(observe, Observer | None):
        raise TypeError("only lehr.anneal and lehr.minimize take observe")
    return Settings(
        {name: _encoded(name, value) for name, value in given.items()},
        None if report is None else lambda *values: report(Progress(*values)),
        schedule,
        observe,
    )


def is_main_thread() -> bool:
    """Only it is sent Ctrl-C."""
    return threading.current_thread() is threading.main_thread()


def run(
    problem: _core.Problem, options: dict[str, Any], finish: Finish = from_fields
) -> dict[str, Any]:
    """Solves, and gives the fields as the extension does. An exception gets the best so far."""
    fields, raised = _core.solve(problem, encode(options), is_main_thread())
    if raised is None:
        assert fields is not None
        return fields
    if fields and math.isfinite(fields["objective"]):
        vars(raised).setdefault("result", finish(fields))
    elif isinstance(raised, KeyboardInterrupt):
        vars(raised).setdefault("result", None)
    raise raised


def in_whole_steps(problem: _core.Problem, solving: Callable[[], Result]) -> Result:
    """Lets Python code end its step before Ctrl-C stops the run. A second one does not wait."""
    if not is_main_thread() or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        return solving()
    interrupts = []

    def pause(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        interrupts.append(KeyboardInterrupt())
        _core.pause(problem)

    signal.signal(signal.SIGINT, pause)
    result = None
    try:
        result = solving()
    except Exception as error:
        if not interrupts:
            raise
        result = vars(error).get("result")
    finally:
        if signal.getsignal(signal.SIGINT) is pause:
            signal.signal(signal.SIGINT, signal.default_int_handler)
    for interrupt in interrupts:
        vars(interrupt)["result"] = result
        raise interrupt
    assert result is not None
    return result


def warn(message: str, category: type[Warning] = RuntimeWarning) -> None:
    """Warns at the line that called the package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)


def warn_of_one_thread(options: dict[str, Any], remedy: str = "") -> None:
    if options.get("threads") not in (None, 1, "1"):
        warn(f"threads has no effect, because Python code holds the interpreter lock{remedy}")


def solve(
    problem: _core.Problem,
    options: dict[str, Any],
    describe: Callable[[Result], object] | None = None,
) -> Result:
    """`describe` adds the user's own terms to the result, even to that of an interrupted run."""

    def finish(fields: dict[str, Any]) -> Result:
        result = from_fields(fields)
        if describe is not None:
            describe(result)
        return result

    result = finish(run(problem, options, finish))
    if "warning" in result:
        warn(result.warning)
    return result


def refuse(kind: str, **keywords: object) -> None:
    for name, value in keywords.items():
        if value is not None:
            raise TypeError(f"{name} does not go with {kind}")


def none_is_default(function: Callable[Given, Answer]) -> Callable[Given, Answer]:
    """For signatures that are another library's, whose defaults are not all None."""
    parameters = inspect.signature(function).parameters.values()
    names = [parameter.name for parameter in parameters]
    defaults = {each.name: each.default for each in parameters if each.default is not each.empty}

    @functools.wraps(function)
    def call(*arguments: Given.args, **keywords: Given.kwargs) -> Answer:
        filled = list(arguments)
        for place, name in enumerate(names[: len(filled)]):
            if filled[place] is None:
                filled[place] = defaults.get(name)
        named = {
            key: defaults.get(key) if value is None else value for key, value in keywords.items()
        }
        return function(*filled, **named)  # type: ignore[arg-type]

    return call
