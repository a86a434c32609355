"""Seeded spin problems of further families, beside those of instances.py."""

import random
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations, product
from pathlib import Path

from instances import random_pairs, write_lines

Terms = Mapping[tuple[int, int], float]


def write_graph(path: Path, nodes: int, edges: Terms) -> Path:
    lines = (f"{a + 1} {b + 1} {weight:.6g}" for (a, b), weight in edges.items())
    return write_lines(path, [f"{nodes} {len(edges)}", *lines])


def write_qubo(path: Path, terms: Terms) -> Path:
    return write_lines(path, ["# vartype=BINARY", *(f"{a} {b} {v}" for (a, b), v in terms.items())])


def lattice(path: Path, side: int, dimensions: int, seed: int = 1) -> Path:
    """Max-Cut on a periodic lattice with Gaussian weights."""
    draw, nodes = random.Random(seed), side**dimensions
    edges = {
        (i, i + step - (side * step if i // step % side == side - 1 else 0)): draw.gauss(0, 1)
        for i in range(nodes)
        for step in (side**axis for axis in range(dimensions))
    }
    return write_graph(path, nodes, edges)


def large_torus(path: Path, side: int, seed: int = 1) -> Path:
    """Max-Cut on a square torus with weights of 1 and -1, written a row at a time."""
    draw, nodes = random.Random(seed), side * side
    with path.open("w") as file:
        file.write(f"{nodes} {2 * nodes}\n")
        for first in range(1, nodes + 1, side):
            row, below = range(first, first + side), (first - 1 + side) % nodes + 1
            for ends in ([*row[1:], first], range(below, below + side)):
                weights = draw.choices(("1", "-1"), k=side)
                file.write("".join(map("{} {} {}\n".format, row, ends, weights)))
    return path


def hubs(path: Path, nodes: int, links: int, seed: int = 1) -> Path:
    """Max-Cut on a graph grown by preferential attachment."""
    draw, ends = random.Random(seed), list(range(links))
    edges: dict[tuple[int, int], float] = {}
    for node in range(links, nodes):
        for other in sorted(set(draw.choices(ends, k=links))):
            edges[other, node] = 1
            ends += (other, node)
    return write_graph(path, nodes, edges)


def complete(path: Path, nodes: int, seed: int = 1) -> Path:
    """Max-Cut on a complete graph with Gaussian weights (Sherrington and Kirkpatrick)."""
    draw = random.Random(seed)
    return write_graph(path, nodes, {p: draw.gauss(0, 1) for p in combinations(range(nodes), 2)})


def large_complete(path: Path, nodes: int, signs: bool, seed: int = 18) -> Path:
    """The same with weights of three decimals, or of 1 and -1, written a row at a time."""
    draw = random.Random(seed)
    weights = ["1", "-1"] if signs else [f"{draw.gauss(0, 1):.3f}" for _ in range(100000)]
    with path.open("w") as file:
        file.write(f"{nodes} {nodes * (nodes - 1) // 2}\n")
        for node in range(1, nodes):
            row = draw.choices(weights, k=nodes - node)
            file.write("".join(map(f"{node} {{}} {{}}\n".format, range(node + 1, nodes + 1), row)))
    return path


def beasley(path: Path, variables: int, seed: int = 1) -> Path:
    """A QUBO with a tenth of its entries between -100 and 100."""
    draw = random.Random(seed)
    pairs = sorted(random_pairs(draw, variables, variables * variables // 20))
    return write_qubo(path, {pair: draw.randint(-100, 100) for pair in pairs})


def independent_set(path: Path, nodes: int, degree: int, seed: int = 1) -> Path:
    """The largest independent set of a random graph, as a QUBO."""
    pairs = sorted(random_pairs(random.Random(seed), nodes, nodes * degree // 2))
    return write_qubo(path, {(i, i): -1 for i in range(nodes)} | dict.fromkeys(pairs, 2))


def one_of(terms: dict[tuple[int, int], float], group: Iterable[int], penalty: float) -> None:
    """Adds penalty * ((sum - 1)^2 - 1)."""
    members = list(group)
    for i in members:
        terms[i, i] -= penalty
    for pair in combinations(members, 2):
        terms[pair] += 2 * penalty


def salesman(path: Path, cities: int, seed: int = 1) -> Path:
    """A tour as a QUBO: a variable for each city and position, under penalties."""
    draw = random.Random(seed)
    points = [complex(draw.randrange(100), draw.randrange(100)) for _ in range(cities)]
    terms: dict[tuple[int, int], float] = defaultdict(int)
    for k in range(cities):
        one_of(terms, range(k * cities, (k + 1) * cities), 100)
        one_of(terms, range(k, cities * cities, cities), 100)
    for a, b, position in product(range(cities), repeat=3):
        if a != b:
            pair = a * cities + position, b * cities + (position + 1) % cities
            terms[pair] += round(abs(points[a] - points[b]))
    return write_qubo(path, terms)
