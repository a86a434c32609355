"""A problem of your own, described by a class."""

import contextlib
import copy
from typing import Any

from . import _core
from ._result import Result
from ._solve import Observe, in_whole_steps, observer, solve, warn_of_one_thread

METHODS = ("evaluate", "perturb", "propose", "commit", "undo", "violations", "save", "load")


def anneal(
    problem: Any, start: Any = None, *, observe: Observe | None = None, **options: Any
) -> Result:
    """Anneals with the moves of `problem`. The result's `x` is the best state.

    A state is any object. `problem` has these methods, where `step` is a lehr.Step:

        evaluate(state)       the objective
        initial(step)         a first state, unless `start` is given

    and either

        perturb(state, step)  changes a copy of the state, or returns another

    or, to save copying and evaluating at every step,

        propose(state, step)  picks a move, and returns the change in the objective
        commit(state, step)   makes the move, if propose only noted it
        undo(state, step)     takes it back, if propose made it

    It may also have copy(state), in place of copy.deepcopy; violations(state), which counts broken
    constraints; `size`, the number of variables; `reversible`, if each move is as likely as its
    reverse; and for checkpoints `fingerprint`, save(state) -> bytes and load(bytes) -> state.

    With measure=True, `observe` gives functions of a state by name, whose averages are reported.
    """
    duplicate = getattr(problem, "copy", None) or copy.deepcopy
    initial = getattr(problem, "initial", None) if start is None else lambda _: duplicate(start)
    if initial is None:
        raise TypeError("give a start, or give the problem a method initial(step)")
    size = getattr(problem, "size", None)
    if size is None:
        size = len(start) if hasattr(start, "__len__") else 0
    if size < 0:
        raise ValueError(f"the problem's size is {size}")
    warn_of_one_thread(options)
    options["observe"] = observer(observe, lambda state: state)
    made = _core.custom(
        (initial, duplicate, *(getattr(problem, name, None) for name in METHODS)),
        size,
        getattr(problem, "fingerprint", None),
        getattr(problem, "reversible", False),
    )
    return in_whole_steps(made, lambda: _solve_moves(problem, made, options))


def _solve_moves(problem: Any, made: _core.Problem, options: dict[str, Any]) -> Result:
    try:
        return solve(made, options)
    except BaseException as raised:
        best = vars(raised).get("result")
        if not isinstance(best, Result) or best.stop == "failed":
            raise
        # An incremental move may have been cut short on the best state itself, or a copy missed.
        vars(raised)["result"] = None
        if best.x is not None and hasattr(problem, "perturb"):
            with contextlib.suppress(Exception):  # the first one is raised
                best.fun = best.objective = problem.evaluate(best.x)
                vars(raised)["result"] = best
        raise
