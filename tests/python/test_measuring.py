"""Measurements and jobs of several problems, against exact sums."""

import itertools
import re
import subprocess
import sys

import lehr
import matplotlib.pyplot as plt
import numpy as np
import pytest

TEMPERATURES = np.array([1.0, 1.5, 2.5])
LADDER = {"exchange": "tempering", "temperatures": TEMPERATURES, "measure": True, "seed": 1}
GLASSES = [np.triu(np.random.default_rng(k).normal(size=(6, 6)), 1) for k in range(4)]
SPINS = np.array(list(itertools.product((-1, 1), repeat=6)))


def average(energies, values, temperatures):
    weights = np.exp(-np.asarray(energies) / temperatures[:, None])
    return weights @ values / weights.sum(axis=1)


def assert_within_errors(ladder, name, exact):
    assert np.all(np.abs(ladder[name] - exact) < 5 * ladder[f"{name}_error"])
    assert np.all(ladder[f"{name}_error"] < 0.1 * np.abs(exact))


def test_a_job_gives_what_its_problems_give_alone(tmp_path):
    fields = [{"a": 0.5}, None]
    models = [{("a", "b"): 1, ("b", "c"): -2}, GLASSES[0]]
    job = lehr.ising_each(models, fields, seed=7, steps=5000, threads=2)
    for k, result in enumerate(job.results):
        alone = lehr.ising(models[k], fields[k], seed=7 + k, steps=5000)
        assert (result.fun, result.x.tolist()) == (alone.fun, alone.x.tolist())
    assert job.results[0].names == ["a", "b", "c"]
    job.save(tmp_path / "job.json")
    with pytest.raises(ValueError, match="2 problems, but fields has 1"):
        lehr.ising_each(models, [None])
    with pytest.raises(ZeroDivisionError) as caught:
        lehr.maxcut_each(GLASSES, time=60, progress=lambda now: 1 / 0)
    assert len(caught.value.result.results) == 4


def test_the_disorder_average_and_its_pictures():
    job = lehr.ising_each(GLASSES, sweeps=20000, **LADDER)
    exact = []
    for couplings, result in zip(GLASSES, job.results, strict=True):
        energies = np.einsum("ki,ij,kj->k", SPINS, couplings, SPINS)
        exact.append(average(energies, energies, result.ladder.temperature))
        assert_within_errors(result.ladder, "energy", exact[-1])
    assert job.ladder.energy == pytest.approx(np.mean(exact, axis=0), rel=0.02)

    figure = lehr.plot.figure(job)
    assert [axes.get_label() for axes in figure.axes][:2] == ["energy", "heat_capacity"]
    axes = plt.figure().gca()
    lehr.plot.averages(job, axes, "q2", scale=2, label="six spins")
    line, _, (bars,) = axes.containers[0]
    assert line.get_ydata() == pytest.approx(job.ladder.q2 / 2)
    assert [np.ptp(bar[:, 1]) for bar in bars.get_segments()] == pytest.approx(job.ladder.q2_error)
    for stairs in lehr.plot.figure(job.results[0], ["q_histogram"]).axes[0].patches:
        density, edges, _ = stairs.get_data()
        assert density @ np.diff(edges) == pytest.approx(1)
    plt.close("all")


def test_the_manuals_glass_has_the_published_values(examples, tmp_path):
    command = [sys.executable, examples / "glass.py", "40"]
    output = subprocess.check_output(command, cwd=tmp_path, text=True)
    values, errors = np.array(re.findall(r"(\S+) \+- ([\d.]+)", output), dtype=float).T
    assert np.all(np.abs(values - [0.6205, 1.4924, 0.6362, 1.4859]) < 4 * errors)
    assert np.all(errors < 0.1)
    assert (tmp_path / "glass.png").exists()


def test_a_ferromagnets_own_ladder_spans_its_transition():
    side = 8
    sites = np.arange(side**3).reshape(side, side, side)
    after = np.concatenate([np.roll(sites, -1, axis).ravel() for axis in range(3)])
    bonds = dict.fromkeys(zip(np.tile(sites.ravel(), 3).tolist(), after.tolist(), strict=True), -1)
    ladder = lehr.ising(bonds, measure=True, sweeps=2000, seed=1).ladder
    assert ladder.m_abs[0] > 0.9
    assert ladder.m_abs[-1] < 0.15


class Ring:
    reversible = True

    def evaluate(self, place):
        return place

    def perturb(self, place, step):
        return (place + 2 * step.below(2) - 1) % 5


def test_observed_quantities():
    ladder = lehr.anneal(
        Ring(), 0, observe={"odd": lambda place: place % 2}, steps=2e5, **LADDER
    ).ladder
    assert_within_errors(ladder, "odd", average(range(5), np.arange(5) % 2, ladder.temperature))
    observe = {"width": lambda x: abs(x[0])}
    ladder = lehr.minimize(
        lambda x: x[0] ** 2, [(-20, 20)], observe=observe, steps=1e5, **LADDER
    ).ladder
    assert_within_errors(ladder, "width", np.sqrt(ladder.temperature / np.pi))
    with pytest.raises(ValueError, match="returned None"):
        lehr.anneal(Ring(), 0, observe={"nothing": lambda place: None}, steps=2e4, **LADDER)
