"""Seeded QUBOs and Ising models of the kinds that people give to a sampler."""

import math
from collections.abc import Callable, Hashable, Iterable
from functools import cache
from itertools import combinations, permutations, product
from random import Random
from statistics import fmean
from typing import Any

import dimod
from instances import random_pairs

Model = Any  # a dimod.BinaryQuadraticModel, most of whose methods have no annotations
Terms = Iterable[tuple[Hashable, float]]


def empty(vartype: str) -> Model:
    return dimod.BinaryQuadraticModel(vartype)


def ising(couplings: dict[tuple[int, int], float]) -> Model:
    model = empty("SPIN")
    model.add_quadratic_from(couplings)
    return model


def require_sum(model: Model, terms: Terms, total: float, penalty: float) -> None:
    model.add_linear_equality_constraint(list(terms), penalty, -total)


def one_hot(model: Model, variables: Iterable[Hashable], penalty: float) -> None:
    require_sum(model, ((variable, 1) for variable in variables), 1, penalty)


def slack(name: Hashable, most: int) -> Terms:
    """Bits that can add up to any number from 0 to `most`."""
    weights = [2**bit for bit in range(most.bit_length() - 1)]
    return [(("slack", name, k), w) for k, w in enumerate([*weights, most - sum(weights)])]


def chain(draw: Random) -> Model:
    """Its domain walls move at no cost, and must meet to vanish."""
    return ising({(i, i + 1): draw.choice((-1, 1)) for i in range(99)})


def negligible(draw: Random) -> Model:
    """A glass of 60 spins, and a hundred more spins whose fields hardly count."""
    model = ising({pair: draw.choice((-1, 1)) for pair in combinations(range(60), 2)})
    model.add_linear_from({i: draw.gauss(0, 1e-6) for i in range(60, 160)})
    return model


def knapsack(draw: Random) -> Model:
    model, weights = empty("BINARY"), [draw.randint(1, 50) for _ in range(50)]
    model.add_linear_from({item: -draw.randint(1, 50) for item in range(50)})
    capacity = sum(weights) // 2
    require_sum(model, [*enumerate(weights), *slack("room", capacity)], capacity, 5)
    return model


def colouring(draw: Random) -> Model:
    model, nodes, colours = empty("BINARY"), 60, range(4)
    for node in range(nodes):
        one_hot(model, ((node, colour) for colour in colours), 2)
    for (a, b), colour in product(sorted(random_pairs(draw, nodes, 250)), colours):
        model.add_quadratic((a, colour), (b, colour), 1)
    return model


def scales(draw: Random) -> Model:
    """A sparse glass whose couplings span six decades."""
    pairs = sorted(random_pairs(draw, 200, 600))
    return ising({pair: draw.choice((-1, 1)) * 10 ** draw.uniform(-3, 3) for pair in pairs})


def partition(draw: Random) -> Model:
    """The squared difference between two heaps of numbers."""
    model = empty("SPIN")
    require_sum(model, ((i, draw.randint(1, 10_000)) for i in range(50)), 0, 1)
    return model


def lattice(draw: Random) -> Model:
    """The Edwards-Anderson glass in three dimensions."""
    model, side = empty("SPIN"), 6
    for site, axis in product(product(range(side), repeat=3), range(3)):
        neighbour = tuple((x + (k == axis)) % side for k, x in enumerate(site))
        model.add_quadratic(site, neighbour, draw.gauss(0, 1))
    return model


def magnet(draw: Random) -> Model:
    """A square ferromagnet in random fields."""
    side = 16
    model = ising({(i, (i + step) % side**2): -1 for i in range(side**2) for step in (1, side)})
    model.add_linear_from({i: draw.gauss(0, 1) for i in range(side**2)})
    return model


def independent(draw: Random) -> Model:
    """The heaviest independent set, under penalties far larger than they need be."""
    model = empty("BINARY")
    model.add_linear_from({node: -draw.randint(1, 10) for node in range(200)})
    model.add_quadratic_from(dict.fromkeys(sorted(random_pairs(draw, 200, 800)), 1000))
    return model


