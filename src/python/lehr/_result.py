"""Results, in memory and as the JSON that the command writes."""

import json
import math
import os
import pathlib
import re
import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _core
from ._arrays import Path

MESSAGES = {
    "steps": "Took all its steps",
    "time": "Used all its time",
    "target": "Reached the target",
    "stall": "Stopped improving",
    "solved": "Found a solution that cannot be bettered",
    "cancelled": "Was cancelled",
    "paused": "Paused with a checkpoint",
    "failed": "Was stopped by a failure",
}

LABELS = ("names", "locations", "violated")  # lists, whatever they hold


class Result(dict[str, Any]):
    """What a run reports: a dict whose keys are also attributes, like SciPy's OptimizeResult.

    It has the keys of the command's JSON result, such as `objective`, `solution`, `stop`, `seed`
    and `history`, and SciPy's `x`, `fun`, `nfev`, `nit`, `success`, `status` and `message`.
    """

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    def __dir__(self) -> list[str]:
        return [*self, "save"]

    def __repr__(self) -> str:
        summary = ("message", "success", "fun", "x", "nfev", "seconds", "seed", "warning")
        shown = [key for key in summary if key in self] if "stop" in self else list(self)
        width = max(map(len, shown), default=0)
        with np.printoptions(threshold=12, precision=6, linewidth=86):
            lines = [
                f"{key:>{width}}: " + str(self[key]).replace("\n", "\n" + " " * (width + 2))
                for key in shown
            ]
        return "\n".join(lines)

    def save(self, path: Path) -> None:
        """Writes JSON as the command's --output does. A state of your own is left out."""
        _core.write_file(
            os.fsencode(path), json.dumps(_plain(self), default=_label).encode() + b"\n"
        )


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        unsaved = ("x", "state") if "stop" in value else ()
        return {key: _plain(item) for key, item in value.items() if key not in unsaved}
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, np.ndarray):
        return np.where(np.isfinite(value), value.astype(object), np.array(None)).tolist()
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _label(value: object) -> object:
    """Stands in for a label of a type that JSON lacks."""
    return value.item() if isinstance(value, np.number | np.bool_) else str(value)


def in_scipys_style(result: Result) -> Result:
    finished = result["stop"] not in ("cancelled", "paused", "failed")
    success = finished and result["feasible"]
    result.update(
        x=result.get("solution", result.get("state")),
        fun=result["objective"],
        nfev=result["steps"],
        nit=result["rounds"],
        success=success,
        status=0 if success else 1 if finished else 2,
        message=MESSAGES[result["stop"]]
        + ("" if result["feasible"] else ", with no valid solution"),
    )
    if "calls" in result:
        result["njev"] = result["calls"]["gradient"]
    return result


def nested(fields: dict[str, Any]) -> Result:
    """From the extension's fields, whose names have dots."""
    result = Result()
    for name, value in fields.items():
        if type(value) is tuple and name != "state":
            doubles, dtype, columns = value
            value = np.frombuffer(doubles).astype(dtype, copy=False)
            value = value.reshape(-1, columns) if columns else value
        *parents, key = name.split(".")
        parent = result
        for step in parents:
            parent = parent.setdefault(step, Result())
        parent[key] = value
    return result


def from_fields(fields: dict[str, Any]) -> Result:
    return in_scipys_style(nested(fields))


def _is_numeric(items: list[Any]) -> bool:
    return not (items and isinstance(items[0], str | dict))


def _revived(fields: dict[str, Any]) -> Result:
    for key, value in fields.items():
        if isinstance(value, list) and key not in LABELS and _is_numeric(value):
            array = np.array(value)
            fields[key] = array.astype(float) if array.dtype == object else array  # null is NaN
    return Result(fields)


def rank(trial: Mapping[str, Any]) -> tuple[bool, float, float]:
    """The command's order of trials, best first."""
    sign = 1 if trial["sense"] == "min" else -1
    violation = trial.get("violation", trial.get("violations")) or 0
    objective = math.inf if trial["objective"] is None else sign * trial["objective"]
    return not trial["feasible"], violation, objective


def load_trials(path: Path) -> list[Result]:
    saved = pathlib.Path(path).read_bytes()
    decoder, trials, end = json.JSONDecoder(object_hook=_revived), [], 0
    try:
        text = saved.decode(json.detect_encoding(saved))
        while start := re.compile(r"\S").search(text, end):
            document, end = decoder.raw_decode(text, start.start())
            if isinstance(document, Result) and {"stop", "sense"} <= document.keys():
                trials.append(in_scipys_style(document))
    except (ValueError, TypeError, KeyError) as error:
        raise ValueError(f"{path} is not a result of lehr: {error}") from None
    if not trials:
        raise ValueError(f"{path} holds no result of lehr")
    return trials


def load(path: Path, *, file: Path | None = None) -> Result:
    """Reads a result that the command or Result.save wrote. Of several trials, gives the best.

    If the command was given several files, `file` says which one's result to read.
    """
    trials = load_trials(path)
    files = list(dict.fromkeys(trial.get("file") for trial in trials))
    if file is None and len(files) == 1:
        return min(trials, key=rank)
    for trial in trials:
        if file is not None and trial.get("file") == os.fsdecode(file):
            return trial
    raise ValueError(f"{path} holds results for {reprlib.repr(files)}: choose one with file=")
