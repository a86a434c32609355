/* The simplex method for bounded variables, on a dense tableau (Chvatal 1983, chapters 8 and 10).
 *
 * The variables are the columns, and after them each row's sum. Only their bounds change between
 * solves, so each solve goes on from the last one's basis. */
#ifndef LEHR_MODELS_CONSTRAINED_POLISH_SIMPLEX_H
#define LEHR_MODELS_CONSTRAINED_POLISH_SIMPLEX_H

#include "engine/traits.h"
#include "models/constrained/lists.h"

typedef struct lehr_simplex {
    int32_t rows, columns;
    double *lower, *upper, *value; /* per variable */
    /* Each basic variable, and last the objective, as a sum of the nonbasic ones. These may lie
     * anywhere within their bounds. */
    double *tableau;
    int32_t *basic, *nonbasic;

    double *slope;    /* per column: of the infeasibility */
    int32_t *nonzero; /* the pivot row's columns */
    double work;      /* looks at the tableau; the caller may add to it */
} lehr_simplex;

void lehr_simplex_init(lehr_simplex *lp, int32_t rows, int32_t columns, lehr_store *store);

/* Makes the rows' sums basic, and all coefficients and values 0. The caller then fills in the
 * coefficients, with the costs as row number `rows`. */
void lehr_simplex_clear(lehr_simplex *lp);

static inline double *lehr_simplex_row(const lehr_simplex *lp, int32_t row) {
    return lp->tableau + (size_t)row * (size_t)lp->columns;
}

/* Moves a column's nonbasic variable, and the basic ones with it. */
void lehr_simplex_move(lehr_simplex *lp, int32_t column, double value);

double lehr_simplex_objective(const lehr_simplex *lp);

/* Minimises. False if there is no optimum, at a halt, once the work has passed `effort`, or once
 * the optimum is known to be above `cutoff`. */
bool lehr_simplex_solve(lehr_simplex *lp, double cutoff, double effort, lehr_halt halt);

#endif
