"""LKH (Helsgaun) through elkai, with the settings that its experts use for a short time limit."""

import importlib.util
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from common import Skipped

SETTINGS = {
    "PROBLEM_FILE": ":stdin:",
    "CANDIDATE_SET_TYPE": "POPMUSIC",
    "INITIAL_PERIOD": 100,
    "MAX_CANDIDATES": 5,
    "MAX_TRIALS": 10**9,
    "RUNS": 1,
    "TRACE_LEVEL": 1,
}
# LKH reports its progress only on standard output, so it gets a process of its own.
PROGRAM = "import sys, elkai; elkai._elkai.solve_problem(sys.argv[1], sys.stdin.read())"


@dataclass(frozen=True)
class Tour:
    length: float
    seconds: float  # of CPU time until LKH first had it, with set-up but without reading


def run(text: str, settings: dict[str, object]) -> list[Tour]:
    """Each tour that improved on the last. There is none if the set-up took all the time."""
    parameters = "".join(f"{name} = {value}\n" for name, value in settings.items())
    command = [sys.executable, "-c", PROGRAM, parameters]
    log = subprocess.check_output(command, input=text, text=True)
    set_up = float(re.findall(r"Preprocessing time = ([\d.]+)", log)[0])
    trials = re.findall(r"^\* \d+: Cost = (-?\d+),.* Time = ([\d.]+)", log, re.MULTILINE)
    if not trials and "limit exceeded" not in log:  # the ascent has solved the problem
        return [Tour(float(re.findall(r"Lower bound = (-?[\d.]+)", log)[0]), set_up)]
    return [Tour(float(length), set_up + float(time)) for length, time in trials]


def tours(path: Path, seconds: float, seed: int = 1, **settings: object) -> list[Tour]:
    """Each tour that improved on the last within the time, or else just the first, however late."""
    if not importlib.util.find_spec("elkai"):
        raise Skipped("elkai is not installed")
    text = path.read_text()
    chosen = SETTINGS | {"SEED": seed} | settings
    if re.search(r"TYPE *: *ATSP", text):  # for which LKH refuses POPMUSIC
        chosen["CANDIDATE_SET_TYPE"] = "ALPHA"
    found = run(text, chosen | {"TOTAL_TIME_LIMIT": seconds})
    found = found or run(text, chosen | {"MAX_TRIALS": 1})
    return [tour for tour in found if tour.seconds <= seconds] or found[:1]
