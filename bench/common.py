"""What the benchmark suites share: running lehr, statistics, and reports.

A suite is a set of named sections, each a function that fills tables:

    def speed(bench: Bench) -> None:
        table = bench.table("Attempts a second", "instance", "lehr", "peer", "ratio")
        table.add("G1", spread(ours), spread(theirs), spread(ratios))

    main({"speed": speed})
"""

import argparse
import atexit
import csv
import json
import math
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import builds

ROOT = builds.ROOT
BUILD = builds.TREE.folder
LEHR = BUILD / "src/cli/lehr"

# Lets Open MPI start any number of ranks on this machine alone, in a container too.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
}


class Skipped(Exception):
    """A section cannot run here; the message says why."""


def lehr(*arguments: object) -> dict[str, Any]:
    """Runs a solving command and returns its result, valid solution or not."""
    done = subprocess.run(
        [LEHR, *map(str, arguments), "--json", "--quiet"], capture_output=True, check=False
    )
    if done.returncode not in (0, 3):
        raise RuntimeError(done.stderr.decode())
    result: dict[str, Any] = json.loads(done.stdout.splitlines()[-1])
    return result


@cache
def scratch() -> Path:
    """A folder that lasts until the program ends."""
    folder = tempfile.mkdtemp(prefix="lehr-")
    atexit.register(shutil.rmtree, folder)
    return Path(folder)


def data(name: str) -> Path:
    """A public instance or folder, such as "maxcut/G1.txt", from LEHR_DATA."""
    if not os.environ.get("LEHR_DATA"):
        raise Skipped("LEHR_DATA is not set")
    return Path(os.environ["LEHR_DATA"]) / name


def best_known(folder: str) -> dict[str, float]:
    """Each file's best known value, from the folder's best.tsv."""
    with (data(folder) / "best.tsv").open() as file:
        rows = csv.DictReader(file, delimiter="\t")
        return {row["file"]: float(row["best"]) for row in rows if row["best"] != "NA"}


def geometric_mean(values: Iterable[float]) -> float:
    return statistics.geometric_mean(values)


@dataclass
class Spread:
    """A median with the least and greatest values."""

    median: float
    low: float
    high: float

    def __str__(self) -> str:
        if self.low == self.high:
            return show(self.median)
        return f"{show(self.median)} ({show(self.low)} to {show(self.high)})"


def spread(values: Iterable[float]) -> Spread:
    ordered = sorted(values)
    return Spread(statistics.median(ordered), ordered[0], ordered[-1])


def show(value: object) -> str:
    """Whole numbers in full, and others to three digits."""
    if isinstance(value, float) and math.isfinite(value):
        return f"{value:.0f}" if value.is_integer() or abs(value) >= 100 else f"{value:.3g}"
    return str(value)


@dataclass
class Table:
    """Printed as Markdown, a row at a time."""

    title: str
    columns: tuple[str, ...]
    rows: list[tuple[object, ...]] = field(default_factory=list)

    def add(self, *cells: object) -> None:
        self.rows.append(cells)
        print("| " + " | ".join(map(show, cells)) + " |", flush=True)


@dataclass
class Bench:
    """One run of a suite."""

    repeats: int | None
    only: list[str]
    instances: list[tuple[str, str]]  # the user's own: kind and file
    seconds: list[float]
    options: dict[str, str]  # for lehr
    against: builds.Build | None
    tables: list[Table] = field(default_factory=list)

    def seeds(self, default: int) -> range:
        """The seeds to run: the section's own number, unless --repeats says otherwise."""
        return range(1, (self.repeats or default) + 1)

    def budgets(self, *defaults: float) -> Sequence[float]:
        """The seconds of a run: the section's own, unless --seconds says otherwise."""
        return self.seconds or defaults

    def chosen(self, names: Iterable[str]) -> list[str]:
        """The instances that --only selects, by name with or without its extension."""
        return [n for n in names if not self.only or {n, Path(n).name, Path(n).stem} & {*self.only}]

    def chosen_halves(self, halves: Mapping[str, Sequence[str]]) -> Iterator[tuple[str, str]]:
        """Each chosen instance after its half, "tune" or "held-out", which --only may name too."""
        for half, names in halves.items():
            for name in names if half in self.only else self.chosen(names):
                yield half, name

    def table(self, title: str, *columns: str) -> Table:
        print(f"\n{title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|", flush=True)
        self.tables.append(Table(title, columns))
        return self.tables[-1]


@cache
def machine() -> dict[str, object]:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = [line.split(":")[1].strip() for line in lines if line.startswith("model name")]
    topology = json.loads(subprocess.check_output([LEHR, "topology", "--json"]))
    command = json.loads((BUILD / "compile_commands.json").read_text())[0]["command"]
    compiler = command.split(" -")[0].split()
    return {
        "cpu": models[0] if models else platform.machine(),
        "threads": topology["threads"],
        "simd": topology["simd"],
        "compiler": subprocess.check_output([*compiler, "--version"], text=True).splitlines()[0],
        "system": f"{platform.system()} {platform.machine()}",
    }


def option(text: str) -> tuple[str, str]:
    name, value = text.split("=", 1)
    return name, value


def command_line(sections: Iterable[str], comparing: bool) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of: {', '.join(sections)}")
    parser.add_argument("--repeats", type=int, help="seeds or pairs for each figure")
    parser.add_argument("--only", nargs="+", default=[], help="just these instances")
    parser.add_argument(
        "--instance",
        nargs=2,
        action="append",
        default=[],
        metavar=("KIND", "FILE"),
        help="for the suite wide: a file of your own; may be repeated",
    )
    parser.add_argument("--json", type=Path, help="also write the tables to this file")
    parser.set_defaults(against=None, seconds=[], set=[])
    if comparing:
        group = parser.add_argument_group("for the sections that give verdicts")
        group.add_argument("--against", metavar="COMMIT", help="run this commit as one more peer")
        group.add_argument("--seconds", nargs="+", type=float, help="budgets; 0 is lehr's default")
        group.add_argument(
            "--set", nargs="+", type=option, metavar="NAME=VALUE", help="options for lehr"
        )
    return parser


def main(sections: Mapping[str, Callable[[Bench], None]], comparing: Sequence[str] = ()) -> None:
    """Runs the sections that the command line names, or all of them.

    `comparing` names those that can run another commit, which are all that --against runs.
    """
    parser = command_line(sections, bool(comparing))
    arguments = parser.parse_args()
    available = comparing if arguments.against else list(sections)
    if unknown := set(arguments.sections) - set(available):
        parser.error(f"choose among {', '.join(available)}, not {', '.join(unknown)}")
    bench = Bench(
        repeats=arguments.repeats,
        only=arguments.only,
        instances=arguments.instance,
        seconds=arguments.seconds,
        options=dict(arguments.set),
        against=builds.build_commit(arguments.against) if arguments.against else None,
    )
    described = machine()
    print(", ".join(f"{key}: {value}" for key, value in described.items()))
    for name in arguments.sections or available:
        try:
            sections[name](bench)
        except Skipped as reason:
            print(f"\n{name}: skipped ({reason})")
    if arguments.json:
        report = {"machine": described, "tables": [asdict(table) for table in bench.tables]}
        arguments.json.write_text(json.dumps(report, indent=1, default=float) + "\n")
