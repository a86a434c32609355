"""Measurements: whether errors are honest, and the CPU time against peapods."""

import json
import os
import re
import resource
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from common import BUILD, LEHR, ROOT, Bench, Skipped, lehr, main, scratch, spread
from measure_exact import Averages, Floats, Spins, enumerated, lattice, signs, torus, with_fields

CRITICAL = 2.269185
# L, quantity, value and error, from 3,840 samples.
PUBLISHED = [
    (4, "xi / L", 0.6205, 0.0038),
    (4, "Binder ratio", 1.4924, 0.0055),
    (6, "xi / L", 0.6362, 0.0033),
    (6, "Binder ratio", 1.4859, 0.0046),
]


def listed(temperatures: Any) -> str:
    return ",".join(map(str, temperatures))


def childrens_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def repeated(system: Spins, temperatures: Any, flags: str, runs: int) -> list[dict[str, Any]]:
    """A result for each of `runs` seeds, with their mean CPU time as `cpu`."""
    command = f"ising --temperatures {listed(temperatures)} {flags} --repeat {runs} --seed 1"
    arguments = [str(LEHR), *command.split(), "--threads=1", "--json", str(system.file())]
    began = childrens_cpu()
    output = subprocess.check_output(arguments)
    cpu = (childrens_cpu() - began) / runs
    return [{**json.loads(line), "cpu": cpu} for line in output.splitlines()]


def coverage_row(results: list[dict[str, Any]], exact: Averages) -> tuple[object, ...]:
    def column(key: str) -> Floats:
        return np.array([result["ladder"][key] for result in results], dtype=float)

    temperatures = results[0]["ladder"]["temperature"]
    shares, given, critical = {}, [], []
    for key in sorted(exact.keys() & results[0]["ladder"].keys()):
        errors = column(f"{key}_error")
        within = abs(column(key) - exact[key]) <= 2 * errors
        shares[key] = 100 * within.sum() / max(1, np.isfinite(errors).sum())
        given.append(100 * np.isfinite(errors).mean())
        if CRITICAL in temperatures:
            at = temperatures.index(CRITICAL)
            critical.append(100 * within[:, at].sum() / np.isfinite(errors[:, at]).sum())
    extremes = (pick(shares, key=shares.__getitem__) for pick in (min, max))
    return (
        *(f"{shares[key]:.1f} ({key})" for key in extremes),
        f"{min(critical):.1f} to {max(critical):.1f}" if critical else "",
        float(np.mean(given)),
        float(100 * column("equilibrated").mean()),
    )


def coverage(bench: Bench) -> None:
    table = bench.table(
        "Per cent of true values within two errors",
        *("case", "lowest", "highest", "at the transition", "errors given", "equilibrated"),
    )
    population, ladder = "--measure --exchange population --sweeps 200", "--measure --sweeps"
    near_critical = [2.1, 2.2, CRITICAL, 2.35, 2.5]
    systems = {
        "glass16": (lattice("glass16", signs(4, 2, 1)), [0.7, 1.0, 1.5, 2.5]),
        "fields20": (with_fields("fields20", 20, 0, 2), [0.8, 1.1, 1.6, 2.5, 4.0]),
        "wide14": (with_fields("wide14", 14, 4, 3), [0.25 * 2**k for k in range(10)]),
        "torus16": (lattice("torus16", np.ones((16, 16, 2))), near_critical),
        "torus64": (lattice("torus64", np.ones((64, 64, 2))), [2.23, 2.25, CRITICAL, 2.29, 2.31]),
    }
    cases = {
        **{f"{name}-ladder": f"{ladder} 4000" for name in list(systems)[:4]},
        **{f"{name}-population": population for name in list(systems)[:4]},
        "fields20-one-pair": f"{ladder} 20000 --chains 10",
        "torus16-one-pair": f"{ladder} 4000 --chains 10",
        "torus16-no-clusters": f"{ladder} 20000 --chains 10 --moves plain",
        "torus16-tempering": "--exchange tempering --sweeps 20000",
        "torus64-ladder": f"{ladder} 2000",
        "torus64-tempering": "--exchange tempering --sweeps 5000",
    }
    names = bench.chosen(cases)
    exact = {}
    for kind in {name.split("-")[0] for name in names}:
        system, temperatures = systems[kind]
        if kind.startswith("torus"):
            exact[kind] = torus(round(system.sites**0.5), temperatures)
        else:
            exact[kind] = enumerated(system, temperatures)

    def row(name: str) -> tuple[object, ...]:
        kind = name.split("-")[0]
        system, temperatures = systems[kind]
        own = replace(system, name=name)  # so that each case has a file of its own
        results = repeated(own, temperatures, cases[name], len(bench.seeds(200)))
        return name, *coverage_row(results, exact[kind])

    scratch()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for cells in pool.map(row, names):
            table.add(*cells)


def glass(bench: Bench) -> None:
    """Runs the manual's example; --repeats is its number of samples."""
    table = bench.table(
        "The 3D +-J glass at T = 1.1",
        *("L", "quantity", "lehr", "published by peapods", "difference, in errors"),
    )
    command = [sys.executable, f"{ROOT}/docs/examples/glass.py", str(len(bench.seeds(3840)))]
    environment = {**os.environ, "PYTHONPATH": str(BUILD / "src/python")}
    output = subprocess.check_output(command, cwd=scratch(), env=environment, text=True)
    found = np.array(re.findall(r"(\S+) \+- ([\d.]+)", output), dtype=float).tolist()
    for (side, name, *theirs), ours in zip(PUBLISHED, found, strict=True):
        shown = (f"{value:.4f} ± {error:.4f}" for value, error in (ours, theirs))
        difference = np.subtract(ours, theirs)[0] / np.hypot(ours[1], theirs[1])
        table.add(side, name, *shown, f"{difference:+.1f}")


