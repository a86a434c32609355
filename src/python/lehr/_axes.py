"""What the panels of lehr.plot share: colours, labels and the columns of a result."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import ScalarFormatter

Fields: TypeAlias = Mapping[str, Any]

# Okabe and Ito's colours, which stay apart for the colour-blind.
BLUE, ORANGE, GREEN = "#0072b2", "#d55e00", "#009e73"


def column(result: Fields, group: str, name: str) -> Any:
    if not len(result.get(group, {}).get(name, ())):
        raise ValueError(f"this result has no {group}.{name} to plot")
    return np.asarray(result[group][name], dtype=float)


def label_axes(axes: Axes, title: str, x: str, y: str) -> None:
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


def span(values: Any) -> float:
    """The ratio of the largest value to the least positive one."""
    positive = values[np.isfinite(values) & (values > 0)]
    return float(positive.max() / positive.min()) if positive.size else 1
