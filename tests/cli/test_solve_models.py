"""lehr solve, from a file to an answer that trying every solution confirms."""

import gzip
import itertools
import json
import math
import random
import runpy
from dataclasses import dataclass

import pytest

RELATIONS = {"<=": lambda a, b: a <= b, ">=": lambda a, b: a >= b, "=": lambda a, b: a == b}


def value(terms, point):
    return sum(c * math.prod(point[name] for name in names) for c, names in terms)


@dataclass
class Model:
    """A term is a coefficient and a list of names. A row is terms, a relation and a number."""

    bounds: dict
    objective: list
    rows: list
    maximize: bool

    def points(self):
        ranges = (range(lower, upper + 1) for lower, upper in self.bounds.values())
        return (dict(zip(self.bounds, x, strict=True)) for x in itertools.product(*ranges))

    def broken(self, point):
        return {
            f"c{i}": abs(value(terms, point) - side)
            for i, (terms, relation, side) in enumerate(self.rows)
            if not RELATIONS[relation](value(terms, point), side)
        }

    def optimum(self):
        values = [value(self.objective, x) for x in self.points() if not self.broken(x)]
        return (max if self.maximize else min)(values, default=None)


def random_model(rng, binary, degree):
    kinds = [(0, 1)] if binary else [(0, 1), (0, 1), (-1, 2), (1, 3)]
    bounds = {f"x{i + 1}": rng.choice(kinds) for i in range(rng.randint(3, 6))}
    names, planted = list(bounds), {name: rng.randint(*ends) for name, ends in bounds.items()}

    def polynomial(count):
        return [
            (rng.choice([-1, 1]) * rng.randint(1, 7), rng.choices(names, k=rng.randint(1, degree)))
            for _ in range(count)
        ]

    rows = []
    for _ in range(rng.randint(1, 4)):
        count = [(1, [name]) for name in rng.sample(names, rng.randint(2, 3))]
        terms = rng.choice([count, polynomial(4)])
        side = value(terms, planted) + rng.choice([0] * 6 + [-1, 1])
        rows.append((terms, rng.choice(list(RELATIONS)), side))
    objective = [(rng.randint(-5, 5), [name]) for name in names] + polynomial(4)
    return Model(bounds, objective, rows, rng.random() < 0.5)


def as_lp(model):
    def text(terms):
        return " ".join(f"{c:+} {' * '.join(names)}" for c, names in terms)

    yield from ("Maximize" if model.maximize else "Minimize", text(model.objective), "Subject To")
    for i, (terms, relation, side) in enumerate(model.rows):
        yield f" c{i}: {text(terms)} {relation} {side}"
    yield "Bounds"
    yield from (f" {low} <= {name} <= {high}" for name, (low, high) in model.bounds.items())
    yield from ("Generals", *model.bounds, "End")


def as_mps(model):
    sums = {"cost": model.objective} | {f"c{i}": row[0] for i, row in enumerate(model.rows)}
    yield from ("NAME", "OBJSENSE", " MAX" if model.maximize else " MIN", "ROWS", " N cost")
    for i, (_, relation, _) in enumerate(model.rows):
        yield f" {'LGE'[list(RELATIONS).index(relation)]} c{i}"
    yield "COLUMNS"
    for name, (row, terms) in itertools.product(model.bounds, sums.items()):
        yield f" {name} {row} {sum(c for c, names in terms if names == [name])}"
    yield from ("RHS", *(f" RHS c{i} {row[2]}" for i, row in enumerate(model.rows)), "BOUNDS")
    for name, (lower, upper) in model.bounds.items():
        yield from (f" LI B {name} {lower}", f" UI B {name} {upper}")
    for row, terms in sums.items():
        yield "QMATRIX" if row == "cost" else f"QCMATRIX {row}"
        for c, names in terms:
            for pair in (names, names[::-1]) if len(names) == 2 else ():
                yield f" {' '.join(pair)} {c if row == 'cost' else c / 2}"
    yield "ENDATA"


