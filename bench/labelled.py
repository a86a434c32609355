"""What labels cost in Python: a model of a million terms in each form that people hold it in."""

import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import dimod
import networkx as nx
import numpy as np
import pandas as pd
import scipy.sparse
from common import BUILD, Bench, main
from workloads import SEED

sys.path.insert(0, str(BUILD / "src/python"))
import lehr

VARIABLES, TERMS = 100_000, 1_000_000


def forms(matrix: Any) -> Iterator[tuple[str, Callable[[], Any]]]:
    """Each form's name, and its maker. The labels are text."""
    names = np.array([f"x{i}" for i in range(VARIABLES)], object)
    columns = {"source": names[matrix.row], "target": names[matrix.col], "weight": matrix.data}

    def rows() -> list[Any]:
        return list(zip(*(column.tolist() for column in columns.values()), strict=True))

    def terms() -> dict[Any, float]:
        return {(u, v): weight for u, v, weight in rows()}

    def graph() -> Any:
        made: Any = nx.Graph()
        made.add_weighted_edges_from(rows())
        return made

    def model() -> Any:
        pairs = matrix.row, matrix.col, matrix.data
        return dimod.BQM.from_numpy_vectors(
            np.zeros(VARIABLES), pairs, 0, dimod.BINARY, variable_order=names.tolist()
        )

    yield "dimod BQM", model
    yield "dict", terms
    yield "rows", rows
    yield "DataFrame", lambda: pd.DataFrame(columns)
    yield "networkx graph", graph


def seconds_of(model: Any) -> float:
    began = time.process_time()
    lehr.qubo(model, sweeps=1, chains=1, threads=1, seed=1)
    return time.process_time() - began


def labelled(bench: Bench) -> None:
    table = bench.table(
        "lehr.qubo for one sweep of a million terms with labels of text: the least CPU time",
        *("given as", "s", "s more than a sparse matrix"),
    )
    random = np.random.default_rng(SEED)
    ends = np.sort(random.integers(0, VARIABLES, (2, TERMS)), axis=0)
    weights = random.normal(size=TERMS)
    matrix = scipy.sparse.coo_array((weights, (ends[0], ends[1])), (VARIABLES, VARIABLES))
    matrix.sum_duplicates()
    for name, make in forms(matrix):
        if bench.chosen([name]):
            model = make()
            runs = [(seconds_of(model), seconds_of(matrix)) for _ in bench.seeds(3)]
            own, plain = np.min(runs, axis=0).tolist()
            table.add(name, own, own - plain)


if __name__ == "__main__":
    main({"labelled": labelled})
