"""Models with constraints: lehr solve beside CP-SAT, HiGHS, Local-MIP and OpenJij.

--only takes files and families. Every peer's answer is checked by lehr score.
"""

import csv
import itertools
import json
import math
import os
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

import constrained_instances as generate
from common import LEHR, Bench, data, lehr, main, scratch, spread

SECONDS, THREADS, SEEDS = 10, 2, 3
PEERS = ("CP-SAT", "HiGHS", "Local-MIP")
NO_ANSWER = 100.0  # the gap of a run that is not feasible


def seconds_of(bench: Bench) -> float:
    return bench.budgets(SECONDS)[0]


def arguments_for(bench: Bench, path: Path, seed: int) -> tuple[object, ...]:
    settings = (f"--{name}={value}" for name, value in bench.options.items())
    budget = ("--time", seconds_of(bench), "--threads", THREADS, "--seed", seed)
    return "solve", path, *budget, *settings


def solve(bench: Bench, path: Path, seed: int, *flags: object) -> dict[str, Any]:
    return lehr(*arguments_for(bench, path, seed), *flags)


def value_of(result: dict[str, Any]) -> float:
    return float(result["objective"]) if result["feasible"] else math.nan


def score(path: Path, answer: Path) -> float:
    done = subprocess.run(
        [LEHR, "score", "solve", path, answer, "--json"], capture_output=True, check=False
    )
    if done.returncode not in (0, 3):
        raise RuntimeError(done.stderr.decode())
    return value_of(json.loads(done.stdout))


def run_peer(peer: str, path: Path, seconds: float, seed: int, output: Path) -> bool:
    """Whether it wrote the output."""
    output.unlink(missing_ok=True)
    script = Path(__file__).with_name("constrained_peers.py")
    arguments = map(str, (script, peer, path, seconds, seed, output))
    subprocess.run([sys.executable, *arguments], stdout=subprocess.DEVNULL, check=True)
    return output.exists()


@cache
def as_linear_mps(path: Path) -> Path | None:
    output = scratch() / f"{path.name}.mps"
    linear = not {".opb", ".wcnf"} & {*path.suffixes} and run_peer("mps", path, 0, 0, output)
    return output if linear else None


def peers_for(path: Path) -> tuple[str, ...]:
    return PEERS if as_linear_mps(path) else PEERS[:1]


def peer_value(bench: Bench, peer: str, path: Path, seed: int) -> float:
    answer = scratch() / "peer.sol"
    answered = run_peer(peer, as_linear_mps(path) or path, seconds_of(bench), seed, answer)
    return score(path, answer) if answered else math.nan


def gap(value: float, best: float, maximize: bool) -> float:
    """In %. Beating the best known value counts as reaching it."""
    if math.isnan(value):
        return NO_ANSWER
    short = best - value if maximize else value - best
    return 100 * short / max(abs(value), abs(best)) if short > 1e-8 * max(1, abs(best)) else 0.0


