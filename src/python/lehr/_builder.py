"""A model with constraints, gathered as arrays for the library's builder."""

import dataclasses
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Indices, Reals, reals

OBJECTIVE = -1  # the row of the objective's terms
# A product of d spins is 2^d products of bits. This many take about a gigabyte.
MOST_EXPANDED_TERMS = 2**24


@dataclasses.dataclass
class Builder:
    """The library has no spins, so a spin s becomes the bit (s + 1) / 2."""

    lower: Reals
    upper: Reals
    integer: NDArray[np.bool_]
    spin: NDArray[np.bool_]
    row_lower: Reals = dataclasses.field(default_factory=lambda: np.zeros(0))
    row_upper: Reals = dataclasses.field(default_factory=lambda: np.zeros(0))
    _terms: list[tuple[int, bytes, bytes, bytes]] = dataclasses.field(default_factory=list)

    def add_rows(self, lower: ArrayLike, upper: ArrayLike) -> int:
        """Gives the number of the first."""
        first = len(self.row_lower)
        self.row_lower = np.append(self.row_lower, lower)
        self.row_upper = np.append(self.row_upper, upper)
        return first

    def add_terms(self, rows: ArrayLike, variables: Any, coefficients: Any) -> None:
        """Term t is coefficients[t] times the product of variables[t], and goes to rows[t]."""
        values = reals(coefficients, "the coefficients", 1)
        factors = np.asarray(variables, np.int32)
        if not len(values):
            return
        spins = self.spin[factors].sum(axis=1) if self.spin.any() else np.zeros(1)
        if np.sum(2.0**spins - 1) > MOST_EXPANDED_TERMS:
            raise ValueError(
                f"products of up to {spins.max()} spins would become more than "
                f"{MOST_EXPANDED_TERMS} products of bits: split them with further variables"
            )
        places = np.broadcast_to(np.asarray(rows, np.int32), values.shape)
        self._expand(places, factors, values, factors.shape[1] if spins.any() else 0)

    def _expand(self, rows: Indices, factors: Indices, values: Reals, leading: int) -> None:
        """Puts 2 b - 1 for each spin among the leading factors."""
        for place in reversed(range(leading)):
            spin = self.spin[factors[:, place]]
            if spin.any():
                self._expand(rows[spin], np.delete(factors[spin], place, 1), -values[spin], place)
                values = np.where(spin, 2 * values, values)
        self._terms.append((factors.shape[1], rows.tobytes(), factors.tobytes(), values.tobytes()))

    def finish(self) -> _core.Problem:
        lower, upper = np.where(self.spin, 0.0, self.lower), np.where(self.spin, 1.0, self.upper)
        return _core.constrained(
            (lower.tobytes(), upper.tobytes(), self.integer.tobytes()),
            (self.row_lower.tobytes(), self.row_upper.tobytes()),
            tuple(self._terms),
        )
