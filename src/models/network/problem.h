/* A network to train, and the rows to train it on.
 *
 * The problem's fields hold all of a saved model but its parameters, which the result adds. */
#ifndef LEHR_MODELS_NETWORK_PROBLEM_H
#define LEHR_MODELS_NETWORK_PROBLEM_H

#include "engine/model.h"
#include "models/network/rows.h"

/* Of the fields "network.*". A change that an older release would misread must raise it. */
enum { LEHR_NETWORK_VERSION = 1 };

typedef struct lehr_labelled {
    lehr_rows rows;
    double *labels; /* per row: its class, from 0, or its standardised value */
} lehr_labelled;

typedef struct lehr_network_problem {
    lehr_problem base;
    lehr_shape shape;
    size_t classes; /* 0 for a regression */
    double decay;
    double least_error;     /* of a regression: a lower mean squared error is not believed */
    double label_deviation; /* of a regression, in the user's units */
    lehr_labelled training, held_out;
    float *targets; /* a padded row per output, of the training rows; then a row of ones */
} lehr_network_problem;

extern const lehr_model lehr_network_model;

/* As lehr_network. Unless `gapped` is NULL, it is the examples' own features, which are finite or
 * NaN; each NaN is replaced by the mean of its input. */
lehr_problem *lehr_network_with_gaps(const lehr_examples *examples, double *gapped,
                                     const lehr_training *training, lehr_error *error);

/* For each of a predictor's inputs: the table's column that it comes from, and its mean. */
const char *const *lehr_predictor_columns(const lehr_predictor *predictor);
const double *lehr_predictor_means(const lehr_predictor *predictor);

/* Gives each row its class, or for a regression its value, and adds the fields "network.task" and
 * "network.classes". */
lehr_status lehr_network_labels(lehr_network_problem *problem, const lehr_examples *examples,
                                const char *task, double *labels, lehr_error *error);

/* What an output should be for a row with this label. */
static inline double lehr_network_target(const lehr_network_problem *problem, double label,
                                         size_t output) {
    if (!problem->classes)
        return label;
    return label == (double)(problem->classes == 2 ? 1 : output) ? 1 : -1;
}

/* The energy, from the sum of the training rows' losses and lehr_parameter_squares. */
double lehr_network_energy(const lehr_network_problem *problem, double loss, double squares);
/* Sets problem->least_error from the training rows, and so problem->decay if `decay` is NaN. */
lehr_status lehr_network_regularise(lehr_network_problem *problem, double decay, lehr_error *error);

lehr_status lehr_network_evaluate(const lehr_network_problem *problem, const float *parameters,
                                  lehr_score *score, lehr_error *error);
/* Adds the parameters, and the scores on both sets of rows. */
void lehr_network_report(const lehr_network_problem *problem, const float *parameters,
                         lehr_fields *fields);

#endif
