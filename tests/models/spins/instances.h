/* Seeded graphs of every kind that the kernels tell apart. */
#ifndef LEHR_TESTS_SPINS_INSTANCES_H
#define LEHR_TESTS_SPINS_INSTANCES_H

#include "models/spins/graph.h"

typedef enum weights {
    SIGNS,    /* 1 or -1 */
    TENTHS,   /* small multiples of 0.1 */
    HUNDREDS, /* whole, and too large for bytes */
    MILLIONS, /* whole, and too large for words */
    GAUSSIAN,
    SPREAD, /* over six orders of magnitude */
    WEIGHT_KINDS,
} weights;

typedef struct recipe {
    int32_t sites;
    int32_t pairs; /* drawn at random, so some repeat */
    weights weights;
    bool fields;
    bool hub;      /* site 0 is also joined to all others */
    bool distinct; /* no pair repeats: each site has edges to the next few, round a ring */
    uint64_t seed;
} recipe;

double random_weight(weights kind, lehr_random *random);
/* The caller frees the terms. */
lehr_term *random_terms(recipe made_of, size_t *count);

#endif
