/* What the engine knows of a function. A state is the user's x. */
#include "models/function/pack.h"
#include "support/memory.h"

#include <float.h>
#include <stdlib.h>

enum { MOST_CHAINS = 64 };

static const lehr_function_spec *spec_of(const void *context) {
    return &((const lehr_function_context *)context)->problem->spec;
}

static lehr_status score_at(const lehr_function_spec *spec, const double *x, double sign,
                            lehr_score *score, lehr_error *error) {
    double *work = lehr_alloc(lehr_function_work(spec), sizeof *work);
    if (!work)
        return lehr_out_of_memory(error);
    *score = (lehr_score){.energy = sign * lehr_function_value(spec, x, work)};
    free(work);
    return LEHR_OK;
}

static lehr_status score(const lehr_problem *problem, const double *solution, size_t length,
                         lehr_score *result, lehr_error *error) {
    const lehr_function_spec *spec = &((const lehr_function_problem *)problem)->spec;
    lehr_status status = lehr_function_check(spec, solution, length, error);
    return status == LEHR_OK ? score_at(spec, solution, 1, result, error) : status;
}

/* 20,000 evaluations a variable, and fewer where that would take more than seconds. */
static double default_steps(const lehr_function_spec *spec, double n) {
    if (spec->expensive)
        return 500 * (n + 1);
    double affordable = spec->residuals ? 3e7 / (double)spec->residual_count : 1e6;
    return fmax(200 * (n + 1), fmin(20000 * n, affordable));
}

/* One long search beats several short ones, so a budget is divided only when it is ample. Calls of
 * an expensive function are worth running side by side sooner. */
static int default_chains(const lehr_function_spec *spec, double n, double steps) {
    double wanted =
        spec->expensive && spec->thread_safe ? sqrt(steps / (n + 1)) : steps / (50000 * (n + 1));
    int chains = 1;
    while (chains < MOST_CHAINS && 2 * chains <= wanted)
        chains *= 2;
    return chains;
}

static void *prepare(const lehr_problem *base, const lehr_setup *setup, lehr_traits *traits,
                     lehr_error *error) {
    const lehr_function_problem *problem = (const lehr_function_problem *)base;
    const lehr_function_spec *spec = &problem->spec;
    const lehr_space *space = &problem->space;
    lehr_function_context *context =
        lehr_alloc(1, sizeof *context + (spec->n + 1) * sizeof(double));
    if (!context) {
        lehr_out_of_memory(error);
        return NULL;
    }
    context->problem = problem;
    context->setup = *setup;
    context->sampled = (double *)(context + 1);
    context->sampled[spec->n] = INFINITY;
    context->walk_only = setup->plain || setup->sampling || setup->scheduled ||
                         setup->exchange == LEHR_EXCHANGE_POPULATION || space->count == 0;

    double n = (double)space->count;
    traits->state_size = spec->n * sizeof(double);
    traits->length = spec->n;
    traits->pack_bytes = (double)lehr_function_pack_bytes(context);
    traits->sweep = space->count ? space->count : 1;
    traits->steps = (uint64_t)default_steps(spec, n);
    if (setup->seconds == 0 && setup->sweeps == 0)
        traits->population.least =
            default_chains(spec, n, (double)(setup->steps ? setup->steps : traits->steps));
    if (!context->walk_only) {
        traits->recombination.name = "records";
        traits->temperature.range = LEHR_RANGE_OWN;
    }
    traits->anneal.quench = context->walk_only ? 0.1 : 0;
    if (space->count == 0)
        traits->anneal.round = 1;
    if (spec->residuals && setup->sign > 0)
        traits->floor = 0;
    if (space->count == 0)
        traits->floor = DBL_MAX; /* the only point is the best */
    traits->costly = true;
    traits->serial = !spec->thread_safe;
    traits->reversible = setup->sampling;
    traits->whole = true;
    for (size_t i = 0; i < spec->n; i++)
        traits->whole &= spec->kinds[i] & LEHR_VARIABLE_INTEGER;
    return context;
}

static void report(const void *context, const void *best, lehr_fields *fields) {
    const lehr_function_spec *spec = spec_of(context);
    const double *x = best;
    double *sides = lehr_add_list(fields, "at_bound", LEHR_INTEGER, NULL, spec->n, 0);
    for (size_t i = 0; sides && i < spec->n; i++)
        sides[i] = lehr_function_side(spec, i, x[i]);
}

static void decode(const void *context, const void *state, double *solution) {
    memcpy(solution, state, spec_of(context)->n * sizeof *solution);
}

static lehr_status encode(const void *context, const double *solution, size_t length, void *state,
                          lehr_error *error) {
    lehr_status status = lehr_function_check(spec_of(context), solution, length, error);
    if (status == LEHR_OK)
        memcpy(state, solution, length * sizeof *solution);
    return status;
}

static lehr_status evaluate(const void *context, const void *state, lehr_score *result,
                            lehr_error *error) {
    double sign = ((const lehr_function_context *)context)->setup.sign;
    lehr_status status = score_at(spec_of(context), state, sign, result, error);
    if (status == LEHR_OK && isnan(result->energy))
        result->energy = INFINITY;
    return status;
}

static void archive_state(const void *context, void *state, lehr_archive *archive) {
    lehr_archive_x(archive, spec_of(context), state);
}

const lehr_model lehr_function_model = {
    .name = "function",
    .either_sense = true,
    .tallies = {"calls.gradient", "calls.change", "calls.failed"},
    .destroy = lehr_function_destroy,
    .fingerprint = lehr_function_fingerprint,
    .score = score,
    .prepare = prepare,
    .release = free,
    .calibrate = lehr_function_calibrate,
    .report = report,
    .encode = encode,
    .decode = decode,
    .evaluate = evaluate,
    .archive_state = archive_state,
    .pack_new = lehr_function_pack_new,
    .pack_free = lehr_function_pack_free,
    .start = lehr_function_start,
    .advance = lehr_function_advance,
    .measure = lehr_function_measure,
    .get = lehr_function_get,
    .put = lehr_function_put,
    .absorb = lehr_function_absorb,
    .archive_pack = lehr_function_archive_pack,
    .workings = 1,
};
