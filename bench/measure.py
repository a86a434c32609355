"""Measurements: whether errors are honest, and the CPU time against peapods. One thread."""

import json
import os
import subprocess
import time
from typing import Any

import numpy as np
from common import LEHR, Bench, Skipped, lehr, main, spread
from measure_exact import Averages, Floats, Spins, enumerated, lattice, signs, torus, with_fields

CRITICAL = 2.269185


def listed(temperatures: Any) -> str:
    return ",".join(map(str, temperatures))


def repeated(system: Spins, temperatures: Any, flags: str, runs: int) -> list[dict[str, Any]]:
    """A result for each of `runs` seeds."""
    command = f"ising --temperatures {listed(temperatures)} {flags} --repeat {runs} --seed 1"
    output = subprocess.check_output(
        [LEHR, *command.split(), "--threads=1", "--json", system.file()]
    )
    return [json.loads(line) for line in output.splitlines()]


def add_coverage(table: Any, name: str, results: list[dict[str, Any]], exact: Averages) -> None:
    def column(key: str) -> Floats:
        return np.array([result["ladder"][key] for result in results], dtype=float)

    shares, given = {}, []
    for key in exact.keys() & results[0]["ladder"].keys():
        errors = column(f"{key}_error")
        within = abs(column(key) - exact[key]) <= 2 * errors
        shares[key] = 100 * within.sum() / max(1, np.isfinite(errors).sum())
        given.append(100 * np.isfinite(errors).mean())
    lowest, highest = min(shares, key=shares.__getitem__), max(shares, key=shares.__getitem__)
    table.add(
        name,
        f"{shares[lowest]:.1f} ({lowest})",
        f"{shares[highest]:.1f} ({highest})",
        float(np.mean(given)),
        float(100 * column("equilibrated").mean()),
    )


def coverage(bench: Bench) -> None:
    table = bench.table(
        "Per cent of true values within two errors",
        *("case", "lowest", "highest", "errors given", "equilibrated"),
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
    for name in bench.chosen(cases):
        system, temperatures = systems[name.split("-")[0]]
        if name.startswith("torus"):
            exact = torus(round(system.sites**0.5), temperatures)
        else:
            exact = enumerated(system, temperatures)
        results = repeated(system, temperatures, cases[name], len(bench.seeds(200)))
        add_coverage(table, name, results, exact)


def peapods_run(bonds: Floats, temperatures: Any, sweeps: int, **moves: Any) -> tuple[Any, float]:
    """A model with two replicas after sampling, and the CPU time of that."""
    os.environ["RAYON_NUM_THREADS"] = "1"
    try:
        from peapods import Ising  # type: ignore[import-untyped,import-not-found,unused-ignore]
    except ImportError as error:
        raise Skipped("peapods is not installed") from error
    model = Ising(bonds.shape[:-1], bonds, np.array(temperatures), n_replicas=2)
    began = time.process_time()
    model.sample(sweeps, sequential=True, warmup_ratio=0.2, **moves)
    return model, time.process_time() - began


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
        ours = spread(1e9 * result["seconds"] / result["steps"] for result in results)
        sweeps = 20_000_000 // attempts
        theirs = (
            1e9 * peapods_run(bonds, temperatures, sweeps, pt_interval=1)[1] / sweeps / attempts
        )
        table.add(side, ours, theirs, theirs / ours.median)


def efficiency(bench: Bench) -> None:
    """Variances come from the scatter of independent runs, so neither code's errors are trusted."""
    table = bench.table(
        "CPU time for a given error at the coldest temperature, as a multiple of lehr's",
        *("case", "peapods' moves", "energy", "order parameter squared"),
    )
    overlap = {"pt_interval": 1, "overlap_cluster_update_interval": 1}
    cases: dict[str, tuple[Floats, Any, str, int, dict[str, dict[str, Any]]]] = {
        "ferromagnet32": (
            *(np.ones((32, 32, 2)), [CRITICAL], "m2", 4000),
            {
                mode: {"cluster_update_interval": 1, "cluster_mode": mode}
                for mode in ("wolff", "sw")
            },
        ),
        "glass32": (
            *(signs(32, 2, 1), np.geomspace(0.5, 1.6, 16), "q2", 4000),
            {
                mode: {**overlap, "overlap_cluster_build_mode": mode}
                for mode in ("houdayer", "jorg")
            },
        ),
    }
    runs = len(bench.seeds(24))
    for name in bench.chosen(cases):
        bonds, temperatures, order, sweeps, peers = cases[name]
        system = lattice(name, bonds)
        results = repeated(system, temperatures, f"--measure --sweeps {5 * sweeps}", runs)
        values = [[result["ladder"][key][0] for key in ("energy", order)] for result in results]
        ours = np.var(values, axis=0) * np.mean([result["seconds"] for result in results])
        for label, moves in peers.items():
            values, seconds = [], 0.0
            for _ in range(runs):
                model, used = peapods_run(bonds, temperatures, sweeps, **moves)
                squared = model.mags2 if order == "m2" else model.overlap2
                values.append([system.sites * model.energies_avg[0], squared[0]])
                seconds += used / runs
            table.add(name, label, *(np.var(values, axis=0) * seconds / ours).tolist())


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
    main({"coverage": coverage, "speed": speed, "efficiency": efficiency, "workers": workers})
