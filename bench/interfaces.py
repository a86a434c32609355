"""The same solve through C, the command, Python and Fortran."""

import contextlib
import os
import re
import statistics
import subprocess
import sys
from pathlib import Path

from common import BUILD, LEHR, ROOT, Bench, lehr, main
from workloads import FUNCTION_BOX, Workload, arguments, workloads

PROGRAMS = BUILD / "bench/bindings"
CALLERS: dict[str, list[object]] = {
    "C": [PROGRAMS / "call_c"],
    "Python": [sys.executable, ROOT / "bench/bindings/call.py"],
    "Fortran": [PROGRAMS / "call_fortran"],
}
SECONDS = 0.04
# Each language has its own function for these, and NumPy's takes microseconds a call.
FUNCTION_STEPS = {"minimize": 4000, "fit": 600}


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


def command_for(work: Workload) -> list[object]:
    if work.kind != "minimize":
        return arguments(work)
    names = [f"x{i}" for i in range(int(str(work.operand)))]
    formula = "+".join(f"{x}*{x}-10*cos({x})" for x in names)
    return [work.kind, formula, *("--var={}={}:{}".format(x, *FUNCTION_BOX) for x in names)]


def budget(work: Workload) -> int:
    """The steps of a short run, or 0 for the default."""
    if work.kind in FUNCTION_STEPS:
        return FUNCTION_STEPS[work.kind]
    if work.size == "tiny" or work.kind == "queens":
        return 0
    return int(lehr(*arguments(work), "--threads=1", f"--time={SECONDS}")["steps"])


def spawn(command: list[object]) -> tuple[float, float]:
    """The seconds and megabytes of a whole process."""
    words = [str(word) for word in (PROGRAMS / "spawn", LEHR, *command, "--json", "--quiet")]
    seconds, kilobytes = subprocess.run(words, capture_output=True, check=False).stdout.split()
    return float(seconds), int(kilobytes) / 1024


def interfaces(bench: Bench) -> None:
    """A ratio is the median over repeats, each of which calls every interface in turn."""
    others = ("command", "Python", "Fortran")
    table = bench.table(
        "Reading and solving on one thread, in time relative to C. The command's is its process's",
        *("problem", "C, ms", *others, *(f"{name}, MB" for name in ("C", *others))),
    )
    for work in workloads(bench):
        steps = budget(work)
        command = [*command_for(work), "--seed=1", "--threads=1", *[f"--steps={steps}"][:steps]]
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
            *(statistics.median(times[name] / times["C"] for times in rounds) for name in others),
            *(round(peaks.get(name, peak)) for name in ("C", *others)),
        )


if __name__ == "__main__":
    main({"interfaces": interfaces})
