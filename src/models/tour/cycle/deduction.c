#include "models/tour/cycle/deduction.h"

#include "support/memory.h"

#include <stdlib.h>

/* The work of giving an edge a value, and of taking it back. */
enum { VALUE_WORK = 8 };

bool lehr_imply(lehr_deduction *self, int32_t edge, lehr_edge_value value, lehr_reason reason) {
    if (self->values[edge] == value)
        return true;
    if (self->values[edge] != LEHR_EDGE_OPEN) {
        self->clash = edge;
        self->clash_reason = reason;
        return false;
    }
    self->values[edge] = (uint8_t)value;
    self->edges[edge].position = self->given;
    self->edges[edge].level = self->level;
    self->edges[edge].reason = reason;
    self->trail[self->given++] = edge;
    self->work += VALUE_WORK;
    return true;
}

/* The edges at a node. */
typedef struct star {
    const int32_t *first, *end;
} star;

static star star_of(lehr_deduction *self, int32_t a) {
    const size_t *first = self->graph->first;
    self->work += first[a + 1] - first[a];
    return (star){self->edge_at + first[a], self->edge_at + first[a + 1]};
}

static bool was_out(const lehr_deduction *self, int32_t edge, int32_t before) {
    return self->values[edge] == LEHR_EDGE_OUT && self->edges[edge].position < before;
}

/* ---- The rules. ---- */

static bool apply_full(lehr_deduction *self, int32_t a) {
    const lehr_cycle_node *node = &self->nodes[a];
    if (node->degree < 2)
        return true;
    for (star at = star_of(self, a); at.first < at.end; at.first++)
        if (*at.first != node->edges[0] && *at.first != node->edges[1] &&
            !lehr_imply(self, *at.first, LEHR_EDGE_OUT, (lehr_reason){LEHR_FULL, a}))
            return false;
    return true;
}

static bool apply_starved(lehr_deduction *self, int32_t a) {
    if (self->nodes[a].left > 2 || self->nodes[a].degree == 2)
        return true;
    for (star at = star_of(self, a); at.first < at.end; at.first++)
        if (!was_out(self, *at.first, self->drawn) &&
            !lehr_imply(self, *at.first, LEHR_EDGE_IN, (lehr_reason){LEHR_STARVED, a}))
            return false;
    return true;
}

static bool apply_short(lehr_deduction *self, int32_t a, int32_t b) {
    const lehr_space *graph = self->graph;
    if (self->joined >= graph->size - 1)
        return true;
    size_t at = graph->first[a], end = graph->first[a + 1];
    while (at < end && graph->adjacent[at] < b)
        at++;
    self->work += at - graph->first[a];
    if (at == end || graph->adjacent[at] != b || self->edge_at[at] == self->nodes[a].edges[0])
        return true;
    return lehr_imply(self, self->edge_at[at], LEHR_EDGE_OUT, (lehr_reason){LEHR_SHORT, a});
}

static bool join(lehr_deduction *self, int32_t edge) {
    const int32_t *ends = self->edges[edge].ends;
    int32_t far[2];
    for (int side = 0; side < 2; side++) {
        lehr_cycle_node *node = &self->nodes[ends[side]];
        far[side] = node->far_end;
        node->edges[node->degree++] = edge;
    }
    self->nodes[far[0]].far_end = far[1];
    self->nodes[far[1]].far_end = far[0];
    self->joined++;
    return apply_full(self, ends[0]) && apply_full(self, ends[1]) &&
           apply_short(self, far[0], far[1]);
}

bool lehr_deduce(lehr_deduction *self) {
    int32_t edge = self->trail[self->drawn++];
    if (self->values[edge] == LEHR_EDGE_IN)
        return join(self, edge);
    const int32_t *ends = self->edges[edge].ends;
    self->nodes[ends[0]].left--;
    self->nodes[ends[1]].left--;
    return apply_starved(self, ends[0]) && apply_starved(self, ends[1]);
}

void lehr_retract(lehr_deduction *self) {
    int32_t edge = self->trail[--self->given];
    bool in = self->values[edge] == LEHR_EDGE_IN;
    self->values[edge] = LEHR_EDGE_OPEN;
    if (self->drawn <= self->given)
        return;
    self->drawn--;
    self->joined -= in;
    for (int side = 0; side < 2; side++) {
        int32_t a = self->edges[edge].ends[side];
        lehr_cycle_node *node = &self->nodes[a];
        if (!in)
            node->left++;
        else if (--node->degree == 0)
            node->far_end = a;
        else
            self->nodes[node->far_end].far_end = a;
    }
}

/* ---- Explanations. ---- */

