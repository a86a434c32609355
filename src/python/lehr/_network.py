"""Multilayer networks."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _frames
from ._arrays import Matrix, Path, indices, is_path, reals, source
from ._result import Result, load
from ._solve import solve
from ._tables import Reading, from_frame, take_reading


def _table(features: Any, reading: Reading) -> _core.Table:
    if is_path(features):
        return _core.read_table(source(features), reading)
    reading.refuse("a data frame")
    return from_frame("features", features)


def _is_plain(frame: Any) -> bool:
    """Whether a frame has no categories and no empty cells, which only a table can hold."""
    columns = (cells for _, cells in _frames.columns(frame))
    return all(cells.dtype.kind in "biuf" and not np.isnan(cells).any() for cells in columns)


def _label_column(labels: ArrayLike, rows: int) -> NDArray[Any]:
    given = np.asarray(labels)
    if given.shape not in ((rows,), (rows, 1)):
        raise ValueError(f"features has {rows} rows, but labels has the shape {given.shape}")
    return given.ravel()


def train(
    features: Matrix | Path,
    labels: ArrayLike | None = None,
    *,
    label: str | None = None,
    ignore: str | Sequence[str] | None = None,
    hidden: int | Sequence[int] | None = None,
    activation: str | None = None,
    weights: str | None = None,
    task: str | None = None,
    holdout: float | None = None,
    decay: float | None = None,
    **options: Any,
) -> Result:
    """Trains a network, which lehr.predict then takes as the result.

    Give a row of `features` for each of the `labels`, which are numbers or words. Or give a data
    frame or a CSV file, whose column `label` (or else a file's last) is learnt from all those not
    in `ignore`. The other keywords are the flags of `lehr train`.
    """
    layers = None if hidden is None else indices(hidden, "hidden").tobytes()
    training = layers, activation, weights, task, holdout, decay
    reading = take_reading(options)
    ignored = (ignore,) if isinstance(ignore, str) else tuple(ignore or ())
    if is_path(features) and labels is not None:
        raise TypeError("a file holds its labels: name their column with label=")
    if is_path(features) or (labels is None and label is not None and _frames.is_frame(features)):
        problem = _core.network_table(training, _table(features, reading), label, ignored)
        return solve(problem, options)
    if labels is None:
        raise TypeError("give labels, or a data frame and the name of its label")
    reading.refuse("data in memory")
    if _frames.is_frame(features) and (ignored or not _is_plain(features)):
        frame: Any = features
        label = label or str(getattr(labels, "name", None) or "label")
        joined = from_frame("features", frame, (label, _label_column(labels, len(frame))))
        return solve(_core.network_table(training, joined, label, ignored), options)
    if ignored:
        raise TypeError("an array of features takes no ignore")
    table = reals(features, "features", 2)
    rows, inputs = table.shape
    given = _label_column(labels, rows)
    items = given.tolist() if given.dtype.kind in "OSUT" else []
    worded = any(isinstance(item, str | bytes) for item in items)
    for row, item in enumerate(items if worded else ()):
        if not isinstance(item, str | bytes):
            raise ValueError(f"the labels are words, but that of row {row} is {item!r}")
    words = tuple(map(os.fsdecode, items)) if worded else ()
    values = None if worded else reals(labels, "labels")
    names = tuple(map(str, getattr(features, "columns", ())))
    problem = _core.network(training, table, rows, inputs, values, words, names, label)
    return solve(problem, options)


def _field(value: Any) -> bytes | tuple[str, ...]:
    items = [value] if isinstance(value, str) else value
    if isinstance(items, list) and items and isinstance(items[0], str):
        return tuple(items)
    return reals(value, "the network").tobytes()


def predict(
    trained: Mapping[str, Any] | Path, features: Matrix | Path, **keywords: Any
) -> NDArray[Any]:
    """Predicts a label for each row of an array or a CSV file.

    `trained` is the result of lehr.train, or a file that it or the command saved. The columns of a
    file or a data frame are matched by name. The keywords say how to read a file, as for train.
    """
    result: Any = load(trained) if is_path(trained) else trained
    if "network" not in result:
        raise ValueError("this result holds no trained network")
    network = result["network"]
    fields = tuple((f"network.{name}", _field(value)) for name, value in network.items())
    reading = take_reading(keywords)
    for name in keywords:
        raise TypeError(f"unknown keyword {name!r}")
    inputs = list(network["inputs"])
    are_named = inputs != [str(k + 1) for k in range(len(inputs))]
    if is_path(features) or (are_named and _frames.is_frame(features)):
        found = np.frombuffer(_core.predict_table(fields, _table(features, reading)))
    else:
        reading.refuse("data in memory")
        table = reals(features, "features", 2)
        found = np.frombuffer(_core.predict(fields, table, *table.shape))
    classes = np.asarray(network.get("classes", ()))
    return classes[found.astype(int)] if classes.dtype.kind == "U" else found.astype(classes.dtype)
