"""Measurements and jobs of several files, from the command."""

import json

import measure_exact
import numpy as np
import pytest


@pytest.fixture
def glasses():
    return [measure_exact.lattice(f"glass{n}", measure_exact.signs(4, 2, n)) for n in range(6)]


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_disorder_average_is_that_of_the_exact_values(lehr, glasses, tmp_path):
    np.savetxt(tmp_path / "sites.txt", np.indices((4, 4)).reshape(2, -1).T)
    files = [glass.file() for glass in glasses]
    flags = ("--measure", "--temperatures=1,2", "--sweeps=5000", "--coordinates=sites.txt")
    *results, average = lines(lehr("ising", *files, *flags, "--seed=1", "--json"))
    assert [result["file"] for result in results] == list(map(str, files))
    assert average["problems"] == 6 and average["ladder"]["equilibrium"]
    exact = [measure_exact.enumerated(glass, [1, 2]) for glass in glasses]
    for key in ("energy", "heat_capacity", "m2", "q2", "q4", "link_overlap"):
        values = np.array([each[key] for each in exact])
        assert average["ladder"][key] == pytest.approx(values.mean(0), rel=0.02), key
        error = values.std(0, ddof=1) / 6**0.5
        assert average["ladder"][f"{key}_error"] == pytest.approx(error, rel=0.15), key
    assert all(length > 0 for length in average["ladder"]["q_length"])
    assert "averages, over 6 problems" in lehr("ising", *files, *flags).stdout


def test_each_file_is_solved_as_it_is_alone(lehr, glasses):
    files = [glass.file() for glass in glasses]
    lehr("maxcut", *files, "--steps=3000", "--seed=5", "--threads=4", "--output=all.json")
    results = list(map(json.loads, (lehr.folder / "all.json").read_text().splitlines()))
    assert len(results) == len(files)
    for seed, (file, result) in enumerate(zip(files, results, strict=True), 5):
        alone = lehr.json("maxcut", file, "--steps=3000", "--seed", seed)
        assert (result["solution"], result["steps"]) == (alone["solution"], alone["steps"])


@pytest.mark.parametrize("threads", [1, 2])
def test_a_paused_job_ends_as_an_unbroken_one(lehr, glasses, threads):
    job = ("ising", *(glass.file() for glass in glasses[:3]), "--measure", "--hot=2", "--cold=1")
    job += ("--sweeps=2e4", "--seed=2", "--threads", threads, "--json")
    pausing = (*job, "--checkpoint=saved", "--pause-after=4ms")
    assert "problems" not in lines(lehr(*pausing, status=75))[-1]
    for _ in range(500):
        done = lehr(*pausing, status=None)
        if done.returncode != 75:
            break
    assert lines(done)[-1] == lines(lehr(*job))[-1]


def test_time_is_shared_among_the_files(lehr, glasses):
    files = [glass.file() for glass in glasses]
    results = lines(lehr("ising", *files, "--time=0.3", "--threads=1", "--json"))
    assert len(results) == len(files)
    assert all(result["stop"] == "time" for result in results)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--measure"], "same temperatures"),
        (["--repeat=2"], "--repeat goes with one file"),
        (["--pin=on"], "not pinned"),
        (["-"], "standard input"),
        (["missing.txt"], "missing.txt"),
        (["--measure", "--temperatures=1,2", "--chains=3"], "problem 1: chains"),
    ],
)
def test_what_a_job_of_several_refuses(lehr, glasses, flags, message):
    done = lehr("ising", glasses[0].file(), glasses[1].file(), "--threads=1", *flags, status=None)
    assert done.returncode in (1, 2) and message in done.stderr and not done.stdout


def test_the_table_marks_what_is_not_in_equilibrium(lehr):
    torus = measure_exact.lattice("torus", np.ones((16, 16, 2))).file()
    flags = ("--measure", "--moves=plain", "--temperatures=2.27", "--chains=2", "--sweeps=200")
    table = lehr("ising", torus, *flags, "--seed=1").stdout
    assert "non-equilibrium averages" in table and "times as long" in table
    assert any(line.split()[:2] == ["*", "2.27"] for line in table.splitlines())
