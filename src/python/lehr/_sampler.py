"""A dimod sampler with the interface of dwave-samplers' SimulatedAnnealingSampler."""

import warnings
from collections.abc import Callable, Sequence
from numbers import Integral
from time import perf_counter_ns
from typing import Any

import dimod
import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Reals, reals
from ._solve import run

# One solve makes a multiple of BATCH reads, with about BATCH_VALUES in all, each a double until it
# returns. An interrupt_function is asked between solves, so it gets the shortest.
BATCH, BATCH_VALUES, MOST_BATCHES = 128, 2**24, 128


def _whole(value: object, name: str, least: int) -> int:
    if not isinstance(value, Integral):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if int(value) < least:
        raise ValueError(f"{name} must be at least {least}, not {value}")
    return int(value)


def _custom_betas(schedule: ArrayLike | None, ends: Sequence[float] | None) -> Reals:
    if schedule is None:
        raise ValueError("the beta_schedule_type 'custom' needs a beta_schedule")
    betas = reals(schedule, "beta_schedule", 1)
    if not (betas.size and np.all(betas >= 0)):
        raise ValueError("beta_schedule must hold numbers, none of them negative")
    if ends is not None and (ends[0], ends[-1]) != (betas[0], betas[-1]):
        raise ValueError("beta_range differs from the ends of beta_schedule")
    return betas


def _spaced_betas(kind: str, ends: Sequence[float], count: int) -> Reals:
    if len(ends) != 2 or not all(0 <= beta < np.inf for beta in ends):
        raise ValueError(f"beta_range must be two finite numbers, neither negative, not {ends}")
    if count == 1:
        return np.array([ends[1]], dtype=float)
    if kind == "geometric" and min(ends) == 0:
        raise ValueError("a geometric beta_range cannot include 0")
    return (np.geomspace if kind == "geometric" else np.linspace)(ends[0], ends[1], count)


def _linear_in_beta(fraction: float, hot: float, cold: float) -> float:
    return 1 / ((1 - fraction) / hot + fraction / cold)


