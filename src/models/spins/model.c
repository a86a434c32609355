/* The spin problems as the engine sees them. */
#include "models/spins/measuring/model.h"
#include "models/spins/context.h"
#include "models/spins/rows_fine.h"
#include "models/spins/shape.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

/* A pack of short anneals in lanes is worth about this many chains that run one after another. */
#define WORTH_OF_A_PACK 10

static const lehr_sweeper *choose_sweeper(const lehr_graph *graph, const lehr_setup *setup) {
    /* Where each chain is a sample of its own, all of them count. */
    double chains = setup->chains ? fmin(setup->chains, 32) : 32;
    double worth = setup->sampling || setup->sweeps > 0 ? chains : fmin(chains, WORTH_OF_A_PACK);
    /* The matrix is slow to fill unless the graph fills a fair share of it. */
    bool dense = 16.0 * (double)graph->first[graph->sites] >= (double)graph->sites * graph->sites;
    return dense && worth * lehr_row_sweeper.cycles(graph) < lehr_lane_sweeper.cycles(graph)
               ? &lehr_row_sweeper
               : &lehr_lane_sweeper;
}

static void release(void *opaque) {
    lehr_spin_context *context = opaque;
    if (context->layout)
        context->sweeper->layout_free(context->layout);
    if (context->bifurcation)
        context->bifurcation->layout_free(context->bifurcation_layout);
    lehr_reduction_free(&context->reduction);
    free(context);
}

static void describe(lehr_spin_context *context, lehr_traits *traits) {
    const lehr_spin_problem *problem = context->problem;
    const lehr_graph *graph = context->graph;
    traits->state_size = lehr_state_words(graph) * sizeof(uint64_t);
    traits->length = (size_t)problem->graph.sites;
    traits->sweep = graph->sites ? (uint64_t)graph->sites : 1;
    traits->step_seconds = context->cycles / LEHR_CYCLES_A_SECOND;
    traits->tolerance =
        problem->whole && problem->magnitude < 0x1p48 ? 0 : 1e-12 * problem->magnitude;
    /* Reached only if every edge is satisfied. Rounded sums could claim that falsely. */
    if (graph->integral)
        traits->floor = graph->offset - fabs(graph->scale) * graph->total;
    traits->reversible = traits->whole = true;
    traits->integral = problem->whole;
    if (context->layout && context->sweeper->useful_threads)
        traits->crew = (int)fmax(context->sweeper->useful_threads(context->layout),
                                 lehr_spin_pack_threads(context));
    lehr_guess_temperatures(graph, &traits->temperature.hot, &traits->temperature.cold);
    lehr_spin_traits(context, traits);
}

static bool lay_out_bifurcation(lehr_spin_context *context) {
    const lehr_setup *setup = &context->setup;
    const lehr_bifurcation *chosen = NULL;
    if (!lehr_choose_bifurcation(context, &chosen))
        return false;
    if (!chosen)
        return true;
    context->bifurcation_layout = chosen->layout_new(context->graph, setup->simd, setup->halt);
    if (!context->bifurcation_layout)
        return lehr_halted(setup->halt);
    context->bifurcation = chosen;
    if (lehr_warms_hubs(context))
        context->sweeper->warm_hubs(context->layout);
    if (chosen->cycles)
        context->cycles = chosen->cycles(context->graph);
    return true;
}

static bool lay_out(lehr_spin_context *context) {
    const lehr_setup *setup = &context->setup;
    if (!setup->plain && !setup->sampling && !lehr_reduce_graph(&context->reduction, setup->halt))
        return false;
    if (context->graph->sites == 0)
        return true;
    context->sweeper = choose_sweeper(context->graph, setup);
    context->cycles = context->sweeper->cycles(context->graph);
    context->weak = lehr_weak_weight(context->graph);
    if (!lehr_locality(context->graph, &context->locality))
        return false;
    context->layout =
        context->sweeper->layout_new(context->graph, setup, lehr_spin_pack_threads(context));
    return context->layout ? lay_out_bifurcation(context) : lehr_halted(setup->halt);
}

