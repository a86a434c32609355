"""Pictures of a result: python -m lehr.plot result.json

`figure` draws all that a result has to show. Each of the other functions draws one panel, on the
axes that it is given.
"""

import argparse
import functools
import pathlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

from ._arrays import Path, is_path
from ._result import load_trials, rank

Fields: TypeAlias = Mapping[str, Any]
Panel: TypeAlias = Callable[[Fields, Axes], None]

# Okabe and Ito's colours, which stay apart for the colour-blind.
BLUE, ORANGE, GREEN = "#0072b2", "#d55e00", "#009e73"
COLOURS = (BLUE, ORANGE, GREEN, "#cc79a7", "#e69f00", "#56b4e9", "black")
MARKERS = "os^Dv<>"  # one for each colour, for print in black and white
SYMBOLS = {
    "energy": r"energy $\langle E \rangle$",
    "heat_capacity": "heat capacity $C$",
    "log_z": r"$\ln Z$",
    "link_overlap": r"link overlap $\langle q_l \rangle$",
    "m_abs": r"$\langle |m| \rangle$",
    **{
        key.replace("X", letter): text.replace("X", letter)
        for letter in "mq"
        for key, text in {
            "X": r"$\langle X \rangle$",
            "X2": r"$\langle X^2 \rangle$",
            "X4": r"$\langle X^4 \rangle$",
            "X_susceptibility": r"susceptibility $\chi_X$",
            "X_binder": "Binder ratio of $X$",
            "X_length": r"correlation length $\xi_X$",
        }.items()
    },
}
WIDE = 100  # values that span this ratio get a logarithmic axis
ROUNDING = 1e-13  # objectives this close, for their size, differ by their rounding alone
MOST_NAMED_CLASSES, MOST_NAMED_CITIES = 12, 40  # more would not be legible
EARLY = 0.1  # what happens within this share of a run gets a logarithmic axis of time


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
    for axis in axes.xaxis, axes.yaxis:
        formatter = axis.get_major_formatter()
        if isinstance(formatter, ScalarFormatter):
            formatter.set_useOffset(False)
            formatter.set_useMathText(True)
    if axes.get_xscale() == "linear":
        axes.locator_params("x", nbins=5)  # without an offset, numbers may be long


def _span(values: Any) -> float:
    """The ratio of the largest value to the least positive one."""
    positive = values[np.isfinite(values) & (values > 0)]
    return float(positive.max() / positive.min()) if positive.size else 1


def _over_time(result: Fields, axes: Axes, values: Any, **style: Any) -> None:
    seconds = _column(result, "history", "seconds")
    axes.plot(seconds, values, marker="." if len(seconds) < 20 else "", **style)


def _scale_by_distance(axes: Axes, last: float, sign: int, gaps: Any) -> None:
    """Spaces the objective by the logarithm of its distance from the last best value."""
    least, most = np.floor(np.log10([gaps[gaps > 0].min(), gaps.max()])).astype(int)
    unit = 10.0**least / 2
    axes.set_yscale(
        "function",
        functions=(lambda y: np.arcsinh((y - last) / unit), lambda z: last + unit * np.sinh(z)),
    )
    stride = 1 + (most - least) // 7
    powers = range(most, least + stride - 2, -stride)
    ticks = [last + sign * 10.0**power for power in powers]
    axes.set_yticks([last, *ticks], ["0", *(f"$10^{{{power}}}$" for power in powers)])
    axes.set_ylim(*sorted((last - sign * unit / 2, last + sign * 2 * gaps.max())))


def _has_descent(history: Fields) -> bool:
    """A short search may have ended before the first point of its history."""
    values = np.append(history.get("best", ()), history.get("current", ())).astype(float)
    values = values[np.isfinite(values)]
    return bool(values.size and np.ptp(values) > ROUNDING * np.abs(values).max())


