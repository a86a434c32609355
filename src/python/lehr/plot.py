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
from matplotlib.figure import Figure

from ._answer_panels import fit, predictions, residuals, tour
from ._arrays import Path, is_path
from ._axes import Fields
from ._measured_panels import averages, histogram
from ._result import load_trials, rank
from ._run_panels import energy, feasibility, has_descent, ladder, temperature, times

__all__ = [
    "averages",
    "energy",
    "feasibility",
    "figure",
    "fit",
    "histogram",
    "ladder",
    "predictions",
    "residuals",
    "temperature",
    "times",
    "tour",
]

Panel: TypeAlias = Callable[[Fields, Axes], None]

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
    shows_run = len(history.get("best", ())) > 0 and (has_descent(history) or "fit" not in result)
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
