"""Files and data frames as the library's tables, so that both are read by the same rules."""

import re
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core, _frames
from ._arrays import Reals
from ._labels import Names, are_all
from ._solve import refuse

SAMPLE_ROWS = 1000  # enough of a frame to tell what its columns hold


class Reading(NamedTuple):
    """The library's lehr_reading."""

    format: str | None
    columns: str | None
    header: str | None
    separator: str | None
    encoding: str | None

    def refuse(self, kind: str) -> None:
        refuse(kind, **self._asdict())

    def choice(self, given: object, weight: str | None) -> str | None:
        """In memory only a frame's columns can be chosen. Gives that choice, or else `weight`."""
        if self.columns is None or not _frames.is_frame(given):
            self.refuse("data in memory")
            return weight
        refuse("columns", weight=weight)
        self._replace(columns=None).refuse("a data frame")
        return self.columns


def take_reading(options: dict[str, Any], format: str | None = None) -> Reading:
    """Takes the keywords that say how to read a file out of a solver's options."""
    columns, header, separator, encoding = (options.pop(name, None) for name in Reading._fields[1:])
    if isinstance(columns, Mapping):
        columns = [f"{role}={column}" for role, column in columns.items()]
    if isinstance(columns, Iterable) and not isinstance(columns, str):
        columns = ",".join(map(str, columns))
    if isinstance(header, bool):
        header = "yes" if header else "no"
    texts = (None if word is None else str(word) for word in (columns, header, separator, encoding))
    return Reading(format, *texts)


def _cells(column: NDArray[Any]) -> bytes | tuple[str, ...]:
    if column.dtype.kind in "biuf":
        return column.astype(float).tobytes()
    cells = [None if _frames.is_missing(cell) else cell for cell in column.tolist()]
    if are_all(Real | None, cells):
        return np.array(cells, float).tobytes()
    return tuple("" if cell is None else str(cell) for cell in cells)


def _from_columns(
    title: str, columns: Iterable[tuple[Any, NDArray[Any]]], rows: int
) -> _core.Table:
    return _core.table(title, tuple((str(name), _cells(cells)) for name, cells in columns), rows)


def from_frame(title: str, frame: Any, *more: tuple[str, NDArray[Any]]) -> _core.Table:
    return _from_columns(title, [*_frames.columns(frame), *more], len(frame))


def edge_columns(frame: Any, title: str, columns: str | None, weighted: bool) -> list[NDArray[Any]]:
    """The edges' two ends, and any weights."""
    reading = Reading(None, columns, None, None, None)
    places = _core.edge_columns(from_frame(title, frame.head(SAMPLE_ROWS)), reading, weighted)
    return [_frames.column(frame, place) for place in places]


def _own_labels(texts: list[str], columns: list[tuple[Any, NDArray[Any]]]) -> Names:
    """The cells that the library has read as these names."""
    seen: dict[str, Any] = {}
    for _, column in columns:
        if column.dtype.kind == "f" and not np.all(column == np.floor(column)):
            continue
        cells = column.tolist()
        own = dict(zip(map(_text, cells), cells, strict=True))
        seen = own | seen  # legs have their cities in two columns
        for by_text in own, seen:
            if by_text.keys() >= set(texts):
                return list(map(by_text.__getitem__, texts))
    return texts


def _text(cell: object) -> str:
    return f"{cell:.0f}" if isinstance(cell, float) else str(cell)


def cities(frame: Any, reading: Reading) -> tuple[_core.Problem, Names | None]:
    """Reads a frame as the file that it would be saved as. Its cities count from 0."""
    reading._replace(format=None, columns=None).refuse("a data frame")
    columns, index = _frames.columns(frame), _frames.own_index(frame)
    if index is not None:
        columns.append((frame.index.name or "", np.fromiter(index, object)))
    problem = _core.tsp_table(_from_columns("cities", columns, len(frame)), reading)
    texts = _core.tour_names(problem)
    return problem, index if texts is None else _own_labels(texts, columns)


def coordinates(frame: Any, problem: _core.Problem) -> Reals:
    """The columns that `cities` has read as points, which it reports by their numbers from 1."""
    numbers = re.findall(r"\d+", _core.problem_fields(problem)["input.columns"])
    return np.column_stack([_frames.column(frame, int(k) - 1) for k in numbers]).astype(float)
