"""Jobs killed at random moments end as if they never were. LEHR_KILLS sets the kills per model."""

import json
import os
import random
import subprocess

import constrained_instances
import instances
import pytest
from outcomes import course

KILLS = int(os.environ.get("LEHR_KILLS", "4"))
RASTRIGIN = "+".join(f"{v}^2-10*cos(6.28*({v}+a))" for v in "abcdefgh")
JOBS = {
    "maxcut": lambda path: ["maxcut", instances.torus(path, 40), "--steps=6e8"],
    "ising": lambda path: ["ising", instances.quadratic(path, 500, 6, "SPIN"), "--steps=1e8"],
    "qubo": lambda path: ["qubo", instances.quadratic(path, 200, 100, "BINARY"), "--steps=2e7"],
    "tsp": lambda path: ["tsp", instances.cities(path, 600), "--steps=2e4"],
    "hamilton": lambda path: ["hamilton", instances.cubic(path, 20000), "--steps=1e5"],
    "qap": lambda path: ["qap", instances.assignment(path, 40), "--steps=3e7"],
    "queens": lambda path: ["queens", 3, "--steps=1e7"],
    "solve": lambda path: [
        "solve",
        constrained_instances.roster().write_lp(path.with_suffix(".lp")),
        "--steps=4e7",
    ],
    "minimize": lambda path: [
        "minimize",
        RASTRIGIN,
        *(f"--var={v}=-5:5" for v in "abcdefgh"),
        "--steps=3e5",
    ],
    "train": lambda path: ["train", instances.shells(path, 200, 4), "--steps=3e5"],
    "custom": lambda path: ["--steps=1e7"],
}


@pytest.mark.parametrize("model", JOBS)
def test_killed_jobs_resume_exactly(model, build, tmp_path):
    program = "tests/ring_job" if model == "custom" else "src/cli/lehr"
    subprocess.run(["ninja", "-C", build, program], check=True, capture_output=True)
    job = [build / program, *map(str, JOBS[model](tmp_path / "input")), "--json"]
    draw, kills = random.Random(model), 0

    def run(*flags, timeout=None):
        done = subprocess.run([*job, *flags], capture_output=True, timeout=timeout, check=False)
        assert done.returncode in (0, 3), done.stderr
        return json.loads(done.stdout)

    for seed, exchange in enumerate(["auto", "tempering", "best", "population", "none"] * KILLS):
        flags = [f"--seed={seed}", f"--exchange={exchange}"]
        expected, result, patience = run(*flags), None, 0.4
        flags += [f"--checkpoint={tmp_path / str(seed)}", "--checkpoint-every=2ms"]
        while result is None:
            delay = draw.uniform(0.005, 0.005 + patience * expected["seconds"])
            try:
                result = run(*flags, f"--threads={draw.randint(1, 3)}", timeout=delay)
            except subprocess.TimeoutExpired:
                kills, patience = kills + 1, patience * 1.3
        assert course(result) == course(expected)
        if kills >= KILLS:
            break
    assert kills >= KILLS
