/* The inverse Hessian of BFGS, learnt from pairs of a step and the change in the slopes along it.
 * The pairs are applied to a diagonal (Nocedal 1980), which suits badly scaled variables. When
 * there is no room for more, the oldest is forgotten, or else all go into a whole matrix, which
 * forgets none. */
#ifndef LEHR_FUNCTION_CURVATURE_H
#define LEHR_FUNCTION_CURVATURE_H

#include "models/function/arena.h"
#include "support/archive.h"

typedef struct lehr_curvature {
    size_t n, memory; /* the most pairs kept */
    bool has_matrix;
    uint32_t pairs, next;    /* in a ring, which has one more slot for the pair being made */
    double *steps, *changes; /* s and y */
    double *products;        /* s'y */
    double *shares;          /* of the two-loop recursion */
    double *scales;          /* the diagonal */
    double *matrix, *image;
} lehr_curvature;

/* The caller has set the sizes, and whether there is to be a matrix. */
void lehr_curvature_lay_out(lehr_curvature *self, lehr_arena *arena);
void lehr_curvature_archive(lehr_curvature *self, lehr_archive *archive);

/* Where the step of the next pair is to be written. */
static inline double *lehr_curvature_step(const lehr_curvature *self) {
    return self->steps + self->next * self->n;
}

/* Completes that pair with the slopes at its two ends, unless it curves the wrong way. */
void lehr_curvature_learn(lehr_curvature *self, const double *before, const double *after);
/* Multiplies a vector by the inverse Hessian, which needs a pair. */
void lehr_curvature_apply(lehr_curvature *self, double *vector);

#endif
