"""Panels that show an answer: a tour, a fit or a network's predictions."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ._axes import BLUE, ORANGE, Fields, column, label_axes

MOST_NAMED_CLASSES, MOST_NAMED_CITIES = 12, 40  # more would not be legible


def tour(result: Fields, axes: Axes) -> None:
    """A tour of cities that have coordinates."""
    if "route" not in result:
        raise ValueError("this result has no route to plot")
    route = np.asarray(result["route"], dtype=float)
    x, y = np.vstack((route, route[:1])).T[:2]
    names, aspect = ("x", "y"), 1.0
    if result["input"].get("distances") in ("GEO", "great-circle"):
        x, y, names = y, x, ("longitude", "latitude")
        aspect = 1 / max(np.cos(np.radians(np.mean(y))), 0.1)
    width = float(np.clip(75 / np.sqrt(len(route)), 0.2, 1.5))
    dots = min(50 / np.sqrt(len(route)), 5) if len(route) <= 1000 else 0
    axes.plot(x, y, "o-", color=BLUE, linewidth=width, markersize=dots, mew=0, mfc="black")
    if len(route) <= MOST_NAMED_CITIES:
        above: dict[str, Any] = {"xytext": (0, 4), "textcoords": "offset points", "ha": "center"}
        for name, across, up in zip(result.get("names", ()), x, y, strict=False):
            axes.annotate(str(name), (across, up), fontsize="small", parse_math=False, **above)
        axes.margins(0.08)
    axes.set_aspect(aspect, adjustable="datalim")
    digits = 15 if isinstance(result["objective"], int) else 6
    label_axes(axes, f"{len(route):,} cities, length {result['objective']:,.{digits}g}", *names)
    axes.grid(False)


def _heading(result: Fields, name: str) -> str:
    return str(result["fit"].get("headings", {}).get(name, name))


def _predictor(result: Fields) -> tuple[str, Any] | None:
    columns = result["fit"]["columns"]
    if len(columns) != 1:
        return None
    ((name, values),) = columns.items()
    return _heading(result, name), np.asarray(values, dtype=float)


def _response(result: Fields) -> str:
    """The left side of the command's equation, or the name of Python's ydata."""
    left, equals, _ = result["fit"].get("equation", "").partition("=")
    return _heading(result, left.strip() if equals else result["fit"].get("response", "y"))


def fit(result: Fields, axes: Axes) -> None:
    """The data and the curve; or with several predictors, observed against fitted values."""
    observed, fitted = (column(result, "fit", name) for name in ("observed", "fitted"))
    name, x = _predictor(result) or (f"fitted {_response(result)}", fitted)
    order = np.argsort(x)
    axes.plot(x, observed, ".", color=BLUE, label="observed")
    axes.plot(x[order], fitted[order], color=ORANGE, label="fitted")
    equation = result["fit"].get("equation", "Fit")
    label_axes(axes, equation if len(equation) <= 50 else "Fit", name, _response(result))
    axes.legend()


def residuals(result: Fields, axes: Axes) -> None:
    """Observed less fitted values."""
    observed, fitted = (column(result, "fit", name) for name in ("observed", "fitted"))
    name, x = _predictor(result) or (f"fitted {_response(result)}", fitted)
    axes.axhline(0, color=ORANGE)
    axes.plot(x, observed - fitted, ".", color=BLUE)
    label_axes(axes, "Residuals", name, f"{_response(result)}, observed less fitted")


def _confusion(result: Fields, axes: Axes, classes: list[str]) -> str:
    """Counts each pair of classes, and gives the title."""
    group = "held_out" if "observed" in result.get("held_out", ()) else "training"
    observed, predicted = (
        column(result, group, name).astype(int) for name in ("observed", "predicted")
    )
    counts = np.zeros((len(classes), len(classes)), int)
    np.add.at(counts, (predicted, observed), 1)
    axes.imshow(counts, cmap="Blues", origin="lower", vmin=0, aspect="auto")
    if len(classes) <= MOST_NAMED_CLASSES:
        axes.set_xticks(range(len(classes)), classes, parse_math=False)
        axes.set_yticks(range(len(classes)), classes, parse_math=False)
        for (up, across), count in np.ndenumerate(counts):
            colour = "white" if count > counts.max() / 2 else "black"
            axes.text(across, up, str(count), color=colour, ha="center", va="center")
    rows = "held-out" if group == "held_out" else "training"
    return f"{counts.trace()} of {counts.sum()} {rows} rows are right"


def predictions(result: Fields, axes: Axes) -> None:
    """A network's predictions against the labels; for classes, the count of each pair."""
    column(result, "training", "observed")
    label, classes = result["network"].get("label") or "label", result["network"].get("classes", ())
    names = f"observed {label}", f"predicted {label}"
    if len(classes):
        label_axes(axes, "", *names)
        words = [each if isinstance(each, str) else f"{each:g}" for each in classes]
        axes.set_title(_confusion(result, axes, words))
        axes.grid(False)
        return
    for group, colour in ("training", BLUE), ("held_out", ORANGE):
        if "observed" in result.get(group, ()):
            points = (column(result, group, name) for name in ("observed", "predicted"))
            axes.plot(*points, ".", color=colour, label=group.replace("_", " "))
    on_diagonal = float(column(result, "training", "observed")[0])
    axes.axline((on_diagonal, on_diagonal), slope=1, color="black", linewidth=0.8)
    label_axes(axes, "Predictions", *names)
    axes.legend()
