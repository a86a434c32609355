"""Data frames, of pandas or Polars, read by their labels. Neither library is imported."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Reals, reals
from ._labels import Names


def is_frame(given: object) -> bool:
    return hasattr(given, "columns") and hasattr(given, "to_numpy")


def _index(frame: Any) -> Names:
    return list(getattr(frame, "index", range(len(frame))))


def are_positions(labels: Names) -> bool:
    return labels == list(range(len(labels)))


def has_labels(given: Any) -> bool:
    """Whether this is a frame that says more than its array does."""
    if not is_frame(given):
        return False
    return not (are_positions(list(given.columns)) and are_positions(_index(given)))


def column(frame: Any, place: int) -> NDArray[Any]:
    return np.asarray((frame.iloc if hasattr(frame, "iloc") else frame)[:, place])


def columns(frame: Any) -> list[tuple[Any, NDArray[Any]]]:
    return [(heading, column(frame, place)) for place, heading in enumerate(frame.columns)]


def own_index(frame: Any) -> Names | None:
    """The rows' labels, unless they are only their places."""
    index = _index(frame)
    return None if are_positions(index) else index


def _places(rows: Names, top: Names) -> list[int] | None:
    """The column of each row's label, if both have the same labels, each once."""
    # A file's header is read as text even where the same labels down its side are numbers.
    for keys, headings in ((rows, top), (list(map(str, rows)), list(map(str, top)))):
        places = {heading: place for place, heading in enumerate(headings)}
        if len(places) == len(keys) == len(headings) and places.keys() == set(keys):
            return [places[key] for key in keys]
    return None


def matrix(frame: Any, name: str) -> tuple[Reals, Names] | None:
    """A frame that has the same labels down its side and along its top, with its columns put in
    the order of its rows. The side may be the index or the first column."""
    skipped = frame.shape[1] - frame.shape[0]
    if skipped not in (0, 1):
        return None
    side = column(frame, 0).tolist() if skipped else _index(frame)
    places = _places(side, list(frame.columns)[skipped:])
    if places is None:
        return None
    return reals(np.asarray(frame)[:, np.add(places, skipped)], name), side


def square(frame: Any, name: str) -> tuple[Reals, Names]:
    """A frame that can only be a matrix. One side's labels serve for both if the other has none."""
    found = matrix(frame, name)
    if found is not None:
        return found
    side, top = _index(frame), list(frame.columns)
    if len(side) != len(top):
        raise ValueError(f"{name} must be a square matrix, not of shape {frame.shape}")
    if are_positions(side) or are_positions(top):
        names = top if are_positions(side) else side
        if len(set(names)) == len(names):
            return reals(frame, name), names
    raise ValueError(
        f"{name} must have the same labels on its rows and its columns, each once, but they begin "
        f"{side[:5]} and {top[:5]}: to go by position alone, give {name}.to_numpy()"
    )


def is_missing(cell: object) -> bool:
    if isinstance(cell, float):
        return math.isnan(cell)
    return cell is None or type(cell).__name__ == "NAType"
