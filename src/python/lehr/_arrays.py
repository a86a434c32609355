"""From what users hold to the arrays that the library takes."""

import operator
import os
from collections.abc import Iterator, ValuesView
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeGuard, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

Reals: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int32]
Path: TypeAlias = str | os.PathLike[str]

LARGEST_INDEX = 2**31 - 2


class Sparse(Protocol):
    """A SciPy sparse matrix or array."""

    def tocoo(self) -> Any: ...


Matrix: TypeAlias = ArrayLike | Sparse


def is_path(value: object) -> TypeGuard[Path]:
    return isinstance(value, str | os.PathLike)


def source(path: Path) -> bytes:
    """The name of a file to read. A missing one raises Python's own exception."""
    if path != "-":
        os.stat(path)
    return os.fsencode(path)


def is_sparse(value: object) -> TypeGuard[Sparse]:
    return hasattr(value, "tocoo")


def _real(value: Any, name: str) -> Any:
    if value.dtype.kind == "c":
        raise TypeError(f"{name} must be real, not complex")
    try:
        return value.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name} must hold only numbers: {error}") from None


def reals(value: Any, name: str, dimensions: int | None = None) -> Reals:
    if is_sparse(value):
        value = _real(value.tocoo(), name).toarray()
    elif isinstance(value, np.ma.MaskedArray) and value.mask.any():
        raise ValueError(f"{name} has masked entries: fill them first")
    elif not isinstance(value, np.ndarray) and isinstance(value, ValuesView | Iterator):
        value = list(value)
    array: Reals = np.asarray(_real(np.asarray(value), name), order="C")
    if dimensions is not None and array.ndim != dimensions:
        raise ValueError(f"{name} must be {dimensions}-dimensional, not of shape {array.shape}")
    return array if array.flags.aligned else array.copy()


def vector(value: Any, name: str, length: int) -> Reals:
    """A list, row or column of the given length."""
    is_ready = type(value) is np.ndarray and value.shape == (length,) and value.dtype == float
    if is_ready and value.flags.c_contiguous and value.flags.aligned:  # as a callback's often is
        return cast(Reals, value)
    array = reals(value, name)
    if array.size != length or max(array.shape, default=1) != max(length, array.ndim > 1):
        raise ValueError(f"{name} must have {length} values, not the shape {array.shape}")
    return array.ravel()


def scalar(value: Any) -> float:
    if isinstance(value, float):
        return value
    if value is None:
        raise ValueError("the function returned None")
    return float(vector(value, "the function's value", 1)[0])


def shaped(value: Any, name: str, shape: tuple[int, ...]) -> Reals:
    """An array of this shape, which may leave out its sides of 1."""
    array = reals(value, name)
    if array.squeeze().shape != tuple(side for side in shape if side != 1):
        raise ValueError(f"{name} must have the shape {shape}, not {array.shape}")
    return array.reshape(shape)


def _side(shape: tuple[int, ...], name: str) -> int:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(f"{name} must be a square matrix, not of shape {shape}")
    if shape[0] > LARGEST_INDEX:
        raise ValueError(f"{name} has {shape[0]} rows, which is more than lehr can index")
    return shape[0]


def square(value: Any, name: str) -> Reals:
    array = reals(value, name)
    _side(array.shape, name)
    return array


def indices(value: Any, name: str) -> Indices:
    array = reals(value, name)
    sound = (array >= 0) & (array <= LARGEST_INDEX) & (array == np.floor(array))
    if not sound.all():
        raise ValueError(f"{name} must hold whole numbers from 0, not {array[~sound][0]:.15g}")
    return array.astype(np.int32)


def count(value: int, name: str) -> int:
    if not 0 <= operator.index(value) <= LARGEST_INDEX:
        raise ValueError(f"{name} must be from 0 to {LARGEST_INDEX}, not {value}")
    return int(value)


class Entries(NamedTuple):
    """The non-zero entries of a square matrix, row after row."""

    size: int
    rows: Indices
    columns: Indices
    values: Reals


def _sparse_entries(matrix: Any, name: str, fold: bool) -> Entries:
    size = _side(matrix.shape, name)
    by_row = _real(matrix, name).tocsr(copy=True)
    by_row.sum_duplicates()
    rows = np.repeat(np.arange(size, dtype=np.int32), np.diff(by_row.indptr))
    kept = by_row.data != 0
    if fold:
        by_column, parts = by_row.tocsc(), ("indptr", "indices", "data")
        if all(np.array_equal(getattr(by_row, part), getattr(by_column, part)) for part in parts):
            kept &= rows <= by_row.indices
    return Entries(size, rows[kept], by_row.indices[kept].astype(np.int32), by_row.data[kept])


def _dense_entries(matrix: Any, name: str, fold: bool) -> Entries:
    dense = square(matrix, name)
    kept, numbers = dense != 0, np.arange(len(dense), dtype=np.int32)
    if fold and np.array_equal(dense, dense.T):
        kept = np.triu(kept)
    rows = np.repeat(numbers, np.count_nonzero(kept, axis=1))
    return Entries(len(dense), rows, np.broadcast_to(numbers, kept.shape)[kept], dense[kept])


def entries(matrix: Any, name: str, fold: bool = False) -> Entries:
    """With `fold`, only the upper triangle of a matrix that is exactly symmetric."""
    return (_sparse_entries if is_sparse(matrix) else _dense_entries)(matrix, name, fold)
