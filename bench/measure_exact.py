"""Spin systems for measurements, and their exact averages."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from common import scratch
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Averages = dict[str, Floats]


@dataclass
class Spins:
    """The energy is the sum of weight * s[i] * s[j], where i == j stands for a field."""

    name: str
    sites: int
    ends: NDArray[np.int64]
    weights: Floats

    def file(self) -> Path:
        path = scratch() / f"{self.name}.txt"
        rows = zip(self.ends + 1, self.weights.tolist(), strict=True)
        lines = [f"{self.sites} {len(self.weights)}", *(f"{i} {j} {w}" for (i, j), w in rows)]
        path.write_text("\n".join(lines) + "\n")
        return path


def lattice(name: str, bonds: Floats) -> Spins:
    """A periodic lattice, from bonds[x, y, ..., axis] as peapods has them: positive ones align."""
    sites = np.arange(bonds[..., 0].size).reshape(bonds.shape[:-1])
    after = np.stack([np.roll(sites, -1, axis) for axis in range(sites.ndim)], axis=-1)
    ends = np.stack([np.repeat(sites.ravel(), sites.ndim), after.ravel()], axis=-1)
    return Spins(name, sites.size, ends, -bonds.ravel())


def signs(side: int, dimensions: int, seed: int) -> Floats:
    return np.random.default_rng(seed).choice([-1.0, 1.0], (side,) * dimensions + (dimensions,))


def with_fields(name: str, sites: int, decades: float, seed: int) -> Spins:
    """A random graph with fields, whose weights' sizes span this many decades."""
    random = np.random.default_rng(seed)
    pairs = [(i, j) for i in range(sites) for j in range(i + 1) if i == j or random.random() < 0.3]
    sizes = 10 ** (decades * (random.random(len(pairs)) - 0.5))
    return Spins(name, sites, np.array(pairs), sizes * random.normal(size=len(pairs)))


def walsh(values: Floats) -> Floats:
    """The Walsh-Hadamard transform: of probabilities, the mean of every product of spins."""
    for bit in range(len(values).bit_length() - 1):
        halves = values.reshape(-1, 2, 1 << bit)
        values = np.stack([halves[:, 0] + halves[:, 1], halves[:, 0] - halves[:, 1]], 1).ravel()
    return values


def enumerated(system: Spins, temperatures: list[float]) -> Averages:
    """Every average, from all states."""
    count = 1 << system.sites
    masks = [(1 << i) | (1 << j) for i, j in system.ends.tolist()]
    links = [mask for mask in masks if mask.bit_count() == 2]
    energy = walsh(np.bincount(masks, system.weights, count).astype(float))
    m = walsh(np.bincount(1 << np.arange(system.sites), minlength=count) / system.sites)
    rows = []
    for temperature in temperatures:
        weights = np.exp(-(energy - energy.min()) / temperature)
        p = weights / weights.sum()
        products = walsh(p)
        differences = walsh(products**2) / count  # the distribution of two states' product
        rows.append(
            {
                "energy": p @ energy,
                "heat_capacity": p @ (energy - p @ energy) ** 2 / temperature**2,
                "log_z": np.log(weights.sum()) - energy.min() / temperature,
                "m_abs": p @ abs(m),
                "m2": p @ m**2,
                "m4": p @ m**4,
                "m_binder": p @ m**4 / (p @ m**2) ** 2,
                "m_susceptibility": system.sites * (p @ m**2 - (p @ abs(m)) ** 2) / temperature,
                "q2": differences @ m**2,
                "q4": differences @ m**4,
                "q_binder": differences @ m**4 / (differences @ m**2) ** 2,
                "link_overlap": np.mean(products[links] ** 2),
            }
        )
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def torus_log_z(side: int, beta: float) -> float:
    """Of the ferromagnet on a square torus (Kaufman, 1949)."""
    k = np.arange(2 * side)
    gamma = np.arccosh(
        np.maximum(1, np.cosh(2 * beta) / np.tanh(2 * beta) - np.cos(np.pi * k / side))
    )
    gamma[0] = 2 * beta + np.log(np.tanh(beta))
    logs, factors = [], []
    for half in (gamma[::2], gamma[1::2]):
        logs.append(np.logaddexp(side * half / 2, -side * half / 2).sum())
        factors.append(1 + np.prod(np.tanh(side * half / 2)))
    total = sum(np.exp(log - max(logs)) * factor for log, factor in zip(logs, factors, strict=True))
    return float(side**2 / 2 * np.log(2 * np.sinh(2 * beta)) + max(logs) + np.log(total / 2))


def torus(side: int, temperatures: list[float]) -> Averages:
    step, beta = 1e-4, 1 / np.array(temperatures)
    below, at, above = (
        np.array([torus_log_z(side, b + shift) for b in beta]) for shift in (-step, 0, step)
    )
    return {
        "energy": (below - above) / (2 * step),
        "heat_capacity": beta**2 * (below - 2 * at + above) / step**2,
        "log_z": at,
    }
