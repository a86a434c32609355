/* What the engine knows of a function. */
#include "models/function/moves.h"
#include "models/function/pack.h"
#include "support/memory.h"

#include <float.h>
#include <stdlib.h>

static const lehr_function_problem *problem_of(const void *context) {
    return ((const lehr_function_context *)context)->problem;
}

static const lehr_function_spec *spec_of(const void *context) {
    return &problem_of(context)->spec;
}

/* By the stated tolerance, which the search's own scores may be stricter than. */
static lehr_score score_of(const lehr_function_spec *spec, const double *row, double sign) {
    return (lehr_score){.energy = sign * lehr_row_objective(spec, row),
                        .violation = lehr_row_violation(spec, row)};
}

static lehr_status score_at(const lehr_function_problem *problem, const double *x, double sign,
                            lehr_score *score, lehr_error *error) {
    const lehr_function_spec *spec = &problem->spec;
    double *row = lehr_alloc(lehr_row_room(spec), sizeof *row);
    if (!row)
        return lehr_out_of_memory(error);
    lehr_logged_call(problem->journal, spec, x, row);
    *score = score_of(spec, row, sign);
    free(row);
    return LEHR_OK;
}

static lehr_status score(const lehr_problem *problem, const double *solution, size_t length,
                         lehr_score *result, lehr_error *error) {
    const lehr_function_problem *function = (const lehr_function_problem *)problem;
    lehr_status status = lehr_function_check(&function->spec, solution, length, error);
    return status == LEHR_OK ? score_at(function, solution, 1, result, error) : status;
}

static const double *best_known(const lehr_function_problem *problem, double sign) {
    const double *best = NULL;
    lehr_score least = LEHR_UNSCORED;
    for (size_t place = 0; place < problem->known.count; place++) {
        const double *x = lehr_memo_entry(&problem->known, place);
        lehr_score known = score_of(&problem->spec, x + problem->spec.n, sign);
        if (isfinite(known.energy) && lehr_better(known, least)) {
            least = known;
            best = x;
        }
    }
    return best;
}

static bool all_whole(const lehr_function_spec *spec) {
    for (size_t i = 0; i < spec->n; i++)
        if (!(spec->kinds[i] & LEHR_VARIABLE_INTEGER))
            return false;
    return true;
}

static void describe(const lehr_function_context *context, lehr_traits *traits) {
    const double quench = 0.1; /* time enough for a lone walk's polish */
    const lehr_function_spec *spec = spec_of(context);
    const lehr_function_plan *plan = &context->plan;
    size_t axes = context->problem->space.count;
    traits->state_size = lehr_state_length(spec) * sizeof(double);
    traits->length = spec->n;
    traits->pack_bytes = (double)lehr_function_pack_bytes(context);
    traits->crew = lehr_batch_callback(spec) ? 1 : (int)plan->workers;
    traits->sweep = axes ? axes : 1;
    traits->steps = (uint64_t)plan->steps;
    traits->population.least = plan->chains;
    traits->anneal.quench = plan->lone || plan->scheduled ? quench : 0;
    traits->anneal.least_round = (double)plan->workers;
    if (!plan->lone)
        traits->recombination.name = "records";
    if (!plan->lone && !plan->scheduled)
        traits->temperature.range = LEHR_RANGE_OWN;
    if (spec->residual_count && context->setup.sign > 0)
        traits->floor = 0;
    if (axes == 0)
        traits->floor = DBL_MAX; /* the only point is the best */
    traits->costly = true;
    traits->serial = !spec->thread_safe;
    traits->reversible = context->setup.sampling;
    traits->whole = all_whole(spec);
}

static void *prepare(const lehr_problem *base, const lehr_setup *setup, lehr_traits *traits,
                     lehr_error *error) {
    const lehr_function_problem *problem = (const lehr_function_problem *)base;
    lehr_function_plan plan = {0};
    if (lehr_function_make_plan(&plan, &problem->space, setup, error) != LEHR_OK)
        return NULL;
    size_t state_size = lehr_state_length(&problem->spec) * sizeof(double);
    lehr_function_context *context =
        lehr_alloc(1, sizeof *context + sizeof *context->sampled + state_size);
    if (!context) {
        lehr_out_of_memory(error);
        return NULL;
    }
    *context = (lehr_function_context){.problem = problem,
                                       .setup = *setup,
                                       .plan = plan,
                                       .best_known = best_known(problem, setup->sign),
                                       .sampled = (lehr_function_sample *)(context + 1)};
    context->sampled->score = LEHR_UNSCORED;
    describe(context, traits);
    return context;
}

