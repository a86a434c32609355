/* Slopes from values alone. Differences are forward at first and central once those lead nowhere,
 * and are widened, axis by axis, until the curvature stands out from any noise in the function. */
#ifndef LEHR_FUNCTION_DIFFERENCES_H
#define LEHR_FUNCTION_DIFFERENCES_H

#include "models/function/proposals.h"

typedef struct lehr_differences {
    bool central;
    bool digits_counted;  /* the values were searched for signs of rounding */
    uint32_t refinements; /* in this descent */
    double noise;
    double *spans; /* of the central differences, as multiples of the least */
    double *bends; /* the latest second differences */
} lehr_differences;

/* The noise that a line search meets: how far a rise strays from the trend of the one before. */
typedef struct lehr_noise_gauge {
    double slope; /* the latest rise per length, or NaN */
    double noise;
} lehr_noise_gauge;

static inline void lehr_gauge_noise(lehr_noise_gauge *gauge, double length, double rise) {
    double stray = fabs(rise - gauge->slope * length);
    if (stray > 0 && stray < INFINITY)
        gauge->noise = stray;
    gauge->slope = rise / length;
}

void lehr_differences_lay_out(lehr_differences *self, const lehr_space *space, lehr_arena *arena);
/* Begins a descent. What earlier ones learnt of the noise is kept. */
void lehr_differences_begin(lehr_differences *self, size_t n);

static inline size_t lehr_differences_count(const lehr_differences *self, const lehr_space *space) {
    return self->central ? 2 * space->reals : space->reals;
}

/* Ends a batch with the neighbours of its latest base. */
void lehr_differences_propose(const lehr_differences *self, const lehr_space *space,
                              lehr_proposals *proposals);
/* Programs print few digits, which the least steps do not move. Looks for that in the first batch
 * that can show it, from item `first` on, and returns whether the slopes must be measured again. */
bool lehr_differences_notice_rounding(lehr_differences *self, const lehr_space *space,
                                      const lehr_proposals *proposals, size_t first,
                                      const double *point);
/* Reads them, from item `first` on. `point` is their base, and has this energy. The slopes are per
 * axis width. */
void lehr_differences_read(lehr_differences *self, const lehr_space *space,
                           const lehr_proposals *proposals, size_t first, const double *point,
                           double energy, double *slopes);
/* The same for the items' vectors, with a column for each axis, per unit of it. */
void lehr_differences_columns(const lehr_differences *self, const lehr_space *space,
                              const lehr_proposals *proposals, size_t first, const double *point,
                              const double *vector, double *columns);
/* The slopes led nowhere, and values close together differed by `noise`. Returns whether measuring
 * again could give better ones. */
bool lehr_differences_refine(lehr_differences *self, const lehr_space *space, const double *point,
                             double noise);
void lehr_differences_archive(lehr_differences *self, const lehr_space *space,
                              lehr_archive *archive);

#endif
