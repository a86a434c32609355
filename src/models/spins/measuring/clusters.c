#include "models/spins/measuring/clusters.h"

#include "support/memory.h"

#include <stdlib.h>

struct lehr_cluster_edge {
    int32_t place;
    uint32_t slot;
};

bool lehr_cluster_graph_init(lehr_cluster_graph *graph, const lehr_plane_layout *layout) {
    *graph = (lehr_cluster_graph){.layout = layout};
    graph->first = lehr_alloc((size_t)layout->places + 2, sizeof *graph->first);
    graph->edges = lehr_alloc(2 * layout->slots, sizeof *graph->edges);
    if (!graph->first || !graph->edges)
        return false;
    /* Counted two places on, so that filling leaves each row's start in `first`. */
    size_t *ends = graph->first + 2, *next = graph->first + 1;
    for (size_t slot = 0; slot < layout->slots; slot++) {
        bool padding = layout->from[slot] == layout->to[slot];
        ends[layout->from[slot]] += !padding;
        ends[layout->to[slot]] += !padding;
    }
    for (int32_t place = 1; place < layout->places; place++)
        ends[place] += ends[place - 1];
    for (size_t slot = 0; slot < layout->slots; slot++) {
        int32_t from = layout->from[slot], to = layout->to[slot];
        if (from == to)
            continue;
        graph->edges[next[from]++] = (struct lehr_cluster_edge){to, (uint32_t)slot};
        graph->edges[next[to]++] = (struct lehr_cluster_edge){from, (uint32_t)slot};
    }
    return true;
}

void lehr_cluster_graph_free(lehr_cluster_graph *graph) {
    free(graph->first);
    free(graph->edges);
}

bool lehr_flood_init(lehr_flood *flood, const lehr_plane_layout *layout) {
    size_t places = (size_t)layout->places;
    flood->last = UINT32_MAX >> __builtin_clz((uint32_t)places);
    flood->reached = lehr_alloc(places, sizeof *flood->reached);
    flood->queue = lehr_alloc((size_t)flood->last + 1, sizeof *flood->queue);
    flood->queued = lehr_alloc(places, sizeof *flood->queued);
    return flood->reached && flood->queue && flood->queued;
}

void lehr_flood_free(lehr_flood *flood) {
    free(flood->reached);
    free(flood->queue);
    free(flood->queued);
}

/* Gives every place joined to `root` the spin that keeps the edges to it whole. */
static bool satisfy_from(const lehr_cluster_graph *graph, lehr_flood *flood, int32_t root) {
    uint32_t count = 0;
    flood->queue[count++] = root;
    flood->queued[root] = true;
    while (count > 0) {
        int32_t place = flood->queue[--count];
        for (size_t e = graph->first[place]; e < graph->first[place + 1]; e++) {
            struct lehr_cluster_edge edge = graph->edges[e];
            uint64_t spin = flood->reached[place] ^ graph->layout->signs[edge.slot];
            if (!flood->queued[edge.place]) {
                flood->queued[edge.place] = true;
                flood->reached[edge.place] = spin;
                flood->queue[count++] = edge.place;
            } else if (flood->reached[edge.place] != spin) {
                return false;
            }
        }
    }
    return true;
}

bool lehr_is_unfrustrated(const lehr_cluster_graph *graph, lehr_flood *flood) {
    bool whole = true;
    for (int32_t place = 0; place < graph->layout->places && whole; place++)
        whole = flood->queued[place] || satisfy_from(graph, flood, place);
    return whole;
}

/* Breadth first, so that most lanes arrive at a place while it waits in the queue. No branch
 * depends on a bond, which would be mispredicted. */
static void spread(const lehr_cluster_graph *graph, lehr_flood flood, const uint64_t *bonds,
                   int32_t seed) {
    const size_t *first = graph->first;
    const struct lehr_cluster_edge *edges = graph->edges;
    uint32_t head = 0, tail = 0;
    flood.reached[seed] = UINT64_MAX;
    flood.queue[tail++] = seed;
    while (head != tail) {
        int32_t place = flood.queue[head++ & flood.last];
        uint64_t lanes = flood.reached[place];
        flood.queued[place] = false;
        for (size_t e = first[place], end = first[place + 1]; e < end; e++) {
            struct lehr_cluster_edge edge = edges[e];
            uint64_t before = flood.reached[edge.place],
                     after = before | (lanes & bonds[edge.slot]);
            uint8_t waiting = flood.queued[edge.place], due = waiting | (after != before);
            flood.reached[edge.place] = after;
            flood.queued[edge.place] = due;
            flood.queue[tail & flood.last] = edge.place;
            tail += due - waiting;
        }
    }
}

void lehr_flip_clusters(const lehr_cluster_graph *graph, lehr_flood *flood, const uint64_t *bonds,
                        int32_t seed, uint64_t *spins) {
    const lehr_plane_layout *layout = graph->layout;
    int32_t ghost = layout->place_of[layout->graph->sites], places = layout->places;
    flood->queued[ghost] = true; /* lanes that reach it need go no further */
    spread(graph, *flood, bonds, layout->place_of[seed]);
    uint64_t free_lanes = ~flood->reached[ghost];
    for (int32_t place = 0; place < places; place++) {
        spins[place] ^= flood->reached[place] & free_lanes;
        flood->reached[place] = 0;
    }
}