def public_files(bench: Bench) -> list[dict[str, str]]:
    with (data("constrained") / "best.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    names = {*bench.only}
    return [
        row
        for row in rows
        if not names or names & {row["family"], row["file"], row["file"].rsplit(".", 2)[0]}
    ]


def median_gaps(bench: Bench, row: dict[str, str], with_peers: bool) -> dict[str, float]:
    path, seeds = data("constrained") / row["file"], bench.seeds(SEEDS)
    values = {"lehr": [value_of(solve(bench, path, seed)) for seed in seeds]}
    if other := bench.against:
        runs = (other.call(lehr, *arguments_for(bench, path, seed)) for seed in seeds)
        values[other.name] = [value_of(run) for run in runs]
    for peer in peers_for(path) if with_peers else ():
        values[peer] = [peer_value(bench, peer, path, seed) for seed in seeds]
    best, maximize = float(row["best"]), row["sense"] == "max"
    gaps = {
        solver: statistics.median(gap(value, best, maximize) for value in found)
        for solver, found in values.items()
    }
    if with_peers:
        gaps["best peer"] = min(gaps[peer] for peer in peers_for(path))
    return gaps


def compare_on_public_files(bench: Bench, with_peers: bool) -> None:
    solvers = ["lehr", *PEERS, "best peer"] if with_peers else ["lehr"]
    if bench.against:
        solvers.append(bench.against.name)
    table = bench.table(f"Gap in % after {seconds_of(bench):g} s", "file", "family", *solvers)
    families: dict[str, list[dict[str, float]]] = defaultdict(list)
    for row in public_files(bench):
        gaps = median_gaps(bench, row, with_peers)
        families[row["family"]].append(gaps)
        table.add(row["file"], row["family"], *(gaps.get(solver, "") for solver in solvers))
    families["all"] = [gaps for files in families.values() for gaps in files]
    table = bench.table("Mean gap in %", "family", "files", "lehr at the best known", *solvers)
    for family, files in families.items():
        columns = ([gaps[solver] for gaps in files if solver in gaps] for solver in solvers)
        means = (statistics.mean(c) if c and len(c) == len(files) else "" for c in columns)
        table.add(family, len(files), sum(gaps["lehr"] == 0 for gaps in files), *means)


def public(bench: Bench) -> None:
    compare_on_public_files(bench, with_peers=False)


def peers(bench: Bench) -> None:
    compare_on_public_files(bench, with_peers=True)


def penalised(bench: Bench, model: generate.Model, path: Path, seed: int) -> float:
    """lehr qubo for ten times as long, shared among weights for the square of a model's one row."""
    names, count = model.variables(), model.rows[0].lower
    number = {name: i for i, name in enumerate(names)}
    scale = statistics.mean(abs(coefficient) for coefficient in model.objective.values())
    weights, values = [scale * share for share in (0.03, 0.3, 3, 30)], []
    for weight in weights:
        entries = [(number[term[0]], number[term[-1]], c) for term, c in model.objective.items()]
        entries += [(i, i, weight * (1 - 2 * count)) for i in number.values()]
        entries += [(i, j, 2 * weight) for i, j in itertools.combinations(number.values(), 2)]
        qubo, answer = scratch() / "penalised.coo", scratch() / "penalised.sol"
        qubo.write_text("# vartype=BINARY\n" + "".join(f"{i} {j} {c}\n" for i, j, c in entries))
        budget = ("--time", 10 * seconds_of(bench) / len(weights), "--threads", THREADS)
        solution = lehr("qubo", qubo, *budget, "--seed", seed)["solution"]
        answer.write_text("".join(f"{n} {x}\n" for n, x in zip(names, solution, strict=True)))
        values.append(score(path, answer))
    return min((value for value in values if not math.isnan(value)), default=math.nan)


def least_first(values: list[float]) -> object:
    return spread(math.inf if math.isnan(value) else value for value in values)


def generated(bench: Bench) -> None:
    solvers = ("lehr", *PEERS, "lehr qubo, 10 times as long")
    table = bench.table(f"Cost after {seconds_of(bench):g} s", "model", *solvers)
    for name in bench.chosen(generate.GENERATED):
        model, seeds = generate.GENERATED[name](), bench.seeds(SEEDS)
        path = model.write_lp(scratch() / f"{name}.lp")
        values = {"lehr": [value_of(solve(bench, path, seed)) for seed in seeds]}
        for peer in peers_for(path):
            values[peer] = [peer_value(bench, peer, path, seed) for seed in seeds]
        if len(model.rows) == 1:
            values[solvers[-1]] = [penalised(bench, model, path, seed) for seed in seeds]
        table.add(name, *(least_first(values[s]) if s in values else "" for s in solvers))


def higher(bench: Bench) -> None:
    table = bench.table("Higher order", "model", "goal", "lehr's value", "seconds")
    seeds, goals = bench.seeds(SEEDS), {}
    if bench.chosen(["max3sat"]):
        path = generate.write_wcnf(generate.three_clauses(), scratch() / "max3sat.wcnf")
        theirs = statistics.median_low(peer_value(bench, "OpenJij", path, seed) for seed in seeds)
        goals[path] = theirs, f"OpenJij's {theirs:g} after {seconds_of(bench):g} s"
    if bench.chosen(["labs40"]):
        path = generate.low_autocorrelation(40).write_lp(scratch() / "labs40.lp")
        goals[path] = 108, "the optimum, 108"
    for path, (target, goal) in goals.items():
        runs = [solve(bench, path, seed, "--target", target) for seed in seeds]
        values, seconds = (spread(run[key] for run in runs) for key in ("objective", "seconds"))
        table.add(path.stem, goal, values, seconds)


def scale(bench: Bench) -> None:
    table = bench.table("Reading and setting up", "variables", "entries", "seconds", "MB")
    for variables in (250_000, 500_000, 1_000_000):
        path = generate.write_covering(scratch() / "covering.lp", variables)
        command = [LEHR, "solve", path, "--steps", "1000", "--threads", str(THREADS), "--quiet"]
        start = time.monotonic()
        with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 3):
            raise RuntimeError(f"lehr failed on {variables} variables")
        table.add(variables, 10 * variables, time.monotonic() - start, usage.ru_maxrss / 1000)


if __name__ == "__main__":
    sections = {section.__name__: section for section in (public, peers, generated, higher, scale)}
    main(sections, comparing=["public"])
