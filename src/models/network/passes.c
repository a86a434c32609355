/* Carrying a change in the parameters through the network, in the chain's trial rows. Threads take
 * whole blocks of rows, whose losses are added in order, so their number changes no result. */
#include "models/network/chain.h"

/* The rows that one thread takes. */
typedef struct share {
    const lehr_network_chain *chain;
    size_t first, end;
} share;

/* Computes a unit's trial rows, from sum + scale * input. */
static void try_unit(const share *own, size_t unit, const float *sum, float scale,
                     const float *input, float *change) {
    const lehr_network_chain *chain = own->chain;
    const lehr_network_problem *problem = chain->trainer->problem;
    const lehr_shape *shape = &problem->shape;
    size_t rows = problem->training.rows.stride, first_output = shape->units - shape->outputs;
    lehr_unit_pass pass = {.new_sum = chain->trial.sum[unit],
                           .sum = sum,
                           .input = input,
                           .scale = scale,
                           .gain = lehr_gain(shape, chain->parameters, unit),
                           .bias = chain->parameters[lehr_bias_index(shape, unit)],
                           .first = own->first,
                           .end = own->end};
    if (unit < first_output) {
        chain->trainer->units->fire(&pass, shape->activation, chain->trial.value[unit],
                                    chain->now.value[unit], change);
        return;
    }
    size_t output = unit - first_output;
    const float *target = problem->targets + output * rows;
    lehr_unit_goal goal = {target, problem->classes ? target : target + rows, problem->classes > 0};
    chain->trainer->units->miss(&pass, goal, chain->losses + output * lehr_row_blocks(problem));
}

/* Computes whole layers, from `first` on, out of the trial values of the layer before. */
static void try_layers(const share *own, size_t first) {
    const lehr_network_chain *chain = own->chain;
    const lehr_shape *shape = &chain->trainer->problem->shape;
    for (size_t l = first; l <= shape->last; l++) {
        const lehr_layer *layer = &shape->layer[l];
        for (size_t unit = layer->first; unit < layer->first + layer->size; unit++) {
            float *sum = chain->trial.sum[unit];
            chain->trainer->units->combine(
                sum, chain->parameters + lehr_weight_index(shape, l, unit),
                chain->trial.value + layer[-1].first, layer[-1].size, own->first, own->end);
            try_unit(own, unit, sum, 0, sum, chain->spare);
        }
    }
}

/* A change to one unit reaches the next layer through one weight each, and later layers in full. */
static void try_change(const share *own, lehr_site at, float shift) {
    const lehr_network_chain *chain = own->chain;
    const lehr_shape *shape = &chain->trainer->problem->shape;
    const float *sum = chain->now.sum[at.unit];
    bool weight = at.source != at.unit;
    try_unit(own, at.unit, sum, weight ? shift : 0, weight ? chain->now.value[at.source] : sum,
             chain->change);
    if (at.layer == shape->last)
        return;
    const lehr_layer *next = &shape->layer[at.layer + 1];
    const float *link = chain->parameters + next->weights + (at.unit - next[-1].first);
    for (size_t unit = next->first; unit < next->first + next->size; unit++, link += next[-1].size)
        try_unit(own, unit, chain->now.sum[unit], *link, chain->change, chain->spare);
    try_layers(own, at.layer + 2);
}

typedef struct trial {
    const lehr_network_chain *chain;
    lehr_site at; /* in layer 0 if any parameter may have changed */
    float shift;
    int shares;
} trial;

static void try_rows(const trial *change, size_t first, size_t end) {
    share own = {change->chain, first, end};
    if (change->at.layer == 0)
        try_layers(&own, 1);
    else
        try_change(&own, change->at, change->shift);
}

static void try_share(void *argument, int index) {
    const trial *change = argument;
    const lehr_network_problem *problem = change->chain->trainer->problem;
    size_t blocks = lehr_row_blocks(problem), rows = problem->training.rows.stride;
    size_t end = LEHR_ROW_BLOCK * lehr_share_start(blocks, index + 1, change->shares);
    try_rows(change, LEHR_ROW_BLOCK * lehr_share_start(blocks, index, change->shares),
             end < rows ? end : rows);
}

double lehr_network_try_site(lehr_network_chain *chain, lehr_site at, float shift) {
    const lehr_network_problem *problem = chain->trainer->problem;
    const lehr_shape *shape = &problem->shape;
    trial change = {chain, at, shift, lehr_crew_threads(chain->crew)};
    if (change.shares == 1)
        try_rows(&change, 0, problem->training.rows.stride);
    else
        lehr_crew_each(chain->crew, change.shares, try_share, &change);

    size_t blocks = lehr_row_blocks(problem);
    const float *losses = chain->losses;
    double total = 0;
    for (size_t unit = shape->units - shape->outputs; unit < shape->units;
         unit++, losses += blocks) {
        if (at.layer == shape->last && unit != at.unit) {
            total += chain->now.loss[unit];
            continue;
        }
        double loss = 0;
        for (size_t block = 0; block < blocks; block++)
            loss += losses[block];
        chain->trial.loss[unit] = loss;
        total += loss;
    }
    return total;
}

double lehr_network_try_all(lehr_network_chain *chain) {
    const lehr_network_problem *problem = chain->trainer->problem;
    double loss = lehr_network_try_site(chain, (lehr_site){0}, 0);
    return lehr_network_energy(problem, loss,
                               lehr_parameter_squares(&problem->shape, chain->parameters));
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
