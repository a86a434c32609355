"""Hamiltonian cycles: public graphs, and fresh ones of families that are known to be hard."""

import itertools
import random
from collections.abc import Callable, Hashable, Iterable, Iterator
from pathlib import Path

import instances
from common import Bench, Table, best_known, data, lehr, main, scratch, spread

Edges = Iterable[tuple[Hashable, Hashable]]
COLUMNS = ("graph", "nodes", "cycles found", "seconds")
LIMIT = 10


def petersen(ring: int, draw: random.Random) -> Edges:
    """GP(ring, 2) has only three cycles if `ring` is 3 more than a multiple of 6."""
    for i in range(ring):
        yield ("outer", i), ("outer", (i + 1) % ring)
        yield ("outer", i), ("inner", i)
        yield ("inner", i), ("inner", (i + 2) % ring)


def snark(petals: int, draw: random.Random) -> Edges:
    """Isaacs's flower snark has no cycle, but gets some from any one more edge."""
    for i in range(petals):
        yield from ((("hub", i), ("rim", i + k * petals)) for k in range(2))
        yield ("hub", i), ("ring", i)
        yield ("ring", i), ("ring", (i + 1) % petals)
    yield from ((("rim", i), ("rim", (i + 1) % (2 * petals))) for i in range(2 * petals))
    yield ("hub", 0), ("rim", draw.randrange(1, petals))


def sheehan(nodes: int, draw: random.Random) -> Edges:
    """The most edges that a graph with only one cycle can have."""
    yield from ((i, (i + 1) % nodes) for i in range(nodes))
    yield from ((i, j) for i in range(1, nodes, 2) for j in range(i + 2, nodes))


def undirected(arcs: Edges) -> Iterator[tuple[Hashable, Hashable]]:
    """Karp's reduction: a node becomes a path from where arcs arrive to where they leave."""
    for a, b in arcs:
        yield from (((a, "in"), (a, "mid")), ((a, "mid"), (a, "out")), ((a, "out"), (b, "in")))


def satisfiability(variables: int, draw: random.Random) -> Edges:
    """A 3-SAT formula with a planted solution. A cycle crosses each variable's row one way or the
    other, and that lets it make detours to the clauses which this value satisfies."""
    truth = [draw.random() < 0.5 for _ in range(variables)]
    arcs: list[tuple[Hashable, Hashable]] = []
    ends = [1] * variables
    for clause in range(round(4.2 * variables)):
        agreements = draw.sample([True, False, draw.random() < 0.5], 3)
        for v, agrees in zip(draw.sample(range(variables), 3), agreements, strict=True):
            left, right = (v, ends[v] + 1), (v, ends[v] + 2)
            leaves, returns = (left, right) if truth[v] == agrees else (right, left)
            arcs += [(leaves, clause), (clause, returns)]
            ends[v] += 3
    for v, end in enumerate(ends):
        for a, b in itertools.pairwise((v, i) for i in range(end + 2)):
            arcs += [(a, b), (b, a)]
        for side in (v, 0), (v, end + 1):
            arcs += [(("gate", v), side), (side, ("gate", (v + 1) % variables))]
    return undirected(arcs)


def cover(nodes: int, draw: random.Random) -> Edges:
    """A planted vertex cover of half the nodes, by the gadgets of Garey and Johnson (1979)."""
    size = nodes // 2
    pairs = {(a, draw.randrange(a + 1, nodes)) for a in range(size) for _ in range(4)}
    for a in range(nodes):
        others = sorted(sum(pair) - a for pair in pairs if a in pair)
        path = [(a, b, k) for b in others for k in range(6)]
        yield from itertools.pairwise(path)
        yield from (((a, b, k), (b, a, k + 2)) for b in others for k in (0, 3))
        yield from ((selector, end) for selector in range(size) for end in path[:1] + path[-1:])


FAMILIES: dict[str, tuple[Callable[[int, random.Random], Edges], int]] = {
    "petersen": (petersen, 999),
    "snark": (snark, 501),
    "sheehan": (sheehan, 500),
    "3-sat": (satisfiability, 50),
    "cover": (cover, 40),
}


def fresh(name: str, seed: int) -> Path:
    """Nodes are numbered at random, so that their order gives nothing away."""
    path, draw = scratch() / f"{name}-{seed}.hcp", random.Random(seed)
    if name == "cubic":
        return instances.cubic(path, 20_000, seed)
    family, size = FAMILIES[name]
    edges = list(family(size, draw))
    nodes = list(dict.fromkeys(itertools.chain.from_iterable(edges)))
    draw.shuffle(nodes)
    number = {node: i + 1 for i, node in enumerate(nodes)}
    header = ["TYPE: HCP", f"DIMENSION: {len(nodes)}", "EDGE_DATA_FORMAT: EDGE_LIST"]
    lines = [f"{number[a]} {number[b]}" for a, b in edges]
    return instances.write_lines(path, [*header, "EDGE_DATA_SECTION", *lines, "-1", "EOF"])


def add_row(table: Table, name: str, paths: list[Path]) -> None:
    runs = [
        lehr("hamilton", path, "--time", LIMIT, "--threads", 2, "--seed", seed + 1)
        for seed, path in enumerate(paths)
    ]
    table.add(
        name,
        runs[0]["input"]["nodes"],
        f"{sum(run['feasible'] for run in runs)} of {len(runs)}",
        spread(run["seconds"] for run in runs),
    )


def public(bench: Bench) -> None:
    table = bench.table(f"TSPLIB and FHCP, two threads, at most {LIMIT} s", *COLUMNS)
    for name in bench.chosen(best_known("hcp")):
        add_row(table, Path(name).stem, [data("hcp") / name for _ in bench.seeds(5)])


def families(bench: Bench) -> None:
    table = bench.table(f"A fresh graph for each seed, two threads, at most {LIMIT} s", *COLUMNS)
    for name in bench.chosen([*FAMILIES, "cubic"]):
        add_row(table, name, [fresh(name, seed) for seed in bench.seeds(5)])


if __name__ == "__main__":
    main({"public": public, "families": families})
