/* Resampling a population by its Boltzmann weights, in two steps. */
#ifndef LEHR_EXCHANGES_RESAMPLING_H
#define LEHR_EXCHANGES_RESAMPLING_H

#include "engine/exchanges/plan.h"

/* The chains first, first + stride and so on, short of `end`. */
typedef struct lehr_members {
    int32_t first, end, stride;
} lehr_members;

/* Sets each member's plan->counts by the weight exp(-beta_step E). Returns the logarithm of the
 * mean weight, or NaN, with nothing set, if no member has one. */
double lehr_count_offspring(lehr_plan *plan, lehr_members members, double beta_step,
                            lehr_random *random);

/* Survivors stay where they are, and their extra offspring replace the others. */
void lehr_place_offspring(lehr_plan *plan, lehr_members members);

#endif
