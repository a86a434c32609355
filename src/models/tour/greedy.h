/* First tours, by greedy matching. */
#ifndef LEHR_MODELS_TOUR_GREEDY_H
#define LEHR_MODELS_TOUR_GREEDY_H

#include "models/tour/map.h"

/* After a halt the tour is valid but poor. False if out of memory. */
bool lehr_greedy_tour(const lehr_map *map, lehr_halt halt, lehr_links *tour);

/* The same work in slices. Lengths are blurred by up to `noise` / 2 times themselves, or in a
 * matrix the spacing; of the map's assignment, if it has one, that share is left out. NULL if out
 * of memory. */
typedef struct lehr_matching lehr_matching;
lehr_matching *lehr_matching_new(const lehr_map *map, double noise, uint64_t salt,
                                 lehr_links *tour);
void lehr_matching_free(lehr_matching *match);
/* The tour is whole after LEHR_DONE, and the same wherever halts fell. */
lehr_outcome lehr_matching_advance(lehr_matching *match, lehr_halt halt);

#endif
