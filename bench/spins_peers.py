"""The peers for spin problems: the annealers of dwave-samplers and OpenJij, on one thread.

A peer is charged for the processor time of its anneals alone. Building its model and choosing its
temperatures, both slow in Python, are left out.
"""

# mypy: allow-untyped-calls

import gzip
import os
import time
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

os.environ["OMP_NUM_THREADS"] = "1"  # read when OpenJij loads, and not meant for lehr

import dimod
import numpy as np
import openjij
from dwave.samplers import SimulatedAnnealingSampler
from dwave.samplers.sa.sampler import default_beta_range

del os.environ["OMP_NUM_THREADS"]

PEERS = ("dwave-samplers", "OpenJij")


@dataclass(frozen=True)
class Read:
    """The end of one anneal: the time since the first began, and the objective as lehr gives it."""

    seconds: float
    objective: float


class Model:
    """A Gset graph, a Biq Mac .sparse file, or dimod's COO with its vartype."""

    def __init__(self, path: Path, maximize: bool = False) -> None:
        with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
            header, entries = file.readline(), np.loadtxt(file, ndmin=2)
        coo, sparse = header.startswith("#"), path.suffix == ".sparse"
        i, j = entries[:, :2].T.astype(int) - (not coo)
        values, pair = entries[:, 2], i != j
        self.size = int(max(i.max(), j.max())) + 1 if coo else int(header.split()[0])
        cut = not (coo or sparse)
        self.sign = -1 if cut or maximize else 1  # the energy is the objective times this
        factor = 1 if coo else 2 if sparse else -0.5
        self.bqm: Any = dimod.BinaryQuadraticModel.from_numpy_vectors(
            np.bincount(i[~pair], values[~pair], self.size).astype(float),
            (i[pair], j[pair], factor * values[pair]),
            values.sum() / 2 if cut else 0,
            dimod.Vartype["BINARY" if sparse or "BINARY" in header else "SPIN"],
        ).change_vartype(dimod.Vartype.SPIN, inplace=False)
        self.bqm.scale(self.sign)

    @cached_property
    def betas(self) -> Any:
        return default_beta_range(self.bqm)

    @cached_property
    def for_openjij(self) -> Any:
        bqm = self.bqm
        return openjij.BinaryQuadraticModel(
            dict(bqm.linear), dict(bqm.quadratic), bqm.offset, "SPIN", sparse=True
        )

    def best(self, reads: list[Read]) -> Read:
        """The first of the best."""
        return min(reads, key=lambda read: round(self.sign * read.objective, 6))


def dwave(model: Model, reads: int, seed: int, **schedule: object) -> list[Read]:
    sampler: Any = SimulatedAnnealingSampler()
    ends: list[float] = []
    wall, cpu = time.perf_counter(), time.process_time()
    samples = sampler.sample(
        model.bqm,
        num_reads=reads,
        seed=seed,
        interrupt_function=lambda: ends.append(time.perf_counter()),
        **schedule,
    )
    share = (time.process_time() - cpu) / (time.perf_counter() - wall)
    start = wall + samples.info["timing"]["preprocessing_ns"] / 1e9
    return [
        Read(share * (end - start), model.sign * float(energy))
        for end, energy in zip(ends, samples.record.energy, strict=True)
    ]


def anneal(peer: str, model: Model, sweeps: int, reads: int, seed: int) -> list[Read]:
    """Independent anneals, one after another, at the peer's own temperatures."""
    if peer == "dwave-samplers":
        return dwave(model, reads, seed, num_sweeps=sweeps, beta_range=model.betas)
    bqm, wall, cpu = model.for_openjij, time.perf_counter(), time.process_time()
    samples = openjij.SASampler().sample(bqm, num_sweeps=sweeps, num_reads=reads, seed=seed)
    share = (time.process_time() - cpu) / (time.perf_counter() - wall)
    ends = accumulate(samples.info["list_exec_times"] / 1e6)
    return [
        Read(share * float(end), model.sign * float(energy))
        for end, energy in zip(ends, samples.record.energy, strict=True)
    ]


def sweep_seconds(peer: str, model: Model) -> float:
    """The time of a sweep in a long anneal, from probes that take about a second in all."""
    sweeps = 20
    while True:
        first, second = anneal(peer, model, sweeps, 2, 1)
        if second.seconds - first.seconds > 0.15:
            return (second.seconds - first.seconds) / sweeps
        sweeps *= 3


def within(peer: str, model: Model, seconds: float, anneals: int, seed: int) -> Read:
    """The best of this many equal anneals that together take about `seconds`."""
    sweeps = max(1, round(seconds / anneals / sweep_seconds(peer, model)))
    return model.best(anneal(peer, model, sweeps, anneals, seed))


def dwave_rate(model: Model, temperatures: list[float], sweeps: int, seed: int) -> float:
    """Attempts a second of dwave-samplers, with `sweeps` sweeps at each temperature in turn."""
    first, second = dwave(
        model,
        2,
        seed,
        beta_schedule_type="custom",
        beta_schedule=[1 / temperature for temperature in temperatures],
        num_sweeps_per_beta=sweeps,
    )
    # The first read also pays for laying out the graph.
    return model.size * sweeps * len(temperatures) / (second.seconds - first.seconds)