def salesman(draw: Random) -> Model:
    model, count = empty("BINARY"), 12
    points = [(draw.randrange(100), draw.randrange(100)) for _ in range(count)]
    for k in range(count):
        one_hot(model, ((k, place) for place in range(count)), 100)
        one_hot(model, ((city, k) for city in range(count)), 100)
    for (a, b), place in product(permutations(range(count), 2), range(count)):
        length = round(math.dist(points[a], points[b]))
        model.add_quadratic((a, place), (b, (place + 1) % count), length)
    return model


def cover(draw: Random) -> Model:
    """Set covering, with slack bits for each element."""
    model, sets, choices = empty("BINARY"), 60, 6
    model.add_linear_from({chosen: draw.randint(1, 20) for chosen in range(sets)})
    for element in range(40):
        covering = [(chosen, 1) for chosen in draw.sample(range(sets), choices)]
        surplus = [(bit, -weight) for bit, weight in slack(element, choices - 1)]
        require_sum(model, [*covering, *surplus], 1, 25)
    return model


def portfolio(draw: Random) -> Model:
    """Exactly 20 of 80 assets, for return against the risk from five common factors."""
    model, assets = empty("BINARY"), range(80)
    model.add_linear_from({asset: -draw.uniform(0, 0.2) for asset in assets})
    for _ in range(5):
        require_sum(model, ((asset, draw.gauss(0.02, 0.1)) for asset in assets), 0, 1)
    require_sum(model, ((asset, 1) for asset in assets), 20, 1)
    return model


def hubs(draw: Random) -> Model:
    """A sparse glass in which five more spins are each tied strongly to 40 others."""
    spins = 300
    model = ising({pair: draw.gauss(0, 1) for pair in sorted(random_pairs(draw, spins, 600))})
    for hub in range(spins, spins + 5):
        model.add_quadratic_from(
            {(spin, hub): draw.gauss(0, 20) for spin in draw.sample(range(spins), 40)}
        )
    return model


def shifts(draw: Random) -> Model:
    """A fortnight's rota: 5 of 10 nurses a day, none for over 8 days, and each paid by the day."""
    model, nurses, days, most = empty("BINARY"), range(10), range(14), 8
    model.add_linear_from({duty: draw.randint(1, 9) for duty in product(nurses, days)})
    for day in days:
        require_sum(model, (((nurse, day), 1) for nurse in nurses), 5, 30)
    for nurse in nurses:
        require_sum(model, [*(((nurse, day), 1) for day in days), *slack(nurse, most)], most, 10)
        model.add_quadratic_from({((nurse, day - 1), (nurse, day)): 3 for day in days[1:]})
    return model


def memories(draw: Random) -> Model:
    """Hopfield's network (1982), with more patterns than it can recall."""
    spins = range(200)
    patterns = [[draw.choice((-1, 1)) for _ in spins] for _ in range(100)]
    pairs = combinations(spins, 2)
    return ising({(i, j): -fmean(p[i] * p[j] for p in patterns) for i, j in pairs})


def parity(draw: Random) -> Model:
    """Equations on three bits modulo 2, each with a carry bit. A planted answer has energy 0."""
    model, planted = empty("BINARY"), [draw.randrange(2) for _ in range(100)]
    for equation in range(120):
        bits = draw.sample(range(len(planted)), 3)
        terms: Terms = [*((bit, 1) for bit in bits), (("carry", equation), -2)]
        require_sum(model, terms, sum(planted[bit] for bit in bits) % 2, 1)
    return model


HALVES: dict[str, tuple[Callable[[Random], Model], ...]] = {
    "tune": (
        *(chain, negligible, knapsack, colouring, scales, partition),
        *(lattice, magnet, independent, salesman, cover, portfolio, hubs),
    ),
    "held-out": (shifts, memories, parity),
}
FAMILIES = {family.__name__: family for half in HALVES.values() for family in half}


@cache
def model_of(name: str) -> Model:
    """With its variables numbered from 0."""
    return FAMILIES[name](Random(2027)).relabel_variables_as_integers()[0]
