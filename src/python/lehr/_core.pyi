"""The C extension. Arrays must be contiguous, of the C type and the length that it expects."""

from collections.abc import Callable
from typing import Any, NewType, TypeAlias, final

from ._arrays import Indices, Reals

Problem = NewType("Problem", object)

VERSION: str
OPTIONS: dict[str, str]
LEHR_VARIABLE_INTEGER: int
LEHR_VARIABLE_LOG: int
LEHR_MAXCUT: int
LEHR_ISING: int
LEHR_QUBO: int

@final
class Step:
    @property
    def temperature(self) -> float: ...
    @property
    def chain(self) -> int: ...
    def uniform(self) -> float: ...
    def normal(self) -> float: ...
    def below(self, bound: int, /) -> int: ...
    def skip(self) -> None: ...

# Gives the result's fields, and the exception that stopped the run. A list of numbers is
# (bytearray of doubles, dtype, columns or 0).
def solve(
    problem: Problem,
    options: dict[str, bytes | Reals],
    progress: Callable[..., object] | None,
    schedule: Callable[[float, float, float], float] | None,
    interruptible: bool,
    /,
) -> tuple[dict[str, Any] | None, BaseException | None]: ...
def cancel(problem: Problem, /) -> None: ...
def write_file(path: bytes, content: bytes, /) -> None: ...
def spins(
    kind: int,
    size: int,
    linear: Reals | None,
    rows: Indices,
    columns: Indices,
    values: Reals,
    offset: float,
    /,
) -> Problem: ...
def read_spins(kind: int, path: bytes, format: str | None, number: int, /) -> Problem: ...

# With no dimensions, the values are distances.
def tsp(values: Reals, cities: int, dimensions: int, metric: str | None, /) -> Problem: ...
def hamilton(ends: Indices, nodes: int, /) -> Problem: ...
def read_tour(is_graph: bool, path: bytes, format: str | None, /) -> Problem: ...
def fix_edges(problem: Problem, ends: Indices, /) -> None: ...
def qap(flow: Reals, distance: Reals, size: int, /) -> Problem: ...
def read_qap(path: bytes, /) -> Problem: ...
def queens(size: int, /) -> Problem: ...

# The callbacks are (value, gradient, batch, residuals), each None or a function of a bytearray of
# doubles. Or the first two are compiled: (address, user data, whether the count comes first).
def function(
    callbacks: tuple[object, object, object, object],
    lower: Reals,
    upper: Reals,
    kinds: Indices,
    residual_count: int,
    fingerprint: str | None,
    thread_safe: bool,
    expensive: bool,
    /,
) -> Problem: ...
def standard_errors(problem: Problem, solution: Reals, /) -> tuple[bytearray, int]: ...

# Gives the address, the context and the name.
def open_capsule(capsule: object, /) -> tuple[int, int, str]: ...

# The methods are initial, copy, and then those in _moves.METHODS.
def custom(
    methods: tuple[object, ...], size: int, fingerprint: str | None, reversible: bool, /
) -> Problem: ...

_Training: TypeAlias = tuple[
    bytes | None, str | None, str | None, str | None, float | None, float | None
]
_Network: TypeAlias = tuple[tuple[str, bytes | tuple[str, ...]], ...]

def network(
    training: _Training,
    features: Reals,
    rows: int,
    inputs: int,
    values: Reals | None,
    words: tuple[str, ...],
    names: tuple[str, ...],
    label: str | None,
    /,
) -> Problem: ...
def read_network(
    training: _Training, path: bytes, label: str | None, ignore: tuple[str, ...], /
) -> Problem: ...
def predict(network: _Network, features: Reals, rows: int, inputs: int, /) -> bytearray: ...
def predict_file(network: _Network, path: bytes, /) -> bytearray: ...
