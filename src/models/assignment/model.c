/* Quadratic assignment as a model. A state is each facility's location. */
#include "models/assignment/chain.h"
#include "models/assignment/permutation.h"
#include "support/maths.h"
#include "support/memory.h"
#include "support/random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The default budget is the less of this time and this many times n^4 steps. */
static const double DEFAULT_SECONDS = 3, DEFAULT_STEPS = 50;
/* A population pays only if each chain still gets this many times n sweeps. */
enum { USEFUL_CHAINS = 24, POPULATION_SWEEPS = 2 };
/* Heavy flows freeze first and may do so wrongly, so many short anneals get half of the budget. A
 * target may be met by still shorter ones. */
static const double RETRIES = 0.5, SPRINT_SWEEPS = 16;

static void destroy(lehr_problem *problem) {
    free(((lehr_assignment *)problem)->flow);
    free(problem);
}

static void fingerprint(const lehr_problem *base, lehr_archive *archive) {
    const lehr_assignment *problem = (const lehr_assignment *)base;
    LEHR_ARCHIVE(archive, problem->n);
    LEHR_ARCHIVE_ARRAY(archive, problem->flow, 2 * (size_t)problem->n * (size_t)problem->n);
}

static lehr_status score(const lehr_problem *base, const double *solution, size_t length,
                         lehr_score *result, lehr_error *error) {
    const lehr_assignment *problem = (const lehr_assignment *)base;
    int32_t *location = lehr_alloc((size_t)problem->n, sizeof *location);
    if (!location)
        return lehr_out_of_memory(error);
    lehr_status status = lehr_read_permutation(solution, length, problem->n, problem->first,
                                               "location", location, error);
    if (!status)
        *result = (lehr_score){.energy = lehr_assignment_cost(problem, location)};
    free(location);
    return status;
}

static void release(void *context) {
    lehr_costs_free(&((lehr_swap_rules *)context)->costs);
    free(context);
}

static void fill_pool(lehr_swap_rules *rules) {
    rules->ceiling[0] = -lehr_log(0x1p-53 / LEHR_BUCKETS);
    for (int k = 1; k <= LEHR_BUCKETS; k++)
        rules->ceiling[k] = -lehr_log((double)k / LEHR_BUCKETS);
    int32_t order[LEHR_BUCKETS];
    lehr_random random;
    lehr_random_seed(&random, rules->seed, LEHR_STREAM_MODEL + 1);
    lehr_random_permutation(&random, order, LEHR_BUCKETS);
    for (int i = 0; i < LEHR_POOL; i++) {
        rules->pool[i] = (uint16_t)order[i % LEHR_BUCKETS];
        rules->pool_ceiling[i] = (float)(1.000001 * rules->ceiling[rules->pool[i]]);
    }
}

static void describe(const lehr_swap_rules *rules, const lehr_setup *setup, lehr_traits *traits) {
    const lehr_costs *costs = &rules->costs;
    size_t n = (size_t)costs->n;
    traits->state_size = n * sizeof(int32_t);
    traits->length = n;
    traits->pack_bytes = lehr_swap_chain_bytes(costs);
    traits->sweep = n > 1 ? n * (n - 1) / 2 : 1;
    traits->step_seconds = 5e-9 + 1e-10 * (double)n;
    traits->steps = (uint64_t)fmin(DEFAULT_SECONDS / traits->step_seconds,
                                   DEFAULT_STEPS * (double)(n * n * n * n));
    traits->population.useful = USEFUL_CHAINS;
    traits->population.steps_each = (double)(POPULATION_SWEEPS * n * traits->sweep);
    traits->population.exchange = LEHR_EXCHANGE_POPULATION;
    double sweeps = 5 + (double)n / 2; /* what one try needs */
    traits->anneal.ample = sweeps * (double)traits->sweep;
    traits->anneal.shortest =
        (setup->has_target ? fmin(sweeps, SPRINT_SWEEPS) : sweeps) * (double)traits->sweep;
    traits->anneal.retries = RETRIES;
    traits->tolerance = costs->width == sizeof(double) ? 1e-11 * rules->problem->bound : 0;
    traits->reversible = rules->sampling;
    traits->whole = true;
    traits->integral = lehr_assignment_is_exact(rules->problem);
}