static void report_constraints(const lehr_function_spec *spec, const double *values,
                               lehr_fields *fields) {
    size_t count = 0;
    for (size_t i = 0; i < spec->constraint_count; i++)
        count += lehr_constraint_violation(spec, i, values[i]) > 0;
    lehr_add_list(fields, "constraints", LEHR_REAL, values, spec->constraint_count, 0);
    double *violated = lehr_add_list(fields, "violated", LEHR_INTEGER, NULL, count, 0);
    for (size_t i = 0; violated && i < spec->constraint_count; i++)
        if (lehr_constraint_violation(spec, i, values[i]) > 0)
            *violated++ = (double)i;
}

static void report(const void *context, const void *best, lehr_fields *fields) {
    const lehr_function_spec *spec = spec_of(context);
    const lehr_function_plan *plan = &((const lehr_function_context *)context)->plan;
    const double *state = best;
    double *sides = lehr_add_list(fields, "at_bound", LEHR_INTEGER, NULL, spec->n, 0);
    for (size_t i = 0; sides && i < spec->n; i++)
        sides[i] = lehr_function_side(spec, i, state[i]);
    if (spec->constraint_count)
        report_constraints(spec, state + spec->n, fields);
    const char *names[LEHR_MOVE_KINDS];
    size_t count = 0;
    for (size_t move = 0; move < LEHR_MOVE_KINDS; move++)
        if (plan->moves[move])
            names[count++] = lehr_function_moves[move].name;
    lehr_add_texts(fields, "moves", names, count);
    lehr_add_integer(fields, "workers", (int64_t)plan->workers);
}

static void decode(const void *context, const void *state, double *solution) {
    memcpy(solution, state, spec_of(context)->n * sizeof *solution);
}

static lehr_status encode(const void *context, const double *solution, size_t length, void *state,
                          lehr_error *error) {
    const lehr_function_spec *spec = spec_of(context);
    lehr_status status = lehr_function_check(spec, solution, length, error);
    for (size_t i = 0; status == LEHR_OK && i < lehr_state_length(spec); i++)
        ((double *)state)[i] = i < length ? solution[i] : NAN;
    return status;
}

static lehr_status evaluate(const void *context, const void *state, lehr_score *result,
                            lehr_error *error) {
    double sign = ((const lehr_function_context *)context)->setup.sign;
    lehr_status status = score_at(problem_of(context), state, sign, result, error);
    if (status == LEHR_OK && isnan(result->energy))
        result->energy = INFINITY;
    return status;
}

static void archive_state(const void *context, void *state, lehr_archive *archive) {
    lehr_function_archive_state(archive, spec_of(context), state);
}

static void work(const void *context, const void *input, void *output, lehr_halt halt) {
    lehr_workload_work(problem_of(context), input, output, halt);
}

const lehr_model lehr_function_model = {
    .name = "function",
    .destroy = lehr_function_destroy,
    .fingerprint = lehr_function_fingerprint,
    .prepare = prepare,
    .release = free,
    .evaluate = evaluate,
    .archive_state = archive_state,
    .pack_new = lehr_function_pack_new,
    .pack_free = lehr_function_pack_free,
    .start = lehr_function_start,
    .advance = lehr_function_advance,
    .measure = lehr_function_measure,
    .get = lehr_function_get,
    .put = lehr_function_put,
    .archive_pack = lehr_function_archive_pack,
    .workings = 3,
    .either_sense = true,
    .calls_back = true,
    .named_moves = true,
    .tallies = {"calls.gradient", "calls.change", "calls.failed"},
    .score = score,
    .encode = encode,
    .decode = decode,
    .calibrate = lehr_function_calibrate,
    .absorb = lehr_function_absorb,
    .work = work,
    .report = report,
};
