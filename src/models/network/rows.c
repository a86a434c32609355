#include "models/network/rows.h"

#include "support/finite.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

enum { BLOCK = 64 }; /* rows that pass through the network together */

/* Standard deviations. An input further out is held here, so that no sum overflows. */
static const double FARTHEST = 1e9;

bool lehr_rows_init(lehr_rows *rows, size_t count, size_t inputs) {
    rows->count = count;
    rows->stride = (count + LEHR_ROW_LANES - 1) / LEHR_ROW_LANES * LEHR_ROW_LANES;
    rows->inputs = lehr_alloc(inputs, rows->stride * sizeof *rows->inputs);
    return rows->inputs != NULL;
}

void lehr_rows_set(lehr_rows *rows, size_t row, const double *features, const double *mean,
                   const double *scale, size_t inputs) {
    for (size_t i = 0; i < inputs; i++) {
        double value = scale[i] == 0 ? 0 : (features[i] - mean[i]) * scale[i];
        rows->inputs[i * rows->stride + row] =
            (float)(fabs(value) < FARTHEST ? value : copysign(FARTHEST, value));
    }
}

lehr_status lehr_check_features(const double *features, size_t rows, size_t inputs,
                                lehr_error *error) {
    for (size_t i = 0; i < rows * inputs; i++)
        if (!lehr_is_finite(features[i]))
            return lehr_fail(error, LEHR_ERROR_INPUT,
                             "features[%zu][%zu] is %s, but must be finite", i / inputs, i % inputs,
                             lehr_spell_nonfinite(features[i]));
    return LEHR_OK;
}

/* Fills in the value of every hidden unit, and the weighted sum of every output. */
static void forward(const lehr_units *units, const lehr_shape *shape, const float *parameters,
                    float *const *value, float *spare, size_t rows) {
    for (size_t l = 1; l <= shape->last; l++) {
        const lehr_layer *layer = &shape->layer[l];
        for (size_t unit = layer->first; unit < layer->first + layer->size; unit++) {
            float *own = value[unit];
            units->combine(own, parameters + lehr_weight_index(shape, l, unit),
                           value + layer[-1].first, layer[-1].size, 0, rows);
            lehr_unit_pass pass = {.new_sum = spare,
                                   .sum = own,
                                   .input = own,
                                   .gain = lehr_gain(shape, parameters, unit),
                                   .bias = parameters[lehr_bias_index(shape, unit)],
                                   .end = rows};
            if (l < shape->last)
                units->fire(&pass, shape->activation, own, own, spare);
        }
    }
}

lehr_status lehr_rows_visit(const lehr_rows *rows, const lehr_shape *shape, const float *parameters,
                            lehr_output_fn *visit, void *user, lehr_error *error) {
    const lehr_units *units = LEHR_PICK_KERNEL(lehr_network_units, lehr_simd_best());
    size_t first_output = shape->layer[shape->last].first;
    float **value = lehr_alloc(shape->units, sizeof *value);
    float *block = lehr_alloc(shape->units - shape->inputs + 1, BLOCK * sizeof *block);
    float *outputs = lehr_alloc(shape->outputs, sizeof *outputs);
    bool allocated = value && block && outputs;
    for (size_t start = 0; allocated && start < rows->count; start += BLOCK) {
        for (size_t unit = 0; unit < shape->units; unit++)
            value[unit] = unit < shape->inputs ? rows->inputs + unit * rows->stride + start
                                               : block + (unit - shape->inputs + 1) * BLOCK;
        size_t left = rows->stride - start;
        forward(units, shape, parameters, value, block, left < BLOCK ? left : BLOCK);
        for (size_t row = start; row < start + BLOCK && row < rows->count; row++) {
            for (size_t unit = first_output; unit < shape->units; unit++)
                outputs[unit - first_output] =
                    lehr_gain(shape, parameters, unit) * value[unit][row - start] +
                    parameters[lehr_bias_index(shape, unit)];
            visit(row, outputs, user);
        }
    }
    free(value);
    free(block);
    free(outputs);
    return allocated ? LEHR_OK : lehr_out_of_memory(error);
}

size_t lehr_class_of(const float *outputs, size_t count) {
    if (count == 1)
        return outputs[0] > 0;
    size_t best = 0;
    for (size_t k = 1; k < count; k++)
        best = outputs[k] > outputs[best] ? k : best;
    return best;
}
