#include "engine/stops.h"

/* A sum of changes rounds at the size of the moves, however near zero it ends. The temperatures say
 * what those are: most are of the cold end's size, and the few hot ones are nearly exact. */
static const double USUAL_DRIFT = 1e-6, USUAL_RANGE = 1e3, HOT_DRIFT = 1e-11;
static const double RELATIVE_ROUNDING = 1e-9;

double lehr_rounding(const lehr_run *run, double energy) {
    const lehr_traits *traits = &run->instance.traits;
    double hot = run->planner.hot, cold = run->planner.cold, drift = 0;
    if (!traits->integral && !traits->costly && !run->config.temperatures)
        drift = fmax(USUAL_DRIFT * fmin(hot, USUAL_RANGE * cold), HOT_DRIFT * hot);
    return traits->tolerance + drift + RELATIVE_ROUNDING * fabs(energy);
}

/* The floor ends a search, but neither a measurement nor a hunt for samples. */
static double floor_of(const lehr_run *run) {
    const lehr_config *config = &run->config;
    bool measuring = config->sweeps > 0 && config->setup.scheduled && !config->quench;
    return config->setup.sampling || measuring ? -INFINITY : run->instance.traits.floor;
}

double lehr_aim(const lehr_run *run) {
    const lehr_best *best = &run->best;
    /* A running energy may round to just above a target that it meets. */
    double aim = fmax(floor_of(run), run->config.target + run->instance.traits.tolerance);
    bool refuted = best->evaluated && best->running.violation == 0 && best->running.energy <= aim;
    return refuted ? nextafter(best->running.energy, -INFINITY) : aim;
}

lehr_status lehr_evaluate_best(lehr_run *run) {
    lehr_best *best = &run->best;
    bool costly = run->instance.traits.costly;
    bool spent = !run->budget.by_clock && lehr_steps_taken(run) >= run->budget.steps;
    if (best->evaluated || !best->found || (costly && spent))
        return LEHR_OK;
    lehr_score fresh;
    run->budget.overhead += costly;
    if (lehr_evaluate_state(&run->instance, best->state, &fresh))
        return run->error.status;
    best->fresh = fresh;
    best->evaluated = true;
    return LEHR_OK;
}

lehr_status lehr_check_claim(lehr_run *run) {
    const lehr_best *best = &run->best;
    if (!best->found || best->running.violation > 0 ||
        best->running.energy > lehr_aim(run) + lehr_rounding(run, best->running.energy))
        return LEHR_OK;
    uint64_t limit = lehr_chain_limit(run, run->instance.traits.costly);
    for (int c = 0; c < run->ensemble.chains; c++)
        if (run->ensemble.chain[c].steps > limit)
            return LEHR_OK;
    return lehr_evaluate_best(run);
}

static bool out_of_patience(const lehr_run *run) {
    const lehr_config *config = &run->config;
    const lehr_traits *traits = &run->instance.traits;
    bool has_budget = config->steps || config->sweeps > 0 || isfinite(config->seconds);
    if (has_budget || traits->patience == 0 || config->setup.has_target || config->setup.sampling ||
        run->best.running.violation > 0)
        return false;
    double earned = traits->patience * fmax((double)run->best.steps, traits->anneal.shortest);
    return (double)lehr_steps_taken(run) >= earned;
}

static bool stalled(const lehr_run *run) {
    const lehr_config *config = &run->config;
    const lehr_ensemble *ensemble = &run->ensemble;
    bool converged = true;
    for (int32_t i = 0; i < ensemble->active_count && converged; i++)
        converged = ensemble->chain[ensemble->active[i]].converged;
    if (converged || !run->best.found)
        return converged;
    if (config->stall_steps)
        return lehr_steps_taken(run) - run->best.steps >= config->stall_steps;
    if (config->stall_seconds > 0)
        return run->seconds - run->best.seconds >= config->stall_seconds;
    return out_of_patience(run);
}

lehr_stop lehr_reason_to_stop(const lehr_run *run) {
    const lehr_best *best = &run->best;
    const lehr_round *round = &run->schedule.round;
    if (best->evaluated && best->fresh.violation == 0) {
        if (best->fresh.energy <= run->config.target)
            return LEHR_STOP_TARGET;
        if (best->fresh.energy <= floor_of(run))
            return LEHR_STOP_SOLVED;
    }
    if (!round->open && round->end >= lehr_chain_limit(run, 0))
        return LEHR_STOP_STEPS;
    if (run->seconds >= run->config.seconds)
        return LEHR_STOP_TIME;
    return !round->open && stalled(run) ? LEHR_STOP_STALL : 0;
}
