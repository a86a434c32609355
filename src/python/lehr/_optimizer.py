"""Ask and tell: the search of lehr.minimize, for code that must own its loop."""

import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _workers
from ._arrays import Path, Reals, shaped, vector
from ._constraints import Constraints
from ._functions import files
from ._result import Result, from_fields
from ._solve import encode, warn
from ._variables import Bounds, Variables


class Optimizer:
    """Hands out points in batches, and takes their values.

        optimizer = lehr.Optimizer(bounds, workers=8, steps=500)
        for points in optimizer:
            optimizer.tell([simulate(x) for x in points])
        best = optimizer.result()

    `workers` is the number of points worth evaluating at once; a batch may have more or fewer. The
    other keywords are those of lehr.minimize. No point is asked for twice.
    """

    def __init__(
        self,
        bounds: Bounds,
        *,
        x0: ArrayLike | None = None,
        workers: int | None = None,
        constraint_bounds: ArrayLike | None = None,
        constraint_tolerance: float | None = None,
        integrality: ArrayLike | None = None,
        log: ArrayLike | None = None,
        fingerprint: str | None = None,
        log_file: Path | None = None,
        **options: Any,
    ) -> None:
        self._variables = variables = Variables(bounds, integrality, log)
        variables.take_start(x0, options)
        limits = Constraints(None, constraint_bounds, variables)
        spec = variables.spec() | limits.spec(constraint_tolerance)
        spec |= files(options, fingerprint, log_file)
        spec["workers"] = None if workers is None else _workers.count(workers)
        settings = encode(options)
        if settings.progress or settings.schedule:
            raise TypeError("an Optimizer calls no functions, for progress or for a schedule")
        self._constraint_count = len(limits)
        self._lock = threading.Lock()
        self._result: Result | None = None
        self._asked = 0
        self._search: _core.Optimizer | None = _core.optimizer(spec, settings.values)

    def _pending(self) -> Reals:
        points = b"" if self._search is None else _core.ask(self._search)
        return np.frombuffer(points).reshape(-1, len(self._variables))

    def ask(self) -> NDArray[Any]:
        """The next points, as rows: the same until they are told, and none after the end."""
        with self._lock:
            points = self._pending()
            self._asked = len(points)
        return np.ascontiguousarray(self._variables.decode(points.T).T)

    def tell(self, values: ArrayLike, constraints: ArrayLike | None = None) -> None:
        """Takes a value for each point last asked for, in their order, and with `constraint_bounds`
        a row of constraints for each. NaN stands for an evaluation that failed."""
        if (constraints is None) != (self._constraint_count == 0):
            raise TypeError("tell takes constraints if, and only if, there are constraint_bounds")
        with self._lock:
            if self._search is None or not self._asked:
                raise ValueError("there are no points to tell of: ask first")
            rows = vector(values, "values", self._asked)[:, None]
            if constraints is not None:
                shape = self._asked, self._constraint_count
                rows = np.hstack((rows, shaped(constraints, "constraints", shape)))
            _core.tell(self._search, rows.tobytes(), self._asked)
            self._asked = 0

    @property
    def done(self) -> bool:
        """Whether the search has ended."""
        with self._lock:
            return not len(self._pending())

    def __iter__(self) -> Iterator[NDArray[Any]]:
        while len(points := self.ask()):
            yield points
            if self._asked:
                raise ValueError("tell the values of one batch before taking the next")

    def result(self) -> Result:
        """Ends the search if it is still going, and saves any checkpoint."""
        with self._lock:
            if self._search is not None:
                search, self._search = self._search, None
                self._result = from_fields(_core.finish(search))
                self._variables.describe(self._result)
                if "warning" in self._result:
                    warn(self._result.warning)
            if self._result is None:
                raise ValueError("the search ended with no result")
            return self._result
