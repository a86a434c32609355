"""Networks: puzzles learnt exactly, and scores on held-out rows, beside scikit-learn."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import subprocess
import time
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from against import Outcome, Row, compare
from common import LEHR, Bench, data, lehr, main, scratch, spread
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import accuracy_score, r2_score
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

CLASSIFICATIONS = ["iris", "wine", "breast_cancer", "digits"]
REGRESSIONS = ["diabetes"]

warnings.simplefilter("ignore", ConvergenceWarning)


def parity() -> Any:
    bits = np.arange(256)[:, None] >> np.arange(8) & 1
    return np.c_[bits, bits.sum(axis=1) % 2]


def spirals() -> Any:
    """Lang and Witbrock's 194 points."""
    place = np.arange(97)
    angle, radius = place * np.pi / 16, 6.5 * (104 - place) / 104
    arm = np.c_[radius * np.sin(angle), radius * np.cos(angle)]
    return np.r_[np.c_[arm, np.ones(97)], np.c_[-arm, np.zeros(97)]]


# Each one's rows, and the hidden units that it gets.
PUZZLES = {"parity": (parity(), 16), "spirals": (spirals(), 32)}


def split_table(name: str) -> tuple[Any, Any]:
    """The rows to train on, and every fourth row to test on."""
    rows = np.loadtxt(data(f"tables/{name}.csv"), delimiter=",", skiprows=1)
    held = np.arange(len(rows)) % 4 == 3
    return rows[~held], rows[held]


def saved(name: str, rows: Any) -> Path:
    np.savetxt(scratch() / name, rows, "%.10g", ",")
    return scratch() / name


def lehr_predictions(train: Any, test: Any, *flags: object) -> Any:
    network = scratch() / "network.json"
    lehr("train", saved("train.csv", train), "--holdout", 0, *flags, "--output", network)
    output = subprocess.check_output([LEHR, "predict", network, saved("test.csv", test)])
    return np.array(output.split()[1:], dtype=float)


def peer_predictions(train: Any, test: Any, network: Any) -> tuple[Any, float]:
    """Predictions from standardised columns, and the seconds that training took."""
    labels = train[:, -1]
    mean, scale = (labels.mean(), labels.std()) if isinstance(network, MLPRegressor) else (0, 1)
    began = time.process_time()
    model = make_pipeline(StandardScaler(), network).fit(train[:, :-1], (labels - mean) / scale)
    seconds = time.process_time() - began
    return mean + scale * model.predict(test[:, :-1]), seconds


def puzzles(bench: Bench) -> None:
    table = bench.table(
        "Seeds that learn every row, on one thread",
        *("puzzle", "lehr, 1 s", "0.1 s", "0.01 s", "scikit-learn", "its seconds"),
    )
    for name in bench.chosen(PUZZLES):
        (rows, hidden), seeds, cells = PUZZLES[name], bench.seeds(10), []
        for seconds in (1, 0.1, 0.01):
            flags = ("--hidden", hidden, "--threads", 1, "--time", seconds)
            cells.append([lehr_predictions(rows, rows, *flags, "--seed", seed) for seed in seeds])
        peers = (
            MLPClassifier((hidden,), "tanh", solver="lbfgs", max_iter=2000, random_state=seed)
            for seed in seeds
        )
        answers, times = zip(*(peer_predictions(rows, rows, peer) for peer in peers), strict=True)
        exact = (sum((a == rows[:, -1]).all() for a in cell) for cell in (*cells, answers))
        table.add(name, *(f"{count} of {len(seeds)}" for count in exact), spread(times))


def tables(bench: Bench) -> None:
    table = bench.table(
        "Accuracy or R^2 on every fourth row, in %, with 16 hidden units",
        *("table", "lehr, 10 s", "lehr, 0.1 s", "L-BFGS", "its seconds", "Adam", "its seconds"),
    )
    for name in bench.chosen([*CLASSIFICATIONS, *REGRESSIONS]):
        (train, test), seeds, cells = split_table(name), bench.seeds(3), []
        kind, score = (
            (MLPClassifier, accuracy_score) if name in CLASSIFICATIONS else (MLPRegressor, r2_score)
        )
        for seconds in (10, 0.1):
            flags = ("--threads", 2, "--time", seconds)
            ours = (lehr_predictions(train, test, *flags, "--seed", seed) for seed in seeds)
            cells.append(spread(100 * score(test[:, -1], answer) for answer in ours))
        for solver in ("lbfgs", "adam"):
            peers = (
                kind(hidden_layer_sizes=(16,), solver=solver, max_iter=1000, random_state=seed)
                for seed in seeds
            )
            runs = [peer_predictions(train, test, peer) for peer in peers]
            cells.append(spread(100 * score(test[:, -1], answer) for answer, _ in runs))
            cells.append(spread(seconds for _, seconds in runs))
        table.add(name, *cells)


def held_out_score(name: str, flags: list[str]) -> Outcome:
    """A puzzle is scored on the rows that it was trained on."""
    if name in PUZZLES:
        train, hidden = PUZZLES[name]
        test, flags = train, [f"--hidden={hidden}", *flags]
    else:
        train, test = split_table(name)
    score = r2_score if name in REGRESSIONS else accuracy_score
    began = time.perf_counter()
    predictions = lehr_predictions(train, test, *flags)
    seconds = time.perf_counter() - began
    return Outcome(100 * score(test[:, -1], predictions), seconds, maximize=True)


def against(bench: Bench) -> None:
    names = bench.chosen([*PUZZLES, *CLASSIFICATIONS, *REGRESSIONS])
    rows = (Row(name, partial(held_out_score, name), 0.3) for name in names)
    compare(bench, "Accuracy or R^2 in %", rows)


if __name__ == "__main__":
    sections = (puzzles, tables, against)
    main({section.__name__: section for section in sections}, comparing=["against"])
