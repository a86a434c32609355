#include "models/network/shape.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const char *const lehr_activation_names[] = {"tanh", "relu", "step", NULL};
const char *const lehr_weight_names[] = {"real", "ternary", NULL};
const char *const lehr_task_names[] = {"auto", "classify", "regress", NULL};

lehr_training lehr_training_defaults(void) {
    static const int32_t hidden[] = {16};
    return (lehr_training){.hidden = hidden, .layers = 1, .holdout = 0.2, .decay = NAN};
}

int lehr_choose_name(const char *const *names, const char *word, const char *setting,
                     lehr_error *error) {
    char list[64] = "";
    for (int i = 0, used = 0; names[i]; i++) {
        if (!word || strcmp(word, names[i]) == 0)
            return i;
        const char *joint = i == 0 ? "" : names[i + 1] ? ", " : " or ";
        used += snprintf(list + used, sizeof list - (size_t)used, "%s%s", joint, names[i]);
    }
    lehr_fail(error, LEHR_ERROR_USAGE, "%s must be %s, not \"%.40s\"", setting, list, word);
    return -1;
}

lehr_status lehr_shape_init(lehr_shape *shape, size_t inputs, size_t outputs,
                            const lehr_training *training, lehr_error *error) {
    int activation =
        lehr_choose_name(lehr_activation_names, training->activation, "activation", error);
    int ternary = lehr_choose_name(lehr_weight_names, training->weights, "weights", error);
    if (activation < 0 || ternary < 0)
        return LEHR_ERROR_USAGE;
    if (training->layers > LEHR_MAX_LAYERS)
        return lehr_fail(error, LEHR_ERROR_USAGE, "a network has at most %d hidden layers, not %zu",
                         LEHR_MAX_LAYERS, training->layers);
    if (training->layers > 0 && !training->hidden)
        return lehr_fail(error, LEHR_ERROR_USAGE, "the hidden layers' sizes are a null pointer");
    *shape = (lehr_shape){.activation = (lehr_activation)activation,
                          .ternary = ternary,
                          .last = training->layers + 1,
                          .layer[0].size = inputs,
                          .inputs = inputs,
                          .outputs = outputs,
                          .units = inputs};
    for (size_t l = 1; l <= shape->last; l++) {
        if (l < shape->last && training->hidden[l - 1] < 1)
            return lehr_fail(error, LEHR_ERROR_USAGE, "hidden layer %zu has %d units", l,
                             training->hidden[l - 1]);
        size_t size = l < shape->last ? (size_t)training->hidden[l - 1] : outputs;
        size_t sources = shape->layer[l - 1].size;
        if ((double)shape->weights + (double)size * (double)sources > LEHR_MAX_WEIGHTS)
            return lehr_fail(error, LEHR_ERROR_USAGE,
                             "a network has at most %d weights, and a layer of %zu units after one "
                             "of %zu passes that",
                             LEHR_MAX_WEIGHTS, size, sources);
        shape->layer[l] = (lehr_layer){size, shape->units, shape->weights};
        shape->units += size;
        shape->weights += size * sources;
    }
    shape->parameters = shape->weights + (shape->units - inputs) * (ternary ? 2 : 1);
    return LEHR_OK;
}

bool lehr_parameter_fits(const lehr_shape *shape, size_t index, double value) {
    if (shape->ternary && index < shape->weights)
        return value == 0 || fabs(value) == 1;
    return fabs(value) <= 1e9;
}

double lehr_parameter_squares(const lehr_shape *shape, const float *parameters) {
    double total = 0;
    for (size_t l = 1; l <= shape->last; l++) {
        const lehr_layer *layer = &shape->layer[l];
        for (size_t unit = layer->first; unit < layer->first + layer->size; unit++) {
            const float *weights = parameters + lehr_weight_index(shape, l, unit);
            double squares = 0, gain = lehr_gain(shape, parameters, unit);
            double bias = parameters[lehr_bias_index(shape, unit)];
            for (size_t i = 0; i < layer[-1].size; i++)
                squares += (double)weights[i] * weights[i];
            total += gain * gain * squares + bias * bias;
        }
    }
    return total;
}
