"""Panels that show a measurement against temperature."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize

from ._axes import BLUE, GREEN, ORANGE, Fields, column, label_axes, span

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


def averages(
    result: Fields, axes: Axes, name: str, scale: float = 1, label: str | None = None
) -> None:
    """A measured quantity over `scale` against temperature. Hollow marks are not in equilibrium.

    Each call on the same axes adds a curve, with `label` in the legend.
    """
    temperatures, values = (column(result, "ladder", key) for key in ("temperature", name))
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
    if span(temperatures) > 20:
        axes.set_xscale("log")
    label_axes(axes, "", "temperature", name)
    if name in SYMBOLS:
        axes.set_ylabel(SYMBOLS[name] + ("" if scale == 1 else ", scaled"), parse_math=True)
    if label is not None:
        axes.legend()


def histogram(result: Fields, axes: Axes, name: str = "energy") -> None:
    """The distribution of "energy" or of the overlap "q" at each temperature."""
    temperatures, shares, edges = (
        column(result, "ladder", key)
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
    label_axes(axes, "", "overlap q" if name == "q" else name, "probability density")
