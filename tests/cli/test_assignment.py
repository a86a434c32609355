"""lehr qap."""

import csv
import gzip
import itertools

import pytest


def best_known(data):
    with (data / "qap/best.tsv").open() as file:
        return {row["file"]: int(row["best"]) for row in csv.DictReader(file, delimiter="\t")}


def test_the_example_matches_brute_force(lehr, examples):
    text = (examples / "offices.dat").read_bytes()
    n, *values = map(int, text.split())
    costs = {
        p: sum(
            values[i * n + j] * values[(n + p[i] - 1) * n + p[j] - 1]
            for i, j in itertools.product(range(n), repeat=2)
        )
        for p in itertools.permutations(range(1, n + 1))
    }
    for flags, best in ((), min), (("--maximize",), max):
        result = lehr.json("qap", "-", "--seed", 1, *flags, stdin=gzip.compress(text))
        assert result["objective"] == costs[tuple(result["solution"])] == best(costs.values())


def test_a_result_scores_the_same_and_starts_a_run(lehr, examples):
    path = examples / "offices.dat"
    cost = lehr.json("qap", path, "--output", "best.json")["objective"]
    assert lehr.json("score", "qap", path, "best.json")["objective"] == cost
    assert lehr.json("qap", path, "--start", "best.json", "--steps", 1)["objective"] == cost


def test_every_published_solution_scores_its_stated_cost(lehr, data):
    solutions = sorted(data.glob("qap/*.sln"))
    assert solutions
    for path in solutions:
        score = lehr.json("score", "qap", path.with_suffix(".dat"), path)
        assert score["objective"] == int(path.read_text().split()[1]), path.name


def test_an_inverse_solution_is_remarked_on(lehr, data):
    done = lehr("score", "qap", data / "qap/kra30a.dat", data / "qap/kra30a.sln")
    assert "each location's facility" in done.stderr


@pytest.mark.parametrize(
    "name", ["esc8b", "esc16f", "els19", "bur26a", "ste36a", "tai40b", "tai64c"]
)
def test_public_instances_are_solved(lehr, data, name):
    best = best_known(data)[f"{name}.dat"]
    result = lehr.json("qap", data / f"qap/{name}.dat", "--seed", 1, "--target", best)
    assert result["objective"] == best
