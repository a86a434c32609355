"""A digest of a function's code and arguments, so that a log is not trusted once they change."""

import functools
import hashlib
import types
from collections.abc import Iterator, Mapping
from numbers import Number
from typing import Any

import numpy as np

from ._arrays import is_sparse


def _parts(given: Any) -> Iterator[bytes]:
    """The same in every process. Comments, layout and the names of functions do not count."""
    inner: Any = ()
    if given is None or isinstance(given, Number | str | bytes):
        yield repr(given).encode()
    elif isinstance(given, types.CodeType):
        yield given.co_code
        inner = given.co_consts, given.co_names
    elif isinstance(given, types.FunctionType):
        inner = given.__code__, given.__defaults__
    elif isinstance(given, functools.partial):
        inner = given.func, given.args, given.keywords
    elif isinstance(given, tuple | list):
        inner = given
    elif isinstance(given, frozenset | set):
        yield from sorted(b"".join(_parts(item)) for item in given)
    elif is_sparse(given):
        entries = given.tocoo()
        inner = entries.row, entries.col, entries.data
    elif isinstance(given, Mapping):
        inner = given.items()
    elif hasattr(given, "__array__"):
        array = np.asarray(given)
        if array.dtype == object:
            inner = array.ravel().tolist()
        else:
            yield array.tobytes()
    elif hasattr(given, "__wrapped__") or hasattr(given, "__func__"):
        inner = [getattr(given, "__wrapped__", None) or given.__func__]
    else:
        yield str(getattr(given, "__name__", type(given).__name__)).encode()
        method = getattr(type(given), "__call__", None)  # noqa: B004
        inner = [method] if isinstance(method, types.FunctionType) else ()
    for item in inner:
        yield from _parts(item)
        yield b","


def revision(*given: Any) -> int:
    digest = hashlib.blake2b(digest_size=8)
    for part in _parts(given):
        digest.update(part)
    return int.from_bytes(digest.digest(), "little")
