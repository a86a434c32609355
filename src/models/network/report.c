/* How good given parameters are, computed from scratch. */
#include "models/network/problem.h"

#include <math.h>
#include <stdio.h>

typedef struct tally {
    const lehr_network_problem *problem;
    const double *labels;
    double loss, right;
} tally;

static void count_row(size_t row, const float *outputs, void *user) {
    tally *total = user;
    const lehr_network_problem *problem = total->problem;
    for (size_t k = 0; k < problem->shape.outputs; k++) {
        double target = lehr_network_target(problem, total->labels[row], k);
        double gap = target - outputs[k];
        total->loss += problem->classes && gap * target < 0 ? 0 : gap * gap;
    }
    total->right += (double)lehr_class_of(outputs, problem->shape.outputs) == total->labels[row];
}

static lehr_status count_rows(const lehr_network_problem *problem, const lehr_labelled *set,
                              const float *parameters, tally *total, lehr_error *error) {
    *total = (tally){.problem = problem, .labels = set->labels};
    return lehr_rows_visit(&set->rows, &problem->shape, parameters, count_row, total, error);
}

lehr_status lehr_network_evaluate(const lehr_network_problem *problem, const float *parameters,
                                  lehr_score *score, lehr_error *error) {
    tally total;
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

static void add_scores(const lehr_network_problem *problem, const lehr_labelled *set,
                       const char *group, const float *parameters, lehr_fields *fields) {
    char name[32];
    size_t rows = set->rows.count;
    lehr_add_integer(fields, join(name, group, "rows"), (int64_t)rows);
    if (rows == 0)
        return;
    tally total;
    fields->failed |= count_rows(problem, set, parameters, &total, NULL) != LEHR_OK;
    if (problem->classes) {
        lehr_add_real(fields, join(name, group, "accuracy"), total.right / (double)rows);
        return;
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
