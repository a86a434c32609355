#ifndef LEHR_SUPPORT_RANDOM_H
#define LEHR_SUPPORT_RANDOM_H

#include <lehr/random.h>

/* Fills `order` with 0 .. count - 1, uniformly shuffled. */
void lehr_random_permutation(lehr_random *random, int32_t *order, int32_t count);

#endif
