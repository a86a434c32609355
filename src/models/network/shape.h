/* A network's layers, and its outputs for given parameters.
 *
 * Units are numbered layer after layer, the inputs first. The parameters are every weight (by
 * layer, then unit, then source), then each later unit's bias, and then, if the weights are
 * ternary, each such unit's gain. */
#ifndef LEHR_MODELS_NETWORK_SHAPE_H
#define LEHR_MODELS_NETWORK_SHAPE_H

#include "models/network/units.h"

#include <lehr/network.h>

typedef struct lehr_layer {
    size_t size;
    size_t first;   /* its first unit */
    size_t weights; /* its first weight */
} lehr_layer;

typedef struct lehr_shape {
    lehr_activation activation;
    bool ternary;
    size_t last; /* the layer of outputs; layer 0 is the inputs */
    lehr_layer layer[LEHR_MAX_LAYERS + 2];
    size_t inputs, outputs, units, weights, parameters;
} lehr_shape;

extern const char *const lehr_activation_names[], *const lehr_weight_names[],
                                                      *const lehr_task_names[];
typedef enum lehr_task { LEHR_TASK_AUTO, LEHR_CLASSIFY, LEHR_REGRESS } lehr_task;

/* The index of `word` among `names`, which end in NULL; 0 if it is NULL; or else -1, and an error
 * about the `setting`. */
int lehr_choose_name(const char *const *names, const char *word, const char *setting,
                     lehr_error *error);

/* Uses the hidden layers, activation and weights of `training`. */
lehr_status lehr_shape_init(lehr_shape *shape, size_t inputs, size_t outputs,
                            const lehr_training *training, lehr_error *error);

/* Two classes share one output, whose sign tells them apart. A regression has no classes. */
static inline size_t lehr_outputs_for(size_t classes) {
    return classes > 2 ? classes : 1;
}

static inline size_t lehr_bias_index(const lehr_shape *shape, size_t unit) {
    return shape->weights + unit - shape->inputs;
}

static inline size_t lehr_gain_index(const lehr_shape *shape, size_t unit) {
    return lehr_bias_index(shape, unit) + shape->units - shape->inputs;
}

static inline float lehr_gain(const lehr_shape *shape, const float *parameters, size_t unit) {
    return shape->ternary ? parameters[lehr_gain_index(shape, unit)] : 1;
}

/* The index of the unit's first weight. */
static inline size_t lehr_weight_index(const lehr_shape *shape, size_t layer, size_t unit) {
    const lehr_layer *own = &shape->layer[layer];
    return own->weights + (unit - own->first) * own[-1].size;
}

/* Whether a value can be parameter number `index`. */
bool lehr_parameter_fits(const lehr_shape *shape, size_t index, double value);

/* The sum of the squares of the biases, and of the weights times their gains. */
double lehr_parameter_squares(const lehr_shape *shape, const float *parameters);

#endif
