/* How good given parameters are, computed from scratch. */
#include "models/network/problem.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* The rows of each set that a result shows, which is enough for a plot. */
enum { MOST_SHOWN = 1000 };

typedef struct tally {
    const lehr_network_problem *problem;
    const double *labels;
    double loss, right;
    /* For every `spacing`th row, unless NULL: its class from 0, or its standardised value. */
    double *observed, *predicted;
    size_t spacing;
} tally;

static void count_row(size_t row, const float *outputs, void *user) {
    tally *total = user;
    const lehr_network_problem *problem = total->problem;
    for (size_t k = 0; k < problem->shape.outputs; k++) {
        double target = lehr_network_target(problem, total->labels[row], k);
        double gap = target - outputs[k];
        total->loss += problem->classes && gap * target < 0 ? 0 : gap * gap;
    }
    double chosen = (double)lehr_class_of(outputs, problem->shape.outputs);
    total->right += chosen == total->labels[row];
    if (total->observed && total->predicted && row % total->spacing == 0) {
        total->observed[row / total->spacing] = total->labels[row];
        total->predicted[row / total->spacing] = problem->classes ? chosen : outputs[0];
    }
}

static lehr_status count_rows(const lehr_network_problem *problem, const lehr_labelled *set,
                              const float *parameters, tally *total, lehr_error *error) {
    total->problem = problem;
    total->labels = set->labels;
    return lehr_rows_visit(&set->rows, &problem->shape, parameters, count_row, total, error);
}

lehr_status lehr_network_evaluate(const lehr_network_problem *problem, const float *parameters,
                                  lehr_score *score, lehr_error *error) {
    tally total = {0};
    lehr_status status = count_rows(problem, &problem->training, parameters, &total, error);
    double squares = lehr_parameter_squares(&problem->shape, parameters);
    *score = (lehr_score){.energy = lehr_network_energy(problem, total.loss, squares)};
    return status;
}

static double squares_about_mean(const double *values, size_t count) {
    double mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        mean += values[i] / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return squares;
}

static const char *join(char name[32], const char *group, const char *member) {
    snprintf(name, 32, "%s.%s", group, member);
    return name;
}

static void restore_units(const lehr_network_problem *problem, double *values, size_t count) {
    const lehr_field *mean = problem->base.fields.items;
    while (strcmp(mean->name, "network.label_mean") != 0)
        mean++;
    for (size_t i = 0; i < count; i++)
        values[i] = mean->numbers[0] + problem->label_deviation * values[i];
}

static void add_scores(const lehr_network_problem *problem, const lehr_labelled *set,
                       const char *group, const float *parameters, lehr_fields *fields) {
    char name[32];
    size_t rows = set->rows.count;
    lehr_add_integer(fields, join(name, group, "rows"), (int64_t)rows);
    if (rows == 0)
        return;
    tally total = {.spacing = (rows - 1) / MOST_SHOWN + 1};
    size_t shown = (rows - 1) / total.spacing + 1;
    lehr_type type = problem->classes ? LEHR_INTEGER : LEHR_REAL;
    total.observed = lehr_add_list(fields, join(name, group, "observed"), type, NULL, shown, 0);
    total.predicted = lehr_add_list(fields, join(name, group, "predicted"), type, NULL, shown, 0);
    fields->failed |= count_rows(problem, set, parameters, &total, NULL) != LEHR_OK;
    if (problem->classes) {
        lehr_add_real(fields, join(name, group, "accuracy"), total.right / (double)rows);
        return;
    }
    if (!fields->failed) {
        restore_units(problem, total.observed, shown);
        restore_units(problem, total.predicted, shown);
    }
    lehr_add_real(fields, join(name, group, "rmse"),
                  problem->label_deviation * sqrt(total.loss / (double)rows));
    double variation = squares_about_mean(set->labels, rows);
    if (variation > 1e-20)
        lehr_add_real(fields, join(name, group, "r2"), 1 - total.loss / variation);
}

static void add_floats(lehr_fields *fields, const char *name, lehr_type type, const float *values,
                       size_t count) {
    double *numbers = lehr_add_list(fields, name, type, NULL, count, 0);
    for (size_t i = 0; numbers && i < count; i++)
        numbers[i] = values[i];
}

void lehr_network_report(const lehr_network_problem *problem, const float *parameters,
                         lehr_fields *fields) {
    const lehr_shape *shape = &problem->shape;
    size_t units = shape->units - shape->inputs;
    add_floats(fields, "network.weights", shape->ternary ? LEHR_INTEGER : LEHR_REAL, parameters,
               shape->weights);
    add_floats(fields, "network.biases", LEHR_REAL, parameters + shape->weights, units);
    if (shape->ternary)
        add_floats(fields, "network.gains", LEHR_REAL, parameters + shape->weights + units, units);
    add_scores(problem, &problem->training, "training", parameters, fields);
    add_scores(problem, &problem->held_out, "held_out", parameters, fields);
}