/* A walk along a path: the node that it has reached, and the edge by which. */
typedef struct walk {
    int32_t at, by;
} walk;

static walk set_out(const lehr_deduction *self, int32_t from) {
    int32_t edge = self->nodes[from].edges[0];
    return (walk){lehr_other_end(self, edge, from), edge};
}

static walk go_on(const lehr_deduction *self, walk way) {
    const int32_t *edges = self->nodes[way.at].edges;
    int32_t edge = edges[0] ^ edges[1] ^ way.by;
    return (walk){lehr_other_end(self, edge, way.at), edge};
}

static void mark_path(lehr_deduction *self, int32_t from, int32_t to, bool marked) {
    self->nodes[from].marked = self->nodes[to].marked = marked;
    for (walk way = set_out(self, from); way.at != to; way = go_on(self, way))
        self->nodes[way.at].marked = marked;
}

/* The path's inner nodes have no way out but by its ends. That cut holds for every order of them,
 * so it teaches more than the path's own edges would. */
static int32_t explain_short(lehr_deduction *self, int32_t from, int32_t to, int32_t *causes) {
    int32_t count = 0;
    mark_path(self, from, to, true);
    for (walk way = set_out(self, from); way.at != to; way = go_on(self, way)) {
        self->work += VALUE_WORK;
        for (star at = star_of(self, way.at); at.first < at.end; at.first++)
            if (!self->nodes[lehr_other_end(self, *at.first, way.at)].marked)
                causes[count++] = *at.first;
    }
    mark_path(self, from, to, false);
    return count;
}

int32_t lehr_explain(lehr_deduction *self, int32_t edge, lehr_reason reason, int32_t before,
                     int32_t *causes) {
    int32_t count = 0;
    if (reason.rule == LEHR_SHORT)
        return explain_short(self, reason.at, lehr_other_end(self, edge, reason.at), causes);
    if (reason.rule == LEHR_FULL) {
        for (; count < 2; count++)
            causes[count] = self->nodes[reason.at].edges[count];
        return count;
    }
    for (star at = star_of(self, reason.at); at.first < at.end; at.first++)
        if (*at.first != edge && was_out(self, *at.first, before))
            causes[count++] = *at.first;
    return count;
}

/* ---- Making. ---- */

/* Neighbours ascend, so a node's edges to lower nodes are numbered in the order of its list. */
static void number_edges(lehr_deduction *self) {
    const lehr_space *graph = self->graph;
    int32_t edge = 0;
    for (int32_t a = 0; a < graph->size; a++) {
        self->nodes[a].far_end = a;
        for (size_t i = graph->first[a] + self->nodes[a].left; i < graph->first[a + 1]; i++) {
            int32_t b = graph->adjacent[i];
            self->edge_at[i] = self->edge_at[graph->first[b] + self->nodes[b].left++] = edge;
            self->nodes[a].left++;
            self->values[edge] = LEHR_EDGE_OPEN;
            self->edges[edge++] = (lehr_cycle_edge){.ends = {a, b}};
        }
    }
}

lehr_finding lehr_deduction_init(lehr_deduction *self, const lehr_space *graph,
                                 const lehr_links *fixed) {
    size_t edges = graph->first[graph->size] / 2;
    *self = (lehr_deduction){.graph = graph, .edge_count = (int32_t)edges};
    self->edge_at = lehr_alloc_raw(2 * edges, sizeof *self->edge_at);
    self->edges = lehr_alloc_raw(edges, sizeof *self->edges);
    self->values = lehr_alloc_raw(edges, sizeof *self->values);
    self->trail = lehr_alloc_raw(edges, sizeof *self->trail);
    self->nodes = lehr_alloc((size_t)graph->size, sizeof *self->nodes);
    if (!self->edge_at || !self->edges || !self->values || !self->trail || !self->nodes)
        return LEHR_NO_MEMORY;
    number_edges(self);
    for (int32_t edge = 0; fixed && edge < self->edge_count; edge++)
        if (lehr_linked(fixed[self->edges[edge].ends[0]], self->edges[edge].ends[1]))
            lehr_imply(self, edge, LEHR_EDGE_IN, (lehr_reason){LEHR_CHOSEN, 0});
    for (int32_t a = 0; a < graph->size; a++)
        if (self->nodes[a].left < 2 || !apply_starved(self, a))
            return LEHR_NO_CYCLE;
    return LEHR_SEARCHING;
}

void lehr_deduction_free(lehr_deduction *self) {
    free(self->edge_at);
    free(self->edges);
    free(self->values);
    free(self->trail);
    free(self->nodes);
    *self = (lehr_deduction){0};
}
