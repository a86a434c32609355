/* Multilayer networks for classification and regression (docs/networks.md).
 *
 * Training is a problem like any other: solve it, and the result's fields "network.*" are the
 * trained model. lehr_predictor_new rebuilds it from them, wherever they were kept meanwhile. */
#ifndef LEHR_NETWORK_H
#define LEHR_NETWORK_H

#include "core.h"
#include "table.h"

#define LEHR_MAX_LAYERS 16
#define LEHR_MAX_WEIGHTS 10000000
#define LEHR_MAX_CLASSES 1000

/* Start from lehr_training_defaults(). A NULL lehr_training stands for those defaults. */
typedef struct lehr_training {
    const int32_t *hidden;  /* the units in each hidden layer [one layer of 16] */
    size_t layers;          /* hidden layers; 0 makes the model linear */
    const char *activation; /* "tanh" (or NULL), "relu" or "step" */
    const char *weights;    /* "real" (or NULL), or "ternary": -1, 0 or 1 times a gain per unit */
    const char *task;       /* "classify", "regress", or "auto" (or NULL) to tell from the labels */
    double holdout;         /* the share of rows kept out of training, to be scored [0.2] */
    double decay;           /* the penalty on squared weights, or NaN to tell from the rows [NaN] */
} lehr_training;

LEHR_API lehr_training lehr_training_defaults(void);

typedef struct lehr_examples {
    size_t rows, inputs;
    const double *features;   /* `inputs` values for each row, row after row */
    const double *values;     /* each row's label, as a number ... */
    const char *const *texts; /* ... or as a word; give one of the two */
    const char *const *names; /* of the inputs, or NULL for "1", "2" and so on */
    const char *label;        /* the label's name, or NULL */
} lehr_examples;

LEHR_API lehr_problem *lehr_network(const lehr_examples *examples, const lehr_training *training,
                                    lehr_error *error);

/* Learns a table's column `label` (the last, if NULL) from all its other named columns, less the
 * `ignored` ones in `ignore`. In a table without a header, columns are named "1", "2" and so on.
 * A column of text gives an input of 0 or 1 for each category, called "COLUMN=CATEGORY". An empty
 * cell among numbers takes the column's mean, and sets the input "COLUMN=". Rows that have no label
 * are left out. */
LEHR_API lehr_problem *lehr_network_read(const char *path, const char *label,
                                         const char *const *ignore, size_t ignored,
                                         const lehr_training *training, lehr_error *error);
/* The same for a table that is at hand. */
LEHR_API lehr_problem *lehr_network_table(const lehr_table *table, const char *label,
                                          const char *const *ignore, size_t ignored,
                                          const lehr_training *training, lehr_error *error);

/* ---- Prediction. A predictor is immutable, so threads may share it. ---- */

typedef struct lehr_predictor lehr_predictor;

/* Copies and checks the fields "network.*", and ignores any others. Of each field it needs only
 * `name`, `count`, and `numbers` or `texts` with a `type` that says which. */
LEHR_API lehr_predictor *lehr_predictor_new(const lehr_field *fields, size_t count,
                                            lehr_error *error);
LEHR_API void lehr_predictor_free(lehr_predictor *predictor);

/* The inputs' names, in the order that lehr_predict takes their values. */
LEHR_API const char *const *lehr_predictor_inputs(const lehr_predictor *predictor, size_t *count);
/* The label's name. */
LEHR_API const char *lehr_predictor_label(const lehr_predictor *predictor);
/* The classes if the labels were words; otherwise NULL, with a count of 0. */
LEHR_API const char *const *lehr_predictor_classes(const lehr_predictor *predictor, size_t *count);

/* Writes one prediction for each row: the label itself if labels were numbers, or else an index
 * into lehr_predictor_classes. */
LEHR_API lehr_status lehr_predict(const lehr_predictor *predictor, const double *features,
                                  size_t rows, size_t inputs, double *predictions,
                                  lehr_error *error);
/* The same for the rows of a table, whose columns are matched to the inputs by name. */
LEHR_API lehr_status lehr_predict_table(const lehr_predictor *predictor, const lehr_table *table,
                                        double *predictions, lehr_error *error);

#endif
