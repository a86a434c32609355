/* A dense, strictly convex quadratic program, by the dual active-set method of Goldfarb and Idnani
 * (1983): minimise x'Hx / 2 + g'x, with bounds on x and on rows a'x of about unit length. */
#ifndef LEHR_FUNCTION_QP_H
#define LEHR_FUNCTION_QP_H

#include "models/function/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct lehr_qp {
    /* In. A *limit* is one of the n variables, or after those one of the m rows. */
    size_t n, m;
    double *factor; /* L, where L L' = H */
    double *linear, *rows;
    double *lower, *upper; /* of each limit; either may be infinite */

    /* Out. H x + g is the sum of the limits' normals times their multipliers. */
    double *x, *multipliers;

    size_t count; /* of active limits */
    uint32_t *active;
    double *sides;    /* of each limit: 1 if active at its lower bound, -1 at its upper, or 0 */
    double *duals;    /* of the active limits, and of the one being added */
    double *basis;    /* J' of the paper */
    double *triangle; /* R' */
    double *image, *fall;
} lehr_qp;

/* For up to n variables and m rows. */
void lehr_qp_lay_out(lehr_qp *qp, size_t n, size_t m, lehr_arena *arena);
/* False if the limits contradict each other. */
bool lehr_qp_solve(lehr_qp *qp);

#endif
