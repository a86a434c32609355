"""Multilayer networks."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Matrix, Path, indices, is_path, reals, source
from ._result import Result, load
from ._solve import solve


def _names(table: object) -> tuple[str, ...]:
    """A data frame's column names."""
    return tuple(map(str, getattr(table, "columns", ())))


def train(
    features: Matrix | Path,
    labels: ArrayLike | None = None,
    *,
    label: str | None = None,
    ignore: str | Sequence[str] = (),
    hidden: int | Sequence[int] | None = None,
    activation: str | None = None,
    weights: str | None = None,
    task: str | None = None,
    holdout: float | None = None,
    decay: float | None = None,
    **options: Any,
) -> Result:
    """Trains a network, which lehr.predict then takes as the result.

    Give a row of `features` for each of the `labels`, which are numbers or words. Or give a CSV
    file, whose column `label` (or else its last) is learnt from all those not in `ignore`. The
    other keywords are the flags of `lehr train`.
    """
    layers = None if hidden is None else indices(hidden, "hidden").tobytes()
    training = layers, activation, weights, task, holdout, decay
    if is_path(features):
        if labels is not None:
            raise TypeError("a file holds its labels: name their column with label=")
        ignored = (ignore,) if isinstance(ignore, str) else tuple(ignore)
        return solve(_core.read_network(training, source(features), label, ignored), options)
    if labels is None or ignore:
        raise TypeError("an array of features needs labels, and takes no ignore")
    table, given = reals(features, "features", 2), np.asarray(labels)
    rows, inputs = table.shape
    if given.shape not in ((rows,), (rows, 1)):
        raise ValueError(f"features has {rows} rows, but labels has the shape {given.shape}")
    items = given.ravel().tolist() if given.dtype.kind in "OSUT" else []
    worded = any(isinstance(item, str | bytes) for item in items)
    for row, item in enumerate(items if worded else ()):
        if not isinstance(item, str | bytes):
            raise ValueError(f"the labels are words, but that of row {row} is {item!r}")
    words = tuple(map(os.fsdecode, items)) if worded else ()
    values = None if worded else reals(labels, "labels")
    problem = _core.network(training, table, rows, inputs, values, words, _names(features), label)
    return solve(problem, options)


def _field(value: Any) -> bytes | tuple[str, ...]:
    items = [value] if isinstance(value, str) else value
    if isinstance(items, list) and items and isinstance(items[0], str):
        return tuple(items)
    return reals(value, "the network").tobytes()


def predict(trained: Mapping[str, Any] | Path, features: Matrix | Path) -> NDArray[Any]:
    """Predicts a label for each row of an array or a CSV file.

    `trained` is the result of lehr.train, or a file that it or the command saved. The columns of a
    file or a data frame are matched by name.
    """
    result: Any = load(trained) if is_path(trained) else trained
    if "network" not in result:
        raise ValueError("this result holds no trained network")
    network = result["network"]
    fields = tuple((f"network.{name}", _field(value)) for name, value in network.items())
    if is_path(features):
        found = np.frombuffer(_core.predict_file(fields, source(features)))
    else:
        names, inputs = _names(features), list(network["inputs"])
        if names and inputs != [str(k + 1) for k in range(len(inputs))]:
            if missing := [name for name in inputs if name not in names]:
                raise ValueError(f"features lacks the column {missing[0]!r}")
            features = np.asarray(features)[:, [names.index(name) for name in inputs]]
        table = reals(features, "features", 2)
        found = np.frombuffer(_core.predict(fields, table, *table.shape))
    classes = np.asarray(network.get("classes", ()))
    return classes[found.astype(int)] if classes.dtype.kind == "U" else found.astype(classes.dtype)
