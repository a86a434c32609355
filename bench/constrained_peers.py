"""Runs one peer on one model with constraints, and writes its answer as a .sol file.

    constrained_peers.py PEER MODEL SECONDS SEED ANSWER

Each run is a process of its own, since HiGHS and OR-Tools cannot be imported into one. Reading the
model is not charged. No file is written if the peer has no answer. The peer "mps" writes a linear
model again as plain MPS, which is what Local-MIP and CP-SAT's importer read.
"""

# mypy: allow-untyped-calls

import gzip
import importlib
import math
import re
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from constrained_instances import Model, Polynomial, Row

Answer = Iterable[tuple[str, float]] | None
CP_SAT_WORKERS = 8  # the fewest at which it runs its full range of searches


def text_of(path: Path) -> str:
    return (
        gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    ).decode()


def read_opb(path: Path) -> Model:
    """As QPLIB is converted: an objective, and no negated literals."""

    def polynomial(text: str) -> Polynomial:
        terms = re.findall(r"([+-]?\d+)((?:\s+x\d+)+)", text)
        return {tuple(names.split()): int(coefficient) for coefficient, names in terms}

    objective, *rows = re.sub(r"(?m)^\*.*", "", text_of(path)).split(";")[:-1]
    model = Model(polynomial(objective))
    for terms, relation, side in (re.split(r"(>=|=)", row) for row in rows):
        model.rows.append(
            Row(polynomial(terms), int(side), int(side) if relation == "=" else math.inf)
        )
    return model


def read_quadratic_lp(path: Path) -> Model:
    """dimod turns the objective so that it is minimised."""

    def polynomial(terms: Any) -> Polynomial:
        return {**{(name,): c for name, c in terms.linear.items()}, **terms.quadratic}

    read = importlib.import_module("dimod").lp.loads(text_of(path))
    model = Model(polynomial(read.objective))
    for row in read.constraints.values():
        lower = -math.inf if row.sense.value == "<=" else row.rhs
        upper = math.inf if row.sense.value == ">=" else row.rhs
        model.rows.append(Row(polynomial(row.lhs), lower, upper))
    return model


def cp_sat_on_products(model: Model, seconds: float, seed: int) -> Answer:
    """Each product gets a Boolean variable of its own, tied to its factors by clauses."""
    cp = importlib.import_module("ortools.sat.python.cp_model")
    built = cp.CpModel()
    booleans: dict[tuple[str, ...], Any] = {(n,): built.new_bool_var(n) for n in model.variables()}

    def boolean(term: tuple[str, ...]) -> Any:
        if term not in booleans:
            product = booleans[term] = built.new_bool_var("")
            factors = [booleans[name,] for name in term]
            built.add_bool_and(factors).only_enforce_if(product)
            built.add_bool_or([product, *(~factor for factor in factors)])
        return booleans[term]

    def linear(terms: Polynomial) -> Any:
        assert all(coefficient == int(coefficient) for coefficient in terms.values())
        return cp.LinearExpr.weighted_sum([*map(boolean, terms)], [*map(int, terms.values())])

    for row in model.rows:
        lower, upper = max(row.lower, cp.INT_MIN), min(row.upper, cp.INT_MAX)
        built.add_linear_constraint(linear(row.terms), int(lower), int(upper))
    built.minimize(linear(model.objective))
    solver = cp.CpSolver()
    solver.parameters.max_time_in_seconds = seconds
    solver.parameters.num_workers = CP_SAT_WORKERS
    solver.parameters.random_seed = seed
    if solver.solve(built) not in (cp.OPTIMAL, cp.FEASIBLE):
        return None
    return [(name, solver.value(booleans[name,])) for name in model.variables()]


def cp_sat(path: Path, seconds: float, seed: int) -> Answer:
    if path.suffix != ".mps":
        read = read_opb if ".opb" in path.suffixes else read_quadratic_lp
        return cp_sat_on_products(read(path), seconds, seed)
    builder = importlib.import_module("ortools.linear_solver.python.model_builder")
    model, solver = builder.Model(), builder.Solver("sat")
    model.import_from_mps_file(str(path))
    solver.set_time_limit_in_seconds(seconds)
    solver.set_solver_specific_parameters(f"num_workers:{CP_SAT_WORKERS} random_seed:{seed}")
    if solver.solve(model) not in (builder.SolveStatus.OPTIMAL, builder.SolveStatus.FEASIBLE):
        return None
    return [(variable.name, solver.value(variable)) for variable in model.get_variables()]


def read_by_highs(path: Path) -> Any:
    solver = importlib.import_module("highspy").Highs()
    solver.setOptionValue("output_flag", False)
    solver.readModel(str(path))
    return solver


def highs(path: Path, seconds: float, seed: int) -> Answer:
    solver = read_by_highs(path)
    solver.setOptionValue("time_limit", seconds)
    solver.setOptionValue("random_seed", seed)
    solver.setOptionValue("mip_rel_gap", 0.0)
    solver.run()
    solution = solver.getSolution()
    if not solution.value_valid:
        return None
    return zip(solver.getLp().col_names_, solution.col_value, strict=True)


def local_mip(path: Path, seconds: float, seed: int) -> Answer:
    solver = importlib.import_module("localmip_py").LocalMIP()
    solver.set_model_file(str(path))
    solver.set_time_limit(seconds)
    solver.set_random_seed(seed)
    solver.set_log_obj(False)
    solver.run()
    if not solver.is_feasible():
        return None
    model = solver.get_model_manager()
    return [(model.var(i).name, value) for i, value in enumerate(solver.get_solution())]


def open_jij(path: Path, seconds: float, seed: int) -> Answer:
    """The best of its anneals on weighted clauses, as a polynomial in spins."""
    polynomial: dict[tuple[int, ...], float] = {}
    for line in text_of(path).splitlines():
        weight, *literals, _ = map(int, line.split())
        terms: dict[tuple[int, ...], float] = {(): weight}
        for literal in sorted(literals, key=abs):
            half = -math.copysign(0.5, literal)
            terms = {t: c / 2 for t, c in terms.items()} | {
                (*t, abs(literal)): c * half for t, c in terms.items()
            }
        for term, coefficient in terms.items():
            polynomial[term] = polynomial.get(term, 0) + coefficient
    sampler = importlib.import_module("openjij").SASampler()
    best, end, anneal = None, time.monotonic() + seconds, 0
    while best is None or time.monotonic() < end:
        anneal += 1
        # One clause has the weight 1, so these ends span the freezing of a formula.
        settings = {"beta_min": 1.0, "beta_max": 8.0, "num_sweeps": 10000}
        found = sampler.sample_hubo(polynomial, "SPIN", seed=1000 * seed + anneal, **settings).first
        best = found if best is None or found.energy < best.energy else best
    return [(f"x{variable}", (spin + 1) // 2) for variable, spin in best.sample.items()]


PEERS: dict[str, Callable[[Path, float, int], Answer]] = {
    "CP-SAT": cp_sat,
    "HiGHS": highs,
    "Local-MIP": local_mip,
    "OpenJij": open_jij,
}


def run(peer: str, model: Path, seconds: float, seed: int, output: Path) -> None:
    if peer == "mps":
        solver = read_by_highs(model)
        if solver.getModel().hessian_.dim_ == 0:
            solver.writeModel(str(output))
    elif answer := PEERS[peer](model, seconds, seed):
        output.write_text("".join(f"{name} {float(value)!r}\n" for name, value in answer))


if __name__ == "__main__":
    run(sys.argv[1], Path(sys.argv[2]), float(sys.argv[3]), int(sys.argv[4]), Path(sys.argv[5]))
