"""lehr tsp and lehr hamilton."""

import csv
import gzip
import itertools
import math
import random

import pytest


def optima(folder):
    with (folder / "best.tsv").open() as file:
        return {row["file"]: int(row["best"]) for row in csv.DictReader(file, delimiter="\t")}


def test_cities_in_a_unit_square_keep_their_real_distances(lehr):
    draw = random.Random(1)
    cities = [(draw.random(), draw.random()) for _ in range(7)]
    shortest = min(
        sum(math.dist(order[i - 1], order[i]) for i in range(7))
        for order in itertools.permutations(cities)
    )
    text = "".join(f"{x},{y}\n" for x, y in cities)
    result = lehr.json("tsp", "-", stdin=gzip.compress(text.encode()))
    assert result["objective"] == pytest.approx(shortest)
    assert sorted(result["solution"]) == list(range(1, 8))


def test_names_and_places_follow_the_tour(lehr, examples):
    path = examples / "capitals.csv"
    rows = [line.split(",") for line in path.read_text().splitlines()]
    result = lehr.json("tsp", path, "--seed", 1)
    assert result["names"] == [rows[node][0] for node in result["solution"]]
    assert result["route"] == [list(map(float, rows[node][1:])) for node in result["solution"]]
    assert result["input"]["distances"] == "great-circle"
    assert " -> ".join(result["names"]) in lehr("tsp", path, "--seed", 1).stdout


def test_a_path_runs_between_named_or_numbered_ends(lehr, examples):
    path, ends = examples / "capitals.csv", ("--first", "Berlin", "--last", 2)
    result = lehr.json("tsp", path, *ends, "--seed", 1, "--tour", "path.tour")
    assert (result["names"][0], result["names"][-1]) == ("Berlin", "Athens")
    assert len(result["route"]) == len(result["solution"]) == result["input"]["nodes"]
    assert lehr.json("score", "tsp", path, "path.tour", *ends)["objective"] == result["objective"]
    assert lehr.json("tsp", path, "--open", "--seed", 1)["objective"] < result["objective"]
    assert 'no node is named "Bern"' in lehr("tsp", path, "--first", "Bern", status=2).stderr


def test_a_written_tour_scores_the_same_and_starts_a_run(lehr, examples):
    path = examples / "capitals.csv"
    length = lehr.json("tsp", path, "--tour", "best.tour")["objective"]
    assert lehr.json("score", "tsp", path, "best.tour")["objective"] == length
    hot = ("--moves", "plain", "--steps", 50, "--temperatures", 1e6)
    assert lehr.json("tsp", path, "--start", "best.tour", *hot)["objective"] == length


def test_an_unwritable_tour_fails_before_the_run(lehr, examples):
    done = lehr(
        "tsp", examples / "capitals.csv", "--tour", "no/a.tour", "--time", "1h", status=None
    )
    assert done.returncode != 0
    assert "no/a.tour" in done.stderr
    assert "needs a file" in lehr("tsp", examples / "capitals.csv", "--tour=-", status=2).stderr


def test_a_knights_tour_uses_only_knights_moves(lehr, examples):
    result = lehr.json("hamilton", examples / "knight.edges")
    squares = result["solution"]
    assert (result["stop"], len(set(squares))) == ("solved", 36)
    assert {abs(squares[i] - squares[i - 1]) for i in range(36)} <= {8, 12, 19, 21}


def test_no_cycle_is_claimed_only_with_a_proof(lehr):
    output = lehr("hamilton", "-", stdin="1 2\n2 3\n3 1\n3 9\n", status=3).stdout
    assert "missing edges: 1" in output
    assert "No Hamiltonian cycle exists: node 9 has degree 1" in output
    petersen = "".join(
        f"{i} {(i + 1) % 5}\n{i} {i + 5}\n{i + 5} {(i + 2) % 5 + 5}\n" for i in range(5)
    )
    assert "One may still" in lehr("hamilton", "-", "--steps=100", stdin=petersen, status=3).stdout
    assert "exists: an exhaustive search" in lehr("hamilton", "-", stdin=petersen, status=3).stdout


def test_every_published_tour_scores_its_listed_value(lehr, data):
    tours = sorted(data.glob("*/*.opt.tour"))
    assert tours
    for tour in tours:
        folder = tour.parent
        name = tour.name.replace("opt.tour", folder.name)
        kind = "hamilton" if folder.name == "hcp" else "tsp"
        score = lehr.json("score", kind, folder / name, tour)["objective"]
        assert score == optima(folder)[name], name


@pytest.mark.parametrize(
    "name",
    ["tsp/burma14.tsp", "tsp/gr17.tsp", "tsp/si175.tsp", "atsp/p43.atsp", "atsp/rbg443.atsp"],
)
def test_public_instances_are_solved(lehr, data, name):
    path = data / name
    assert lehr.json("tsp", path, "--seed", 1)["objective"] == optima(path.parent)[path.name]


def test_published_fixed_edges_bind(lehr, data):
    result = lehr.json("tsp", data / "tsp/linhp318.tsp", "--seed", 1)
    assert 214 in (result["solution"][1], result["solution"][-1])
    assert 45214 <= result["objective"] < 45400
    cycle = lehr.json("hamilton", data / "hcp/alb4000.hcp")["solution"]
    at = cycle.index(4000)
    assert {cycle[at - 1], cycle[(at + 1) % 4000]} == {2142, 812}
