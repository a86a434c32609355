"""Compiled functions: ctypes pointers, Numba cfuncs, SciPy's LowLevelCallable, and capsules."""

import contextlib
import ctypes
import re
import sys
import threading
from collections.abc import Iterator
from typing import Any, TypeAlias

from . import _core

# The address, the user data, and whether the count comes before the point.
Compiled: TypeAlias = tuple[int, int, bool]

_COUNT = "(?:size_t|ssize_t|intptr_t|npy_intp|Py_ssize_t|u?int(?:32_t|64_t)?|u?long(?:long)?)"
_VALUE = re.compile(rf"double\((?:double\*,{_COUNT}|({_COUNT}),double\*)(?:,void\*)?\)")
_GRADIENT = re.compile(rf"double\(double\*,{_COUNT},double\*(?:,void\*)?\)")


def _c_name(ctype: Any) -> str:
    if ctype is ctypes.c_void_p:
        return "void *"
    if isinstance(ctype, type) and issubclass(ctype, ctypes._Pointer):
        return _c_name(ctype._type_) + " *"
    name: str = getattr(ctype, "__name__", "void")
    return name.removeprefix("c_")


def _inspect(function: Any) -> tuple[int, int, str] | None:
    """The address, the user data and the C signature; None for a function that Python must call."""
    if isinstance(function, tuple) and hasattr(function, "user_data"):
        function = tuple.__getitem__(function, 0)  # where LowLevelCallable keeps its capsule
    if type(function).__name__ == "PyCapsule":
        return _core.open_capsule(function)
    if hasattr(function, "address"):
        function = getattr(function, "ctypes", function)
    if not isinstance(function, ctypes._CFuncPtr):  # type: ignore[attr-defined]
        return None
    address = ctypes.cast(function, ctypes.c_void_p).value
    if not address:
        raise ValueError("the compiled function is a null pointer")
    arguments = ", ".join(map(_c_name, function.argtypes or ()))
    return address, 0, f"{_c_name(function.restype)} ({arguments})"


def compiled(function: object, *, gradient: bool = False) -> Compiled | None:
    """Checks the signature, since a wrong one would give wrong values or a crash."""
    found = _inspect(function)
    if found is None:
        return None
    address, user, signature = found
    bare = re.sub(r"\b(const|unsigned)\b|\s", "", signature)
    match = (_GRADIENT if gradient else _VALUE).fullmatch(bare)
    if not match:
        wanted = "double *x, size_t n, " + "double *gradient, " * gradient + "void *user"
        raise TypeError(
            f"the compiled function is declared as {signature}, but lehr calls double ({wanted}); "
            "with ctypes, set its argtypes and restype"
        )
    return address, user, match.lastindex is not None


class _Hook:
    """Stands in for sys.unraisablehook while any solve of a compiled function is under way."""

    def __init__(self) -> None:
        self.lock, self.solves, self.previous = threading.Lock(), 0, sys.unraisablehook

    def __call__(self, unraisable: Any) -> None:
        if not _core.fail_call(unraisable.exc_value or unraisable.exc_type()):
            self.previous(unraisable)


_hook = _Hook()


@contextlib.contextmanager
def failures_raised() -> Iterator[None]:
    """Makes an exception in a compiled function stop its solve, as one in Python does."""
    with _hook.lock:
        if not _hook.solves:
            _hook.previous, sys.unraisablehook = sys.unraisablehook, _hook
        _hook.solves += 1
    try:
        yield
    finally:
        with _hook.lock:
            _hook.solves -= 1
            if not _hook.solves and sys.unraisablehook is _hook:
                sys.unraisablehook = _hook.previous
