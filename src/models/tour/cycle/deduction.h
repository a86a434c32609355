/* Which edges a Hamiltonian cycle must use or avoid, given some choices. Three rules apply:
 *
 *   full     a node with two edges in the cycle has no others
 *   starved  a node with only two edges left needs both
 *   short    the edge between the ends of a path stays out, unless the path holds every node
 *
 * Paths are contracted as they grow, so that each end knows the other. */
#ifndef LEHR_CYCLE_DEDUCTION_H
#define LEHR_CYCLE_DEDUCTION_H

#include "models/tour/links.h"
#include "models/tour/space.h"

typedef enum lehr_edge_value { LEHR_EDGE_IN, LEHR_EDGE_OUT, LEHR_EDGE_OPEN } lehr_edge_value;

/* Where a search stands. */
typedef enum lehr_finding {
    LEHR_SEARCHING,
    LEHR_CYCLE_FOUND,
    LEHR_NO_CYCLE,
    LEHR_GAVE_UP,
    LEHR_NO_MEMORY,
} lehr_finding;

typedef struct lehr_reason {
    enum { LEHR_CHOSEN, LEHR_FULL, LEHR_STARVED, LEHR_SHORT, LEHR_LEARNT } rule;
    int32_t at; /* the node, or the learnt clause */
} lehr_reason;

typedef struct lehr_cycle_edge {
    int32_t ends[2];
    int32_t position, level; /* on the trail; and the choices before it */
    lehr_reason reason;
} lehr_cycle_edge;

/* It reflects the edges whose consequences have been drawn. */
typedef struct lehr_cycle_node {
    int32_t degree, edges[2]; /* in the cycle */
    int32_t left;             /* edges that are not out */
    int32_t far_end;          /* of its path, when it last ended one */
    bool marked;
} lehr_cycle_node;

typedef struct lehr_deduction {
    const lehr_space *graph;
    int32_t edge_count;
    int32_t *edge_at; /* for each of the graph's `adjacent` */
    lehr_cycle_edge *edges;
    uint8_t *values;
    lehr_cycle_node *nodes;

    int32_t *trail;        /* edges, in the order in which they got their values */
    int32_t given, drawn;  /* its length; and how much of it has had its consequences drawn */
    int32_t level, joined; /* choices so far; and drawn edges that are in */
    int32_t clash;         /* after a contradiction, the edge that needs both values */
    lehr_reason clash_reason;
    uint64_t work; /* in looks at an edge, by this and by the searches that build on it */
} lehr_deduction;

/* For a graph of four nodes or more, with `fixed` edges or NULL. LEHR_NO_CYCLE if its degrees
 * contradict them. Free it whatever the finding. */
lehr_finding lehr_deduction_init(lehr_deduction *self, const lehr_space *graph,
                                 const lehr_links *fixed);
void lehr_deduction_free(lehr_deduction *self);

/* Both return false at a contradiction. The second draws the consequences of the trail's next. */
bool lehr_imply(lehr_deduction *self, int32_t edge, lehr_edge_value value, lehr_reason reason);
bool lehr_deduce(lehr_deduction *self);

/* Reopens the trail's last edge. */
void lehr_retract(lehr_deduction *self);

/* Lists the edges, all among the trail's first `before`, whose values made one of the three rules
 * decide this edge. Returns their number. */
int32_t lehr_explain(lehr_deduction *self, int32_t edge, lehr_reason reason, int32_t before,
                     int32_t *causes);

static inline int32_t lehr_other_end(const lehr_deduction *self, int32_t edge, int32_t node) {
    return self->edges[edge].ends[0] ^ self->edges[edge].ends[1] ^ node;
}

#endif
