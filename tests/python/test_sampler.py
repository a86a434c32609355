"""lehr.Sampler: dimod's conformance tests, and what scripts expect of dwave-samplers."""

import itertools
import unittest

import dimod
import dimod.testing
import lehr
import numpy as np
import pytest
import scipy.stats

sample = lehr.Sampler().sample
GLASS = dimod.generators.ran_r(1, 40, seed=1)


@dimod.testing.load_sampler_bqm_tests(lehr.Sampler)
class TestConformance(unittest.TestCase):
    def test_interface(self):
        dimod.testing.assert_sampler_api(lehr.Sampler())
        dimod.testing.assert_composite_api(dimod.TruncateComposite(lehr.Sampler(), 1))


def small(vartype):
    linear = {"a": 0.3, (1, 2): -0.7, 5: 0.0, frozenset("b"): 0.45}
    values = (0.8, -0.35, 0.0, 0.6, -1.1, 0.25)
    quadratic = dict(zip(itertools.combinations(linear, 2), values, strict=True))
    return dimod.BQM(linear, quadratic, 12.5, vartype)


def fit_to_boltzmann(samples, bqm, beta):
    exact = dimod.ExactSolver().sample(bqm)
    weights = np.exp(-beta * (exact.record.energy - exact.first.energy))
    drawn = samples.samples(sorted_by=None)[:, list(exact.variables)]
    counts = [np.all(drawn == state, axis=1).sum() for state in exact.record.sample]
    return scipy.stats.chisquare(counts, len(drawn) * weights / weights.sum()).pvalue


@pytest.mark.parametrize(
    "bqm",
    [
        small("SPIN"),
        small("BINARY"),
        dimod.BQM({}, {(k, (k + 1) % 4): -1 for k in range(4)}, "SPIN"),
    ],
    ids=["spin", "binary", "ring"],
)
@pytest.mark.parametrize(
    "schedule",
    [
        {"beta_range": (0.6, 0.6), "num_sweeps": 100},
        {"beta_schedule_type": "custom", "beta_schedule": [0, 0.6], "num_sweeps_per_beta": 100},
    ],
)
def test_a_fixed_temperature_gives_boltzmanns_distribution(bqm, schedule):
    samples = sample(bqm, num_reads=20000, seed=1, **schedule)
    assert samples.record.energy == pytest.approx(bqm.energies(samples))
    assert fit_to_boltzmann(samples, bqm, 0.6) > 1e-3
    assert fit_to_boltzmann(samples, bqm, 0.45) < 1e-6


def test_a_beta_of_zero_is_uniform():
    schedule = {"beta_range": (0, 0), "beta_schedule_type": "linear", "num_sweeps": 10}
    samples = sample(small("SPIN"), num_reads=4000, seed=1, **schedule)
    assert fit_to_boltzmann(samples, small("SPIN"), 0) > 1e-3


@pytest.mark.parametrize("kind", ["geometric", "linear"])
def test_default_temperatures_end_in_local_minima(kind):
    samples = sample(GLASS, num_reads=50, num_sweeps=200, beta_schedule_type=kind, seed=1)
    assert samples.record.num_occurrences.tolist() == [1] * 50
    assert samples.record.sample.dtype == np.int8
    for state, energy in samples.data(["sample", "energy"]):
        flipped = np.array(list(state.values())) * (1 - 2 * np.eye(40, dtype=int))
        assert GLASS.energies((flipped, list(state))).min() >= energy == GLASS.energy(state)
    assert {*samples.info} == {"beta_range", "beta_schedule_type", "timing"}
    assert {*samples.info["timing"]} == {"preprocessing_ns", "sampling_ns", "postprocessing_ns"}
    assert 0 < samples.info["beta_range"][0] < samples.info["beta_range"][1]


def test_reads_are_independent():
    reads = sample(GLASS, num_reads=2000, num_sweeps=30, seed=2).record.sample
    overlaps = (reads[:, 0] * reads[:, 1]).astype(float)
    for lag in (1, 2, 32, 64):
        assert abs(np.corrcoef(overlaps[lag:], overlaps[:-lag])[0, 1]) < 0.1
    assert abs(reads[:, 0].mean()) < 0.1


def test_seeds_repeat_on_any_number_of_threads():
    def reads(**keywords):
        return sample(GLASS, num_reads=100, num_sweeps=20, **keywords).record.sample.tolist()

    assert reads(seed=3, threads=1) == reads(seed=3, threads=2) != reads(seed=4)
    np.random.seed(1)
    first, second = reads(), reads()
    np.random.seed(1)
    assert first == reads() != second


