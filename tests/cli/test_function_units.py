"""A fit does not depend on the units or the origin of its columns and parameters."""

import numpy as np
import pytest
import scipy.optimize

NOISE = np.random.default_rng(1).normal(size=120)


def table(x, y):
    return "x,y\n" + "".join(f"{a!r},{b!r}\n" for a, b in zip(x.tolist(), y.tolist(), strict=True))


def fit(lehr, x, y, equation, *flags, **bounds):
    variables = (f"--var={name}={low!r}:{high!r}" for name, (low, high) in bounds.items())
    arguments = ["fit", "-", equation, *variables, "--seed=1", "--steps=5000", *flags]
    return lehr.json(*arguments, stdin=table(x, y))


def pulse(x, a, c, w):
    return a * np.exp(-0.5 * ((x - c) / w) ** 2)


@pytest.mark.parametrize(
    ("x_unit", "origin", "y_unit"),
    [(1, 0, 1), (1e-18, 0, 1e18), (1e18, 0, 1e-18), (60, 1.7e9, 1), (1 / 1440, 2460000.5, 1e-15)],
)
def test_values_errors_and_covariance_match_scipy_in_any_units(lehr, x_unit, origin, y_unit):
    x = np.arange(120.0)
    y = pulse(x, 3, 70, 9) + 0.1 * NOISE
    best, covariance = scipy.optimize.curve_fit(pulse, x, y, [3, 70, 9])
    result = fit(
        lehr,
        origin + x_unit * x,
        y_unit * y,
        "y = a*exp(-0.5*((x - c)/w)^2)",
        a=(0, 10 * y_unit),
        c=(origin, origin + 120 * x_unit),
        w=(x_unit, 50 * x_unit),
    )
    units, errors = np.array([y_unit, x_unit, x_unit], float), np.sqrt(np.diag(covariance))
    found = (np.array(result["solution"]) - [0, origin, 0]) / units
    assert (found - best) / errors == pytest.approx([0, 0, 0], abs=0.01)
    assert result["standard_errors"] / units == pytest.approx(errors, rel=1e-3)
    correlations = result["covariance"] / np.outer(units * errors, units * errors)
    assert correlations == pytest.approx(covariance / np.outer(errors, errors), abs=1e-3)
    assert result["at_bound"] == [0, 0, 0]


@pytest.mark.parametrize("bounds", [(0, 1), (-1e30, 1e30)])
def test_a_parameter_may_be_far_smaller_than_its_bounds(lehr, bounds):
    x = np.linspace(0, 5, 120)
    y = 3 * np.exp(-0.7 * x) + 0.01 * NOISE
    best, covariance = scipy.optimize.curve_fit(lambda x, a, k: a * np.exp(-k * x), x, y)
    result = fit(lehr, x, 1e-15 * y, "y = a*exp(-k*x)", a=bounds, k=(0, 10))
    units = np.array([1e-15, 1])
    assert result["solution"] / units == pytest.approx(best, rel=1e-5)
    assert result["standard_errors"] / units == pytest.approx(np.diag(covariance) ** 0.5, rel=1e-3)
    assert result["at_bound"] == [0, 0]


def test_a_line_through_unix_times_has_errors(lehr):
    x = np.arange(120.0)
    y = 5 + 0.02 * x + 0.1 * NOISE
    (slope, _), covariance = np.polyfit(x, y, 1, cov=True)
    result = fit(lehr, 1.7e9 + x, y, "y = a + b*x", a=(-1e9, 1e9), b=(-1, 1))
    assert result["solution"][1] == pytest.approx(slope, rel=1e-4)
    assert result["standard_errors"][1] == pytest.approx(covariance[0, 0] ** 0.5, rel=1e-2)


def test_a_diode_law_needs_asinh_of_large_negative_numbers(lehr):
    x = np.linspace(-0.1, 0.1, 21)
    arguments = ["fit", "-", "y = b*asinh(x/(2*i0))", "--var=b=0:1", "--var=i0=1e-14:1:log"]
    result = lehr.json(*arguments, "--steps=2000", stdin=table(x, 0.05 * np.arcsinh(x / 2e-10)))
    assert result["solution"] == pytest.approx([0.05, 1e-10], rel=1e-6, abs=0)


@pytest.mark.parametrize("loss", ["soft_l1", "huber", "cauchy", "arctan"])
def test_robust_losses_match_scipy(lehr, loss):
    x = np.linspace(0, 5, 120)
    y = 1 + 2 * x + 0.1 * NOISE
    y[::11] += 20
    peer = scipy.optimize.least_squares(
        lambda p: p[0] + p[1] * x - y, [1, 2], loss=loss, f_scale=0.2, ftol=1e-14, xtol=1e-14
    )
    flags = [f"--loss={loss}", "--loss-scale=0.2"]
    result = fit(lehr, x, y, "y = a + b*x", *flags, a=(-50, 50), b=(-50, 50))
    assert result["solution"] == pytest.approx(peer.x, rel=1e-4)
    assert result["objective"] == pytest.approx(2 * peer.cost)