static void *prepare(const lehr_problem *base, const lehr_setup *setup, lehr_traits *traits,
                     lehr_error *error) {
    const lehr_spin_problem *problem = (const lehr_spin_problem *)base;
    const lehr_graph *graph = &problem->graph;
    /* The problem, a layout of its edges, and one pack. */
    double bytes = 16.0 * (double)problem->count + 20.0 * (double)graph->first[graph->sites + 1] +
                   64.0 * graph->sites + lehr_fine_matrix_bytes(graph);
    if (lehr_check_memory(bytes, "this run", error))
        return NULL;
    lehr_spin_context *context = malloc(sizeof *context);
    if (context) {
        *context = (lehr_spin_context){.problem = problem,
                                       .setup = *setup,
                                       .reduction = lehr_reduction_of(graph, setup->sign),
                                       .graph = &context->reduction.core,
                                       .sweeper = &lehr_lane_sweeper,
                                       .cycles = 1};
        if (lay_out(context)) {
            describe(context, traits);
            return context;
        }
        release(context);
    }
    lehr_out_of_memory(error);
    return NULL;
}

static void report(const void *opaque, const void *best, lehr_fields *fields) {
    (void)best;
    const lehr_spin_context *context = opaque;
    lehr_add_text(fields, "kernel", "%s", context->sweeper->name);
    lehr_add_flag(fields, "bifurcation", context->bifurcation);
    lehr_add_integer(fields, "eliminated", context->problem->graph.sites - context->graph->sites);
}

static uint64_t *whole_state(const lehr_spin_context *context) {
    return lehr_alloc(lehr_state_words(&context->problem->graph), sizeof(uint64_t));
}

static lehr_status encode(const void *opaque, const double *solution, size_t length, void *state,
                          lehr_error *error) {
    const lehr_spin_context *context = opaque;
    uint64_t *whole = whole_state(context);
    if (!whole)
        return lehr_out_of_memory(error);
    lehr_status status = lehr_spin_encode(context->problem, solution, length, whole, error);
    if (!status)
        lehr_restrict(&context->reduction, whole, state);
    free(whole);
    return status;
}

static void decode(const void *opaque, const void *state, double *solution) {
    const lehr_spin_context *context = opaque;
    /* The bits are expanded at the front of the solution, and spread out from the back. */
    int32_t variables = context->problem->graph.sites;
    if (variables == 0)
        return;
    void *front = solution;
    lehr_expand(&context->reduction, state, front);
    uint64_t word = 0;
    for (int32_t i = variables - 1; i >= 0; i--) {
        if (i == variables - 1 || i % 64 == 63)
            memcpy(&word, &solution[i / 64], sizeof word);
        solution[i] = lehr_spin_value(context->problem->kind, word >> i % 64 & 1);
    }
}

static lehr_status evaluate(const void *opaque, const void *state, lehr_score *score,
                            lehr_error *error) {
    const lehr_spin_context *context = opaque;
    uint64_t *whole = whole_state(context);
    if (!whole)
        return lehr_out_of_memory(error);
    lehr_expand(&context->reduction, state, whole);
    *score =
        (lehr_score){.energy = context->setup.sign * lehr_spin_objective(context->problem, whole)};
    free(whole);
    return LEHR_OK;
}

#define SPIN_MODEL(kind_name)                                                                      \
    {                                                                                              \
        .name = (kind_name), .either_sense = true, .destroy = lehr_spin_problem_free,              \
        .fingerprint = lehr_spin_fingerprint, .score = lehr_spin_score, .prepare = prepare,        \
        .release = release, .calibrate = lehr_spin_calibrate, .workings = 3, .report = report,     \
        .encode = encode, .decode = decode, .evaluate = evaluate,                                  \
        .archive_state = lehr_spin_archive_state, .pack_new = lehr_spin_pack_new,                  \
        .pack_free = lehr_spin_pack_free, .start = lehr_spin_start, .advance = lehr_spin_advance,  \
        .measure = lehr_spin_measure, .get = lehr_spin_get, .put = lehr_spin_put,                  \
        .absorb = lehr_spin_absorb, .archive_pack = lehr_spin_archive_pack,                        \
        .for_measuring = lehr_spin_measuring,                                                      \
    }

const lehr_model lehr_spin_models[] = {
    [LEHR_MAXCUT] = SPIN_MODEL("maxcut"),
    [LEHR_ISING] = SPIN_MODEL("ising"),
    [LEHR_QUBO] = SPIN_MODEL("qubo"),
};