static void *prepare(const lehr_problem *base, const lehr_setup *setup, lehr_traits *traits,
                     lehr_error *error) {
    lehr_swap_rules *rules = lehr_alloc(1, sizeof *rules);
    if (!rules) {
        lehr_out_of_memory(error);
        return NULL;
    }
    rules->problem = (const lehr_assignment *)base;
    rules->sign = setup->sign;
    rules->seed = setup->seed;
    rules->sampling = setup->sampling;
    if (lehr_costs_init(&rules->costs, rules->problem, setup, error)) {
        release(rules);
        return NULL;
    }
    rules->swaps = rules->costs.width == sizeof(double)
                       ? LEHR_PICK_KERNEL(lehr_real_swaps, setup->simd)
                       : LEHR_PICK_KERNEL(lehr_whole_swaps, setup->simd);
    fill_pool(rules);
    describe(rules, setup, traits);
    return rules;
}

static const lehr_assignment *problem_of(const void *context) {
    return ((const lehr_swap_rules *)context)->problem;
}

/* The objective is a double, which rounds whole costs beyond 2^53. */
static void report(const void *context, const void *best, lehr_fields *fields) {
    const lehr_assignment *problem = problem_of(context);
    if (lehr_assignment_is_exact(problem) && problem->bound > 0x1p53)
        lehr_add_integer(fields, "exact_cost", lehr_assignment_exact_cost(problem, best));
}

static lehr_status encode(const void *context, const double *solution, size_t length, void *state,
                          lehr_error *error) {
    const lehr_assignment *problem = problem_of(context);
    return lehr_read_permutation(solution, length, problem->n, problem->first, "location", state,
                                 error);
}

static void decode(const void *context, const void *state, double *solution) {
    lehr_write_places(state, problem_of(context)->n, problem_of(context)->first, solution);
}

static lehr_status evaluate(const void *context, const void *state, lehr_score *result,
                            lehr_error *error) {
    (void)error;
    const lehr_swap_rules *rules = context;
    *result = (lehr_score){.energy = rules->sign * lehr_assignment_cost(rules->problem, state)};
    return LEHR_OK;
}

static void archive_state(const void *context, void *state, lehr_archive *archive) {
    lehr_archive_permutation(archive, state, problem_of(context)->n);
}

static void *pack_new(const void *context, int first, int count) {
    (void)count;
    return lehr_swap_chain_new(context, (uint64_t)first);
}

static void pack_free(void *pack) {
    lehr_swap_chain_free(pack);
}

static void start(void *pack, uint64_t anneal, const void *state) {
    lehr_swap_chain_move(pack, anneal == 0 ? state : NULL);
}

static lehr_outcome advance(void *pack, lehr_slice *slice) {
    return lehr_swap_chain_advance(pack, slice);
}

static void measure(void *pack, lehr_score *now, lehr_score *best) {
    const lehr_swap_chain *chain = pack;
    *now = (lehr_score){.energy = chain->energy};
    *best = (lehr_score){.energy = chain->best_energy};
}

static void get(void *pack, int index, bool best, void *state) {
    (void)index;
    const lehr_swap_chain *chain = pack;
    memcpy(state, best ? chain->best_location : chain->location,
           (size_t)chain->rules->costs.n * sizeof(int32_t));
}

static void put(void *pack, int index, const void *state, lehr_score known) {
    (void)index, (void)known;
    lehr_swap_chain_move(pack, state);
}

static void archive_pack(void *pack, lehr_archive *archive) {
    lehr_swap_chain_archive(pack, archive);
}

const lehr_model lehr_assignment_model = {
    .name = "qap",
    .either_sense = true,
    .destroy = destroy,
    .fingerprint = fingerprint,
    .score = score,
    .prepare = prepare,
    .release = release,
    .calibrate = lehr_swap_temperatures,
    .report = report,
    .encode = encode,
    .decode = decode,
    .evaluate = evaluate,
    .archive_state = archive_state,
    .pack_new = pack_new,
    .pack_free = pack_free,
    .start = start,
    .advance = advance,
    .measure = measure,
    .get = get,
    .put = put,
    .archive_pack = archive_pack,
    .workings = 2,
};
