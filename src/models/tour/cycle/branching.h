/* A search that chooses edges, deduces, and learns a clause from each contradiction (Marques-Silva
 * and Sakallah, 1999). It suits graphs that encode other problems. */
#ifndef LEHR_CYCLE_BRANCHING_H
#define LEHR_CYCLE_BRANCHING_H

#include "models/tour/cycle/deduction.h"

#include <lehr/random.h>

typedef struct lehr_branching lehr_branching;

/* It works on `known`, which has no choices yet. NULL if out of memory. */
lehr_branching *lehr_branching_new(lehr_deduction *known, lehr_random *random);
void lehr_branching_free(lehr_branching *self);

/* Does a little more. A cycle that it finds is left in the deduction's values. */
lehr_finding lehr_branching_step(lehr_branching *self);

#endif
