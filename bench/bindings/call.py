"""The Python twin of call.c."""

import sys
import time
from typing import Any

import lehr
import numpy as np


def solved(kind: str, operand: str, **options: Any) -> float:
    if kind in ("minimize", "constrained"):
        box = [(-25, 55)] * int(operand)
        if kind == "constrained":
            options["constraints"] = {"type": "ineq", "fun": lambda x: x.mean() - 4}
        result = lehr.minimize(lambda x: np.sum(x * x - 10 * np.cos(x)), box, **options)
    elif kind == "fit":
        columns = np.loadtxt(operand, delimiter=",", skiprows=1, unpack=True)
        result = lehr.fit(
            lambda x, a, b, c, d: a * np.exp(-b * x) * np.cos(c * x + d),
            columns[0],
            columns[1],
            [(0, 10), (0, 2), (0, 30), (-3.2, 3.2)],
            **options,
        )
    elif kind == "measure":
        result = lehr.ising(operand, measure=True, temperatures=[1, 1.5, 2, 3], **options)
    else:
        result = getattr(lehr, kind)(int(operand) if kind == "queens" else operand, **options)
    return float(result.fun)


for _ in sys.stdin:
    began = time.perf_counter()
    objective = solved(*sys.argv[1:3], steps=int(sys.argv[3]) or None, seed=1, threads=1)
    print(objective, time.perf_counter() - began, flush=True)
