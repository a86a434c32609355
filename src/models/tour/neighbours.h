/* Candidate lists: the few nodes to which a move may join each node. */
#ifndef LEHR_MODELS_TOUR_NEIGHBOURS_H
#define LEHR_MODELS_TOUR_NEIGHBOURS_H

#include "engine/model.h"
#include "models/tour/space.h"

enum { LEHR_CANDIDATES = 8 };

/* Nearest first. A short list is padded with the node itself, at an infinite length. */
typedef struct lehr_candidates {
    int32_t node[LEHR_CANDIDATES];
    double length[LEHR_CANDIDATES];
} lehr_candidates;

static inline void lehr_candidates_clear(lehr_candidates *list, int32_t own) {
    for (int k = 0; k < LEHR_CANDIDATES; k++) {
        list->node[k] = own;
        list->length[k] = INFINITY;
    }
}

/* Keeps a node if it is nearer than the last. Among equals, the earlier stays ahead. */
static inline void lehr_candidates_offer(lehr_candidates *list, int32_t node, double length) {
    int k = LEHR_CANDIDATES - 1;
    if (!(length < list->length[k]))
        return;
    for (; k > 0 && length < list->length[k - 1]; k--) {
        list->node[k] = list->node[k - 1];
        list->length[k] = list->length[k - 1];
    }
    list->node[k] = node;
    list->length[k] = length;
}

/* Gives each of `nodes` its candidates among them; a halt leaves some lists empty. With `surround`,
 * a list has a node in every direction that holds one, so that clusters stay connected.
 * False if out of memory. */
bool lehr_find_candidates(const lehr_space *space, const int32_t *nodes, int32_t count,
                          bool surround, lehr_halt halt, lehr_candidates *lists);

#endif
