"""Pictures of a result: python -m lehr.plot result.json

`figure` draws all that a result has to show. Each of the other functions draws one panel, on the
axes that it is given.
"""

import argparse
import pathlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ._arrays import Path, is_path
from ._result import load

Fields: TypeAlias = Mapping[str, Any]
Panel: TypeAlias = Callable[[Fields, Axes], None]

# Okabe and Ito's colours, which stay apart for the colour-blind.
BLUE, ORANGE, GREEN = "#0072b2", "#d55e00", "#009e73"


def _column(result: Fields, group: str, name: str) -> Any:
    if not len(result.get(group, {}).get(name, ())):
        raise ValueError(f"this result has no {group}.{name} to plot")
    return np.asarray(result[group][name], dtype=float)


def _label(axes: Axes, title: str, x: str, y: str) -> None:
    # Names come from users' files, and a dollar sign must not start a formula.
    axes.set_title(title, parse_math=False)
    axes.set_xlabel(x, parse_math=False)
    axes.set_ylabel(y, parse_math=False)
    axes.grid(alpha=0.25)


def _span(values: Any) -> float:
    """The ratio of the largest value to the least positive one."""
    positive = values[np.isfinite(values) & (values > 0)]
    return float(positive.max() / positive.min()) if positive.size else 1


def _over_time(result: Fields, axes: Axes, name: str, **style: Any) -> list[Any]:
    seconds = _column(result, "history", "seconds")
    axes.locator_params("x", nbins=5)
    marker = "." if len(seconds) < 20 else ""
    return axes.plot(seconds, _column(result, "history", name), marker=marker, **style)


def energy(result: Fields, axes: Axes) -> None:
    """The best value so far, and the mean over chains."""
    _over_time(result, axes, "current", color=ORANGE, linewidth=1, label="mean of the chains")
    _over_time(result, axes, "best", color=BLUE, drawstyle="steps-post", label="best so far")
    values = np.append(_column(result, "history", "best"), _column(result, "history", "current"))
    if _span(values) > 100 and not np.any(values < 0):
        axes.set_yscale("log", nonpositive="clip")
    _label(axes, "Objective", "seconds", "objective")
    axes.legend()


def temperature(result: Fields, axes: Axes) -> None:
    """The temperature, and on a second axis the share of moves accepted."""
    _over_time(result, axes, "temperature", color=ORANGE)
    if _span(_column(result, "history", "temperature")) > 100:
        axes.set_yscale("log", nonpositive="clip")
    else:
        axes.set_ylim(bottom=0)
    title = "Coldest temperature" if "ladder" in result else "Temperature"
    _label(axes, f"{title} and acceptance", "seconds", "temperature")
    axes.yaxis.label.set_color(ORANGE)
    second: Any = axes.twinx()
    _over_time(result, second, "acceptance", color=GREEN, linewidth=1)
    second.set_ylabel("moves accepted", color=GREEN)
    second.set_ylim(bottom=0)


def ladder(result: Fields, axes: Axes) -> None:
    """Tempering's swap rates, each drawn between its two rungs."""
    rungs, rates = (_column(result, "ladder", name) for name in ("temperature", "swap_rate"))
    axes.plot(np.sqrt(rungs[:-1] * rungs[1:]), rates, "o-", color=BLUE, label="swaps")
    axes.plot(rungs, _column(result, "ladder", "acceptance"), ".-", color=GREEN, label="moves")
    if _span(rungs) > 20:
        axes.set_xscale("log")
    axes.set_ylim(0, 1.02)
    _label(axes, "Along the ladder", "temperature", "share accepted")
    axes.legend()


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
    axes.set_aspect(aspect, adjustable="datalim")
    digits = 15 if isinstance(result["objective"], int) else 6
    _label(axes, f"{len(route):,} cities, length {result['objective']:,.{digits}g}", *names)
    axes.grid(False)


def _predictor(result: Fields) -> tuple[str, Any] | None:
    columns = result["fit"]["columns"]
    if len(columns) != 1:
        return None
    ((name, values),) = columns.items()
    return name, np.asarray(values, dtype=float)


def fit(result: Fields, axes: Axes) -> None:
    """The data and the curve; or with several predictors, observed against fitted values."""
    observed, fitted = (_column(result, "fit", name) for name in ("observed", "fitted"))
    name, x = _predictor(result) or ("fitted", fitted)
    order = np.argsort(x)
    axes.plot(x, observed, ".", color=BLUE, label="observed")
    axes.plot(x[order], fitted[order], color=ORANGE, label="fitted")
    equation = result["fit"].get("equation", "Fit")
    _label(axes, equation if len(equation) <= 50 else "Fit", name, "observed")
    axes.legend()


def residuals(result: Fields, axes: Axes) -> None:
    """Observed less fitted values."""
    observed, fitted = (_column(result, "fit", name) for name in ("observed", "fitted"))
    name, x = _predictor(result) or ("fitted", fitted)
    axes.axhline(0, color=ORANGE)
    axes.plot(x, observed - fitted, ".", color=BLUE)
    _label(axes, "Residuals", name, "observed - fitted")


PANELS: dict[str, Panel] = {
    panel.__name__: panel for panel in (tour, fit, residuals, energy, temperature, ladder)
}


def _available(result: Fields) -> list[str]:
    return (
        ["tour"] * ("route" in result)
        + ["fit", "residuals"] * ("fit" in result)
        + ["energy", "temperature"] * (len(result.get("history", {}).get("best", ())) > 0)
        + ["ladder"] * (len(result.get("ladder", {}).get("swap_rate", ())) > 0)
    )


def figure(result: Fields | Path, panels: Sequence[str] | None = None) -> Figure:
    """Draws the named panels, or all that apply, for a result or the file it was saved in."""
    fields: Any = load(result) if is_path(result) else result
    names = list(panels or _available(fields))
    if not names:
        raise ValueError("this result has nothing to plot: it was run with no history")
    for name in set(names) - PANELS.keys():
        raise ValueError(f"there is no panel {name!r}, only {', '.join(PANELS)}")
    if len(names) == 3 and names[0] == "tour":
        layout, size = [names[:2], names[::2]], (11.0, 5.6)
    else:
        across = len(names) if len(names) <= 3 else (len(names) + 1) // 2
        cells = names + ["."] * (-len(names) % across)
        layout = [cells[k : k + across] for k in range(0, len(cells), across)]
        size = (7.0, 5.5) if len(names) == 1 else (5.0 * across, 3.6 * len(layout))
    mosaic: Any = layout
    drawn, axes = plt.subplot_mosaic(mosaic, figsize=size, layout="constrained")
    for name in names:
        PANELS[name](fields, axes[name])
    return drawn


def main() -> None:
    parser = argparse.ArgumentParser("python -m lehr.plot", description="Draws a saved result.")
    parser.add_argument("result", type=pathlib.Path, help="what --output or Result.save wrote")
    parser.add_argument("-o", "--output", help="PNG, SVG or PDF (default: a PNG beside the result)")
    parser.add_argument("--panels", nargs="+", choices=PANELS, help="default: all that apply")
    parser.add_argument("--show", action="store_true", help="open a window")
    arguments = parser.parse_args()
    try:
        drawn = figure(arguments.result, arguments.panels)
        if arguments.output or not arguments.show:
            output = arguments.output or arguments.result.with_suffix(".png")
            drawn.savefig(output, dpi=100)
            print(output)
    except (OSError, ValueError) as error:
        parser.exit(2, f"lehr.plot: {error}\n")
    if arguments.show:
        plt.show()


if __name__ == "__main__":
    main()
