"""Test functions and NIST's fits through the command, against another commit."""

from collections.abc import Iterator

import function_nist
from against import Row, command_row, compare
from common import BUILD, Bench, data, scratch

PLUGIN = BUILD / "bench/function/function_suite.so"
SECONDS, SOLVED = 0.5, 1e-6
# Each one's dimension and box, whose middle is never the minimum.
FUNCTIONS = {
    "rastrigin": (30, "-4:6"),
    "schwefel": (30, "-500:500"),
    "griewank": (10, "-400:800"),
    "rosenbrock": (30, "-5:10"),
    "ellipsoid": (30, "-3:7"),
    "pinter": (30, "-25:55"),
}
LOWEST_CLUSTER = -173.9284265  # of 38 Lennard-Jones atoms


def rows(bench: Bench) -> Iterator[Row]:
    for name in bench.chosen(FUNCTIONS):
        dimension, box = FUNCTIONS[name]
        flags = [f"--plugin={PLUGIN}:suite_{name}", f"--dim={dimension}", f"--bounds={box}"]
        yield command_row(name, SECONDS, "minimize", *flags, target=SOLVED)
    for name in bench.chosen(["cluster"]):
        flags = [f"--plugin={PLUGIN}:suite_lennard_jones", "--dim=114", "--bounds=-2:2"]
        flags.append("--gradient=suite_lennard_jones_gradient")
        yield command_row(name, SECONDS, "minimize", *flags, target=LOWEST_CLUSTER)
    for name in bench.chosen(sorted(path.stem for path in data("nist").glob("*.dat"))):
        fit, table = function_nist.read(data(f"nist/{name}.dat")), scratch() / f"{name}.csv"
        table.write_text(fit.table())
        yield command_row(
            name, SECONDS, "fit", table, fit.equation, *fit.flags(), target=fit.target
        )


def against(bench: Bench) -> None:
    compare(bench, "Functions and fits", rows(bench))
