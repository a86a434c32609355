"""The same solve through C, the command, Python and Fortran."""

import contextlib
import os
import re
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from common import BUILD, LEHR, ROOT, Bench, lehr, main, show
from workloads import Workload, arguments, ripples, workloads

PROGRAMS = BUILD / "bench/bindings"
CALLERS: dict[str, list[object]] = {
    "C": [PROGRAMS / "call_c"],
    "Python": [sys.executable, ROOT / "bench/bindings/call.py"],
    "Fortran": [PROGRAMS / "call_fortran"],
}
OTHERS = ("command", "Python", "Fortran")
SECONDS = 0.04
# Each language has its own function for these, and NumPy's takes microseconds a call.
FUNCTION_STEPS = {"minimize": 4000, "constrained": 4000, "fit": 600}


Times = dict[str, float]  # seconds, by interface


class Caller(contextlib.AbstractContextManager["Caller"]):
    """A process that solves its workload whenever it is asked."""

    def __init__(self, name: str, work: Workload, steps: int) -> None:
        self.process = subprocess.Popen(
            [str(word) for word in (*CALLERS[name], work.kind, work.operand, steps)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": str(BUILD / "src/python")},
            bufsize=0,
        )

    def solve(self) -> tuple[float, float]:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(b"\n")
        objective, seconds = map(float, self.process.stdout.readline().split())
        return objective, seconds

    def megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024

    def __exit__(self, *_: object) -> None:
        self.process.communicate()


def budget(work: Workload) -> int:
    """The steps of a short run, or 0 for the default."""
    if work.kind in FUNCTION_STEPS:
        return FUNCTION_STEPS[work.kind]
    if work.kind == "queens" or (work.size == "tiny" and work.kind != "measure"):
        return 0
    return int(lehr(*arguments(work), "--threads=1", f"--time={SECONDS}")["steps"])


def spawn(command: list[object]) -> tuple[float, float]:
    """The seconds and megabytes of a whole process."""
    words = [str(word) for word in (PROGRAMS / "spawn", LEHR, *command, "--json", "--quiet")]
    seconds, kilobytes = subprocess.run(words, capture_output=True, check=False).stdout.split()
    return float(seconds), int(kilobytes) / 1024


def summarise(bench: Bench, kinds: dict[str, list[Times]]) -> None:
    table = bench.table(
        "In short: ms through C, and what each other interface adds, at the least / greatest size",
        *("problem", "C", *OTHERS),
    )
    for kind, sizes in kinds.items():
        ends = sizes[0], sizes[-1]
        added = ([round(1e3 * (end[name] - end["C"]), 1) + 0.0 for end in ends] for name in OTHERS)
        cells = [[1e3 * end["C"] for end in ends], *added]
        table.add(kind, *("/".join(map(show, cell)) for cell in cells))


def interfaces(bench: Bench) -> None:
    """A ratio is the median over repeats, each of which calls every interface in turn.

    The summary takes differences, and so goes by each interface's least time.
    """
    kinds: dict[str, list[Times]] = defaultdict(list)
    table = bench.table(
        "Reading and solving on one thread, in time relative to C. The command's is its process's",
        *("problem", "C, ms", *OTHERS, *(f"{name}, MB" for name in ("C", *OTHERS))),
    )
    for work in workloads(bench):
        steps = budget(work)
        problem = ripples(work) if work.kind == "minimize" else arguments(work)
        command = [*problem, "--seed=1", "--threads=1", *[f"--steps={steps}"][:steps]]
        with contextlib.ExitStack() as stack:
            callers = {name: stack.enter_context(Caller(name, work, steps)) for name in CALLERS}
            objectives = {name: caller.solve()[0] for name, caller in callers.items()}
            objectives["command"] = lehr(*command)["objective"]
            if work.kind not in FUNCTION_STEPS and len({*objectives.values()}) > 1:
                raise RuntimeError(f"the interfaces disagree on {work.name}: {objectives}")
            rounds = []
            for _ in bench.seeds(5):
                rounds.append({name: caller.solve()[1] for name, caller in callers.items()})
                rounds[-1]["command"], peak = spawn(command)
            peaks = {name: caller.megabytes() for name, caller in callers.items()}
        table.add(
            work.name,
            1e3 * statistics.median(times["C"] for times in rounds),
            *(statistics.median(times[name] / times["C"] for times in rounds) for name in OTHERS),
            *(round(peaks.get(name, peak)) for name in ("C", *OTHERS)),
        )
        kinds[work.kind].append({name: min(times[name] for times in rounds) for name in rounds[0]})
    summarise(bench, kinds)


if __name__ == "__main__":
    main({"interfaces": interfaces})