def energy(result: Fields, axes: Axes) -> None:
    """The best value so far and the mean over chains, on axes that show the whole descent."""
    best, current = (_column(result, "history", name) for name in ("best", "current"))
    _over_time(result, axes, current, color=ORANGE, linewidth=1, label="mean of the chains")
    broken = np.asarray(result["history"].get("violation", 0 * best)) > 0
    steps = {"color": BLUE, "drawstyle": "steps-post"}
    _over_time(result, axes, np.where(broken, np.nan, best), label="best so far", **steps)
    if broken.any():
        until_mended = np.where(broken | np.append(False, broken[:-1]), best, np.nan)
        _over_time(result, axes, until_mended, linestyle=":", label="not feasible", **steps)
    sign, name = -1 if result.get("sense") == "max" else 1, "objective"
    gaps = sign * (np.append(best, current) - best[-1])
    gaps = gaps[np.isfinite(gaps) & (np.abs(gaps) > ROUNDING * abs(best[-1]))]
    if not _has_descent(result["history"]) and np.isfinite(best[-1]):
        margin = abs(best[-1]) / WIDE or 1
        axes.set_ylim(best[-1] - margin, best[-1] + margin)
    elif _span(gaps) > WIDE and not np.any(gaps < 0):
        _scale_by_distance(axes, best[-1], sign, gaps)
        name = f"distance from the best, {best[-1]:.6g}"
    seconds = _column(result, "history", "seconds")
    settled = np.argmax(sign * (best - best[-1]) <= gaps.max(initial=0) / WIDE**2)
    if settled > 0 and seconds[settled] < EARLY * seconds[-1]:
        axes.set_xscale("log")
    _label(axes, "Objective", "seconds", name)
    axes.legend()


def feasibility(result: Fields, axes: Axes) -> None:
    """By how much the best state so far breaks the constraints."""
    violation = _column(result, "history", "violation")
    _over_time(result, axes, violation, color=BLUE, drawstyle="steps-post")
    if _span(violation) > WIDE:
        axes.set_yscale("symlog", linthresh=violation[violation > 0].min())
    seconds = _column(result, "history", "seconds")
    for first in seconds[violation == 0][:1]:
        if 0 < first < EARLY * seconds[-1]:
            axes.set_xscale("log")
        axes.axvline(first, color=GREEN, linestyle=":", label=f"feasible after {first:.2g} s")
        axes.legend()
    _label(axes, "Constraints", "seconds", "violation of the best state")


def temperature(result: Fields, axes: Axes) -> None:
    """The temperature, and on a second axis the share of moves accepted."""
    temperatures = _column(result, "history", "temperature")
    _over_time(result, axes, temperatures, color=ORANGE)
    if _span(temperatures) > WIDE:
        axes.set_yscale("log", nonpositive="clip")
    else:
        axes.set_ylim(bottom=0)
    title = "Coldest temperature" if "ladder" in result else "Temperature"
    _label(axes, f"{title} and acceptance", "seconds", "temperature")
    axes.yaxis.label.set_color(ORANGE)
    second: Any = axes.twinx()
    _over_time(result, second, _column(result, "history", "acceptance"), color=GREEN, linewidth=1)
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


def averages(
    result: Fields, axes: Axes, name: str, scale: float = 1, label: str | None = None
) -> None:
    """A measured quantity over `scale` against temperature. Hollow marks are not in equilibrium.

    Each call on the same axes adds a curve, with `label` in the legend.
    """
    temperatures, values = (_column(result, "ladder", key) for key in ("temperature", name))
    errors = np.asarray(result["ladder"].get(f"{name}_error", np.nan * values), dtype=float)
    curve = len(axes.containers) % len(COLOURS)
    colour, marker = COLOURS[curve], MARKERS[curve]
    style: dict[str, Any] = {"color": colour, "marker": marker, "markersize": 4, "linewidth": 1}
    axes.errorbar(
        temperatures, values / scale, errors / abs(scale), capsize=2, label=label, **style
    )
    unsettled = ~np.asarray(result["ladder"].get("equilibrated", values == values), dtype=bool)
    if unsettled.any():
        style.update(linestyle="", markerfacecolor="white", zorder=3)
        axes.plot(temperatures[unsettled], values[unsettled] / scale, **style)
    if _span(temperatures) > 20:
        axes.set_xscale("log")
    _label(axes, "", "temperature", name)
    if name in SYMBOLS:
        axes.set_ylabel(SYMBOLS[name] + ("" if scale == 1 else ", scaled"), parse_math=True)
    if label is not None:
        axes.legend()


