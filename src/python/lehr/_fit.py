"""Least squares, and its robust kin."""

import dataclasses
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _frames, _workers
from ._arrays import Path, Reals, reals, shaped, vector
from ._constraints import Constraints
from ._functions import files, solve_interpreted
from ._result import Result
from ._variables import Bounds, Variables
from ._workers import Workers

LOSSES = ("linear", "soft_l1", "huber", "cauchy", "arctan")  # SciPy's names for lehr_loss


@dataclasses.dataclass
class _Residuals:
    """A model with its data. It can be pickled if they can."""

    model: Callable[..., ArrayLike]
    variables: Variables
    xdata: Any
    observed: Reals
    sigma: Reals

    def call(self, function: Callable[..., ArrayLike], point: Reals) -> ArrayLike:
        parameters, names = self.variables.decode(point), self.variables.names
        if names:
            return function(self.xdata, **dict(zip(names, parameters, strict=True)))
        return function(self.xdata, *parameters)

    def fitted(self, point: Reals) -> Reals:
        return vector(self.call(self.model, point), "the model's answer", len(self.observed))

    def at(self, point: Any) -> Reals:
        return (self.observed - self.fitted(np.frombuffer(point))) / self.sigma

    def __call__(self, point: Reals) -> Reals:
        with np.errstate(all="ignore"):  # a worker does not share its caller's setting
            return self.at(point)

    def jacobian(self, jac: Callable[..., ArrayLike], point: bytearray) -> tuple[Reals, Reals]:
        shape = len(self.observed), len(self.variables)
        slopes = shaped(self.call(jac, np.frombuffer(point)), "the Jacobian", shape)
        return self.at(point), np.ascontiguousarray(-slopes.T / self.sigma)


def _row_axis(xdata: Any, rows: int) -> int | None:
    """As in curve_fit, several predictors are the rows of an array; or else its columns."""
    shape = getattr(xdata, "shape", ())
    if shape[-1:] == (rows,) and not _frames.is_frame(xdata):
        return len(shape) - 1
    return 0 if shape[:1] == (rows,) else None


def _lacks_predictor(xdata: Any, rows: int) -> NDArray[np.bool_]:
    if isinstance(xdata, Mapping):
        parts = [_lacks_predictor(np.asarray(part), rows) for part in xdata.values()]
        return np.asarray(np.any([np.zeros(rows, bool), *parts], axis=0))
    axis = _row_axis(xdata, rows)
    if axis is None:
        return np.zeros(rows, bool)
    cells = np.asarray(xdata).swapaxes(axis, 0).reshape(rows, -1)
    if cells.dtype == object:
        return np.asarray(np.vectorize(_frames.is_missing, [bool])(cells).any(axis=1))
    return np.asarray((cells != cells).any(axis=1))


def _take(xdata: Any, kept: NDArray[np.bool_]) -> Any:
    if isinstance(xdata, Mapping):
        return {key: _take(np.asarray(part), kept) for key, part in xdata.items()}
    axis = _row_axis(xdata, len(kept))
    if axis is None:
        return xdata
    if isinstance(xdata, np.ndarray):
        return xdata.compress(kept, axis)
    return getattr(xdata, "iloc", xdata)[np.flatnonzero(kept)]


def _drop_missing(data: _Residuals, omit: bool) -> int:
    """Refuses rows that have a NaN, or leaves them out and counts them."""
    rows = len(data.observed)
    lacking = _lacks_predictor(data.xdata, rows)
    if lacking.any() and (_frames.is_frame(data.xdata) or isinstance(data.xdata, Mapping)):
        lacking &= np.isnan(
            data.fitted(data.variables.probe())
        )  # the model may not use every column
    missing = (lacking | np.isnan(data.observed) | np.isnan(data.sigma)) & omit
    for row in np.flatnonzero(lacking & ~missing)[:1]:
        raise ValueError(f"row {row} of xdata has a NaN: nan_policy='omit' leaves such rows out")
    sound = np.isfinite(data.observed) & np.isfinite(data.sigma) & (data.sigma > 0)
    for row in np.flatnonzero(~sound & ~missing)[:1]:
        raise ValueError(
            f"row {row} has ydata {data.observed[row]} and sigma {data.sigma[row]}: both must be "
            "finite, and sigma above 0. nan_policy='omit' leaves out rows with a NaN"
        )
    if missing.all():
        raise ValueError("there is no complete row to fit")
    if missing.any():
        if not isinstance(data.xdata, Mapping) and _row_axis(data.xdata, rows) is None:
            raise ValueError("rows cannot be left out unless xdata has one for each of ydata's")
        data.xdata = _take(data.xdata, ~missing)
        data.observed, data.sigma = data.observed[~missing], data.sigma[~missing]
    return int(missing.sum())


