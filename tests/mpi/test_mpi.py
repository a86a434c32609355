"""lehr-mpi and <lehr_mpi.h>, on this machine alone. LEHR_MPIRUN names another launcher."""

import json
import os
import signal
import subprocess
import time

import constrained_instances
import instances
import pytest
from common import OPEN_MPI
from outcomes import course


@pytest.fixture
def launch(build, tmp_path):
    def start(ranks, *arguments, program="src/mpi/lehr-mpi", binding=()):
        launcher = os.environ.get("LEHR_MPIRUN", "mpirun")
        return subprocess.Popen(
            [launcher, *binding, "-n", str(ranks), build / program, *map(str, arguments)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            cwd=tmp_path,
            env=os.environ | OPEN_MPI | {"OMPI_MCA_mpi_yield_when_idle": "1"},
        )

    return start


def finish(process, status=0):
    try:
        output, errors = process.communicate(timeout=120)
    finally:
        process.terminate()
    assert status is None or process.returncode == status, errors
    return output, errors


@pytest.fixture
def torus(tmp_path):
    return instances.torus(tmp_path / "torus.txt", 16)


def test_the_library(launch, build):
    subprocess.run(["ninja", "-C", build, "tests/ranks"], check=True, capture_output=True)
    finish(launch(3, program="tests/ranks"))


@pytest.mark.parametrize(
    ("ranks", "flags"),
    [
        (1, []),
        (2, ["--exchange=best"]),
        (3, ["--exchange=population", "--samples=5"]),
        (8, []),
        (2, ["--exchange=tempering", "--interval=20"]),
        (3, ["--finals"]),
        (3, ["--measure", "--temperatures=0.4,0.5,0.7,1"]),
        (2, ["--measure", "--exchange=population"]),
    ],
)
def test_ranks_change_no_result(lehr, launch, torus, ranks, flags):
    arguments = ["maxcut", torus, "--seed=3", "--chains=200", "--steps=2e7", *flags]
    result = json.loads(finish(launch(ranks, *arguments, "--json"))[0])
    assert course(result) == course(lehr.json(*arguments))
    assert result.get("mpi", {"ranks": 1})["ranks"] == ranks


def test_ranks_share_several_files(lehr, launch, torus):
    arguments = ["ising", *[torus] * 5, "--measure", "--hot=3", "--cold=2", "--sweeps=200"]
    arguments += ["--seed=3", "--json"]
    shared = list(map(json.loads, finish(launch(3, *arguments))[0].splitlines()))
    alone = list(map(json.loads, lehr(*arguments).stdout.splitlines()))
    for key in ("file", "seed", "solution", "ladder"):
        assert [result.get(key) for result in shared] == [result.get(key) for result in alone]
    assert shared[-1]["problems"] == 5


@pytest.mark.parametrize("exchange", ["auto", "population"])
def test_ranks_change_no_roster(lehr, launch, tmp_path, exchange):
    roster = constrained_instances.roster().write_lp(tmp_path / "roster.lp")
    arguments = ["solve", roster, "--seed=3", "--chains=4", "--steps=6e7", "--exchange", exchange]
    result = json.loads(finish(launch(2, *arguments, "--json", "--sol=roster.sol"))[0])
    assert course(result) == course(lehr.json(*arguments))
    assert lehr.json("score", "solve", roster, "roster.sol")["objective"] == result["objective"]


def test_a_checkpoint_moves_between_rank_counts(lehr, launch, torus):
    arguments = ["maxcut", torus, "--seed=3", "--chains=200", "--steps=2e9"]
    pausing = [*arguments, "--checkpoint=run", "--pause-after=20ms"]
    finish(launch(3, *pausing), 75)
    lehr(*pausing, status=75)
    result = json.loads(finish(launch(2, *arguments, "--checkpoint=run", "--json"))[0])
    assert course(result) == course(lehr.json(*arguments))


def test_ranks_are_the_workers_of_one_search(lehr, launch, tmp_path):
    (tmp_path / "model").write_text(
        f"#!/bin/sh\necho $PPID >>{tmp_path}/parents\n"
        """awk '{ printf "%.17g\\n", ($1 - 0.3)^2 + ($2 - $1)^2 }'\n"""
    )
    (tmp_path / "model").chmod(0o755)
    arguments = ["minimize", "--command=./model", "--dim=2", "--bounds=0:1", "--seed=1"]
    arguments += ["--steps=60", "--workers=6", "--threads=1"]
    result = json.loads(finish(launch(3, *arguments, "--log=shared.csv", "--json"))[0])
    parents = (tmp_path / "parents").read_text().split()
    assert len(set(parents)) == 3
    assert len(parents) == len((tmp_path / "shared.csv").read_text().splitlines()) - 1
    assert course(result) == course(lehr.json(*arguments, "--log=alone.csv"))


def test_a_signal_to_the_launcher_pauses_every_rank(launch, torus, tmp_path):
    flags = ["--time=1h", "--checkpoint=run", "--checkpoint-every=50ms", "--output=out.json"]
    process = launch(2, "maxcut", torus, *flags)
    while not (tmp_path / "run").exists():
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(signal.SIGUSR1)
    finish(process, None if "LEHR_MPIRUN" in os.environ else 75)  # MPICH can lose the status
    assert json.loads((tmp_path / "out.json").read_text())["stop"] == "paused"


def test_an_error_ends_every_rank_with_one_message(launch, torus):
    errors = finish(launch(3, "maxcut", torus, "--time=1h", "--output=absent/out.json"), 2)[1]
    assert errors.count("cannot write absent/out.json") == 1


def test_ranks_that_share_a_node_divide_its_cpus(launch, torus):
    cpus = len(os.sched_getaffinity(0))
    process = launch(2, "maxcut", torus, "--time=0.6", "--json", binding=("--bind-to", "none"))
    result = json.loads(finish(process)[0])
    assert result["stop"] == "time" and 1 <= result["threads"] <= max(1, cpus // 2)
