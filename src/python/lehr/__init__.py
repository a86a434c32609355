"""Parallel simulated annealing.

Every solver takes lehr's options as keywords; OPTIONS names and describes them.
"""

import importlib
from typing import TYPE_CHECKING, Any

from ._constrained import milp, solve
from ._core import OPTIONS, VERSION, Step
from ._dual_annealing import dual_annealing
from ._fit import fit
from ._functions import minimize
from ._jobs import ising_each, maxcut_each, qubo_each
from ._moves import anneal
from ._network import predict, train
from ._optimizer import Optimizer
from ._permutations import hamilton, qap, queens, tsp
from ._result import Result, load
from ._solve import Progress
from ._spins import ising, maxcut, qubo

__version__ = VERSION
__all__ = [
    "OPTIONS",
    "Optimizer",
    "Progress",
    "Result",
    "Step",
    "anneal",
    "dual_annealing",
    "fit",
    "hamilton",
    "ising",
    "ising_each",
    "load",
    "maxcut",
    "maxcut_each",
    "milp",
    "minimize",
    "predict",
    "qap",
    "qubo",
    "qubo_each",
    "queens",
    "solve",
    "train",
    "tsp",
]

if TYPE_CHECKING:
    from . import plot as plot
    from ._sampler import Sampler as Sampler
else:

    def __getattr__(name: str) -> Any:
        # dimod and matplotlib are optional, and slow to import.
        if name == "Sampler":
            return importlib.import_module("._sampler", __name__).Sampler
        if name == "plot":
            return importlib.import_module(".plot", __name__)
        raise AttributeError(f"module 'lehr' has no attribute {name!r}")
