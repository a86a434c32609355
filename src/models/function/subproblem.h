/* The local model of a function with constraints, and the steps that it suggests. Slopes, normals
 * and steps are per axis width. */
#ifndef LEHR_FUNCTION_SUBPROBLEM_H
#define LEHR_FUNCTION_SUBPROBLEM_H

#include "models/function/qp.h"
#include "models/function/space.h"

typedef struct lehr_subproblem {
    const lehr_space *space;
    double *slopes;  /* of the energy */
    double *normals; /* the constraints' gradients, a row each, of length 1 or 0 */
    double *lengths; /* what those were */
    double *hessian; /* of the Lagrangian */

    double *step;
    double *multipliers; /* of the normals */
    lehr_qp qp;
} lehr_subproblem;

void lehr_subproblem_lay_out(lehr_subproblem *self, const lehr_space *space, lehr_arena *arena);
void lehr_subproblem_archive(lehr_subproblem *self, lehr_archive *archive);

/* Sets the normals from the constraints' derivatives, a column for each unit of a real axis. */
void lehr_subproblem_set_normals(lehr_subproblem *self, const double *columns);
/* The distance from the linearised constraint i of a point where it has this value. */
double lehr_subproblem_distance(const lehr_subproblem *self, size_t i, double value);

/* The step from `point`, where the constraints have these values, that minimises the quadratic
 * model under the linearised constraints. False if there is none. */
bool lehr_subproblem_solve(lehr_subproblem *self, const double *point, const double *values);
/* The step that brings the point closest to the linearised constraints that it breaks, and breaks
 * no others. It leaves the multipliers as they are. */
bool lehr_subproblem_restore(lehr_subproblem *self, const double *point, const double *values);

#endif
