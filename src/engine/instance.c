#include "engine/instance.h"

#include "support/memory.h"

#include <stdlib.h>

/* With no budget, averages want this many steps even where a search is content with few. */
enum { MEASURING_STEPS = 2000000 };

static const lehr_traits PRESET = {
    .width = 1,
    .lanes = 1,
    .crew = 1,
    .sweep = 1,
    .floor = -INFINITY,
    .population = {.least = 1, .exchange = LEHR_EXCHANGE_NONE, .selection = 1},
    .anneal = {.ample = INFINITY, .quench = 0.02},
    .temperature = {.hot = 1, .cold = 0.001},
};

static lehr_status encode_starts(lehr_instance *instance, const lehr_config *config) {
    const lehr_model *model = instance->model;
    lehr_error *error = instance->error;
    size_t length = config->several_starts ? instance->traits.length : config->start_values;
    if (length == 0 || config->start_values % length != 0)
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "starts has %zu values, which is no multiple of %zu", config->start_values,
                         length);
    size_t count = config->start_values / length;
    if (count > 1 && instance->traits.costly)
        return lehr_fail(error, LEHR_ERROR_USAGE, "a %s problem takes only one start", model->name);
    for (size_t i = 0; i < config->start_values && !model->open_starts; i++)
        if (isnan(config->starts[i]))
            return lehr_fail(error, LEHR_ERROR_USAGE, "the start's value number %zu is NaN", i + 1);
    instance->starts = lehr_alloc(count, sizeof *instance->starts);
    if (!instance->starts)
        return lehr_out_of_memory(error);
    lehr_status status = LEHR_OK;
    for (size_t i = 0; i < count && !status; i++) {
        lehr_kept *start = &instance->starts[instance->start_count++];
        start->state = lehr_state_new(instance);
        if (!start->state)
            return lehr_out_of_memory(error);
        const double *solution = config->starts + i * length;
        status = model->encode(instance->context, solution, length, start->state, error);
        if (!status && count > 1)
            status = model->evaluate(instance->context, start->state, &start->score, error);
    }
    return status;
}

lehr_status lehr_prepare(lehr_instance *instance, const lehr_problem *problem,
                         const lehr_config *config) {
    lehr_traits *traits = &instance->traits;
    instance->model = problem->model;
    *traits = PRESET;
    traits->crew_spans_ranks = problem->model->work != NULL;
    if (config->setup.measure && problem->model->for_measuring) {
        instance->measuring = *problem->model;
        problem->model->for_measuring(&instance->measuring);
        instance->model = &instance->measuring;
    }
    instance->context = instance->model->prepare(problem, &config->setup, traits, instance->error);
    if (!instance->context)
        return instance->error->status;
    if (traits->sweep == 0)
        traits->sweep = 1;
    if (config->setup.measure && !instance->model->observe && traits->steps < MEASURING_STEPS)
        traits->steps = MEASURING_STEPS;
    return config->starts ? encode_starts(instance, config) : LEHR_OK;
}

void lehr_release(lehr_instance *instance) {
    for (size_t i = 0; i < instance->start_count; i++)
        lehr_state_free(instance, instance->starts[i].state);
    free(instance->starts);
    if (instance->context)
        instance->model->release(instance->context);
}

const void *lehr_first_start(const lehr_instance *instance) {
    return instance->start_count ? instance->starts[0].state : NULL;
}

void *lehr_state_new(const lehr_instance *instance) {
    const lehr_traits *traits = &instance->traits;
    if (traits->state_new)
        return traits->state_new(traits->state_user);
    return lehr_alloc(1, traits->state_size);
}

void lehr_state_free(const lehr_instance *instance, void *state) {
    const lehr_traits *traits = &instance->traits;
    if (state && traits->state_free)
        traits->state_free(state, traits->state_user);
    else
        free(state);
}

lehr_status lehr_share_state(const lehr_instance *instance, void *state, int root) {
    lehr_world *world = instance->world;
    if (world->size == 1)
        return LEHR_OK;
    lehr_archive archive = {.mode = LEHR_SAVING};
    if (world->rank == root)
        instance->model->archive_state(instance->context, state, &archive);
    if (!lehr_share_archive(world, &archive, root, instance->error) && world->rank != root) {
        instance->model->archive_state(instance->context, state, &archive);
        if (archive.failed)
            lehr_fail(instance->error, LEHR_ERROR_SYSTEM, "a state from another rank did not load");
    }
    free(archive.bytes);
    return lehr_any_error(instance);
}

lehr_status lehr_evaluate_state(const lehr_instance *instance, const void *state,
                                lehr_score *score) {
    *score = (lehr_score){0};
    if (instance->world->rank == 0)
        instance->model->evaluate(instance->context, state, score, instance->error);
    if (isnan(score->energy))
        score->energy = INFINITY;
    lehr_broadcast(instance->world, score, sizeof *score, 0);
    return lehr_any_error(instance);
}
