/* What a run measures, by name, and sums of observations of it. */
#ifndef LEHR_MEASURE_QUANTITIES_H
#define LEHR_MEASURE_QUANTITIES_H

#include "engine/observation.h"
#include "support/archive.h"

enum { LEHR_LONGEST_QUANTITY = 64 }; /* characters in a name */

typedef struct lehr_quantities {
    const char *const *names; /* of those after the energy */
    size_t count;             /* with the energy */
    size_t first_paired;      /* `count` if there is none */
} lehr_quantities;

static inline const char *lehr_quantity_name(const lehr_quantities *quantities, size_t index) {
    return index ? quantities->names[index - 1] : "energy";
}

/* NULL if out of memory; released with free(). */
lehr_observation *lehr_observations_new(size_t count, size_t quantities);
void lehr_observation_merge(lehr_observation *into, const lehr_observation *from,
                            size_t quantities);
void lehr_observation_archive(lehr_observation *observation, size_t quantities,
                              lehr_archive *archive);

#endif
