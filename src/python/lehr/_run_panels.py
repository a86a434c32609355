"""Panels that show how a run went."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ._axes import BLUE, GREEN, ORANGE, Fields, column, label_axes, span

WIDE = 100  # values that span this ratio get a logarithmic axis
ROUNDING = 1e-13  # objectives this close, for their size, differ by their rounding alone
EARLY = 0.1  # what happens within this share of a run gets a logarithmic axis of time


def _over_time(result: Fields, axes: Axes, values: Any, **style: Any) -> None:
    seconds = column(result, "history", "seconds")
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


def has_descent(history: Fields) -> bool:
    """A short search may have ended before the first point of its history."""
    values = np.append(history.get("best", ()), history.get("current", ())).astype(float)
    values = values[np.isfinite(values)]
    return bool(values.size and np.ptp(values) > ROUNDING * np.abs(values).max())


def energy(result: Fields, axes: Axes) -> None:
    """The best value so far and the mean over chains, on axes that show the whole descent."""
    best, current = (column(result, "history", name) for name in ("best", "current"))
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
    if not has_descent(result["history"]) and np.isfinite(best[-1]):
        margin = abs(best[-1]) / WIDE or 1
        axes.set_ylim(best[-1] - margin, best[-1] + margin)
    elif span(gaps) > WIDE and not np.any(gaps < 0):
        _scale_by_distance(axes, best[-1], sign, gaps)
        name = f"distance from the best, {best[-1]:.6g}"
    seconds = column(result, "history", "seconds")
    settled = np.argmax(sign * (best - best[-1]) <= gaps.max(initial=0) / WIDE**2)
    if settled > 0 and seconds[settled] < EARLY * seconds[-1]:
        axes.set_xscale("log")
    label_axes(axes, "Objective", "seconds", name)
    axes.legend()


def feasibility(result: Fields, axes: Axes) -> None:
    """By how much the best state so far breaks the constraints."""
    violation = column(result, "history", "violation")
    _over_time(result, axes, violation, color=BLUE, drawstyle="steps-post")
    if span(violation) > WIDE:
        axes.set_yscale("symlog", linthresh=violation[violation > 0].min())
    seconds = column(result, "history", "seconds")
    for first in seconds[violation == 0][:1]:
        if 0 < first < EARLY * seconds[-1]:
            axes.set_xscale("log")
        axes.axvline(first, color=GREEN, linestyle=":", label=f"feasible after {first:.2g} s")
        axes.legend()
    label_axes(axes, "Constraints", "seconds", "violation of the best state")


def temperature(result: Fields, axes: Axes) -> None:
    """The temperature, and on a second axis the share of moves accepted."""
    temperatures = column(result, "history", "temperature")
    _over_time(result, axes, temperatures, color=ORANGE)
    if span(temperatures) > WIDE:
        axes.set_yscale("log", nonpositive="clip")
    else:
        axes.set_ylim(bottom=0)
    title = "Coldest temperature" if "ladder" in result else "Temperature"
    label_axes(axes, f"{title} and acceptance", "seconds", "temperature")
    axes.yaxis.label.set_color(ORANGE)
    second: Any = axes.twinx()
    _over_time(result, second, column(result, "history", "acceptance"), color=GREEN, linewidth=1)
    second.set_ylabel("moves accepted", color=GREEN)
    second.set_ylim(bottom=0)


def ladder(result: Fields, axes: Axes) -> None:
    """Tempering's swap rates, each drawn between its two rungs."""
    rungs, rates = (column(result, "ladder", name) for name in ("temperature", "swap_rate"))
    axes.plot(np.sqrt(rungs[:-1] * rungs[1:]), rates, "o-", color=BLUE, label="swaps")
    axes.plot(rungs, column(result, "ladder", "acceptance"), ".-", color=GREEN, label="moves")
    if span(rungs) > 20:
        axes.set_xscale("log")
    axes.set_ylim(0, 1.02)
    label_axes(axes, "Along the ladder", "temperature", "share accepted")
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
    if span(np.append(seconds, end)) > 20:
        axes.set_xscale("log")
    axes.set_ylim(0, 1.02)
    label_axes(
        axes, f"{title}: {len(reached)} of {len(trials)} trials", "seconds", "share of trials"
    )
