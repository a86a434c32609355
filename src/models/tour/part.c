/* One region of a large tour, cut out as a problem of its own. */
#include "models/tour/parts.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

/* Where the tour enters or leaves the region. Twice the node's rank, and one more if it leaves. */
typedef struct port {
    int32_t order, node;
} port;

static int compare_ports(const void *a, const void *b) {
    return ((const port *)a)->order - ((const port *)b)->order;
}

/* A node's number in the part, or LEHR_NO_NODE. */
static int32_t own_number(const lehr_part *part, const int32_t *place, int32_t begin, int32_t a) {
    int32_t own = place[a] - begin;
    return own >= 0 && own < part->size ? own : LEHR_NO_NODE;
}

static void copy_nodes(lehr_part *part, const lehr_map *whole, const int32_t *place,
                       int32_t begin) {
    lehr_map *map = &part->map;
    size_t width = map->space.dimensions;
    for (int32_t i = 0; i < part->size; i++) {
        int32_t a = part->nodes[i];
        memcpy(map->space.points + i * width, whole->space.points + a * width,
               width * sizeof(double));
        lehr_candidates *list = &map->near[i];
        lehr_candidates_clear(list, i);
        for (int k = 0, kept = 0; k < LEHR_CANDIDATES; k++) {
            int32_t own = own_number(part, place, begin, whole->near[a].node[k]);
            if (own == LEHR_NO_NODE)
                continue;
            list->node[kept] = own;
            list->length[kept++] = whole->near[a].length[k];
        }
    }
}

/* Links the nodes in the whole tour's order, backwards by to[0] and forwards by to[1]. */
static void link_nodes(lehr_part *part, const lehr_tour_chain *whole, const int32_t *place,
                       int32_t begin, port *ports) {
    lehr_links *tour = part->chain->donor, *fixed = part->map.fixed;
    int32_t count = 0;
    for (int32_t i = 0; i < part->size; i++)
        for (int side = 0; side < 2; side++) {
            int32_t a = part->nodes[i], b = lehr_ring_step(&whole->ring, a, !side);
            int32_t own = own_number(part, place, begin, b);
            tour[i].to[side] = own;
            fixed[i].to[side] = lehr_fixed(whole->map, a, b) ? own : LEHR_NO_NODE;
            part->beyond[i].to[side] = b;
            if (own == LEHR_NO_NODE)
                ports[count++] = (port){2 * lehr_ring_rank(&whole->ring, a) + side, i};
        }
    qsort(ports, count, sizeof *ports, compare_ports);
    for (int32_t k = 0; k < count; k++) {
        if (ports[k].order % 2 == 0)
            continue;
        int32_t from = ports[k].node, to = ports[(k + 1) % count].node;
        tour[from].to[1] = fixed[from].to[1] = to;
        tour[to].to[0] = fixed[to].to[0] = from;
    }
}

bool lehr_part_open(lehr_part *part, const lehr_tour_chain *whole, const int32_t *place,
                    int32_t begin) {
    int32_t size = part->size;
    lehr_map *map = &part->map;
    *map = (lehr_map){.problem = whole->map->problem,
                      .setup = whole->map->setup,
                      .space = whole->map->space,
                      .spacing = whole->map->spacing};
    map->space.size = size;
    map->space.has_hub = false;
    map->space.potential = NULL; /* only a hub has one */
    map->space.points = lehr_alloc(size, map->space.dimensions * sizeof(double));
    map->fixed = lehr_alloc(size, sizeof *map->fixed);
    map->near = lehr_alloc(size, sizeof *map->near);
    part->beyond = lehr_alloc(size, sizeof *part->beyond);
    part->chain = lehr_tour_chain_new(map, 0, 1);
    port *ports = malloc(2 * (size_t)size * sizeof *ports);
    bool sound =
        map->space.points && map->fixed && map->near && part->beyond && part->chain && ports;
    if (sound) {
        copy_nodes(part, whole->map, place, begin);
        link_nodes(part, whole, place, begin, ports);
        lehr_tour_chain_put(part->chain, 0, part->chain->donor, (lehr_score){0});
        for (int32_t i = 0; i < size; i++)
            if (whole->queued[part->nodes[i]])
                lehr_enqueue(part->chain, i);
        part->chain->descending = part->chain->waiting > 0;
    }
    free(ports);
    return sound;
}

void lehr_part_store(const lehr_part *part, lehr_links *tour) {
    for (int32_t i = 0; i < part->size; i++)
        for (int side = 0; side < 2; side++) {
            int32_t own = part->chain->ring.nodes[i].links.to[side];
            lehr_links fixed = part->map.fixed[i];
            tour[part->nodes[i]].to[side] =
                lehr_linked(fixed, own) ? part->beyond[i].to[fixed.to[1] == own] : part->nodes[own];
        }
}

void lehr_part_close(lehr_part *part) {
    if (part->chain)
        lehr_tour_chain_free(part->chain);
    free(part->map.space.points);
    free(part->map.fixed);
    free(part->map.near);
    free(part->beyond);
    *part = (lehr_part){0};
}
