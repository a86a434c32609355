/* A plan to build a graph up from its edges, two parts at a time, so that every part meets the rest
 * in few nodes. It merges all parts at the node where that leaves the fewest, which is the minimum
 * degree ordering (Tinney and Walker, 1967). */
#ifndef LEHR_CYCLE_ELIMINATION_H
#define LEHR_CYCLE_ELIMINATION_H

#include "models/tour/cycle/deduction.h"

#include <lehr/random.h>

enum { LEHR_WIDEST_PART = 14, LEHR_NO_PART = -1 };

/* A node that a part shares with the rest. */
typedef struct lehr_port {
    int32_t node;
    int32_t edges, forced; /* in the part: all that are not out, and those that are in */
} lehr_port;

typedef struct lehr_part {
    int32_t halves[2]; /* or LEHR_NO_PART, and its one edge */
    int32_t whole;     /* a later part that holds it, or itself */
    int32_t inner;     /* nodes that have all their edges in it */
    int32_t width;
    lehr_port ports[LEHR_WIDEST_PART];
} lehr_part;

typedef struct lehr_elimination {
    lehr_deduction *known;
    lehr_random random;
    lehr_part *parts; /* each after its halves; the first are those of the edges, by number */
    int32_t count;
    int32_t surveyed; /* nodes that have had a first look */
    int8_t *widths;   /* of the part that each node's merger would make */
    /* Nodes by that width. An entry is stale once the node's width has changed. */
    struct lehr_bucket {
        int32_t *nodes;
        size_t count, capacity;
    } buckets[LEHR_WIDEST_PART];
    bool complete;
} lehr_elimination;

/* For a deduction that has drawn all its consequences. False if out of memory; free it either way.
 */
bool lehr_elimination_init(lehr_elimination *self, lehr_deduction *known, lehr_random *random);
void lehr_elimination_free(lehr_elimination *self);

/* Plans a little more, until it is `complete`. It gives up on a graph that is too wide. */
lehr_finding lehr_elimination_step(lehr_elimination *self);

/* A node's place among a part's ports, or their number if it has none. */
static inline int lehr_port_of(const lehr_part *part, int32_t node) {
    int port = 0;
    while (port < part->width && part->ports[port].node != node)
        port++;
    return port;
}

#endif
