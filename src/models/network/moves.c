/* Proposing a change to one parameter, and carrying it through the network. */
#include "engine/metropolis.h"
#include "models/network/chain.h"

#include <stdlib.h>

static const float LEAST_STRIDE = 1e-6F, MOST_STRIDE = 4;

/* A parameter's place. `source` is the unit that a weight comes from; otherwise it is `unit`. */
typedef struct site {
    size_t layer, unit, source;
} site;

static site site_of(const lehr_shape *shape, size_t index) {
    site at = {.layer = shape->last};
    if (index >= shape->weights) {
        at.unit = at.source =
            shape->inputs + (index - shape->weights) % (shape->units - shape->inputs);
        while (at.unit < shape->layer[at.layer].first)
            at.layer--;
        return at;
    }
    while (index < shape->layer[at.layer].weights)
        at.layer--;
    const lehr_layer *layer = &shape->layer[at.layer];
    at.unit = layer->first + (index - layer->weights) / layer[-1].size;
    at.source = layer[-1].first + (index - layer->weights) % layer[-1].size;
    return at;
}

/* Computes a unit's trial rows, from sum + scale * input. */
static void try_unit(lehr_network_chain *chain, size_t unit, const float *sum, float scale,
                     const float *input, float *change) {
    const lehr_network_problem *problem = chain->trainer->problem;
    const lehr_shape *shape = &problem->shape;
    size_t rows = problem->training.rows.stride, first_output = shape->units - shape->outputs;
    lehr_unit_pass pass = {.new_sum = chain->trial.sum[unit],
                           .sum = sum,
                           .input = input,
                           .scale = scale,
                           .gain = lehr_gain(shape, chain->parameters, unit),
                           .bias = chain->parameters[lehr_bias_index(shape, unit)],
                           .rows = rows};
    if (unit < first_output) {
        chain->trainer->units->fire(&pass, shape->activation, chain->trial.value[unit],
                                    chain->now.value[unit], change);
        return;
    }
    const float *target = problem->targets + (unit - first_output) * rows;
    lehr_unit_goal goal = {target, problem->classes ? target : target + rows, problem->classes > 0};
    chain->trial.loss[unit] = chain->trainer->units->miss(&pass, goal);
}

/* Computes whole layers, from `first` on, out of the trial values of the layer before. */
static void try_layers(lehr_network_chain *chain, size_t first) {
    const lehr_network_problem *problem = chain->trainer->problem;
    const lehr_shape *shape = &problem->shape;
    for (size_t l = first; l <= shape->last; l++) {
        const lehr_layer *layer = &shape->layer[l];
        for (size_t unit = layer->first; unit < layer->first + layer->size; unit++) {
            float *sum = chain->trial.sum[unit];
            chain->trainer->units->combine(sum,
                                           chain->parameters + lehr_weight_index(shape, l, unit),
                                           chain->trial.value + layer[-1].first, layer[-1].size,
                                           problem->training.rows.stride);
            try_unit(chain, unit, sum, 0, sum, chain->spare);
        }
    }
}

/* A change to one unit reaches the next layer through one weight each, and later layers in full.
 * Returns the loss of all outputs. */
static double try_site(lehr_network_chain *chain, site at, float shift) {
    const lehr_shape *shape = &chain->trainer->problem->shape;
    const float *sum = chain->now.sum[at.unit];
    bool weight = at.source != at.unit;
    try_unit(chain, at.unit, sum, weight ? shift : 0, weight ? chain->now.value[at.source] : sum,
             chain->change);
    if (at.layer < shape->last) {
        const lehr_layer *next = &shape->layer[at.layer + 1];
        const float *link = chain->parameters + next->weights + (at.unit - next[-1].first);
        for (size_t unit = next->first; unit < next->first + next->size;
             unit++, link += next[-1].size)
            try_unit(chain, unit, chain->now.sum[unit], *link, chain->change, chain->spare);
        try_layers(chain, at.layer + 2);
    }
    double loss = 0;
    for (size_t unit = shape->units - shape->outputs; unit < shape->units; unit++)
        loss += (at.layer < shape->last || unit == at.unit ? chain->trial : chain->now).loss[unit];
    return loss;
}

