"""A dimod sampler with the interface of dwave-samplers' SimulatedAnnealingSampler."""

import inspect
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial
from numbers import Integral
from time import perf_counter, perf_counter_ns
from typing import Any

import dimod
import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Reals, reals
from ._labels import Names, in_order
from ._polynomials import Model, from_polynomial, from_quadratic
from ._result import Result
from ._solve import none_is_default, refuse, run, seconds_in, solve, warn
from ._sources import from_bqm
from ._spins import kind_of, problem_of

# One solve makes a multiple of BATCH reads, with about BATCH_VALUES in all, each a double until it
# returns. An interrupt_function is asked between solves, so it gets the shortest.
BATCH, BATCH_VALUES, MOST_BATCHES = 128, 2**24, 128
# A read that is begun after the time is up gets this much, and so one state.
LEAST_SECONDS = 1e-6
TOLERANCE = 1e-6  # by which the library lets a feasible state break a row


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


def _search_schedule(
    kind: str, ends: Sequence[float] | None, schedule: ArrayLike | None, sweeps: int | None
) -> dict[str, Any]:
    """Only what the user gave, since the search plans the rest from its budget."""
    options: dict[str, Any] = {"sweeps": sweeps}
    with np.errstate(divide="ignore"):
        if kind == "custom":
            options["temperatures"] = 1 / _custom_betas(schedule, ends)
        elif ends is not None:
            options["hot"], options["cold"] = 1 / _spaced_betas(kind, ends, 2)
    if kind == "linear":
        options["schedule"] = _linear_in_beta
    return options


def _first_seed(seed: int | None) -> int:
    """Each of a call's solves adds its own multiple of 2^32 to this."""
    seed = int(np.random.randint(2**31)) if seed is None else _whole(seed, "seed", 0)
    if seed >= 2**32:
        raise ValueError(f"seed must be below 2^32, not {seed}")
    return seed


def _check_rule(rule: str, randomize_order: bool) -> None:
    if rule.lower() not in ("metropolis", "gibbs"):
        raise ValueError("proposal_acceptance_criteria must be 'Metropolis' or 'Gibbs'")
    if randomize_order or rule.lower() == "gibbs":
        warn(
            "lehr.Sampler always makes Metropolis sweeps in order, which here are ergodic: it "
            "has the equilibrium of randomize_order and Gibbs, but not their dynamics",
            UserWarning,
        )


