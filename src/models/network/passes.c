/* Carrying a change in the parameters through the network, in the chain's trial rows. */
#include "models/network/chain.h"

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

/* A change to one unit reaches the next layer through one weight each, and later layers in full. */
double lehr_network_try_site(lehr_network_chain *chain, lehr_site at, float shift) {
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

double lehr_network_try_all(lehr_network_chain *chain) {
    const lehr_network_problem *problem = chain->trainer->problem;
    const lehr_shape *shape = &problem->shape;
    try_layers(chain, 1);
    double loss = 0;
    for (size_t unit = shape->units - shape->outputs; unit < shape->units; unit++)
        loss += chain->trial.loss[unit];
    return lehr_network_energy(problem, loss, lehr_parameter_squares(shape, chain->parameters));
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

void lehr_network_keep_site(lehr_network_chain *chain, lehr_site at) {
    const lehr_shape *shape = &chain->trainer->problem->shape;
    keep_units(chain, at.unit, at.unit + 1);
    if (at.layer < shape->last)
        keep_units(chain, shape->layer[at.layer + 1].first, shape->units);
}

void lehr_network_keep_all(lehr_network_chain *chain, double energy) {
    const lehr_shape *shape = &chain->trainer->problem->shape;
    keep_units(chain, shape->inputs, shape->units);
    chain->squares = lehr_parameter_squares(shape, chain->parameters);
    chain->energy = energy;
}
