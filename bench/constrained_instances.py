"""Generated models with constraints. Given a folder, this writes them there as files."""

import itertools
import math
import random
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

Polynomial = dict[tuple[str, ...], float]  # from a product of variables to its coefficient


@dataclass
class Row:
    terms: Polynomial
    lower: float = -math.inf
    upper: float = math.inf


@dataclass
class Model:
    """All its variables are binary."""

    objective: Polynomial
    rows: list[Row] = field(default_factory=list)
    maximize: bool = False

    def variables(self) -> list[str]:
        sums = [self.objective, *(row.terms for row in self.rows)]
        return list(dict.fromkeys(name for terms in sums for term in terms for name in term))

    def write_lp(self, path: Path) -> Path:
        lines = ["Maximize" if self.maximize else "Minimize", *lp_terms(self.objective)]
        lines.append("Subject To")
        for row in self.rows:
            sides = (
                {"=": row.lower} if row.lower == row.upper else {">=": row.lower, "<=": row.upper}
            )
            for relation, side in sides.items():
                if math.isfinite(side):
                    lines.append(f" {' '.join(lp_terms(row.terms))} {relation} {side:.17g}")
        path.write_text("\n".join([*lines, "Binaries", *self.variables(), "End", ""]))
        return path


def lp_terms(terms: Polynomial) -> Iterator[str]:
    """Only the objective may be quadratic, since the brackets are halved."""
    yield from (f"{c:+.17g} {' * '.join(term)}" for term, c in terms.items() if len(term) != 2)
    pairs = [f"{2 * c:+.17g} {' * '.join(term)}" for term, c in terms.items() if len(term) == 2]
    if pairs:
        yield from ("+ [", *pairs, "] / 2")


def count(names: Iterable[str], lower: float = -math.inf, upper: float = math.inf) -> Row:
    return Row({(name,): 1 for name in names}, lower, upper)


def roster(seed: int = 1) -> Model:
    """30 nurses for 28 days of 3 shifts, at a cost from 0 to 9 for each."""
    rng = random.Random(seed)
    nurses, days, shifts, needed, night = range(30), range(28), range(3), (8, 7, 5), 2
    x = {key: "x_{}_{}_{}".format(*key) for key in itertools.product(nurses, days, shifts)}
    model = Model({(name,): rng.randrange(10) for name in x.values()})
    for day, shift in itertools.product(days, shifts):
        model.rows.append(count((x[n, day, shift] for n in nurses), needed[shift], needed[shift]))
    for nurse in nurses:
        model.rows.append(count((x[nurse, d, s] for d in days for s in shifts), 18, 19))
        model.rows.append(count((x[nurse, d, night] for d in days), upper=6))
        for day in days:
            model.rows.append(count((x[nurse, day, s] for s in shifts), upper=1))
        for day in days[:-5]:
            stretch = (x[nurse, d, s] for d in days[day : day + 6] for s in shifts)
            model.rows.append(count(stretch, upper=5))
        for day in days[:-1]:
            model.rows.append(count((x[nurse, day, night], x[nurse, day + 1, 0]), upper=1))
    return model


def portfolio(seed: int = 1, assets: int = 400, held: int = 40) -> Model:
    """Risk less return, where risk comes from ten common factors and each asset's own."""
    rng = np.random.default_rng(seed)
    loadings = rng.normal(0.3, 1, (assets, 10))
    covariance = np.rint(10 * (loadings @ loadings.T + np.diag(rng.uniform(1, 5, assets))))
    returns = rng.integers(0, 300, assets)
    x = [f"x{i}" for i in range(assets)]
    objective: Polynomial = {(x[i],): covariance[i, i] - returns[i] for i in range(assets)}
    for i, j in itertools.combinations(range(assets), 2):
        objective[x[i], x[j]] = 2 * covariance[i, j]
    return Model(objective, [count(x, held, held)])


def bisection(seed: int = 1, nodes: int = 1000, degree: float = 10) -> Model:
    """The least cut into equal halves of a geometric graph (Johnson et al. 1989)."""
    points = np.random.default_rng(seed).random((nodes, 2))
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    x = [f"x{i}" for i in range(nodes)]
    objective: Polynomial = {(name,): 0 for name in x}
    for i, j in np.argwhere(np.triu(distances < math.sqrt(degree / (math.pi * nodes)), 1)):
        objective[x[i],] += 1
        objective[x[j],] += 1
        objective[x[i], x[j]] = -2
    return Model(objective, [count(x, nodes // 2, nodes // 2)])


def three_clauses(seed: int = 1, variables: int = 300, clauses: int = 1500) -> list[list[int]]:
    rng = random.Random(seed)
    return [
        [rng.choice((-1, 1)) * variable for variable in rng.sample(range(1, variables + 1), 3)]
        for _ in range(clauses)
    ]


def write_wcnf(clauses: list[list[int]], path: Path) -> Path:
    path.write_text("".join(f"1 {' '.join(map(str, clause))} 0\n" for clause in clauses))
    return path


def low_autocorrelation(bits: int = 40) -> Model:
    """The sum of a sequence's squared autocorrelations, with each sign written as 1 - 2 x."""
    spins: Counter[tuple[int, ...]] = Counter()
    for lag in range(1, bits):
        for i, j in itertools.product(range(bits - lag), repeat=2):
            spins[tuple(sorted({i, i + lag} ^ {j, j + lag}))] += 1
    objective: Polynomial = {(f"x{i}",): 0 for i in range(bits)}
    for product, coefficient in spins.items():
        for size in range(len(product) + 1):
            for subset in itertools.combinations(product, size):
                term = tuple(f"x{i}" for i in subset)
                objective[term] = objective.get(term, 0) + coefficient * (-2) ** size
    return Model(objective)


def write_covering(path: Path, variables: int, seed: int = 1) -> Path:
    """Set covering with ten entries for each variable, in rows of 20."""
    rng = np.random.default_rng(seed)
    with path.open("w") as file:
        file.write("Minimize\n")
        file.writelines(f" +{c} x{i}\n" for i, c in enumerate(rng.integers(1, 100, variables)))
        file.write("Subject To\n")
        for row in rng.integers(0, variables, (variables // 2, 20)):
            file.write(f" x{' + x'.join(map(str, row.tolist()))} >= 1\n")
        file.write("Binaries\n")
        file.writelines(f" x{i}\n" for i in range(variables))
        file.write("End\n")
    return path


GENERATED: dict[str, Callable[[], Model]] = {
    "roster": roster,
    "portfolio": portfolio,
    "bisection": bisection,
}

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    for name, generate in (GENERATED | {"labs40": low_autocorrelation}).items():
        generate().write_lp(folder / f"{name}.lp")
    write_wcnf(three_clauses(), folder / "max3sat.wcnf")
