/* The moves of a chain: a step of one parameter, and now and then a leap of them all. */
#include "engine/metropolis.h"
#include "models/network/chain.h"

static const float LEAST_STRIDE = 1e-6F, MOST_STRIDE = 4, LEAST_LEAP = 0.2F, MOST_LEAP = 4;

enum { WINDOW = 8 }; /* sweeps between leaps */

static lehr_site site_of(const lehr_shape *shape, size_t index) {
    lehr_site at = {.layer = shape->last};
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

/* What the square of a parameter is multiplied by in lehr_parameter_squares. */
static double square_factor(const lehr_network_chain *chain, lehr_site at, size_t index) {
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
    lehr_site at = site_of(shape, index);
    float old = chain->parameters[index], new = propose(chain, index);
    if (!lehr_parameter_fits(shape, index, new))
        return false;
    double squares =
        chain->squares + square_factor(chain, at, index) * ((double)new *new - (double)old *old);
    chain->parameters[index] = new;
    double energy =
        lehr_network_energy(problem, lehr_network_try_site(chain, at, new - old), squares);
    if (!lehr_accept(&chain->random, energy - chain->energy, temperature)) {
        chain->parameters[index] = old;
        return false;
    }
    lehr_network_keep_site(chain, at);
    chain->energy = energy;
    chain->squares = squares;
    return true;
}

/* Single steps crawl along a valley, so a leap carries on the way that the parameters' means have
 * drifted, like Hooke and Jeeves's pattern move. It has the heat of all the parameters. */
static bool try_leap(lehr_network_chain *chain, double temperature) {
    const lehr_shape *shape = &chain->trainer->problem->shape;
    memcpy(chain->kept, chain->parameters, shape->parameters * sizeof *chain->kept);
    for (size_t i = shape->ternary ? shape->weights : 0; i < shape->parameters; i++) {
        float new = chain->parameters[i] + chain->leap *(chain->mean[i] - chain->last_mean[i]);
        chain->parameters[i] = lehr_parameter_fits(shape, i, new) ? new : chain->parameters[i];
    }
    double energy = lehr_network_try_all(chain);
    bool accepted = lehr_accept(&chain->random, energy - chain->energy,
                                temperature * (double)shape->parameters);
    if (accepted)
        lehr_network_keep_all(chain, energy);
    else
        memcpy(chain->parameters, chain->kept, shape->parameters * sizeof *chain->kept);
    chain->leap = fminf(MOST_LEAP, fmaxf(LEAST_LEAP, chain->leap * (accepted ? 1.3F : 0.8F)));
    return accepted;
}

/* Each window ends with every unit computed afresh, which drops the rounding that steps leave. */
static void end_sweep(lehr_network_chain *chain, double temperature) {
    size_t count = chain->trainer->problem->shape.parameters;
    float share = 1 / (float)(chain->sweeps % WINDOW + 1);
    for (size_t i = 0; i < count; i++)
        chain->mean[i] += share * (chain->parameters[i] - chain->mean[i]);
    if (++chain->sweeps % WINDOW != 0)
        return;
    if (!(chain->trainer->leaps && chain->sweeps > WINDOW && try_leap(chain, temperature)))
        lehr_network_keep_all(chain, lehr_network_try_all(chain));
    memcpy(chain->last_mean, chain->mean, count * sizeof *chain->mean);
}

lehr_outcome lehr_network_chain_advance(lehr_network_chain *chain, lehr_slice *slice) {
    size_t parameters = chain->trainer->problem->shape.parameters;
    chain->crew = slice->crew;
    for (slice->taken = 0;; slice->taken++) {
        if (slice->taken == slice->steps)
            return LEHR_DONE;
        if (slice->taken > 0 && lehr_halted(slice->halt))
            return LEHR_HALTED;
        bool accepted = try_parameter(chain, chain->next, slice->temperature[0]);
        adapt(&chain->stride[chain->next], accepted);
        slice->accepted[0] += accepted;
        if (++chain->next == parameters) {
            chain->next = 0;
            end_sweep(chain, slice->temperature[0]);
        }
    }
}
