/* Limited-memory BFGS, projected onto the box, with the user's gradient or with differences.
 * Slopes and directions are per axis width, so no variable's units matter. */
#ifndef LEHR_FUNCTION_BFGS_H
#define LEHR_FUNCTION_BFGS_H

#include "models/function/curvature.h"
#include "models/function/descent.h"
#include "models/function/differences.h"

typedef struct lehr_bfgs {
    lehr_curvature curvature;
    bool stepped;   /* its next slot holds a step, and awaits the change of slope */
    bool estimated; /* the point's energy and slopes were interpolated, not evaluated */
    double *slopes, *direction;

    /* The line search. */
    double length, foretold; /* of the trial, and the change in energy that the slopes foretell */
    double best_length, best_energy;
    double *trial_slopes, *best_slopes;
    uint32_t trials;
    lehr_noise_gauge gauge;

    lehr_differences differences;
} lehr_bfgs;

void lehr_bfgs_lay_out(lehr_bfgs *bfgs, lehr_descent *descent, lehr_arena *arena);
/* Reads the descent's proposals and makes the next, or returns true if it is over. */
bool lehr_bfgs_advance(lehr_bfgs *bfgs, lehr_descent *descent);
void lehr_bfgs_archive(lehr_bfgs *bfgs, const lehr_descent *descent, lehr_archive *archive);

#endif
