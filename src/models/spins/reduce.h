/* Exact elimination: sites whose best spin follows from their neighbours' leave the graph, and the
 * core that remains has the same least energy. */
#ifndef LEHR_SPINS_REDUCE_H
#define LEHR_SPINS_REDUCE_H

#include "engine/model.h"
#include "models/spins/graph.h"

typedef struct lehr_reduction {
    lehr_graph core;   /* its scale includes the sense, so its value is the energy to minimise */
    size_t words;      /* in a state of the whole problem */
    int32_t *original; /* each core site's number in the problem; NULL if none was removed */
    struct lehr_removal *removals;
    size_t removed, capacity;
} lehr_reduction;

/* Starts with all of `graph`, times `sign`, as the core. The graph must outlive the reduction. */
lehr_reduction lehr_reduction_of(const lehr_graph *graph, double sign);
/* False if out of memory. After a halt the core is valid, but may be larger than need be. */
bool lehr_reduce_graph(lehr_reduction *reduction, lehr_halt halt);
void lehr_reduction_free(lehr_reduction *reduction);

/* Between states of the core and of the whole problem. */
void lehr_restrict(const lehr_reduction *reduction, const uint64_t *whole, uint64_t *core);
void lehr_expand(const lehr_reduction *reduction, const uint64_t *core, uint64_t *whole);

#endif
