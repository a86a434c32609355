/* A chain's memory, start and snapshot. */
#include "models/network/chain.h"

#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Two of each hidden unit's sum and value, two of each output's sum, and the scratch. */
static size_t arrays_of(const lehr_shape *shape) {
    return 4 * (shape->units - shape->inputs) - 2 * shape->outputs + 2;
}

double lehr_network_chain_bytes(const lehr_network_problem *problem) {
    const lehr_shape *shape = &problem->shape;
    return sizeof(float) * ((double)arrays_of(shape) * (double)problem->training.rows.stride +
                            5 * (double)shape->parameters);
}

static bool activity_init(lehr_activity *activity, const lehr_network_problem *problem,
                          float **memory) {
    const lehr_shape *shape = &problem->shape;
    const lehr_rows *rows = &problem->training.rows;
    activity->sum = lehr_alloc(2 * shape->units, sizeof *activity->sum);
    activity->loss = lehr_alloc(shape->units, sizeof *activity->loss);
    if (!activity->sum || !activity->loss)
        return false;
    activity->value = activity->sum + shape->units;
    for (size_t unit = 0; unit < shape->inputs; unit++)
        activity->value[unit] = rows->inputs + unit * rows->stride;
    for (size_t unit = shape->inputs; unit < shape->units; unit++, *memory += rows->stride)
        activity->sum[unit] = *memory;
    for (size_t unit = shape->inputs; unit < shape->units - shape->outputs;
         unit++, *memory += rows->stride)
        activity->value[unit] = *memory;
    return true;
}

/* A weight's first steps are about half of its first size. */
static void set_strides(lehr_network_chain *chain) {
    const lehr_shape *shape = &chain->trainer->problem->shape;
    size_t i = 0;
    for (const lehr_layer *layer = shape->layer + 1; layer <= shape->layer + shape->last; layer++)
        for (; i < layer->weights + layer->size * layer[-1].size; i++)
            chain->stride[i] = 0.5F / sqrtf((float)layer[-1].size);
    for (; i < shape->parameters; i++)
        chain->stride[i] = 0.2F;
}

lehr_network_chain *lehr_network_chain_new(const lehr_trainer *trainer, uint64_t stream) {
    const lehr_network_problem *problem = trainer->problem;
    size_t parameters = problem->shape.parameters, stride = problem->training.rows.stride;
    lehr_network_chain *chain = lehr_alloc(1, sizeof *chain);
    if (!chain)
        return NULL;
    chain->trainer = trainer;
    chain->parameters = lehr_alloc(5 * parameters, sizeof(float));
    float *memory = chain->memory = lehr_alloc(arrays_of(&problem->shape), stride * sizeof(float));
    chain->losses = lehr_alloc(problem->shape.outputs * lehr_row_blocks(problem), sizeof(float));
    if (!chain->parameters || !memory || !chain->losses ||
        !activity_init(&chain->now, problem, &memory) ||
        !activity_init(&chain->trial, problem, &memory)) {
        lehr_network_chain_free(chain);
        return NULL;
    }
    chain->change = memory;
    chain->spare = memory + stride;
    chain->stride = chain->parameters + parameters;
    chain->mean = chain->stride + parameters;
    chain->last_mean = chain->mean + parameters;
    chain->kept = chain->last_mean + parameters;
    chain->leap = 1;
    set_strides(chain);
    lehr_random_seed(&chain->random, trainer->seed, stream);
    return chain;
}

void lehr_network_chain_free(lehr_network_chain *chain) {
    free(chain->parameters);
    free(chain->memory);
    free(chain->losses);
    free(chain->now.sum);
    free(chain->now.loss);
    free(chain->trial.sum);
    free(chain->trial.loss);
    free(chain);
}

/* Each hidden unit's level starts with a variance of about 1 (LeCun's rule), and the outputs at 0.
 */
static void randomise(lehr_network_chain *chain) {
    const lehr_shape *shape = &chain->trainer->problem->shape;
    set_strides(chain);
    for (size_t l = 1; l <= shape->last; l++) {
        const lehr_layer *layer = &shape->layer[l];
        double size = l < shape->last ? 1 : 0.1, gain = size / sqrt((double)layer[-1].size);
        for (size_t unit = layer->first; unit < layer->first + layer->size; unit++) {
            float *weights = chain->parameters + lehr_weight_index(shape, l, unit);
            for (size_t i = 0; i < layer[-1].size; i++)
                weights[i] = shape->ternary ? (float)lehr_random_below(&chain->random, 3) - 1
                                            : (float)(gain * lehr_random_normal(&chain->random));
            chain->parameters[lehr_bias_index(shape, unit)] =
                (float)(size * lehr_random_normal(&chain->random));
            if (shape->ternary)
                chain->parameters[lehr_gain_index(shape, unit)] = (float)gain;
        }
    }
}

void lehr_network_chain_move(lehr_network_chain *chain, const float *parameters) {
    if (parameters)
        memcpy(chain->parameters, parameters,
               chain->trainer->problem->shape.parameters * sizeof *parameters);
    else
        randomise(chain);
    chain->sweeps = 0;
    lehr_network_keep_all(chain, lehr_network_try_all(chain));
}

void lehr_archive_parameters(lehr_archive *archive, const lehr_shape *shape, float *parameters) {
    LEHR_ARCHIVE_ARRAY(archive, parameters, shape->parameters);
    for (size_t i = 0; lehr_loading(archive) && i < shape->parameters; i++)
        lehr_archive_require(archive, lehr_parameter_fits(shape, i, parameters[i]));
}

/* The units' rows are saved too, since their rounding steers later steps. */
void lehr_network_chain_archive(lehr_network_chain *chain, lehr_archive *archive) {
    const lehr_network_problem *problem = chain->trainer->problem;
    const lehr_shape *shape = &problem->shape;
    lehr_archive_parameters(archive, shape, chain->parameters);
    LEHR_ARCHIVE_ARRAY(archive, chain->stride, shape->parameters);
    LEHR_ARCHIVE_ARRAY(archive, chain->mean, shape->parameters);
    LEHR_ARCHIVE_ARRAY(archive, chain->last_mean, shape->parameters);
    LEHR_ARCHIVE(archive, chain->sweeps);
    LEHR_ARCHIVE(archive, chain->leap);
    LEHR_ARCHIVE(archive, chain->next);
    lehr_archive_require(archive, chain->next < shape->parameters);
    lehr_archive_random(archive, &chain->random);
    LEHR_ARCHIVE(archive, chain->energy);
    LEHR_ARCHIVE(archive, chain->squares);
    for (size_t unit = shape->inputs; unit < shape->units; unit++) {
        LEHR_ARCHIVE_ARRAY(archive, chain->now.sum[unit], problem->training.rows.stride);
        if (chain->now.value[unit])
            LEHR_ARCHIVE_ARRAY(archive, chain->now.value[unit], problem->training.rows.stride);
        else
            LEHR_ARCHIVE(archive, chain->now.loss[unit]);
    }
}
