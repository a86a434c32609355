/* Slopes from values alone. Differences are forward at first and central once those lead nowhere,
 * and are widened, axis by axis, until the curvature stands out from any noise in the function. */
#ifndef LEHR_FUNCTION_DIFFERENCES_H
#define LEHR_FUNCTION_DIFFERENCES_H

#include "models/function/descent.h"

typedef struct lehr_differences {
    bool central;
    bool behind;          /* the side being measured */
    uint32_t refinements; /* in this descent */
    double noise;
    double *spans; /* of the central differences, as multiples of the least */
    double *bends; /* the latest second differences */
    double *slopes;
} lehr_differences;

void lehr_differences_lay_out(lehr_differences *self, const lehr_space *space, lehr_arena *arena);
/* Begins a descent. What earlier ones learnt of the noise is kept. */
void lehr_differences_begin(lehr_differences *self, size_t n);
/* Carries on measuring `slopes` at the descent's point, and returns whether it has them all. */
bool lehr_differences_measure(lehr_differences *self, lehr_descent *descent, lehr_probe *probe);
/* The slopes led nowhere, and values close together differed by `noise`. Returns whether measuring
 * again could give better ones. */
bool lehr_differences_refine(lehr_differences *self, const lehr_space *space, const double *point,
                             double noise);
void lehr_differences_archive(lehr_differences *self, const lehr_space *space,
                              lehr_archive *archive);

#endif
