/* Lays a graph out for the lane kernel: each site's arithmetic, and the order of visits. */
#include "models/spins/lanes.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

/* Sites are sorted only within blocks, which keeps the locality of the user's numbering. */
enum { BLOCK_BITS = 12, BLOCK = 1 << BLOCK_BITS };

typedef struct builder {
    lehr_lane_layout *layout;
    size_t edge_count, group_capacity;
    int coarsest; /* the binary exponent of the last level's unit */
} builder;

static double site_magnitude(const lehr_graph *graph, int32_t site) {
    double sum = 0;
    for (size_t e = graph->first[site]; e < graph->first[site + 1]; e++)
        sum += fabs(graph->weight[e]);
    return sum;
}

/* The exponent of a unit in which the cost and its error together fit a word. Rounding adds to each
 * at most half a unit per edge, and at most the magnitude itself. */
static int unit_exponent(double magnitude, size_t degree) {
    double room = degree < 21844 ? 32765 - (double)degree : 10921;
    return magnitude > 0 ? ilogb(magnitude / room) + 1 : INT16_MIN;
}

/* Sorts by arithmetic, then degree, and then takes even sites before odd ones: in a lattice that
 * keeps a site from waiting on the flip before it. */
static uint64_t sort_key(const builder *build, int32_t site) {
    const lehr_graph *graph = build->layout->graph;
    double magnitude = site_magnitude(graph, site);
    size_t degree = lehr_degree(graph, site);
    uint64_t level = 0, words = !graph->integral || magnitude > INT8_MAX;
    if (!graph->integral || magnitude > INT16_MAX) {
        int below = build->coarsest - unit_exponent(magnitude, degree);
        level = below < LEHR_LEVELS - 1 ? (uint64_t)(LEHR_LEVELS - 1 - below) : 1;
    }
    uint64_t local = (uint64_t)site % BLOCK;
    return ((level << 1 | words) << 32 | degree) << BLOCK_BITS | (local & 1) << (BLOCK_BITS - 1) |
           local >> 1;
}

static int32_t site_in_block(uint64_t key) {
    return (int32_t)(key % (BLOCK / 2) * 2 + key % BLOCK / (BLOCK / 2));
}

static int compare_keys(const void *a, const void *b) {
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static bool start_group(builder *build, uint64_t key, int32_t position) {
    lehr_lane_layout *layout = build->layout;
    if (!LEHR_RESERVE(layout->groups, build->group_capacity, layout->group_count + 1))
        return false;
    key >>= BLOCK_BITS;
    int level = (int)(key >> 33);
    layout->groups[layout->group_count++] = (lehr_lane_group){
        .first_edge = build->edge_count,
        .position = position,
        .degree = (int32_t)(key & INT32_MAX),
        .level = (uint8_t)level,
        .bytes = !(key >> 32 & 1),
    };
    layout->levels[level].unit = level ? ldexp(1, build->coarsest - (LEHR_LEVELS - 1 - level)) : 1;
    return true;
}

static uint32_t repeated(int32_t value, bool bytes) {
    return bytes ? (uint8_t)value * 0x01010101U : (uint16_t)value * 0x00010001U;
}

static void add_site(builder *build, int32_t site) {
    lehr_lane_layout *layout = build->layout;
    const lehr_graph *graph = layout->graph;
    lehr_lane_group *group = &layout->groups[layout->group_count - 1];
    lehr_level *level = &layout->levels[group->level];
    uint32_t stride = (uint32_t)layout->kernel->site_bytes / 8;
    double factor = copysign(1 / level->unit, graph->scale), error = 0;
    int32_t total = 0;
    lehr_lane_edge *header = &layout->edges[build->edge_count++];
    for (size_t e = graph->first[site]; e < graph->first[site + 1]; e++) {
        double exact = factor * graph->weight[e], rounded = lehr_nearest_whole(exact);
        error += fabs(exact - rounded);
        total += (int32_t)rounded;
        layout->edges[build->edge_count++] = (lehr_lane_edge){
            (uint32_t)graph->neighbour[e] * stride, repeated(2 * (int32_t)rounded, group->bytes)};
    }
    *header = (lehr_lane_edge){(uint32_t)site * stride, repeated(-total, group->bytes)};
    group->count++;
    if (group->level && level->error <= error)
        level->error = (int)error + 1;
}

static bool add_block(builder *build, int32_t first, int32_t count, uint64_t *keys) {
    bool sorted = true;
    int32_t listed = 0;
    for (int32_t parity = 0; parity < 2; parity++)
        for (int32_t i = parity; i < count; i += 2, listed++) {
            keys[listed] = sort_key(build, first + i);
            sorted &= listed == 0 || keys[listed - 1] < keys[listed];
        }
    if (!sorted)
        qsort(keys, (size_t)count, sizeof *keys, compare_keys);
    for (int32_t k = 0; k < count; k++) {
        bool alike = k > 0 && keys[k] >> BLOCK_BITS == keys[k - 1] >> BLOCK_BITS;
        if (!alike && !start_group(build, keys[k], first + k))
            return false;
        add_site(build, first + site_in_block(keys[k]));
    }
    return true;
}

lehr_lane_layout *lehr_lane_layout_new(const lehr_graph *graph, const lehr_lane_kernel *kernel,
                                       lehr_halt halt) {
    lehr_lane_layout *layout = malloc(sizeof *layout);
    if (!layout)
        return NULL;
    *layout = (lehr_lane_layout){.graph = graph, .kernel = kernel};
    layout->edges =
        calloc(graph->first[graph->sites] + (size_t)graph->sites, sizeof *layout->edges);
    uint64_t *keys = malloc(BLOCK * sizeof *keys);
    bool sound = layout->edges && keys;

    size_t most = 0;
    for (int32_t i = 0; i < graph->sites; i++)
        most = lehr_degree(graph, i) > most ? lehr_degree(graph, i) : most;
    builder build = {layout, .coarsest = unit_exponent(graph->heaviest * (double)most, most)};
    for (int32_t first = 0; sound && first < graph->sites; first += BLOCK) {
        int32_t count = graph->sites - first < BLOCK ? graph->sites - first : BLOCK;
        sound = !(first > 0 && lehr_halted(halt)) && add_block(&build, first, count, keys);
    }
    free(keys);
    if (sound)
        return layout;
    lehr_lane_layout_free(layout);
    return NULL;
}

void lehr_lane_layout_free(void *opaque) {
    lehr_lane_layout *layout = opaque;
    free(layout->edges);
    free(layout->groups);
    free(layout);
}
