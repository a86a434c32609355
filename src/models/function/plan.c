#include "models/function/plan.h"

#include "models/function/cmaes.h"

/* 20,000 evaluations a variable, and fewer where that would take more than seconds. */
static double default_steps(const lehr_function_spec *spec, double n) {
    const double usual = 20000, least = 200, if_expensive = 500, most = 1e6, most_residuals = 3e7;
    if (spec->expensive)
        return if_expensive * (n + 1);
    double affordable = spec->residual_count ? most_residuals / (double)spec->residual_count : most;
    return fmax(least * (n + 1), fmin(usual * n, affordable));
}

/* One long search beats several short ones, so a budget is divided only when it is ample. Lone
 * walks cannot share workers, so an expensive function's are worth running side by side sooner. */
static int default_chains(const lehr_function_spec *spec, bool lone, double steps_per_variable) {
    enum { MOST_CHAINS = 128 };
    const double ample = 50000;
    double wanted = steps_per_variable / ample;
    if (spec->expensive && spec->thread_safe && lone)
        wanted = sqrt(steps_per_variable);
    int chains = 1;
    while (chains < MOST_CHAINS && 2 * chains <= wanted)
        chains *= 2;
    return chains;
}

static lehr_status choose_moves(lehr_function_plan *plan, const lehr_space *space,
                                const lehr_setup *setup, lehr_error *error) {
    bool all = setup->moves == LEHR_MOVES_AUTO, walk = setup->moves == LEHR_MOVES_WALK;
    bool thermal = setup->sampling || setup->exchange == LEHR_EXCHANGE_POPULATION;
    if (thermal && !all && !walk && !setup->plain)
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "only the walk has states at a temperature, as samples, finals, tempering "
                         "and population need: leave out moves");
    if (setup->moves == LEHR_MOVES_CMA && setup->scheduled)
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "CMA-ES has no temperature: leave out moves, or the temperatures");
    if (setup->moves == LEHR_MOVES_CMA && space->count > LEHR_CMAES_MOST)
        return lehr_fail(error, LEHR_ERROR_USAGE, "CMA-ES takes at most %d variables, not %zu",
                         LEHR_CMAES_MOST, space->count);
    plan->scheduled = setup->scheduled;
    plan->lone = setup->plain || thermal || (walk && setup->scheduled) || space->count == 0;
    plan->moves[LEHR_WALK] = all || walk || plan->lone;
    plan->moves[LEHR_HOP] = !plan->lone && (all || setup->moves == LEHR_MOVES_HOP);
    plan->moves[LEHR_CMAES] =
        !plan->lone && (all || setup->moves == LEHR_MOVES_CMA) && space->count <= LEHR_CMAES_MOST;
    return LEHR_OK;
}

/* Without the user's count, a round is about a gradient's worth, which wastes few evaluations on
 * guesses. Where calls are cheap, it is the call itself that costs, so rounds are longer. */
static size_t choose_workers(const lehr_function_plan *plan, const lehr_space *space,
                             const lehr_setup *setup) {
    const double multiple = 8, least_if_cheap = 32, most = 64, least_rounds = 25;
    const lehr_function_spec *spec = space->spec;
    bool batched = lehr_batch_callback(spec);
    if (plan->lone || (spec->change && !batched))
        return 1;
    if (spec->workers)
        return spec->workers;
    if (!batched && (!spec->expensive || !spec->thread_safe || setup->chains > 1))
        return 1;
    if (!batched && setup->seconds > 0)
        return (size_t)setup->workers;
    double workers = fmin(most, multiple * ceil((double)space->count / multiple));
    if (!spec->expensive)
        workers = fmax(workers, least_if_cheap);
    if (plan->budget > 0)
        workers = lehr_clamp(floor(plan->budget / least_rounds), 2, workers);
    return (size_t)workers;
}

/* A batch callback takes a move's whole batch at once, unless the user has said how many it takes.
 */
static size_t choose_workload(const lehr_function_plan *plan, const lehr_function_spec *spec) {
    const double most_points = 1024, most_values = 1 << 20;
    if (plan->workers == 1)
        return 0;
    if (spec->workers || spec->expensive || !lehr_batch_callback(spec))
        return plan->workers;
    return (size_t)lehr_clamp(most_values / (double)(spec->n + lehr_row_width(spec)), 1,
                              most_points);
}

/* A polish asks for its slopes in one round of about three, and for one point in the others. */
static size_t choose_lanes(const lehr_function_plan *plan, const lehr_space *space) {
    const double rounds = 3;
    const lehr_function_spec *spec = space->spec;
    bool exact = lehr_has_derivatives(spec);
    if (plan->workers == 1 || !plan->moves[LEHR_HOP] || spec->change ||
        (exact && lehr_batch_callback(spec)))
        return 1;
    double points = exact ? rounds : (double)space->reals + rounds - 1;
    double hops = ceil(rounds * (double)plan->workers / points);
    return (size_t)fmin(LEHR_MOST_LANES, LEHR_MOVE_KINDS - 1 + hops);
}

lehr_status lehr_function_make_plan(lehr_function_plan *plan, const lehr_space *space,
                                    const lehr_setup *setup, lehr_error *error) {
    const lehr_function_spec *spec = space->spec;
    lehr_status status = choose_moves(plan, space, setup, error);
    if (status != LEHR_OK)
        return status;
    double n = (double)space->count;
    plan->steps = default_steps(spec, n);
    plan->ends = !lehr_has_budget(setup) && !setup->has_target;
    plan->chains = 1;
    plan->budget = setup->sweeps * n;
    if (setup->seconds == 0 && setup->sweeps == 0) {
        double steps = setup->steps ? (double)setup->steps : plan->steps;
        plan->chains = default_chains(spec, plan->lone, steps / (n + 1));
        plan->budget = steps / (setup->chains ? setup->chains : plan->chains);
    }
    plan->workers = choose_workers(plan, space, setup);
    plan->workload = choose_workload(plan, spec);
    plan->lanes = choose_lanes(plan, space);
    return LEHR_OK;
}
