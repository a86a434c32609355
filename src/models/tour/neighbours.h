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

/* Gives each of `nodes` its candidates among them. Fill in the members down to `lists`, and zero
 * the rest. */
typedef struct lehr_neighbour_search {
    const lehr_space *space;
    const int32_t *nodes;
    int32_t count;
    bool surround; /* list a node in every direction that holds one, to keep clusters connected */
    lehr_helpers helpers;
    lehr_candidates *lists;

    int32_t done;
    struct lehr_tree *tree;     /* for points */
    struct lehr_row_entry *row; /* for a matrix */
} lehr_neighbour_search;

/* Does the whole search, but a halt leaves some lists empty for good. False if out of memory; free
 * the search either way. */
bool lehr_neighbours_find(lehr_neighbour_search *search, lehr_halt halt);

/* Or else it may be done bit by bit, on one thread. This fails as the one above does. */
bool lehr_neighbours_begin(lehr_neighbour_search *search);
/* Fills lists until a halt, after which it may be called again. False while any are left. */
bool lehr_neighbours_advance(lehr_neighbour_search *search, lehr_halt halt);
void lehr_neighbours_free(lehr_neighbour_search *search);

#endif
