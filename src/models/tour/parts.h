/* A very large tour is improved in parts, side by side. The cities are
 * divided into regions, differently each time. Each region is a small problem of its own, in which
 * fixed edges stand for the stretches of the tour that lie outside. */
#ifndef LEHR_MODELS_TOUR_PARTS_H
#define LEHR_MODELS_TOUR_PARTS_H

#include "models/tour/chain.h"

/* The regions into which a map divides: a power of two, and 1 if it is small or has no points. */
int32_t lehr_count_parts(const lehr_map *map);

/* The most steps for a node that one division into parts takes. */
enum { LEHR_DIVISION_STEPS = 4 };

/* One move of many steps, which it charges to the chain. The chain changes only with LEHR_DONE, and
 * then alike on any number of threads and wherever halts fell. */
lehr_outcome lehr_improve_parts(lehr_tour_chain *chain, const lehr_slice *slice);

void lehr_division_free(struct lehr_division *division);

/* One region as a problem of its own. */
typedef struct lehr_part {
    const int32_t *nodes; /* in the whole map */
    int32_t size;
    lehr_map map;
    lehr_links *beyond; /* where each of the map's fixed links really leads */
    lehr_tour_chain *chain;
} lehr_part;

/* `place` says where each of the whole map's nodes stands in a list, of which part->nodes is the
 * stretch from `begin`. The new chain's length counts from 0, and it waits at the nodes at which
 * the whole one does. False if out of memory; close the part either way. */
bool lehr_part_open(lehr_part *part, const lehr_tour_chain *whole, const int32_t *place,
                    int32_t begin);
/* Writes its nodes' links as they are in the whole map. */
void lehr_part_store(const lehr_part *part, lehr_links *tour);
void lehr_part_close(lehr_part *part);

/* Merges subtours by 2-opt moves between candidates, and adds the cost to `delta`. `labels` is
 * scratch for every node. LEHR_CONVERGED means that some subtour has no such move. */
lehr_outcome lehr_merge_subtours(const lehr_map *map, lehr_links *tour, int32_t *labels,
                                 double *delta);

#endif
