/* How many chains and steps a run gets, and when it has had them. */
#include "engine/run.h"

#include <inttypes.h>
#include <math.h>

enum { LEAST_SWEEPS = 10, LEAST_RUNGS = 16 };

/* Steps kept back for the final evaluation. A budget of one has none to spare. */
static uint64_t reserve(const lehr_run *run) {
    return run->traits.costly && run->budget != 1;
}

static bool refuse_ladder(lehr_run *run, const char *cause) {
    lehr_fail(&run->error, LEHR_ERROR_USAGE, "a tempering ladder of %zu temperatures %s",
              LEHR_GIVEN(run, TEMPERATURES).count, cause);
    return false;
}

static bool chains_for_ladder(lehr_run *run) {
    const lehr_value *ladder = &LEHR_GIVEN(run, TEMPERATURES);
    bool rising = true, falling = true;
    for (size_t r = 0; r < ladder->count; r++) {
        if (ladder->list[r] == 0)
            return refuse_ladder(run, "must have none at zero");
        rising &= r == 0 || ladder->list[r] >= ladder->list[r - 1];
        falling &= r == 0 || ladder->list[r] <= ladder->list[r - 1];
    }
    if (!rising && !falling)
        return refuse_ladder(run, "must be in rising or falling order");
    if (!run->chains)
        run->chains = (int)ladder->count;
    return run->chains % (int)ladder->count == 0 ||
           refuse_ladder(run, "needs a multiple of that many chains");
}

bool lehr_choose_chains(lehr_run *run) {
    const lehr_traits *traits = &run->traits;
    bool tempering = run->exchange == LEHR_EXCHANGE_TEMPERING;
    run->chains = run->setup.chains;
    if (tempering && LEHR_GIVEN(run, TEMPERATURES).count)
        return chains_for_ladder(run);
    if (run->chains)
        return true;
    double chains = fmax(traits->chains, tempering ? LEAST_RUNGS : 1);
    if (run->setup.workers) {
        double row =
            (double)traits->width * (traits->serial ? run->world->size : run->setup.workers);
        double filled = ceil(chains / row) * row;
        chains = fmax(chains, traits->most_chains ? fmin(filled, traits->most_chains) : filled);
    }
    if (run->setup.steps)
        chains = fmin(chains, (double)run->setup.steps / (double)(LEAST_SWEEPS * traits->sweep));
    run->chains = (int)fmax(1, fmin(chains, 1e7));
    return true;
}

bool lehr_choose_budget(lehr_run *run) {
    uint64_t chains = (uint64_t)run->chains, sweep = run->traits.sweep;
    if (LEHR_GIVEN(run, SWEEPS).given) {
        double steps = fmax(1, round(LEHR_GIVEN(run, SWEEPS).real * (double)sweep));
        if (steps * (double)chains > 1e18)
            return !lehr_fail(&run->error, LEHR_ERROR_USAGE, "sweeps asks for over 1e18 steps");
        /* The sweeps are exact: calibration and the final evaluation come on top. */
        run->budget = (uint64_t)steps * chains + run->calibration + run->traits.costly;
    } else if (LEHR_GIVEN(run, STEPS).given) {
        run->budget = (uint64_t)LEHR_GIVEN(run, STEPS).whole;
        if (run->budget < chains + reserve(run))
            return !lehr_fail(&run->error, LEHR_ERROR_USAGE,
                              "%" PRIu64 " steps are too few for %d chains", run->budget,
                              run->chains);
    } else if (!LEHR_GIVEN(run, TIME).given) {
        uint64_t least = chains * sweep * LEAST_SWEEPS;
        run->budget = run->traits.steps > least ? run->traits.steps : least;
    }
    return true;
}

double lehr_time_budget(const lehr_run *run) {
    return LEHR_GIVEN(run, TIME).given ? LEHR_GIVEN(run, TIME).real : INFINITY;
}

uint64_t lehr_chain_limit(const lehr_run *run, uint64_t extra) {
    if (!run->budget)
        return UINT64_C(1) << 62;
    uint64_t others = run->overhead + reserve(run) + extra;
    return run->budget > others ? (run->budget - others) / (uint64_t)run->chains : 0;
}

uint64_t lehr_steps_taken(const lehr_run *run) {
    uint64_t steps = run->overhead;
    for (int c = 0; c < run->chains; c++)
        steps += run->chain[c].steps;
    return steps;
}

static bool stalled(const lehr_run *run) {
    const lehr_value *stall = &LEHR_GIVEN(run, STALL);
    if (!stall->given || !run->best.found)
        return false;
    return stall->whole ? lehr_steps_taken(run) - run->best.steps >= (uint64_t)stall->whole
                        : run->seconds - run->best.seconds >= stall->real;
}

lehr_stop lehr_reason_to_stop(const lehr_run *run) {
    const lehr_best *best = &run->best;
    if (best->evaluated && best->fresh.violations == 0) {
        const lehr_value *target = &LEHR_GIVEN(run, TARGET);
        if (target->given && best->fresh.energy <= run->setup.sign * target->real)
            return LEHR_STOP_TARGET;
        if (best->fresh.energy <= run->traits.floor && !run->setup.sampling)
            return LEHR_STOP_SOLVED;
    }
    if (!run->round.open && run->round.end >= lehr_chain_limit(run, 0))
        return LEHR_STOP_STEPS;
    if (run->seconds >= lehr_time_budget(run))
        return LEHR_STOP_TIME;
    return !run->round.open && stalled(run) ? LEHR_STOP_STALL : 0;
}
