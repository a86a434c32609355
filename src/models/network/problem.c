/* From examples to a problem: rows are held out, and columns standardised on the others. */
#include "models/network/problem.h"

#include "support/finite.h"
#include "support/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct split {
    bool *held; /* per row */
    size_t rows, held_count;
} split;

/* Takes evenly spaced rows of each class, so that no order of the rows can bias the split, and it
 * is the same for every seed. A class's first row is never taken. */
static void hold_out(split *parts, const double *labels, size_t classes, double share) {
    size_t seen[LEHR_MAX_CLASSES] = {0};
    for (size_t row = 0; row < parts->rows; row++) {
        double before = (double)seen[classes ? (size_t)labels[row] : 0]++;
        parts->held[row] = floor((before + 1) * share) > floor(before * share);
        parts->held_count += parts->held[row];
    }
}

/* The mean and standard deviation of values[row * stride] over the training rows. They are taken
 * relative to the first row and in units of the range, so that nothing cancels or overflows. */
static void moments(const split *parts, const double *values, size_t stride, double *mean,
                    double *deviation) {
    double range = 0, sum = 0, squares = 0, count = (double)(parts->rows - parts->held_count);
    for (size_t row = 0; row < parts->rows; row++)
        if (!parts->held[row])
            range = fmax(range, fabs(values[row * stride] - values[0]));
    for (size_t row = 0; row < parts->rows && range > 0; row++)
        if (!parts->held[row]) {
            double value = (values[row * stride] - values[0]) / range;
            sum += value;
            squares += value * value;
        }
    *mean = values[0] + range * (sum / count);
    *deviation = range * sqrt(fmax(0, squares - sum * sum / count) / count);
}

/* The held-out rows have no say in the mean, as in nothing else. */
static void fill_gaps(const split *parts, double *features, size_t inputs) {
    for (double *values = features; values < features + inputs; values++) {
        double mean = 0, count = 0;
        for (size_t row = 0; row < parts->rows; row++)
            if (!parts->held[row] && !lehr_is_nan(values[row * inputs]))
                mean += (values[row * inputs] - mean) / ++count;
        for (size_t row = 0; row < parts->rows; row++)
            if (lehr_is_nan(values[row * inputs]))
                values[row * inputs] = mean;
    }
}

static lehr_status fail_to_scale(const char *what, lehr_error *error) {
    return lehr_fail(error, LEHR_ERROR_INPUT, "%s differ by too much or too little to standardise",
                     what);
}

static lehr_status standardise_labels(lehr_network_problem *problem, const split *parts,
                                      double *labels, lehr_error *error) {
    double mean, deviation;
    moments(parts, labels, 1, &mean, &deviation);
    if (!isfinite(mean + deviation))
        return fail_to_scale("the labels", error);
    problem->label_deviation = deviation = deviation > 0 ? deviation : 1;
    for (size_t row = 0; row < parts->rows; row++)
        labels[row] = (labels[row] - mean) / deviation;
    lehr_add_real(&problem->base.fields, "network.label_mean", mean);
    lehr_add_real(&problem->base.fields, "network.label_deviation", deviation);
    return LEHR_OK;
}

static bool labelled_init(lehr_labelled *set, size_t count, size_t inputs) {
    set->labels = lehr_alloc(count, sizeof *set->labels);
    return lehr_rows_init(&set->rows, count, inputs) && set->labels;
}

static lehr_status store_rows(lehr_network_problem *problem, const lehr_examples *examples,
                              const split *parts, const double *labels, lehr_error *error) {
    size_t inputs = examples->inputs, filled[2] = {0};
    lehr_fields *fields = &problem->base.fields;
    double *mean = lehr_add_list(fields, "network.input_mean", LEHR_REAL, NULL, inputs, 0);
    double *scale = lehr_add_list(fields, "network.input_scale", LEHR_REAL, NULL, inputs, 0);
    if (!mean || !scale ||
        !labelled_init(&problem->training, parts->rows - parts->held_count, inputs) ||
        !labelled_init(&problem->held_out, parts->held_count, inputs))
        return lehr_out_of_memory(error);
    for (size_t i = 0; i < inputs; i++) {
        double deviation;
        moments(parts, examples->features + i, inputs, &mean[i], &deviation);
        scale[i] = deviation > 0 ? 1 / deviation : 0; /* a constant input stays without effect */
        if (!isfinite(mean[i] + scale[i]))
            return fail_to_scale("an input's values", error);
    }
    for (size_t row = 0; row < parts->rows; row++) {
        lehr_labelled *set = parts->held[row] ? &problem->held_out : &problem->training;
        size_t at = filled[parts->held[row]]++;
        lehr_rows_set(&set->rows, at, examples->features + row * inputs, mean, scale, inputs);
        set->labels[at] = labels[row];
    }
    return LEHR_OK;
}

static lehr_status store_targets(lehr_network_problem *problem, lehr_error *error) {
    const lehr_labelled *set = &problem->training;
    size_t outputs = problem->shape.outputs, stride = set->rows.stride;
    if (lehr_check_memory((double)(outputs * stride * sizeof(float)), "the training rows", error))
        return LEHR_ERROR_MEMORY;
    problem->targets = lehr_alloc(outputs + 1, stride * sizeof(float));
    if (!problem->targets)
        return lehr_out_of_memory(error);
    for (size_t row = 0; row < set->rows.count; row++) {
        for (size_t k = 0; k < outputs; k++)
            problem->targets[k * stride + row] =
                (float)lehr_network_target(problem, set->labels[row], k);
        problem->targets[outputs * stride + row] = 1;
    }
    return LEHR_OK;
}

