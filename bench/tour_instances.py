"""Seeded travelling salesman problems of kinds that TSPLIB has few of, in its format."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from instances import write_lines
from numpy.typing import NDArray

Array = NDArray[np.float64]
SIDE = 1e5


def uniform(draw: np.random.Generator, size: int) -> Array:
    return draw.uniform(0, SIDE, (size, 2))


def clustered(draw: np.random.Generator, size: int) -> Array:
    """Towns of a hundred cities each, as in the DIMACS challenge."""
    centres = draw.choice(uniform(draw, size // 100), size)
    return draw.normal(centres, SIDE / size**0.5)


def distances(origins: Array, goals: Array) -> Array:
    lengths: Array = np.linalg.norm(origins[:, None] - goals, axis=2)
    return lengths


def random_costs(draw: np.random.Generator, size: int) -> Array:
    return draw.uniform(0, SIDE, (size, size))


def detours(draw: np.random.Generator, size: int) -> Array:
    """Each way between two points is up to 30% longer than the straight line."""
    points = uniform(draw, size)
    return distances(points, points) * draw.uniform(1, 1.3, (size, size))


def crane(draw: np.random.Generator, size: int) -> Array:
    """Each job carries a load a short way, and a cost is the empty trip to the next job."""
    starts = uniform(draw, size)
    ends = starts + draw.uniform(-SIDE, SIDE, (size, 2)) / size**0.5
    return distances(ends, starts)


def slope(draw: np.random.Generator, size: int) -> Array:
    """Going uphill costs more, and going downhill less."""
    points = uniform(draw, size)
    return distances(points, points) + (points[:, 1] - points[:, 1, None]) / 2


Maker = Callable[[np.random.Generator, int], Array]
POINTS: dict[str, Maker] = {"uniform": uniform, "clustered": clustered}
MATRICES: dict[str, Maker] = {
    "random": random_costs,
    "detours": detours,
    "crane": crane,
    "slope": slope,
}


def write(folder: Path, name: str, seed: int) -> Path:
    """`name` is a kind and a size, such as "detours-500"."""
    kind, size = name.split("-")
    values = (POINTS | MATRICES)[kind](np.random.default_rng(seed), int(size))
    rows = [" ".join(map(str, row)) for row in np.rint(values).astype(int).tolist()]
    if kind in POINTS:
        header = ["TYPE: TSP", "EDGE_WEIGHT_TYPE: EUC_2D", "NODE_COORD_SECTION"]
        rows = [f"{i + 1} {row}" for i, row in enumerate(rows)]
    else:
        header = ["TYPE: ATSP", "EDGE_WEIGHT_TYPE: EXPLICIT", "EDGE_WEIGHT_FORMAT: FULL_MATRIX"]
        header.append("EDGE_WEIGHT_SECTION")
    return write_lines(folder / f"{name}.tsp", [f"DIMENSION: {size}", *header, *rows, "EOF"])
