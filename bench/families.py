"""Sampler and lehr.qubo against dwave-samplers' defaults, on sixteen generated families.

--only takes families, "tune" and "held-out". Tune lehr on those of "tune" alone. --seconds and
--set apply to lehr.qubo.
"""

import sys
import time
from collections.abc import Iterator
from importlib.metadata import version
from statistics import fmean
from typing import Any

import scipy.sparse
from builds import remembered
from common import BUILD, Bench, main
from dwave.samplers import SimulatedAnnealingSampler
from families_models import HALVES, model_of
from verdicts import judged, tally

sys.path.insert(0, str(BUILD / "src/python"))
import lehr

READS = 128
DEFAULT_SWEEPS = 1000


def rows(bench: Bench) -> Iterator[tuple[str, str]]:
    return bench.chosen_halves({half: [f.__name__ for f in HALVES[half]] for half in HALVES})


def peer_reads(name: str, sweeps: int, seed: int) -> dict[str, Any]:
    """The energies of its reads, and the CPU seconds of the call."""
    model = model_of(name)

    def sample() -> dict[str, Any]:
        peer = SimulatedAnnealingSampler()  # type: ignore[no-untyped-call, unused-ignore]
        began = time.process_time()
        found = peer.sample(model, num_reads=READS, num_sweeps=sweeps, seed=seed)
        return {"seconds": time.process_time() - began, "energies": found.record.energy.tolist()}

    coefficients = [*model.linear.values(), *model.quadratic.values()]
    return remembered((version("dwave-samplers"), coefficients, READS, sweeps, seed), sample)


def lehr_reads(name: str, sweeps: int, seeds: range) -> list[float]:
    sample, model = lehr.Sampler().sample, model_of(name)
    sets = (sample(model, num_reads=READS, num_sweeps=sweeps, seed=s, threads=1) for s in seeds)
    return [energy for found in sets for energy in found.record.energy.tolist()]


def sampler(bench: Bench) -> None:
    table = bench.table(
        f"Sampler: the mean energy of a read at equal sweeps, with {READS} reads for each seed",
        *("half", "family", "sweeps", "lehr", "dwave-samplers", "verdict"),
        *((bench.against.name, "verdict") if bench.against else ()),
    )
    seeds = bench.seeds(4)
    for half, name in rows(bench):
        for sweeps in (100, DEFAULT_SWEEPS):
            others = [[e for seed in seeds for e in peer_reads(name, sweeps, seed)["energies"]]]
            if bench.against:
                others.append(bench.against.call(lehr_reads, name, sweeps, seeds))
            table.add(half, name, sweeps, *judged(lehr_reads(name, sweeps, seeds), *others))
    tally(bench, table, 1, 2)


def lehr_best(name: str, seconds: float, seeds: range, given: dict[str, str]) -> list[float]:
    binary = model_of(name).change_vartype("BINARY", inplace=False)
    size = binary.num_variables
    linear, (first, second, values), offset = binary.to_numpy_vectors(range(size))
    matrix = scipy.sparse.coo_array((values, (first, second)), shape=(size, size))
    options: dict[str, Any] = {"time": seconds or None, "threads": 1, "offset": offset}
    options.update(given)
    return [lehr.qubo(matrix, linear, seed=seed, **options).objective for seed in seeds]


def qubo(bench: Bench) -> None:
    table = bench.table(
        f"lehr.qubo on one thread, against the best of {READS} reads in ten times as long",
        *("half", "family", "lehr, ms", "lehr", "dwave-samplers", "verdict"),
        *((bench.against.name, "verdict") if bench.against else ()),
    )
    seeds = bench.seeds(10)
    for half, name in rows(bench):
        calls = [peer_reads(name, DEFAULT_SWEEPS, seed) for seed in seeds]
        for seconds in bench.budgets(fmean(call["seconds"] for call in calls) / 10):
            others = [[min(call["energies"]) for call in calls]]
            task = name, seconds, seeds, bench.options
            if bench.against:
                others.append(bench.against.call(lehr_best, *task))
            table.add(half, name, 1e3 * seconds, *judged(lehr_best(*task), *others))
    tally(bench, table, 1)


if __name__ == "__main__":
    main({"sampler": sampler, "qubo": qubo}, comparing=["sampler", "qubo"])
