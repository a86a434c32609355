"""A sample of every suite against another commit, in about five minutes.

--only, --repeats and --seconds replace the sample's choices. A row that looks worse deserves a
longer run in its own suite.
"""

from collections.abc import Callable
from dataclasses import replace

import against_functions
import assignment
import families
import moves
import networks
import spins
import tours
import wide
from common import Bench, Skipped, main

Section = Callable[[Bench], None]

SEEDS, SECONDS = 6, 0.2
GRAPHS = ("G14", "G22", "G55", "G70", "G81", "maxcut cubic", "ising fields", "qubo salesman")
TOURS = ("pr1002", "d1291", "fl3795", "usa13509", "ftv170", "rbg443")
ASSIGNMENTS = ("tai50a", "sko100a", "tai100b", "tai256c")
FITS = ("Bennett5", "Gauss3", "Hahn1", "MGH09", "MGH10", "Thurber")


def sample(section: Section, *only: str, seconds: float | None = SECONDS) -> Section:
    """With `seconds` None, the section keeps its own budgets."""

    def run(bench: Bench) -> None:
        if not bench.against:
            raise Skipped("needs --against")
        section(
            replace(
                bench,
                repeats=bench.repeats or SEEDS,
                only=bench.only or list(only),
                seconds=bench.seconds or ([seconds] if seconds else []),
            )
        )

    return run


SECTIONS = {
    "wide": sample(wide.against),
    "spins": sample(spins.against, *GRAPHS),
    "tours": sample(tours.against, *TOURS),
    "assignment": sample(assignment.against, *ASSIGNMENTS),
    "function": sample(against_functions.against, *against_functions.FUNCTIONS, "cluster", *FITS),
    "networks": sample(networks.against),
    "moves": sample(moves.steps, seconds=0.1),
    "sampler": sample(families.sampler),
    "qubo": sample(families.qubo, seconds=None),
}

if __name__ == "__main__":
    main(SECTIONS, comparing=list(SECTIONS))