def peapods_model(bonds: Floats, temperatures: Any) -> Any:
    os.environ["RAYON_NUM_THREADS"] = "1"
    try:
        from peapods import Ising  # type: ignore[import-untyped,import-not-found,unused-ignore]
    except ImportError as error:
        raise Skipped("peapods is not installed") from error
    return Ising(bonds.shape[:-1], bonds, np.array(temperatures), n_replicas=2)


def peapods_seconds(model: Any, sweeps: int, **moves: Any) -> float:
    """The CPU time of so many more sweeps, all of which are measured."""
    began = time.process_time()
    model.sample(sweeps, sequential=True, warmup_ratio=0.0, **moves)
    return time.process_time() - began


def speed(bench: Bench) -> None:
    table = bench.table(
        "Nanoseconds an attempt: 3D +-J, 32 temperatures, two copies, all measured each sweep",
        *("L", "lehr", "peapods", "ratio"),
    )
    temperatures = np.linspace(1, 2, 32)
    for side in map(int, bench.chosen(["6", "8", "10", "12"])):
        bonds, attempts = signs(side, 3, side), 64 * side**3
        flags = f"--measure --interval 1 --sweeps {2e9 // attempts}"
        results = repeated(lattice("glass", bonds), temperatures, flags, len(bench.seeds(3)))
        ours = spread(1e9 * result["cpu"] / result["steps"] for result in results)
        sweeps = 20_000_000 // attempts
        seconds = peapods_seconds(peapods_model(bonds, temperatures), sweeps, pt_interval=1)
        theirs = 1e9 * seconds / sweeps / attempts
        table.add(side, ours, theirs, theirs / ours.median)


@dataclass
class Contest:
    """A system, and the runs that each code makes on it: how many, and of how many sweeps."""

    bonds: Floats
    temperatures: Any
    order: str
    ours: tuple[int, int]
    theirs: tuple[int, int]
    moves: dict[str, dict[str, Any]]  # of peapods; the first also brings it to equilibrium


def contests() -> dict[str, Contest]:
    single = {"cluster_update_interval": 1}
    paired = {"pt_interval": 1, "overlap_cluster_update_interval": 1}
    ferromagnet = {mode: {**single, "cluster_mode": mode} for mode in ("wolff", "sw")}
    overlap = {
        mode: {**paired, "overlap_cluster_build_mode": mode, "overlap_cluster_mode": flips}
        for mode, flips in {"cmr": "sw", "houdayer": "wolff", "jorg": "wolff"}.items()
    }
    ladder = np.geomspace(0.5, 1.6, 16)
    return {
        "ferromagnet32": Contest(
            np.ones((32, 32, 2)), [CRITICAL], "m2", (150, 2000), (200, 200), ferromagnet
        ),
        "glass32": Contest(signs(32, 2, 1), ladder, "q2", (40, 15_000), (20, 600), overlap),
    }


def efficiency(bench: Bench) -> None:
    """Variances come from the scatter of runs, so neither code's errors are trusted. peapods has no
    seed, so its runs follow one another: they pay no burn-in, and scatter too little if anything.
    """
    table = bench.table(
        "peapods' CPU time for a given error at the coldest temperature, as a multiple of lehr's",
        *("case", "peapods' moves", "energy", "m2 or q2", "mean energy: lehr", "peapods"),
    )
    for name in bench.chosen(contests()):
        case = contests()[name]
        system = lattice(name, case.bonds)
        runs, sweeps = case.ours
        flags = f"--measure --sweeps {sweeps}"
        results = repeated(system, case.temperatures, flags, len(bench.seeds(runs)))
        ours = [[result["ladder"][key][0] for key in ("energy", case.order)] for result in results]
        our_cost = np.var(ours, axis=0, ddof=1) * results[0]["cpu"]
        runs, sweeps = len(bench.seeds(case.theirs[0])), case.theirs[1]
        model = peapods_model(case.bonds, case.temperatures)
        peapods_seconds(model, runs * sweeps // 2, **next(iter(case.moves.values())))
        for label, moves in case.moves.items():
            theirs, seconds = [], 0.0
            for _ in range(runs):
                seconds += peapods_seconds(model, sweeps, **moves) / runs
                squared = model.mags2 if case.order == "m2" else model.overlap2
                theirs.append([-system.sites * model.energies_avg[0], squared[0]])
            ratios = np.var(theirs, axis=0, ddof=1) * seconds / our_cost
            means = (f"{np.mean(values, axis=0)[0]:.1f}" for values in (ours, theirs))
            table.add(name, label, *ratios.tolist(), *means)


def workers(bench: Bench) -> None:
    table = bench.table(
        "The 16 x 16 torus by the clock, with made-up workers that each get the same CPU time",
        *("run", "workers", "rungs", "copies", "mean error", "worst deviation", "equilibrium"),
    )
    path = lattice("torus16", np.ones((16, 16, 2))).file()
    for flag in ("--exchange=tempering", "--measure"):
        for threads in (2, 16, 128):
            flags = f"{flag} --hot 3 --cold 2 --threads {threads} --time {0.15 * threads}"
            ladder = lehr("ising", path, *flags.split())["ladder"]
            errors = np.array(ladder["energy_error"], dtype=float)
            off = abs(ladder["energy"] - torus(16, ladder["temperature"])["energy"]) / errors
            sizes = (threads, len(errors), ladder["copies"])
            table.add(flag, *sizes, np.nanmean(errors), np.nanmax(off), ladder["equilibrium"])


if __name__ == "__main__":
    main({part.__name__: part for part in (coverage, glass, speed, efficiency, workers)})