def _schedule(
    kind: str,
    ends: Sequence[float] | None,
    schedule: ArrayLike | None,
    sweeps: int | None,
    per_beta: int,
) -> dict[str, Any]:
    """As lehr's options. The user's own betas are followed exactly, with no quench."""
    per_beta = _whole(per_beta, "num_sweeps_per_beta", 1)
    if kind == "custom":
        betas = _custom_betas(schedule, ends)
        if sweeps not in (None, len(betas) * per_beta):
            raise ValueError("num_sweeps differs from len(beta_schedule) * num_sweeps_per_beta")
    elif kind not in ("geometric", "linear"):
        raise ValueError(f"beta_schedule_type must be linear, geometric or custom, not {kind!r}")
    elif schedule is not None:
        raise ValueError("a beta_schedule needs the beta_schedule_type 'custom'")
    else:
        sweeps = 1000 if sweeps is None else _whole(sweeps, "num_sweeps", 0)
        if sweeps % per_beta:
            raise ValueError("num_sweeps must be a multiple of num_sweeps_per_beta")
        if ends is None:
            return {"sweeps": sweeps, "schedule": kind if kind == "geometric" else _linear_in_beta}
        betas = _spaced_betas(kind, ends, sweeps // per_beta)
    with np.errstate(divide="ignore", over="ignore"):
        return {"sweeps": len(betas) * per_beta, "temperatures": 1 / abs(betas), "quench": False}


def _in_order(variables: Any) -> Any:
    """As dimod would sort the samples' columns, but in a tenth of its time."""
    try:
        return sorted(variables)
    except TypeError:
        return variables


def _problem(bqm: Any, labels: Any) -> _core.Problem:
    linear, (rows, columns, values), offset = bqm.to_numpy_vectors(labels)
    return _core.spins(
        _core.LEHR_ISING if bqm.vartype is dimod.SPIN else _core.LEHR_QUBO,
        len(labels),
        reals(linear, "the linear biases"),
        np.ascontiguousarray(rows, np.int32),
        np.ascontiguousarray(columns, np.int32),
        reals(values, "the quadratic biases"),
        float(offset),
    )


class Sampler(dimod.Sampler, dimod.Initialized):  # type: ignore[misc, name-defined]
    """Samples binary quadratic models. Each read is the final state of an independent anneal."""

    parameters: dict[str, list[str]] = None  # type: ignore[assignment]
    properties: dict[str, Any] = None  # type: ignore[assignment]

    def __init__(self) -> None:
        names = Sampler.sample.__code__.co_varnames
        self.parameters = {name: [] for name in names[2 : names.index("unknown")]}
        self.parameters["beta_schedule_type"] = ["beta_schedule_options"]
        self.properties = {"beta_schedule_options": ("linear", "geometric", "custom")}

    def sample(
        self,
        bqm: dimod.BinaryQuadraticModel,
        beta_range: Sequence[float] | None = None,
        num_reads: int | None = None,
        num_sweeps: int | None = None,
        num_sweeps_per_beta: int = 1,
        beta_schedule_type: str = "geometric",
        seed: int | None = None,
        interrupt_function: Callable[[], object] | None = None,
        beta_schedule: ArrayLike | None = None,
        initial_states: Any = None,
        initial_states_generator: Any = "random",
        randomize_order: bool = False,
        proposal_acceptance_criteria: str = "Metropolis",
        *,
        threads: int | None = None,
        **unknown: Any,
    ) -> dimod.SampleSet:
        """Takes the parameters of SimulatedAnnealingSampler.sample, and `threads`.

        Without a beta_range or beta_schedule, lehr measures its own temperatures and ends each
        anneal with a quench.
        """
        began = perf_counter_ns()
        self.remove_unknown_kwargs(**unknown)
        seed = int(np.random.randint(2**31)) if seed is None else _whole(seed, "seed", 0)
        if seed >= 2**32:
            raise ValueError(f"seed must be below 2^32, not {seed}")
        if interrupt_function is not None and not callable(interrupt_function):
            raise TypeError("interrupt_function must be callable")
        rule = proposal_acceptance_criteria.lower()
        if rule not in ("metropolis", "gibbs"):
            raise ValueError("proposal_acceptance_criteria must be 'Metropolis' or 'Gibbs'")
        if randomize_order or rule == "gibbs":
            warnings.warn(
                "lehr.Sampler always makes Metropolis sweeps in order, which here are ergodic: it "
                "has the equilibrium of randomize_order and Gibbs, but not their dynamics",
                stacklevel=2,
            )
        options = _schedule(
            beta_schedule_type, beta_range, beta_schedule, num_sweeps, num_sweeps_per_beta
        )
        labels, starts = _in_order(bqm.variables), None
        reads = 1 if num_reads is None else _whole(num_reads, "num_reads", 1)
        idle = not (options["sweeps"] and labels)
        if idle or initial_states is not None or initial_states_generator != "random":
            parsed = self.parse_initial_states(
                bqm, initial_states, initial_states_generator, num_reads, seed
            )
            given, reads = parsed.initial_states, parsed.num_reads
            labels, starts = given.variables, given.record.sample

        options.update(finals=True, history=0, threads=threads)
        problem = None if idle else _problem(bqm, labels)
        sampling = perf_counter_ns()
        if problem is None:
            samples, energies = given.record.sample, given.record.energy
        else:
            samples, energies = _read(
                problem, len(labels), options, reads, starts, seed, interrupt_function
            )
        sampled = perf_counter_ns()

        if beta_range is None and "hot" in options:
            beta_range = [1 / options["hot"], 1 / options["cold"]]
        info = {"beta_range": beta_range, "beta_schedule_type": beta_schedule_type}
        found: dimod.SampleSet = dimod.SampleSet.from_samples(  # type: ignore[no-untyped-call]
            (samples, labels), bqm.vartype, energies, info, sort_labels=False
        )
        found.info["timing"] = {
            "preprocessing_ns": sampling - began,
            "sampling_ns": sampled - sampling,
            "postprocessing_ns": perf_counter_ns() - sampled,
        }
        return found


def _read(
    problem: _core.Problem,
    size: int,
    options: dict[str, Any],
    reads: int,
    starts: NDArray[np.int8] | None,
    seed: int,
    interrupt: Callable[[], object] | None,
) -> tuple[NDArray[np.int8], Reals]:
    """Gives the samples and their energies, and leaves any measured temperatures in `options`."""
    samples, energies = [], []
    batch = BATCH * (1 if interrupt else min(1 + BATCH_VALUES // (BATCH * size), MOST_BATCHES))
    for number, first in enumerate(range(0, reads, batch)):
        count = min(batch, reads - first)
        own = None if starts is None else starts[first : first + count]
        fields = run(problem, dict(options, chains=count, starts=own, seed=seed + (number << 32)))
        if "temperatures" not in options:
            options.update(hot=fields["hot"], cold=fields["cold"])
        last = next((k + 1 for k in range(count) if interrupt()), None) if interrupt else None
        states = np.frombuffer(fields["samples.solutions"][0]).reshape(count, -1)
        samples.append(states[:last].astype(np.int8))
        energies.append(np.frombuffer(fields["samples.objectives"][0])[:last])
        if last:
            break
    return np.concatenate(samples), np.concatenate(energies)
