/* Merging: the best parts of two states, found by components. */
#ifndef LEHR_SPINS_MERGE_H
#define LEHR_SPINS_MERGE_H

#include "models/spins/graph.h"

#include <lehr/random.h>

/* A merge changes at most this many consecutive sites, which bounds its time and memory. */
#define LEHR_MERGE_WINDOW (1 << 17)

typedef struct lehr_merger lehr_merger;

/* Working space for one thread; NULL if out of memory. Components may part at edges lighter than
 * `weak`. */
lehr_merger *lehr_merger_new(const lehr_graph *graph, double weak);
void lehr_merger_free(lehr_merger *merger);

/* Improves `state` from `donor`, in the window that starts at site `from`. The energy never rises.
 * False if out of memory. */
bool lehr_merge(lehr_merger *merger, uint64_t *state, const uint64_t *donor, int32_t from,
                lehr_random *random);

#endif
