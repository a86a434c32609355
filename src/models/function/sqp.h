/* Sequential quadratic programming, for a function with constraints: the damped BFGS update and the
 * L1 merit function of Powell (1978), with the second-order correction of Fletcher (1982). Where
 * the linearised constraints contradict each other, steps only restore feasibility. */
#ifndef LEHR_FUNCTION_SQP_H
#define LEHR_FUNCTION_SQP_H

#include "models/function/descent.h"
#include "models/function/differences.h"
#include "models/function/subproblem.h"

/* An evaluated point. */
typedef struct lehr_iterate {
    lehr_score score;
    double *values; /* of the constraints */
} lehr_iterate;

typedef struct lehr_sqp {
    lehr_subproblem model;
    lehr_differences differences;
    lehr_iterate now;
    double *weights;  /* of the constraints' excesses in the merit */
    bool restoring;   /* the merit is then the squared distance from the constraints */
    uint32_t updates; /* of the Hessian since it was reset */

    /* The line search. The best trial that is good enough is kept, in the descent's `trial`. */
    double *direction;
    double length, foretold;
    uint32_t trials, corrections;
    bool found;
    lehr_iterate kept;
    lehr_noise_gauge gauge;

    /* The last step, and the Lagrangian's slopes before it, until they update the Hessian. */
    bool stepped;
    double *step, *change;
    double *prices; /* the multipliers then, per unit of each constraint */

    double *columns, *shifted, *product;
} lehr_sqp;

void lehr_sqp_lay_out(lehr_sqp *sqp, lehr_descent *descent, lehr_arena *arena);
/* Reads the descent's proposals and makes the next, or returns true if it is over. */
bool lehr_sqp_advance(lehr_sqp *sqp, lehr_descent *descent);
void lehr_sqp_archive(lehr_sqp *sqp, const lehr_descent *descent, lehr_archive *archive);

#endif
