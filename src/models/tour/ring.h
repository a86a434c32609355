/* A tour as a two-level list (Fredman, Johnson, McGeoch and Ostheimer, 1995): it behaves exactly
 * as a circular array would, but reverses a path in time of the order of the root of its size. */
#ifndef LEHR_MODELS_TOUR_RING_H
#define LEHR_MODELS_TOUR_RING_H

#include "models/tour/links.h"

typedef struct lehr_ring_node {
    lehr_links links; /* to[0] leads up the segment's indices, and to[1] down */
    uint32_t index;   /* consecutive within a segment, and free to wrap */
    int32_t segment;
} lehr_ring_node;

typedef struct lehr_segment {
    uint32_t reversed; /* 0, or all ones if the tour runs down the indices */
    uint32_t origin;   /* a node's rank is origin + (index ^ reversed), less the size if past it */
    int32_t start, size; /* the rank of its first node, and how many it has */
    int32_t slot;        /* its place in the ring's order */
} lehr_segment;

typedef struct lehr_ring {
    int32_t size, segment_count;
    lehr_ring_node *nodes;
    lehr_segment *segments;
    int32_t *order; /* the segments, round the tour */
} lehr_ring;

/* False if out of memory; free the ring either way. */
bool lehr_ring_init(lehr_ring *ring, int32_t size);
void lehr_ring_free(lehr_ring *ring);

/* Takes a tour, in which `first` gets rank 0 and its neighbour `second` rank 1. */
void lehr_ring_load(lehr_ring *ring, const lehr_links *tour, int32_t first, int32_t second);
void lehr_ring_store(const lehr_ring *ring, lehr_links *tour);

/* The 2-opt move: edges ab and cd become ac and bd. In one direction round the tour, b must follow
 * a and d follow c. Afterwards either direction may be the forward one. */
void lehr_ring_flip(lehr_ring *ring, int32_t a, int32_t b, int32_t c, int32_t d);

/* Which of a node's links leads forwards. */
static inline int lehr_ring_ahead(const lehr_ring *ring, int32_t a) {
    return (int)(ring->segments[ring->nodes[a].segment].reversed & 1);
}

static inline int32_t lehr_ring_step(const lehr_ring *ring, int32_t a, bool backwards) {
    return ring->nodes[a].links.to[lehr_ring_ahead(ring, a) ^ backwards];
}

static inline int32_t lehr_ring_next(const lehr_ring *ring, int32_t a) {
    return lehr_ring_step(ring, a, false);
}

/* A node's place in the tour, from 0. */
static inline int32_t lehr_ring_rank(const lehr_ring *ring, int32_t a) {
    const lehr_segment *segment = &ring->segments[ring->nodes[a].segment];
    int32_t rank = (int32_t)(segment->origin + (ring->nodes[a].index ^ segment->reversed));
    return rank >= ring->size ? rank - ring->size : rank;
}

/* How many steps in the given direction lead from the node of rank `from` to node a. */
static inline int32_t lehr_ring_span(const lehr_ring *ring, int32_t from, int32_t a,
                                     bool backwards) {
    int32_t span = lehr_ring_rank(ring, a) - from;
    span = backwards ? -span : span;
    return span < 0 ? span + ring->size : span;
}

#endif