def as_opb(model):
    def text(terms):
        return " ".join(f"{c:+} {' '.join(names)}" for c, names in terms)

    yield f"{'max' if model.maximize else 'min'}: {text(model.objective)};"
    yield from (f"{text(terms)} {relation} {side};" for terms, relation, side in model.rows)


def solve(lehr, name, lines, *flags):
    (lehr.folder / name).write_text("".join(f"{line}\n" for line in lines))
    done = lehr("solve", name, "--seed", 1, "--threads", 1, "--json", *flags, status=None)
    assert done.returncode in (0, 3), done.stderr
    result = json.loads(done.stdout)
    assert result["feasible"] == (done.returncode == 0) == (not result["violated"])
    return result, dict(zip(result["names"], result["solution"], strict=True))


@pytest.mark.parametrize(
    ("name", "write", "degree"),
    [("a.lp", as_lp, 1), ("a.lp", as_lp, 3), ("a.mps", as_mps, 2), ("a.opb", as_opb, 3)],
)
def test_small_models_reach_the_optimum(lehr, name, write, degree):
    for seed in range(25):
        model = random_model(random.Random(seed), write is as_opb, degree)
        result, point = solve(lehr, name, write(model))
        assert result["objective"] == value(model.objective, point), seed
        assert result["violated_by"] == list(model.broken(point).values()), seed
        assert (result["objective"] if result["feasible"] else None) == model.optimum(), seed


def test_small_weighted_formulas_reach_the_optimum(lehr):
    for seed in range(20):
        rng = random.Random(seed)
        literals = [sign * variable for sign in (-1, 1) for variable in range(1, 7)]
        clauses = [(math.inf, rng.sample(literals, 3)) for _ in range(rng.randint(0, 30))]
        clauses += [(rng.randint(1, 9), rng.sample(literals, rng.randint(1, 3))) for _ in range(15)]
        optimum = min(
            sum(w for w, clause in clauses if not any(x[abs(i) - 1] == (i > 0) for i in clause))
            for x in itertools.product([False, True], repeat=6)
        )
        lines = (f"{min(w, 999)} {' '.join(map(str, clause))} 0" for w, clause in clauses)
        result, _ = solve(lehr, "a.wcnf", [f"p wcnf 6 {len(clauses)} 999", *lines])
        assert (result["objective"] if result["feasible"] else math.inf) == optimum, seed


def test_a_satisfiable_formula_ends_at_once(lehr):
    result, point = solve(lehr, "a.cnf", ["p cnf 3 3", "1 2 0", "-1 3 0", "-2 -3 0"], "--time", 60)
    assert result["stop"] == "solved"
    assert [*point.values()] in ([1, 0, 1], [0, 1, 0])


def test_real_variables_meet_their_rows(lehr):
    lines = [
        "min 3 open + 0.5 a + 2 b",
        "st",
        "a + b = 7.25",
        "a - 5.5 open <= 0",
        "bin open",
        "end",
    ]
    result, point = solve(lehr, "a.lp", lines)
    assert point == pytest.approx({"open": 1, "a": 5.5, "b": 1.75}, abs=1e-5)
    assert result["objective"] == pytest.approx(9.25, abs=1e-5)


IMPOSSIBLE = ["min a", "st", "many: a + b + c >= 5", "fine: a + b >= 1", "bin a b c", "end"]


def test_an_impossible_model_gives_its_least_violation(lehr):
    result, point = solve(lehr, "a.lp", IMPOSSIBLE)
    assert (result["violated"], result["violated_by"]) == (["many"], [2])
    assert point == {"a": 1, "b": 1, "c": 1}
    assert "feasible: no\n  many is off by 2\n" in lehr("solve", "a.lp", status=3).stdout


