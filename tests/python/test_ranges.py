"""Spin problems whose calibrated temperatures are wrong, and pilots must put right."""

import itertools

import lehr
import numpy as np


def reads(couplings, fields):
    result = lehr.ising(couplings, fields, finals=True, chains=128, sweeps=1000, seed=1)
    return np.asarray(result["samples"]["objectives"]), result


def glass(size):
    return np.triu(np.random.default_rng(1).choice([-1.0, 1.0], (size, size)), 1)


def test_the_walls_of_a_chain_meet():
    energies, _ = reads(np.diag(np.random.default_rng(1).choice([-1.0, 1.0], 99), 1), None)
    assert np.sum(energies == -99) >= 115


def test_negligible_fields_cost_a_glass_next_to_nothing():
    alone, result = reads(glass(60), None)
    assert result["pilots"] == 0
    fields = np.r_[np.zeros(60), np.random.default_rng(2).normal(0, 1e-6, 100)]
    beside, _ = reads(np.pad(glass(60), (0, 100)), fields)
    assert beside.mean() < 0.99 * alone.mean()


def test_a_stiff_core_melts_among_many_soft_spins():
    core = 1000 * glass(12)
    states = np.array(list(itertools.product((-1, 1), repeat=12)))
    ground = np.einsum("si,ij,sj->s", states, core, states).min()
    energies, _ = reads(np.pad(core, (0, 300)), np.r_[np.zeros(12), np.ones(300)])
    assert np.sum(energies == ground - 300) >= 100