@pytest.mark.parametrize("schedule", [{"beta_range": (99, 99)}, {"num_sweeps": 0}])
def test_each_read_has_its_own_initial_state(schedule):
    chain = dimod.BQM({}, {("c", "b"): -1, ("b", "a"): -1}, "SPIN").change_vartype("BINARY", False)
    starts = [dict.fromkeys("abc", bit) for bit in (1, 0, 0)]

    def ends(**keywords):
        found = sample(chain, initial_states=starts, **schedule, **keywords)
        return found.record.sample[:, 0].tolist()

    assert ends() == [1, 0, 0]
    assert ends(num_reads=2) == [1, 0]
    assert ends(num_reads=5, initial_states_generator="tile") == [1, 0, 0, 1, 0]
    assert ends(num_reads=9)[:3] == [1, 0, 0]
    with pytest.raises(ValueError, match="insufficient"):
        ends(num_reads=4, initial_states_generator="none")


def test_an_interrupt_keeps_the_reads_so_far():
    calls = itertools.count(1)
    samples = sample(GLASS, None, 10**6, 10, interrupt_function=lambda: next(calls) == 300)
    assert len(samples) == 300


def test_unknown_parameters_only_warn():
    with pytest.warns(dimod.exceptions.SamplerUnknownArgWarning):
        sample(GLASS, annealing_time=20)
    assert {"num_reads", "beta_schedule", "randomize_order"} < {*lehr.Sampler().parameters}


@pytest.mark.parametrize(
    ("keywords", "error"),
    [
        ({"num_reads": 0}, ValueError),
        ({"num_reads": 1.5}, TypeError),
        ({"seed": -1}, ValueError),
        ({"seed": "one"}, TypeError),
        ({"num_sweeps": 10, "num_sweeps_per_beta": 3}, ValueError),
        ({"beta_range": (0, 1)}, ValueError),
        ({"beta_range": (-1, 1), "beta_schedule_type": "linear"}, ValueError),
        ({"beta_schedule": [1]}, ValueError),
        ({"beta_schedule_type": "custom"}, ValueError),
        ({"beta_schedule_type": "custom", "beta_schedule": [1], "num_sweeps": 2}, ValueError),
        ({"beta_schedule_type": "cubic"}, ValueError),
        ({"proposal_acceptance_criteria": "always"}, ValueError),
        ({"interrupt_function": 1}, TypeError),
    ],
)
def test_mistakes(keywords, error):
    with pytest.raises(error):
        sample(GLASS, **keywords)


@pytest.mark.parametrize(
    "labels",
    [
        ["a", (1, 2), 5, frozenset("b"), (1, "c"), 2.5],
        [frozenset(group) for group in ("ab", "c", "bd", "a", "ce", "e")],
    ],
)
@pytest.mark.parametrize(
    "keywords", [{}, {"exchange": "best"}, {"initial_states_generator": "tile"}]
)
def test_the_order_of_building_does_not_matter(labels, keywords):
    random = np.random.default_rng(1)
    terms = [(u, v, random.normal()) for u, v in itertools.combinations(labels, 2)]
    if "initial_states_generator" in keywords:
        keywords = {**keywords, "initial_states": dict(zip(labels, [1, -1] * 3, strict=True))}
    found = []
    for order in terms, [(v, u, bias) for u, v, bias in reversed(terms)]:
        bqm = dimod.BQM("SPIN")
        bqm.add_quadratic_from(order)
        samples = sample(bqm, (0.1, 0.3), num_reads=20, num_sweeps=3, seed=1, **keywords)
        found.append(samples.samples(sorted_by=None)[:, labels].tolist())
    assert found[0] == found[1]


def test_time_target_and_exchange_reach_the_search():
    bqm = dimod.generators.ran_r(1, 16, seed=1)
    least = dimod.ExactSolver().sample(bqm).first.energy
    for keywords in (
        {"target": least},
        {"exchange": "tempering", "num_sweeps": 300},
        {"time": "0.2s"},
    ):
        samples = sample(bqm, num_reads=2, seed=1, **keywords)
        assert len(samples) == 2
        assert samples.first.energy == least
        assert samples.record.energy.tolist() == bqm.energies(samples).tolist()
    assert len(sample(bqm, num_reads=30, time=1e-4)) == 30
    with pytest.raises(ValueError, match="time"):
        sample(bqm, time="soon")