static void keep_units(lehr_network_chain *chain, size_t from, size_t to) {
    for (size_t unit = from; unit < to; unit++) {
        float *sum = chain->now.sum[unit], *value = chain->now.value[unit];
        chain->now.sum[unit] = chain->trial.sum[unit];
        chain->now.value[unit] = chain->trial.value[unit];
        chain->now.loss[unit] = chain->trial.loss[unit];
        chain->trial.sum[unit] = sum;
        chain->trial.value[unit] = value;
    }
}

void lehr_network_chain_refresh(lehr_network_chain *chain) {
    const lehr_network_problem *problem = chain->trainer->problem;
    const lehr_shape *shape = &problem->shape;
    try_layers(chain, 1);
    keep_units(chain, shape->inputs, shape->units);
    double loss = 0;
    for (size_t unit = shape->units - shape->outputs; unit < shape->units; unit++)
        loss += chain->now.loss[unit];
    chain->squares = lehr_parameter_squares(shape, chain->parameters);
    chain->energy = lehr_network_energy(problem, loss, chain->squares);
}

/* What the square of a parameter is multiplied by in lehr_parameter_squares. */
static double square_factor(const lehr_network_chain *chain, site at, size_t index) {
    const lehr_shape *shape = &chain->trainer->problem->shape;
    if (index < shape->weights) {
        double gain = lehr_gain(shape, chain->parameters, at.unit);
        return gain * gain;
    }
    if (index == lehr_bias_index(shape, at.unit))
        return 1;
    const float *weights = chain->parameters + lehr_weight_index(shape, at.layer, at.unit);
    double squares = 0;
    for (size_t i = 0; i < shape->layer[at.layer - 1].size; i++)
        squares += weights[i] * weights[i];
    return squares;
}

static float propose(lehr_network_chain *chain, size_t index) {
    const lehr_shape *shape = &chain->trainer->problem->shape;
    float old = chain->parameters[index];
    if (shape->ternary && index < shape->weights)
        return (float)(((int)old + 2 + (int)lehr_random_below(&chain->random, 2)) % 3 - 1);
    float share = (float)lehr_random_uniform(&chain->random);
    if (!chain->trainer->sampling)
        return old + chain->stride[index] * (0.5F + share);
    /* Without adaptation, sizes must be drawn from many scales. */
    float scale = MOST_STRIDE / (float)(1 << lehr_random_below(&chain->random, 10));
    return old + scale * (2 * share - 1);
}

/* Gustafson's guided walk (1998): a parameter keeps its direction until a move is refused. */
static void adapt(float *stride, bool accepted) {
    float size = fabsf(*stride) * (accepted ? 1.2F : 0.85F);
    size = size < LEAST_STRIDE ? LEAST_STRIDE : size > MOST_STRIDE ? MOST_STRIDE : size;
    *stride = copysignf(size, accepted ? *stride : -*stride);
}

static bool try_parameter(lehr_network_chain *chain, size_t index, double temperature) {
    const lehr_network_problem *problem = chain->trainer->problem;
    const lehr_shape *shape = &problem->shape;
    site at = site_of(shape, index);
    float old = chain->parameters[index], new = propose(chain, index);
    if (!lehr_parameter_fits(shape, index, new))
        return false;
    double squares =
        chain->squares + square_factor(chain, at, index) * ((double)new *new - (double)old *old);
    chain->parameters[index] = new;
    double energy = lehr_network_energy(problem, try_site(chain, at, new - old), squares);
    if (!lehr_accept(&chain->random, energy - chain->energy, temperature)) {
        chain->parameters[index] = old;
        return false;
    }
    keep_units(chain, at.unit, at.unit + 1);
    if (at.layer < shape->last)
        keep_units(chain, shape->layer[at.layer + 1].first, shape->units);
    chain->energy = energy;
    chain->squares = squares;
    return true;
}

lehr_outcome lehr_network_chain_advance(lehr_network_chain *chain, lehr_slice *slice) {
    size_t parameters = chain->trainer->problem->shape.parameters;
    for (slice->taken = 0;; slice->taken++) {
        if (chain->energy <= slice->target)
            return LEHR_ARRIVED;
        if (slice->taken == slice->steps)
            return LEHR_DONE;
        if (slice->taken > 0 && lehr_halted(slice->halt))
            return LEHR_HALTED;
        bool accepted = try_parameter(chain, chain->next, slice->temperature[0]);
        adapt(&chain->stride[chain->next], accepted);
        slice->accepted[0] += accepted;
        if (++chain->next == parameters) {
            chain->next = 0;
            lehr_network_chain_refresh(chain);
        }
    }
}
