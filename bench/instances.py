"""Seeded instances of every kind, for benchmarks and tests. Each writer returns its path."""

import math
import random
from collections.abc import Iterable
from pathlib import Path


def write_lines(path: Path, lines: Iterable[str]) -> Path:
    path.write_text("\n".join(lines) + "\n")
    return path


def torus(path: Path, side: int, seed: int = 1) -> Path:
    """Max-Cut on a square torus, with weights of 1 and -1."""
    draw = random.Random(seed)
    edges = [
        f"{x * side + y + 1} {(x + dx) % side * side + (y + dy) % side + 1} {draw.choice((1, -1))}"
        for x in range(side)
        for y in range(side)
        for dx, dy in ((1, 0), (0, 1))
    ]
    return write_lines(path, [f"{side * side} {len(edges)}", *edges])


def random_pairs(draw: random.Random, nodes: int, count: int) -> set[tuple[int, int]]:
    pairs: set[tuple[int, int]] = set()
    while len(pairs) < count:
        a, b = sorted(draw.sample(range(nodes), 2))
        pairs.add((a, b))
    return pairs


def graph(path: Path, nodes: int, degree: int, seed: int = 1) -> Path:
    """Max-Cut on a random graph with unit weights."""
    pairs = sorted(random_pairs(random.Random(seed), nodes, nodes * degree // 2))
    return write_lines(path, [f"{nodes} {len(pairs)}", *(f"{a + 1} {b + 1} 1" for a, b in pairs)])


def quadratic(path: Path, nodes: int, degree: int, vartype: str, seed: int = 1) -> Path:
    """An Ising model ("SPIN") or QUBO ("BINARY") with Gaussian terms, in dimod's COO format."""
    draw = random.Random(seed)
    pairs = sorted(random_pairs(draw, nodes, nodes * degree // 2) | {(i, i) for i in range(nodes)})
    terms = (f"{a} {b} {draw.gauss(0, 1):.6f}" for a, b in pairs)
    return write_lines(path, [f"# vartype={vartype}", *terms])


def cities(path: Path, count: int, seed: int = 1) -> Path:
    """Uniform points, in TSPLIB's format."""
    draw = random.Random(seed)
    points = (f"{i + 1} {draw.randrange(100000)} {draw.randrange(100000)}" for i in range(count))
    header = ["TYPE: TSP", f"DIMENSION: {count}", "EDGE_WEIGHT_TYPE: EUC_2D", "NODE_COORD_SECTION"]
    return write_lines(path, [*header, *points, "EOF"])


def cubic(path: Path, nodes: int, seed: int = 1) -> Path:
    """A hidden Hamiltonian cycle and a random matching, in TSPLIB's format."""
    draw = random.Random(seed)
    cycle, matching = (draw.sample(range(1, nodes + 1), nodes) for _ in range(2))
    pairs = [(cycle[i - 1], cycle[i]) for i in range(nodes)]
    pairs += [(matching[i - 1], matching[i]) for i in range(1, nodes, 2)]
    header = [
        "TYPE: HCP",
        f"DIMENSION: {nodes}",
        "EDGE_DATA_FORMAT: EDGE_LIST",
        "EDGE_DATA_SECTION",
    ]
    edges = sorted({(min(pair), max(pair)) for pair in pairs})
    return write_lines(path, [*header, *(f"{a} {b}" for a, b in edges), "-1", "EOF"])


def assignment(path: Path, size: int, seed: int = 1) -> Path:
    """Sparse flows between facilities, and Manhattan distances between random locations."""
    draw = random.Random(seed)
    places = [(draw.randrange(30), draw.randrange(30)) for _ in range(size)]
    flows = {
        pair: draw.randrange(1, 10) for pair in sorted(random_pairs(draw, size, size * size // 6))
    }
    rows = [[flows.get((min(i, j), max(i, j)), 0) for j in range(size)] for i in range(size)]
    rows += [[abs(a[0] - b[0]) + abs(a[1] - b[1]) for b in places] for a in places]
    return write_lines(path, [str(size), *(" ".join(map(str, row)) for row in rows)])


def decay(path: Path, rows: int, seed: int = 1) -> Path:
    """A noisy damped wave, y = 3 exp(-0.2 x) cos(4.1 x + 0.7), as CSV."""
    draw = random.Random(seed)
    xs = (10 * i / rows for i in range(rows))
    wave = ((x, 3 * math.exp(-0.2 * x) * math.cos(4.1 * x + 0.7) + draw.gauss(0, 0.1)) for x in xs)
    return write_lines(path, ["x,y", *(f"{x:.6f},{y:.6f}" for x, y in wave)])


def shells(path: Path, rows: int, inputs: int, seed: int = 1) -> Path:
    """Points labelled by their distance from the origin in the first three inputs, as CSV."""
    draw = random.Random(seed)
    points = [[draw.gauss(0, 1) for _ in range(inputs)] for _ in range(rows)]
    header = ",".join(f"x{i}" for i in range(inputs)) + ",class"
    lines = (
        ",".join(f"{x:.4f}" for x in point)
        + (",inner" if math.hypot(*point[:3]) < 1.5 else ",outer")
        for point in points
    )
    return write_lines(path, [header, *lines])