static void add_names(lehr_fields *fields, const lehr_examples *examples) {
    lehr_add_text(fields, "network.label", "%s", examples->label ? examples->label : "label");
    if (examples->names) {
        lehr_add_texts(fields, "network.inputs", examples->names, examples->inputs);
        return;
    }
    char(*numbers)[24] = lehr_alloc(examples->inputs, sizeof *numbers);
    const char **names = lehr_alloc(examples->inputs, sizeof *names);
    if (numbers && names) {
        for (size_t i = 0; i < examples->inputs; i++) {
            snprintf(numbers[i], sizeof *numbers, "%zu", i + 1);
            names[i] = numbers[i];
        }
        lehr_add_texts(fields, "network.inputs", names, examples->inputs);
    }
    fields->failed |= !numbers || !names;
    free(numbers);
    free(names);
}

static void add_shape(lehr_fields *fields, const lehr_shape *shape) {
    double hidden[LEHR_MAX_LAYERS];
    for (size_t l = 1; l < shape->last; l++)
        hidden[l - 1] = (double)shape->layer[l].size;
    lehr_add_list(fields, "network.hidden", LEHR_INTEGER, hidden, shape->last - 1, 0);
    lehr_add_text(fields, "network.activation", "%s", lehr_activation_names[shape->activation]);
    lehr_add_text(fields, "network.weight_kind", "%s", lehr_weight_names[shape->ternary]);
}

static lehr_status fill(lehr_network_problem *problem, const lehr_examples *examples,
                        const lehr_training *training, split *parts, double *labels, double *gapped,
                        lehr_error *error) {
    lehr_fields *fields = &problem->base.fields;
    lehr_add_integer(fields, "network.version", LEHR_NETWORK_VERSION);
    lehr_status status = lehr_network_labels(problem, examples, training->task, labels, error);
    if (!status)
        status = lehr_shape_init(&problem->shape, examples->inputs,
                                 lehr_outputs_for(problem->classes), training, error);
    if (status)
        return status;
    add_names(fields, examples);
    add_shape(fields, &problem->shape);
    hold_out(parts, labels, problem->classes, training->holdout);
    if (gapped)
        fill_gaps(parts, gapped, examples->inputs);
    if (!problem->classes)
        status = standardise_labels(problem, parts, labels, error);
    if (!status)
        status = store_rows(problem, examples, parts, labels, error);
    if (!status)
        status = store_targets(problem, error);
    if (!status)
        status = lehr_network_regularise(problem, training->decay, error);
    if (status)
        return status;
    lehr_add_real(fields, "training.decay", problem->decay);
    return fields->failed ? lehr_out_of_memory(error) : LEHR_OK;
}

static lehr_status check(const lehr_examples *examples, const lehr_training *training,
                         lehr_error *error) {
    if (!examples || !examples->features || !examples->values == !examples->texts)
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "examples need features, and labels as either values or texts");
    if (examples->rows < 2 || examples->inputs < 1)
        return lehr_fail(error, LEHR_ERROR_INPUT,
                         "training needs at least 2 rows and 1 input, not %zu and %zu",
                         examples->rows, examples->inputs);
    for (size_t i = 0; examples->names && i < examples->inputs; i++)
        if (!examples->names[i])
            return lehr_fail(error, LEHR_ERROR_USAGE, "the name of input %zu is a null pointer", i);
    if (lehr_is_nan(training->holdout) || training->holdout < 0 || training->holdout >= 1)
        return lehr_fail(error, LEHR_ERROR_USAGE, "holdout must be at least 0 and below 1, not %g",
                         training->holdout);
    if (!lehr_is_nan(training->decay) && (training->decay < 0 || training->decay > 1e12))
        return lehr_fail(error, LEHR_ERROR_USAGE, "decay must be from 0 to 1e12, not %g",
                         training->decay);
    double bytes = (double)examples->rows * (double)examples->inputs * sizeof(float);
    return lehr_check_memory(bytes, "the training rows", error);
}

lehr_problem *lehr_network_with_gaps(const lehr_examples *examples, double *gapped,
                                     const lehr_training *training, lehr_error *error) {
    lehr_training settings = training ? *training : lehr_training_defaults();
    if (check(examples, &settings, error) ||
        (!gapped &&
         lehr_check_features(examples->features, examples->rows, examples->inputs, error)))
        return NULL;
    lehr_network_problem *problem = lehr_alloc(1, sizeof *problem);
    split parts = {lehr_alloc(examples->rows, sizeof *parts.held), examples->rows, 0};
    double *labels = lehr_alloc(examples->rows, sizeof *labels);
    if (problem)
        problem->base.model = &lehr_network_model;
    lehr_status status = problem && parts.held && labels
                             ? fill(problem, examples, &settings, &parts, labels, gapped, error)
                             : lehr_out_of_memory(error);
    free(parts.held);
    free(labels);
    if (!status)
        return (lehr_problem *)problem;
    lehr_problem_free((lehr_problem *)problem);
    return NULL;
}

lehr_problem *lehr_network(const lehr_examples *examples, const lehr_training *training,
                           lehr_error *error) {
    return lehr_network_with_gaps(examples, NULL, training, error);
}