def _loss(loss: str | None, f_scale: float | None) -> dict[str, Any]:
    if loss not in (None, *LOSSES):
        raise ValueError(f"loss must be one of {', '.join(LOSSES)}, not {loss!r}")
    number = LOSSES.index(loss or "linear")
    return {"loss": number, "loss_scale": (1 if f_scale is None else f_scale) if number else 0}


def _predictors(xdata: Any, rows: int) -> Result:
    """The one predictor, if there is only one, to plot the fit against."""
    if getattr(xdata, "shape", ()) != (rows,) or np.asarray(xdata).dtype.kind not in "iuf":
        return Result()
    return Result({str(getattr(xdata, "name", None) or "x"): reals(xdata, "xdata").copy()})


def fit(
    model: Callable[..., ArrayLike],
    xdata: Any,
    ydata: ArrayLike,
    bounds: Bounds,
    *,
    sigma: ArrayLike | None = None,
    x0: ArrayLike | None = None,
    jac: Callable[..., ArrayLike] | None = None,
    loss: str | None = None,
    f_scale: float | None = None,
    nan_policy: str | None = None,
    constraints: object = None,
    constraint_tolerance: float | None = None,
    workers: Workers | None = None,
    integrality: ArrayLike | None = None,
    log: ArrayLike | None = None,
    expensive: bool | None = None,
    fingerprint: str | None = None,
    log_file: Path | None = None,
    **options: Any,
) -> Result:
    """Fits ydata = model(xdata, *parameters) by least squares, with no first guess.

    The result has `standard_errors`, `covariance`, and `fit` with the observed and fitted values.
    Keywords that are not described here are those of lehr.minimize.

    Args:
        bounds: As for minimize. A dict's keys name the model's parameters.
        sigma: What each residual is divided by.
        jac: Takes the model's arguments, and gives a row of derivatives for each row of data.
        loss: "soft_l1", "huber", "cauchy" or "arctan" lessens the pull of outliers, as in SciPy.
        f_scale: The size, after division by sigma, at which a residual becomes an outlier [1].
        nan_policy: With "omit", rows that have a NaN are left out, and counted in `fit.skipped`.
    """
    if nan_policy not in (None, "raise", "omit"):
        raise ValueError(f"nan_policy must be 'raise' or 'omit', not {nan_policy!r}")
    variables = Variables(bounds, integrality, log)
    spec = variables.spec() | _loss(loss, f_scale)
    variables.take_start(x0, options)
    limits = Constraints(constraints, None, variables)
    spec |= limits.spec(constraint_tolerance) | {"expensive": expensive}
    if isinstance(xdata, list | tuple | np.ndarray):
        xdata = reals(xdata, "xdata")
    observed = reals(ydata, "ydata", 1)
    scale = reals(1 if sigma is None else sigma, "sigma")
    scale = (
        np.full(len(observed), scale) if scale.size == 1 else vector(scale, "sigma", len(observed))
    )
    data = _Residuals(model, variables, xdata, observed, scale)
    watched = model, xdata, observed, scale, limits.definitions()
    spec |= files(options, fingerprint, log_file, watched)

    callbacks = {"residuals": data.at, **limits.callbacks()}
    if jac is not None:
        callbacks["jacobian"] = lambda point: data.jacobian(jac, point)
    with np.errstate(all="ignore"):  # a global search is bound to overflow somewhere
        skipped = _drop_missing(data, nan_policy == "omit")
        rows, n = len(data.observed), len(variables)
        with _workers.chosen(data, workers, None, options) as team:
            if team is not None:
                evaluate = team.evaluate
                spec |= team.spec(expensive)
                callbacks["batch_residuals"] = lambda x: evaluate(np.frombuffer(x).reshape(-1, n))
            problem = _core.function(callbacks, spec | {"residual_count": rows})
            result = solve_interpreted(problem, options, variables, team)
            solution = reals(result.solution, "x")
            covariance, freedom = _core.covariance(problem, solution)
        fitted = data.fitted(solution).copy()
    result.covariance = np.frombuffer(covariance).reshape(n, n)
    result.standard_errors = np.sqrt(result.covariance.diagonal())
    squares = float(np.sum(((data.observed - fitted) / data.sigma) ** 2))
    result.fit = Result(
        rows=rows,
        skipped=skipped,
        freedom=freedom,
        residual_deviation=math.sqrt(squares / freedom) if freedom > 0 else math.nan,
        columns=_predictors(data.xdata, rows),
        response=str(getattr(ydata, "name", None) or "y"),
        observed=data.observed.copy(),
        fitted=fitted,
    )
    return result
