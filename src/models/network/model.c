/* Training a network as a model. A state is the parameters, in single precision. */
#include "models/network/chain.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The default budget is the less of these. */
static const double DEFAULT_SWEEPS = 10000, DEFAULT_SECONDS = 3;
/* An anneal can end with units that no step revives, so a third of the budget goes to short ones.
 */
static const double SHORTEST_SWEEPS = 500, RETRIES = 1.0 / 3;
/* Hot over cold. By then the noise in the loss is far below that of the data. */
static const double COOLING = 500;

static const lehr_network_problem *problem_of(const void *context) {
    return ((const lehr_trainer *)context)->problem;
}

static void destroy(lehr_problem *base) {
    lehr_network_problem *problem = (lehr_network_problem *)base;
    free(problem->training.rows.inputs);
    free(problem->training.labels);
    free(problem->held_out.rows.inputs);
    free(problem->held_out.labels);
    free(problem->targets);
    free(problem);
}

static void fingerprint(const lehr_problem *base, lehr_archive *archive) {
    const lehr_network_problem *problem = (const lehr_network_problem *)base;
    const lehr_shape *shape = &problem->shape;
    const lehr_rows *rows = &problem->training.rows;
    uint64_t kind[] = {shape->activation, shape->ternary, problem->classes, shape->last};
    LEHR_ARCHIVE_ARRAY(archive, kind, sizeof kind / sizeof *kind);
    for (size_t l = 0; l <= shape->last; l++) {
        uint64_t size = shape->layer[l].size;
        LEHR_ARCHIVE(archive, size);
    }
    LEHR_ARCHIVE(archive, problem->decay);
    LEHR_ARCHIVE_ARRAY(archive, rows->inputs, shape->inputs * rows->stride);
    LEHR_ARCHIVE_ARRAY(archive, problem->training.labels, rows->count);
}

static lehr_status read_parameters(const lehr_shape *shape, const double *solution, size_t length,
                                   float *parameters, lehr_error *error) {
    if (length != shape->parameters)
        return lehr_fail(error, LEHR_ERROR_INPUT,
                         "the solution has %zu values, but this network has %zu parameters", length,
                         shape->parameters);
    for (size_t i = 0; i < length; i++) {
        if (!lehr_parameter_fits(shape, i, solution[i]))
            return lehr_fail(
                error, LEHR_ERROR_INPUT, "the solution's value number %zu is %g, but must be %s",
                i + 1, solution[i],
                shape->ternary && i < shape->weights ? "-1, 0 or 1" : "from -1e9 to 1e9");
        parameters[i] = (float)solution[i];
    }
    return LEHR_OK;
}

static lehr_status score(const lehr_problem *base, const double *solution, size_t length,
                         lehr_score *result, lehr_error *error) {
    const lehr_network_problem *problem = (const lehr_network_problem *)base;
    float *parameters = lehr_alloc(problem->shape.parameters, sizeof *parameters);
    if (!parameters)
        return lehr_out_of_memory(error);
    lehr_status status = read_parameters(&problem->shape, solution, length, parameters, error);
    if (!status)
        status = lehr_network_evaluate(problem, parameters, result, error);
    free(parameters);
    return status;
}

/* The mean cost of a step, from the passes over the rows that each layer's parameters cause. */
static double step_seconds(const lehr_network_problem *problem) {
    const lehr_shape *shape = &problem->shape;
    double passes = 0;
    for (size_t l = 1; l <= shape->last; l++) {
        double each = 2;
        for (size_t later = l + 1; later <= shape->last; later++) {
            const lehr_layer *layer = &shape->layer[later];
            each += (double)layer->size * ((later < shape->last ? 2 : 1) +
                                           (later > l + 1 ? 0.4 * (double)layer[-1].size : 0));
        }
        passes += each * (double)(shape->layer[l].size * (shape->layer[l - 1].size + 1));
    }
    passes /= (double)shape->parameters;
    return 3e-8 + passes * (5e-9 + 1.3e-10 * (double)problem->training.rows.stride);
}

/* Threads meet at every step, which costs each of them about a tenth of a microsecond in turn. They
 * also need a few blocks of rows each, to share them out evenly. */
static int useful_threads(const lehr_network_problem *problem, double seconds) {
    const double meeting_seconds = 1e-7, most_overhead = 0.15, least_blocks = 4;
    double most = fmin(sqrt(most_overhead * seconds / meeting_seconds),
                       (double)lehr_row_blocks(problem) / least_blocks);
    return most < 2 ? 1 : 1 << ilogb(most);
}

