"""Checkpoints that lehr 0.1.0 wrote, against the results that it printed as it paused.

Each job in jobs.txt ran with --seed 1 --history 8 --steps 1e10 --pause-after 8ms.
"""

import json
import shutil
from pathlib import Path

import pytest

STORED = Path(__file__).parent.parent / "checkpoints/version1/paused"
JOBS = {name: job for name, *job in map(str.split, (STORED / "jobs.txt").read_text().splitlines())}


@pytest.fixture(params=JOBS)
def paused(request, lehr):
    """The recorded result, and a function that resumes the job with a budget."""
    shutil.copytree(STORED, lehr.folder, dirs_exist_ok=True)
    name = request.param

    def resume(steps):
        return lehr.json(*JOBS[name], f"--checkpoint={name}.lehr", f"--steps={steps}", status=None)

    return json.loads((STORED / f"{name}.json").read_text()), resume


def test_all_that_was_found_survives(paused):
    recorded, resume = paused
    result = resume(recorded["steps"])
    assert result["rebuilt"] and result["stop"] == "steps"
    for key in ("steps", "seed", "chains", "feasible", "solution", "anneals"):
        assert result[key] == recorded[key], key
    assert result["objective"] == pytest.approx(recorded["objective"], rel=1e-12)
    if "samples" in recorded:
        assert result["samples"]["solutions"] == recorded["samples"]["solutions"]
        assert result["samples"]["objectives"] == pytest.approx(recorded["samples"]["objectives"])
    for column in ("steps", "best", "current", "temperature"):
        assert result["history"][column][:-1] == recorded["history"][column][:-1]
    if "ladder" in recorded:
        for key in ("temperature", "energy", "heat_capacity", "swap_rate", "acceptance"):
            assert result["ladder"][key] == pytest.approx(recorded["ladder"][key]), key
        for key in ("samples", "round_trips"):
            assert result["ladder"][key] == recorded["ladder"][key], key


def test_the_run_goes_on_and_is_saved_in_the_present_format(paused):
    recorded, resume = paused
    sign = -1 if recorded["sense"] == "max" else 1
    result = resume(2 * recorded["steps"])
    assert recorded["steps"] < result["steps"] <= 2 * recorded["steps"]
    assert sign * (result["objective"] - recorded["objective"]) <= 1e-12
    assert "warning" not in result
    again = resume(2 * recorded["steps"])
    assert "rebuilt" not in again and again["solution"] == result["solution"]