def histogram(result: Fields, axes: Axes, name: str = "energy") -> None:
    """The distribution of "energy" or of the overlap "q" at each temperature."""
    temperatures, shares, edges = (
        _column(result, "ladder", key)
        for key in ("temperature", f"{name}_histogram", f"{name}_edges")
    )
    colours = ScalarMappable(Normalize(temperatures.min(), temperatures.max()), "viridis")
    edges = np.broadcast_to(edges, (len(shares), shares.shape[1] + 1))
    for colour, row, ends in zip(colours.to_rgba(temperatures), shares, edges, strict=True):
        filled = np.flatnonzero(row > 0)
        if len(filled) and np.all(np.diff(ends) > 0):
            first, last = filled[0], filled[-1] + 1
            density = (row / np.diff(ends))[first:last]
            axes.stairs(density, ends[first : last + 1], baseline=None, color=colour)
    axes.set_yscale("log")  # a frozen rung's spike would flatten all the others
    axes.figure.colorbar(colours, ax=axes, label="temperature")
    _label(axes, "", "overlap q" if name == "q" else name, "probability density")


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
    _label(axes, f"{len(route):,} cities, length {result['objective']:,.{digits}g}", *names)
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
    observed, fitted = (_column(result, "fit", name) for name in ("observed", "fitted"))
    name, x = _predictor(result) or (f"fitted {_response(result)}", fitted)
    order = np.argsort(x)
    axes.plot(x, observed, ".", color=BLUE, label="observed")
    axes.plot(x[order], fitted[order], color=ORANGE, label="fitted")
    equation = result["fit"].get("equation", "Fit")
    _label(axes, equation if len(equation) <= 50 else "Fit", name, _response(result))
    axes.legend()


def residuals(result: Fields, axes: Axes) -> None:
    """Observed less fitted values."""
    observed, fitted = (_column(result, "fit", name) for name in ("observed", "fitted"))
    name, x = _predictor(result) or (f"fitted {_response(result)}", fitted)
    axes.axhline(0, color=ORANGE)
    axes.plot(x, observed - fitted, ".", color=BLUE)
    _label(axes, "Residuals", name, f"{_response(result)}, observed less fitted")


def _confusion(result: Fields, axes: Axes, classes: list[str]) -> str:
    """Counts each pair of classes, and gives the title."""
    group = "held_out" if "observed" in result.get("held_out", ()) else "training"
    observed, predicted = (
        _column(result, group, name).astype(int) for name in ("observed", "predicted")
    )
    counts = np.zeros((len(classes), len(classes)), int)
    np.add.at(counts, (predicted, observed), 1)
    axes.imshow(counts, cmap="Blues", origin="lower", vmin=0, aspect="auto")
    if len(classes) <= MOST_NAMED_CLASSES:
        axes.set_xticks(range(len(classes)), classes, parse_math=False)
        axes.set_yticks(range(len(classes)), classes, parse_math=False)
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if count > counts.max() / 2 else "black"
            axes.text(column, row, str(count), color=colour, ha="center", va="center")
    rows = "held-out" if group == "held_out" else "training"
    return f"{counts.trace()} of {counts.sum()} {rows} rows are right"


def predictions(result: Fields, axes: Axes) -> None:
    """A network's predictions against the labels; for classes, the count of each pair."""
    _column(result, "training", "observed")
    label, classes = result["network"].get("label") or "label", result["network"].get("classes", ())
    names = f"observed {label}", f"predicted {label}"
    if len(classes):
        _label(axes, "", *names)
        words = [each if isinstance(each, str) else f"{each:g}" for each in classes]
        axes.set_title(_confusion(result, axes, words))
        axes.grid(False)
        return
    for group, colour in ("training", BLUE), ("held_out", ORANGE):
        if "observed" in result.get(group, ()):
            points = (_column(result, group, name) for name in ("observed", "predicted"))
            axes.plot(*points, ".", color=colour, label=group.replace("_", " "))
    on_diagonal = float(_column(result, "training", "observed")[0])
    axes.axline((on_diagonal, on_diagonal), slope=1, color="black", linewidth=0.8)
    _label(axes, "Predictions", *names)
    axes.legend()


def times(result: Fields, axes: Axes) -> None:
    """The share of repeated trials that have reached the goal, as time goes by."""
    if "trials" not in result:
        raise ValueError(
            "this result has no trials to plot: give a list, or the output of --repeat"
        )
    trials, sign = result["trials"], -1 if result["sense"] == "max" else 1
    reached = [trial for trial in trials if trial["stop"] == "target"]
    title = "Time to the target"
    if not reached:
        best = sign * result["objective"] + ROUNDING * abs(result["objective"])
        reached = [each for each in trials if each["feasible"] and sign * each["objective"] <= best]
        title = f"Time to {result['objective']:.8g}"
    seconds = np.sort([trial["best_seconds"] for trial in reached])
    shares = np.arange(1, len(seconds) + 1) / len(trials)
    end = max(trial["seconds"] for trial in trials)
    if len(seconds):
        axes.plot(
            [seconds[0], *seconds, end],
            [0, *shares, shares[-1]],
            color=BLUE,
            drawstyle="steps-post",
        )
    if _span(np.append(seconds, end)) > 20:
        axes.set_xscale("log")
    axes.set_ylim(0, 1.02)
    _label(axes, f"{title}: {len(reached)} of {len(trials)} trials", "seconds", "share of trials")


