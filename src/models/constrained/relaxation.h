/* The linear relaxation, solved roughly, for its prices and as a start. */
#ifndef LEHR_MODELS_CONSTRAINED_RELAXATION_H
#define LEHR_MODELS_CONSTRAINED_RELAXATION_H

#include "models/constrained/problem.h"

typedef struct lehr_relaxation {
    double *x;       /* per variable */
    double *price;   /* per row: the Lagrange multiplier, positive where the upper bound holds it */
    double *reduced; /* per variable: its cost with the prices of all its rows */
    double bound;    /* no state that meets the rows exactly has less energy; perhaps -inf */
    bool converged;
} lehr_relaxation;

/* For a model without products. It fills the caller's arrays, in about `effort` looks at an entry.
 * Returns false if out of memory. */
bool lehr_relax(const lehr_constrained *problem, double sign, double effort, lehr_halt halt,
                lehr_relaxation *relaxation);

#endif
