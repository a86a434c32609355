"""lehr maxcut, lehr ising and lehr qubo."""

import csv
import gzip
import itertools
import math
import random

import pytest

SIZE = 9


def random_terms(seed):
    draw = random.Random(seed)
    pairs = itertools.combinations_with_replacement(range(SIZE), 2)
    return [(i, j, round(draw.gauss(0, 1), 4)) for i, j in pairs if i == j or draw.random() < 0.6]


def coo(terms):
    return "".join(f"{i} {j} {value}\n" for i, j, value in terms)


def objective(kind, terms, x):
    if kind == "maxcut":
        return sum(value for i, j, value in terms if x[i] != x[j])
    return sum(value * x[i] * (x[j] if i != j else 1) for i, j, value in terms)


def spectrum(kind, terms):
    states = itertools.product((-1, 1) if kind == "ising" else (0, 1), repeat=SIZE)
    return sorted(objective(kind, terms, x) for x in states)


@pytest.mark.parametrize("kind", ["maxcut", "ising", "qubo"])
@pytest.mark.parametrize("flags", [(), ("--minimize",), ("--maximize",)])
def test_either_sense_matches_enumeration(lehr, kind, flags):
    terms = random_terms(1)
    highest = "--maximize" in flags or (kind == "maxcut" and not flags)
    piped = gzip.compress(coo(terms).encode())
    result = lehr.json(kind, "-", "--format", "coo", "--seed", 1, *flags, stdin=piped)
    assert result["sense"] == ("max" if highest else "min")
    assert result["objective"] == pytest.approx(spectrum(kind, terms)[-highest])
    assert result["objective"] == pytest.approx(objective(kind, terms, result["solution"]))


def test_a_plain_list_is_scored(lehr, tmp_path):
    terms, spins = random_terms(2), [1, -1, -1, 1, 1, 1, -1, 1, -1]
    (tmp_path / "model.coo").write_text(coo(terms))
    (tmp_path / "spins.txt").write_text(" ".join(map(str, spins)))
    score = lehr.json("score", "ising", "model.coo", "spins.txt")["objective"]
    assert score == pytest.approx(objective("ising", terms, spins))
    assert "must be 0 or 1" in lehr("score", "qubo", "model.coo", "spins.txt", status=2).stderr


def test_samples_are_the_best_distinct_states(lehr):
    terms = random_terms(3)
    samples = lehr.json("qubo", "-", "--samples", 8, "--seed", 1, stdin=coo(terms))["samples"]
    assert samples["objectives"] == pytest.approx(spectrum("qubo", terms)[:8])
    assert len(set(map(tuple, samples["solutions"]))) == 8


def test_finals_are_independent_chains_with_their_energies(lehr):
    terms = random_terms(4)
    flags = ("--finals", "--chains", 100, "--sweeps", 3, "--seed", 1)
    result = lehr.json("ising", "-", *flags, stdin=coo(terms))
    finals = result["samples"]
    assert (result["exchange"], result["eliminated"]) == ("none", 0)
    assert len(finals["solutions"]) == 100
    assert len(set(finals["objectives"])) > 1
    energies = [objective("ising", terms, x) for x in finals["solutions"]]
    assert finals["objectives"] == pytest.approx(energies)


def test_a_ladder_reports_equilibrium_averages(lehr):
    terms = random_terms(5)
    flags = ("--exchange", "tempering", "--temperatures", "1,2,4", "--chains", 30)
    result = lehr.json("ising", "-", *flags, "--sweeps", 2e4, "--seed", 1, stdin=coo(terms))
    ladder, energies = result["ladder"], spectrum("ising", terms)
    assert ladder["equilibrium"]
    for temperature, mean in zip(ladder["temperature"], ladder["energy"], strict=True):
        weights = [math.exp(-energy / temperature) for energy in energies]
        exact = sum(map(math.prod, zip(weights, energies, strict=True))) / sum(weights)
        assert mean == pytest.approx(exact, abs=0.15)


def test_an_ambiguous_qubo_names_the_formats_that_decide(lehr):
    text = "2 3\n1 1 -1\n1 2 3\n2 2 -2\n"
    message = lehr("qubo", "-", stdin=text, status=2).stderr
    assert "--format biqmac" in message
    assert "--format mqlib" in message
    assert lehr.json("qubo", "-", "--format", "biqmac", stdin=text)["objective"] == -2
    result = lehr.json("qubo", "-", "--format", "mqlib", stdin=text)
    assert result["objective"] == 3
    assert "count twice" in result["input"]["convention"]


def test_a_problem_is_picked_from_an_or_library_file(lehr):
    text = "2\n1 1\n1 1 5\n2 1\n1 2 4\n"
    assert lehr.json("qubo", "-", "--problem", 2, stdin=text)["objective"] == 8
    assert "--problem" in lehr("qubo", "-", stdin=text, status=2).stderr
    assert "whole number" in lehr("qubo", "-", "--problem", 1.5, stdin=text, status=2).stderr


def test_a_truncated_graph_is_refused(lehr, tmp_path):
    (tmp_path / "cut.txt").write_text("3 3\n1 2 1\n2 3 1\n")
    message = lehr("maxcut", "cut.txt", status=2).stderr
    assert "cut.txt" in message
    assert "truncated" in message


@pytest.mark.parametrize(
    "name",
    [
        "maxcut/G11.txt",
        "maxcut/G43.txt",
        "maxcut/ising2.5-100_5555",
        "maxcut/pw09_100.0",
        "qubo/gka10b.sparse",
        "qubo/bqp500-1.sparse",
    ],
)
def test_public_instances_are_solved(lehr, data, name):
    path = data / name
    with (path.parent / "best.tsv").open() as file:
        best = {row["file"]: row["best"] for row in csv.DictReader(file, delimiter="\t")}
    flags = ("--seed", 1, "--steps", 1e9, "--target", best[path.name])
    assert lehr.json(path.parent.name, path, *flags)["objective"] == int(best[path.name])
