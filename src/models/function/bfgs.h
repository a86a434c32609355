/* Limited-memory BFGS (Nocedal 1980), projected onto the box, with the user's gradient or with
 * differences. Slopes and directions are per axis width, so no variable's units matter. */
#ifndef LEHR_FUNCTION_BFGS_H
#define LEHR_FUNCTION_BFGS_H

#include "models/function/differences.h"

typedef struct lehr_bfgs {
    size_t memory;           /* the most pairs kept */
    uint32_t pairs, next;    /* in a ring, which has one more slot for the pair being made */
    double *steps, *changes; /* s and y */
    double *curvatures;      /* s'y */
    double *shares;          /* of the two-loop recursion */
    double *scales;          /* the diagonal inverse Hessian, before the pairs are applied */
    bool stepped;            /* the next slot holds a step, and awaits its change of slope */

    double *slopes, *direction;

    /* The line search. */
    double length, best_length, best_energy;
    double *trial_slopes, *best_slopes;
    uint32_t trials;
    double stray; /* how far the latest trial's energy was from the point's */

    lehr_differences differences;
} lehr_bfgs;

void lehr_bfgs_lay_out(lehr_bfgs *bfgs, const lehr_space *space, lehr_arena *arena);
/* Takes the next stage of a descent, and returns whether that was the last. */
bool lehr_bfgs_advance(lehr_bfgs *bfgs, lehr_descent *descent, lehr_probe *probe);
void lehr_bfgs_archive(lehr_bfgs *bfgs, const lehr_space *space, lehr_archive *archive);

#endif