PANELS: dict[str, Panel] = {
    panel.__name__: panel
    for panel in (
        tour,
        fit,
        residuals,
        predictions,
        energy,
        feasibility,
        temperature,
        ladder,
        times,
    )
}


def _is_measurement(result: Fields) -> bool:
    """Any run of tempering has the averages of the energy, but no more."""
    return not {"energy_histogram", "m2", "log_z"}.isdisjoint(result.get("ladder", ()))


def _panels(result: Fields) -> dict[str, Panel]:
    """Those of a measurement are named after its quantities, and its `energy` is one of them."""
    if not _is_measurement(result):
        return PANELS
    measured = result["ladder"]
    quantities = [name for name in measured if f"{name}_error" in measured]
    spreads = [name for name in ("energy", "q") if f"{name}_histogram" in measured]
    return {
        **PANELS,
        **{name: functools.partial(averages, name=name) for name in quantities},
        **{f"{name}_histogram": functools.partial(histogram, name=name) for name in spreads},
    }


def _available(result: Fields) -> list[str]:
    if _is_measurement(result):
        usual = ("energy", "heat_capacity", "m_binder", "q_binder")
        return [name for name in usual if name in result["ladder"]]
    history = result.get("history", {})
    shows_run = len(history.get("best", ())) > 0 and (_has_descent(history) or "fit" not in result)
    applies = {
        "tour": "route" in result,
        "fit": "fit" in result,
        "residuals": "fit" in result,
        "predictions": "observed" in result.get("training", ()),
        "energy": shows_run,
        "feasibility": np.any(np.asarray(history.get("violation", ())) > 0),
        "temperature": shows_run and np.any(np.asarray(history["temperature"], dtype=float) > 0),
        "ladder": len(result.get("ladder", {}).get("swap_rate", ())) > 0,
        "times": "trials" in result,
    }
    return [name for name in PANELS if applies[name]]


def _best_with_trials(trials: Sequence[Fields]) -> Fields:
    if len({trial.get("file") for trial in trials}) > 1:
        raise ValueError(
            "these results are for several files: in Python, draw lehr.load(path, file=...)"
        )
    best = min(trials, key=rank)
    return {**best, "trials": trials} if len(trials) > 1 else best


def figure(result: Fields | Sequence[Fields] | Path, panels: Sequence[str] | None = None) -> Figure:
    """Draws the named panels, or all that apply, for a result, a list of trials or a saved file."""
    given: Any = load_trials(result) if is_path(result) else result
    fields = given if isinstance(given, Mapping) else _best_with_trials(given)
    known = _panels(fields)
    names = list(panels or _available(fields))
    if not names:
        raise ValueError("this result has nothing to plot: it was run with no history")
    for name in set(names) - known.keys():
        raise ValueError(f"there is no panel {name!r}, only {', '.join(known)}")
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
        known[name](fields, axes[name])
    return drawn


def main() -> None:
    parser = argparse.ArgumentParser("python -m lehr.plot", description="Draws a saved result.")
    parser.add_argument("result", type=pathlib.Path, help="what --output or Result.save wrote")
    parser.add_argument("-o", "--output", help="PNG, SVG or PDF (default: a PNG beside the result)")
    parser.add_argument(
        "--panels", nargs="+", help=f"of {', '.join(PANELS)}, or a measured quantity"
    )
    parser.add_argument("--dpi", type=int, default=100, help="of a PNG (default: 100)")
    parser.add_argument("--show", action="store_true", help="open a window")
    arguments = parser.parse_args()
    try:
        drawn = figure(arguments.result, arguments.panels)
        if arguments.output or not arguments.show:
            output = arguments.output or arguments.result.with_suffix(".png")
            drawn.savefig(output, dpi=arguments.dpi)
            print(output)
    except (OSError, ValueError) as error:
        parser.exit(2, f"lehr.plot: {error}\n")
    if arguments.show:
        plt.show()


if __name__ == "__main__":
    main()