def test_the_summary_names_what_is_not_zero(lehr, examples):
    text = lehr("solve", examples / "projects.lp").stdout
    assert text.startswith("objective: 23.5\nfeasible: yes\nsolution: 4 of 5 variables are not 0\n")
    assert "  clinic=1  depot=1  ferry=1  buses=3\nstructure: " in text


def test_a_sol_file_is_written_scored_and_started_from(lehr, examples):
    model = examples / "projects.lp"
    lehr("solve", model, "--sol", "a.sol", "--output", "a.json")
    written = (lehr.folder / "a.sol").read_text()
    assert written == "=obj= 23.5\nbridge 0\nclinic 1\ndepot 1\nferry 1\nbuses 3\n"
    for answer in ("a.sol", "a.json"):
        assert lehr("score", "solve", model, answer).stdout == "objective: 23.5\nfeasible: yes\n"
        assert lehr.json("solve", model, "--start", answer, "--steps", 10)["objective"] == 23.5


def test_a_score_names_rows_bounds_and_fractions(lehr, examples):
    (lehr.folder / "a.sol").write_text("bridge 0.5\ndepot 2\n")
    result = lehr.json("score", "solve", examples / "projects.lp", "a.sol", status=3)
    assert result["violated"] == ["crossing", "bridge", "depot"]
    assert result["violated_by"] == [0.5, 0.5, 1]


@pytest.mark.parametrize("start", ["bridge 1\n", "bridge 1\nferry 1\nbuses 99\n"])
def test_a_start_may_be_partial_or_infeasible(lehr, examples, start):
    (lehr.folder / "a.sol").write_text(start)
    assert lehr.json("solve", examples / "projects.lp", "--start", "a.sol")["objective"] == 23.5


def test_samples_are_distinct_and_feasible(lehr):
    lines = ["min a + 2 b + 4 c + 8 d", "st", "a + b + c + d >= 3", "bin a b c d", "end"]
    samples = solve(lehr, "a.lp", lines, "--samples", 8)[0]["samples"]
    objectives = samples["objectives"]
    assert objectives == [7, 11, 13, 14, 15]
    assert [a + 2 * b + 4 * c + 8 * d for a, b, c, d in samples["solutions"]] == objectives


def test_gzip_and_standard_input(lehr, examples):
    text = (examples / "projects.lp").read_bytes()
    (lehr.folder / "a.LP.gz").write_bytes(gzip.compress(text))
    assert lehr.json("solve", "a.LP.gz")["objective"] == 23.5
    assert lehr.json("solve", "-", "--format", "lp", stdin=text)["objective"] == 23.5
    assert b"give the format" in lehr("solve", "-", stdin=text, status=2).stderr


def test_the_manuals_roster(lehr, examples, monkeypatch):
    monkeypatch.chdir(lehr.folder)
    model = runpy.run_path(str(examples / "roster.py"))["model"]
    result = lehr.json("solve", "roster.lp", "--seed", 1, "--steps", "2e6")
    model.assignVarsVals(dict(zip(result["names"], result["solution"], strict=True)))
    assert model.valid()
    assert model.objective.value() == result["objective"]


def test_samples_of_equal_objective_are_all_found(lehr):
    samples = solve(lehr, "a.cnf", ["p cnf 4 2", "1 2 0", "-3 4 0"], "--samples", 20)[0]["samples"]
    assert len({tuple(solution) for solution in samples["solutions"]}) == 3 * 3


@pytest.mark.parametrize("rows", [[], ["st", "a + b + c >= 1", "a + b <= 1"]])
def test_the_sense_may_be_reversed(lehr, rows):
    lines = ["1 + a + 2 b + 4 c", *rows, "bin a b c", "end"]
    most = solve(lehr, "a.lp", ["min", *lines], "--maximize")[0]
    least = solve(lehr, "a.lp", ["max", *lines], "--minimize")[0]
    assert (least["objective"], most["objective"]) == ((2, 7) if rows else (1, 8))