class Sampler(dimod.Sampler, dimod.PolySampler, dimod.Initialized):  # type: ignore[misc, name-defined]
    """Samples binary quadratic models. Each read is the final state of an independent anneal."""

    parameters: dict[str, list[str]] = None  # type: ignore[assignment]
    properties: dict[str, Any] = None  # type: ignore[assignment]

    def __init__(self) -> None:
        names = list(inspect.signature(Sampler.sample).parameters)
        self.parameters = {name: [] for name in names[2 : names.index("unknown")]}
        self.parameters["beta_schedule_type"] = ["beta_schedule_options"]
        self.properties = {"beta_schedule_options": ("linear", "geometric", "custom")}

    @none_is_default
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
        time: float | str | timedelta | None = None,
        target: float | None = None,
        exchange: str | None = None,
        **unknown: Any,
    ) -> dimod.SampleSet:
        """Takes the parameters of SimulatedAnnealingSampler.sample, and four of lehr's options.

        Without a beta_range or beta_schedule, lehr measures its own temperatures and ends each
        anneal with a quench. With `time`, `target` or `exchange`, each read is instead the best
        state of a whole run of lehr.ising or lehr.qubo, and the reads share the time.

        Given betas are followed exactly, from 0 if you like, so a constant one samples the
        Boltzmann distribution. Sweeps are always Metropolis, in order and ergodic.
        `randomize_order` and Gibbs's criterion, which change only the dynamics, give a warning.
        `interrupt_function` is called once a read, but reads are made 128 at a time.
        """
        began = perf_counter_ns()
        self.remove_unknown_kwargs(**unknown)
        seed = _first_seed(seed)
        if interrupt_function is not None and not callable(interrupt_function):
            raise TypeError("interrupt_function must be callable")
        _check_rule(proposal_acceptance_criteria, randomize_order)
        options = _schedule(
            beta_schedule_type, beta_range, beta_schedule, num_sweeps, num_sweeps_per_beta
        )
        labels, starts = in_order(bqm.variables), None
        reads = 1 if num_reads is None else _whole(num_reads, "num_reads", 1)
        idle = not (options["sweeps"] and labels)
        if idle or initial_states is not None or initial_states_generator != "random":
            if initial_states is None:  # so that random ones are drawn in the order of the labels
                initial_states = np.zeros((0, len(labels)), np.int8), labels
            parsed = self.parse_initial_states(
                bqm, initial_states, initial_states_generator, num_reads, seed
            )
            given, reads = parsed.initial_states, parsed.num_reads
            starts = given.record.sample[:, list(map(given.variables.index, labels))]

        search = {"time": time, "target": target, "exchange": exchange}
        is_search = any(value is not None for value in search.values())
        if is_search:
            schedule = _search_schedule(beta_schedule_type, beta_range, beta_schedule, num_sweeps)
            options = {**search, **schedule}
        options.update(history=0, threads=threads, seed=seed)
        problem = None if idle else problem_of(kind_of(bqm), from_bqm(bqm, labels))
        sampling = perf_counter_ns()
        if problem is None:
            samples, energies = starts, given.record.energy
        elif is_search:
            results = _searches(partial(solve, problem), options, reads, starts, interrupt_function)
            samples = np.array([result.x for result in results], np.int8)
            energies = np.array([result.fun for result in results], float)
        else:
            samples, energies = _anneals(
                problem, len(labels), options, reads, starts, interrupt_function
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

    def sample_cqm(
        self,
        cqm: dimod.ConstrainedQuadraticModel,
        time_limit: float | None = None,
        *,
        num_reads: int | None = None,
        seed: int | None = None,
        **options: Any,
    ) -> dimod.SampleSet:
        """Each read is the best state of a run of lehr.solve, whose options this takes.

        The reads share the `time`, which Leap's sampler calls `time_limit`. As there, the samples
        have the fields `is_feasible` and `is_satisfied`.
        """
        if time_limit is not None:
            refuse("time_limit", time=options.get("time"))
            options["time"] = time_limit
        samples = self._best_states(cqm, from_quadratic, num_reads, seed, options)
        found: dimod.SampleSet = dimod.SampleSet.from_samples_cqm(  # type: ignore[no-untyped-call]
            samples, cqm, atol=TOLERANCE, rtol=0
        )
        return found

    def sample_poly(
        self,
        polynomial: Any,
        num_reads: int | None = None,
        seed: int | None = None,
        **options: Any,
    ) -> dimod.SampleSet:
        """For a BinaryPolynomial. Each read is the best state of a run of lehr.solve."""
        states, names = self._best_states(polynomial, from_polynomial, num_reads, seed, options)
        samples = states.astype(np.int8), names
        found: dimod.SampleSet = dimod.SampleSet.from_samples(  # type: ignore[no-untyped-call]
            samples, polynomial.vartype, polynomial.energies(samples)
        )
        return found

    def _best_states(
        self,
        given: Any,
        convert: Callable[[Any], Model],
        num_reads: int | None,
        seed: int | None,
        options: dict[str, Any],
    ) -> tuple[Reals, Names]:
        reads = 1 if num_reads is None else _whole(num_reads, "num_reads", 1)
        if not given.variables:
            return np.zeros((reads, 0)), []
        model = convert(given)
        options.setdefault("sweeps", options.pop("num_sweeps", None))
        unknown = {
            name: options.pop(name) for name in options.keys() - {*_core.OPTIONS, "progress"}
        }
        self.remove_unknown_kwargs(**unknown)
        model.arrange(options)
        options["seed"] = _first_seed(seed)
        search = partial(solve, model.problem, describe=model.describe)
        return np.array(
            [result.x for result in _searches(search, options, reads)], float
        ), model.names


def _searches(
    search: Callable[[dict[str, Any]], Result],
    options: dict[str, Any],
    reads: int,
    starts: NDArray[np.int8] | None = None,
    interrupt: Callable[[], object] | None = None,
) -> list[Result]:
    """Independent runs, each with an equal share of the time that is left."""
    time = options.get("time")
    deadline = None if time is None else perf_counter() + seconds_in(time)
    results = []
    for read in range(reads):
        own = dict(options, seed=options["seed"] + (read << 32))
        if starts is not None:
            own["start"] = starts[read]
        if deadline is not None:
            own["time"] = max((deadline - perf_counter()) / (reads - read), LEAST_SECONDS)
        results.append(search(own))
        if interrupt is not None and interrupt():
            break
    return results


def _anneals(
    problem: _core.Problem,
    size: int,
    options: dict[str, Any],
    reads: int,
    starts: NDArray[np.int8] | None,
    interrupt: Callable[[], object] | None,
) -> tuple[NDArray[np.int8], Reals]:
    """Gives the samples and their energies, and leaves any measured temperatures in `options`."""
    samples, energies = [], []
    batch = BATCH * (1 if interrupt else min(1 + BATCH_VALUES // (BATCH * size), MOST_BATCHES))
    for number, first in enumerate(range(0, reads, batch)):
        count = min(batch, reads - first)
        own = None if starts is None else starts[first : first + count]
        seed = options["seed"] + (number << 32)
        fields = run(problem, dict(options, finals=True, chains=count, starts=own, seed=seed))
        if "temperatures" not in options:
            options.update(hot=fields["hot"], cold=fields["cold"])
        last = next((k + 1 for k in range(count) if interrupt()), None) if interrupt else None
        states = np.frombuffer(fields["samples.solutions"][0]).reshape(count, -1)
        samples.append(states[:last].astype(np.int8))
        energies.append(np.frombuffer(fields["samples.objectives"][0])[:last])
        if last:
            break
    return np.concatenate(samples), np.concatenate(energies)
