/* One rugged function in every form that a user can give, which checks and counts its calls. */
#ifndef LEHR_TESTS_LANDSCAPE_H
#define LEHR_TESTS_LANDSCAPE_H

#include "support/support.h"

enum { MOST_VARIABLES = 8 };

typedef enum form {
    BY_VALUE,
    BY_GRADIENT,
    BY_CHANGE,
    BY_BATCH,
    BY_RESIDUALS,
    BY_JACOBIAN,
    BY_WORKERS,
    FIT_BY_WORKERS,
    CONSTRAINED,
    CONSTRAINED_BY_WORKERS,
    FORMS
} form;

typedef struct landscape {
    size_t n;
    double lower[MOST_VARIABLES], upper[MOST_VARIABLES];
    int kinds[MOST_VARIABLES];

    bool unwatched; /* keeps no counts, and so is thread-safe */
    uint64_t calls, gradients, changes, batches;
    double least;
    lehr_control control;
    uint64_t pause_every; /* calls, or 0 */
    uint64_t late_calls;  /* made after a pause was asked for */
} landscape;

/* Six real variables, or with `mixed`, also fixed, log-scaled and integer ones. */
landscape landscape_new(bool mixed);
lehr_problem *landscape_problem(landscape *self, form way);

/* A problem of n variables within the same bounds; `spec` gives the rest. */
lehr_problem *box_problem(lehr_function_spec spec, size_t n, double lower, double upper);

#endif
