#include "models/tour/cycle/elimination.h"

#include "support/memory.h"

#include <stdlib.h>

/* A merger's last part loses the node itself, so those before it may be one wider. */
enum { TOO_WIDE = LEHR_WIDEST_PART, ELIMINATED = -1 };
enum { PART_WORK = 20 };

static int32_t whole_of(lehr_elimination *self, int32_t part) {
    lehr_part *parts = self->parts;
    while (parts[part].whole != part)
        part = parts[part].whole = parts[parts[part].whole].whole;
    return part;
}

/* Adds a part's ports to a sum. False if they are too many. */
static bool add_ports(lehr_part *sum, const lehr_part *part) {
    for (const lehr_port *port = part->ports; port < part->ports + part->width; port++) {
        int at = lehr_port_of(sum, port->node);
        if (at == LEHR_WIDEST_PART)
            return false;
        if (at == sum->width)
            sum->ports[sum->width++] = (lehr_port){.node = port->node};
        sum->ports[at].edges += port->edges;
        sum->ports[at].forced += port->forced;
    }
    return true;
}

/* Lists the node's width anew. False if out of memory. */
static bool survey(lehr_elimination *self, int32_t a) {
    lehr_deduction *known = self->known;
    lehr_part sum = {0};
    bool fits = true;
    for (size_t i = known->graph->first[a]; fits && i < known->graph->first[a + 1]; i++) {
        known->work++;
        if (known->values[known->edge_at[i]] == LEHR_EDGE_OUT)
            continue;
        fits = add_ports(&sum, &self->parts[whole_of(self, known->edge_at[i])]);
        known->work += PART_WORK;
    }
    int8_t width = (int8_t)(fits ? sum.width - 1 : TOO_WIDE);
    if (width == self->widths[a])
        return true;
    self->widths[a] = width;
    if (!fits)
        return true;
    struct lehr_bucket *bucket = &self->buckets[width];
    if (!LEHR_RESERVE(bucket->nodes, bucket->capacity, bucket->count + 1))
        return false;
    bucket->nodes[bucket->count++] = a;
    return true;
}

/* One of the narrowest nodes at random, or LEHR_NO_NODE. */
static int32_t take_narrowest(lehr_elimination *self) {
    for (int width = 0; width < TOO_WIDE; width++)
        for (struct lehr_bucket *bucket = &self->buckets[width]; bucket->count > 0;) {
            int32_t *entry =
                &bucket->nodes[lehr_random_below(&self->random, (uint32_t)bucket->count)];
            int32_t a = *entry;
            *entry = bucket->nodes[--bucket->count];
            if (self->widths[a] == width)
                return a;
        }
    return LEHR_NO_NODE;
}

static int32_t merge(lehr_elimination *self, int32_t first, int32_t second) {
    int32_t number = self->count++;
    lehr_part *parts = self->parts, sum = parts[first], *made = &parts[number];
    add_ports(&sum, &parts[second]);
    *made = (lehr_part){
        .halves = {first, second}, .whole = number, .inner = sum.inner + parts[second].inner};
    for (const lehr_port *port = sum.ports; port < sum.ports + sum.width; port++) {
        if (port->edges < self->known->nodes[port->node].left) {
            made->ports[made->width++] = *port;
        } else {
            made->inner++;
            self->widths[port->node] = ELIMINATED;
        }
    }
    parts[first].whole = parts[second].whole = number;
    return number;
}

/* The narrowest part at a node but `other`, or LEHR_NO_PART. */
static int32_t narrowest_part(lehr_elimination *self, int32_t a, int32_t other) {
    lehr_deduction *known = self->known;
    int32_t best = LEHR_NO_PART;
    for (size_t i = known->graph->first[a]; i < known->graph->first[a + 1]; i++) {
        int32_t part = whole_of(self, known->edge_at[i]);
        known->work++;
        if (known->values[known->edge_at[i]] != LEHR_EDGE_OUT && part != other &&
            (best == LEHR_NO_PART || self->parts[part].width < self->parts[best].width))
            best = part;
    }
    return best;
}

lehr_finding lehr_elimination_step(lehr_elimination *self) {
    int32_t size = self->known->graph->size;
    if (self->surveyed < size)
        return survey(self, self->surveyed++) ? LEHR_SEARCHING : LEHR_NO_MEMORY;
    int32_t a = take_narrowest(self);
    if (a == LEHR_NO_NODE)
        return LEHR_GAVE_UP;
    while (self->widths[a] != ELIMINATED) {
        int32_t first = narrowest_part(self, a, LEHR_NO_PART);
        merge(self, first, narrowest_part(self, a, first));
    }
    const lehr_part *made = &self->parts[self->count - 1];
    if (made->width == 0 && made->inner < size)
        return LEHR_NO_CYCLE;
    self->complete = made->width == 0;
    for (int port = 0; port < made->width; port++)
        if (!survey(self, made->ports[port].node))
            return LEHR_NO_MEMORY;
    return LEHR_SEARCHING;
}

bool lehr_elimination_init(lehr_elimination *self, lehr_deduction *known, lehr_random *random) {
    *self = (lehr_elimination){.known = known, .random = *random, .count = known->edge_count};
    self->parts = lehr_alloc_raw(2 * (size_t)known->edge_count, sizeof *self->parts);
    self->widths = lehr_alloc((size_t)known->graph->size, sizeof *self->widths);
    for (int32_t edge = 0; self->parts && edge < known->edge_count; edge++) {
        const int32_t *ends = known->edges[edge].ends;
        bool forced = known->values[edge] == LEHR_EDGE_IN;
        self->parts[edge] = (lehr_part){.halves = {LEHR_NO_PART, edge},
                                        .whole = edge,
                                        .width = 2,
                                        .ports = {{ends[0], 1, forced}, {ends[1], 1, forced}}};
    }
    return self->parts && self->widths;
}

void lehr_elimination_free(lehr_elimination *self) {
    for (int width = 0; width < TOO_WIDE; width++)
        free(self->buckets[width].nodes);
    free(self->parts);
    free(self->widths);
}