/* In units of one row's loss. Jumps need more heat; a regression with much would let its weights
 * wander off, since their penalty levels off. */
static double first_temperature(const lehr_network_problem *problem) {
    if (problem->shape.ternary || problem->shape.activation == LEHR_STEP)
        return problem->classes ? 3 : 1.5;
    return problem->classes ? 1.5 : 0.15;
}

static void *prepare(const lehr_problem *base, const lehr_setup *setup, lehr_traits *traits,
                     lehr_error *error) {
    const lehr_network_problem *problem = (const lehr_network_problem *)base;
    lehr_trainer *trainer = lehr_alloc(1, sizeof *trainer);
    if (!trainer) {
        lehr_out_of_memory(error);
        return NULL;
    }
    *trainer = (lehr_trainer){problem, LEHR_PICK_KERNEL(lehr_network_units, setup->simd),
                              setup->seed, setup->sampling, !setup->sampling && !setup->plain};
    size_t parameters = problem->shape.parameters;
    double rows = (double)problem->training.rows.count;
    traits->state_size = parameters * sizeof(float);
    traits->length = traits->sweep = parameters;
    traits->pack_bytes = lehr_network_chain_bytes(problem);
    traits->step_seconds = step_seconds(problem);
    traits->crew = useful_threads(problem, traits->step_seconds);
    traits->steps =
        (uint64_t)fmin(DEFAULT_SWEEPS * (double)parameters, DEFAULT_SECONDS / traits->step_seconds);
    traits->temperature.hot = first_temperature(problem) / rows;
    traits->temperature.cold = traits->temperature.hot / COOLING;
    traits->anneal.shortest = traits->anneal.ample = SHORTEST_SWEEPS * (double)parameters;
    traits->anneal.retries = RETRIES;
    traits->tolerance = problem->classes ? 1e-5 : 1e-3;
    traits->reversible = setup->sampling;
    return trainer;
}

static void report(const void *context, const void *best, lehr_fields *fields) {
    lehr_network_report(problem_of(context), best, fields);
}

static lehr_status encode(const void *context, const double *solution, size_t length, void *state,
                          lehr_error *error) {
    return read_parameters(&problem_of(context)->shape, solution, length, state, error);
}

static void decode(const void *context, const void *state, double *solution) {
    const float *parameters = state;
    for (size_t i = 0; i < problem_of(context)->shape.parameters; i++)
        solution[i] = parameters[i];
}

static lehr_status evaluate(const void *context, const void *state, lehr_score *result,
                            lehr_error *error) {
    return lehr_network_evaluate(problem_of(context), state, result, error);
}

static void archive_state(const void *context, void *state, lehr_archive *archive) {
    lehr_archive_parameters(archive, &problem_of(context)->shape, state);
}

static void *pack_new(const void *context, int first, int count) {
    (void)count;
    return lehr_network_chain_new(context, (uint64_t)first);
}

static void pack_free(void *pack) {
    lehr_network_chain_free(pack);
}

static void start(void *pack, uint64_t anneal, const void *state) {
    lehr_network_chain_move(pack, anneal == 0 ? state : NULL);
}

static lehr_outcome advance(void *pack, lehr_slice *slice) {
    return lehr_network_chain_advance(pack, slice);
}

/* Rounding in a running sum can put a row on the wrong side of a step. */
static void measure(void *pack, lehr_score *now, lehr_score *best) {
    lehr_network_chain *chain = pack;
    bool steps = chain->trainer->problem->shape.activation == LEHR_STEP;
    *now = *best = (lehr_score){.energy = steps ? lehr_network_try_all(chain) : chain->energy};
}

static void get(void *pack, int index, bool best, void *state) {
    (void)index, (void)best;
    const lehr_network_chain *chain = pack;
    memcpy(state, chain->parameters, chain->trainer->problem->shape.parameters * sizeof(float));
}

static void put(void *pack, int index, const void *state, lehr_score known) {
    (void)index, (void)known;
    lehr_network_chain_move(pack, state);
}

static void archive_pack(void *pack, lehr_archive *archive) {
    lehr_network_chain_archive(pack, archive);
}

const lehr_model lehr_network_model = {
    .name = "network",
    .destroy = destroy,
    .fingerprint = fingerprint,
    .score = score,
    .prepare = prepare,
    .release = free,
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
    .workings = 1,
};
