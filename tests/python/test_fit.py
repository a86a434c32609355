"""lehr.fit, against SciPy's local fits from a good guess."""

import lehr
import numpy as np
import pandas as pd
import pytest
import scipy.optimize

T = np.linspace(0, 4, 30)
SIGMA = 0.05 + T / 50
Y = 3 * np.exp(-0.8 * T) + SIGMA * np.random.default_rng(1).normal(size=30)
BOUNDS = {"height": (0, 100), "rate": (0, 9)}
BRIEF = {"steps": 2000, "seed": 9}


def decay(t, height, rate):
    return height * np.exp(-rate * t)


def slopes(t, height, rate):
    return np.column_stack((decay(t, 1, rate), -t * decay(t, height, rate)))


@pytest.mark.parametrize("keywords", [{}, {"jac": slopes}, {"workers": map}])
def test_a_fit_agrees_with_curve_fit(keywords):
    best, covariance = scipy.optimize.curve_fit(decay, T, Y, (3, 1), SIGMA)
    backwards = dict(reversed(BOUNDS.items())) if not keywords else BOUNDS
    result = lehr.fit(decay, T, Y, backwards, sigma=SIGMA, **keywords, **BRIEF)
    order = [result.names.index(name) for name in BOUNDS]
    assert result.x[order] == pytest.approx(best, rel=1e-6)
    assert result.covariance[order][:, order] == pytest.approx(covariance, rel=1e-4)
    assert result.standard_errors[order] == pytest.approx(np.sqrt(np.diag(covariance)), rel=1e-4)
    assert (result.njev > 0) == ("jac" in keywords)


@pytest.mark.parametrize("loss", ["linear", "soft_l1", "huber", "cauchy", "arctan"])
def test_losses_are_scipys(loss):
    spoilt = Y + 5 * (np.arange(30) % 9 == 4)
    theirs = scipy.optimize.least_squares(
        lambda p: spoilt - decay(T, *p), (3, 0.8), loss=loss, f_scale=0.2, ftol=1e-14, xtol=1e-14
    )
    result = lehr.fit(decay, T, spoilt, BOUNDS, loss=loss, f_scale=0.2, **BRIEF)
    assert result.x == pytest.approx(theirs.x, rel=1e-3)
    assert result.fun == pytest.approx(2 * theirs.cost, rel=1e-6)


def test_a_constraint_on_the_parameters():
    tied = {"type": "eq", "fun": lambda p: p[0] - 5 * p[1]}
    (rate,), _ = scipy.optimize.curve_fit(lambda t, rate: decay(t, 5 * rate, rate), T, Y)
    result = lehr.fit(decay, T, Y, BOUNDS, constraints=tied, **BRIEF)
    assert result.x == pytest.approx([5 * rate, rate], rel=1e-4)


@pytest.mark.parametrize(
    ("hold", "take"),
    [
        (np.asarray, lambda t: t),
        (pd.Series, lambda t: t),
        (lambda t: np.array([T, t]), lambda rows: rows[1]),
        (lambda t: np.column_stack([T, t]), lambda rows: rows[:, 1]),
        (lambda t: pd.DataFrame({"unused": np.nan, "t": t, "note": "a"}), lambda frame: frame.t),
        (lambda t: {"t": t}, lambda columns: columns["t"]),
    ],
)
def test_rows_with_a_nan_are_named_or_left_out(hold, take):
    def model(xdata, height, rate):
        return decay(take(xdata), height, rate)

    t, y, kept = T.copy(), Y.copy(), ~np.isin(np.arange(30), [3, 7])
    t[7] = np.nan
    with pytest.raises(ValueError, match="row 7 of xdata"):
        lehr.fit(model, hold(t), y, BOUNDS)
    y[3] = np.nan
    with pytest.raises(ValueError, match="row 3 has ydata nan"):
        lehr.fit(model, hold(T), y, BOUNDS)
    result = lehr.fit(model, hold(t), y, BOUNDS, sigma=SIGMA, nan_policy="omit", steps=400, seed=1)
    best, _ = scipy.optimize.curve_fit(decay, T[kept], Y[kept], (3, 1), SIGMA[kept])
    assert result.x == pytest.approx(best, rel=1e-5)
    assert (result.fit.rows, result.fit.skipped) == (28, 2)
