/* Lays a graph out for the lane kernel: each site's arithmetic, and the order of visits. */
#include "models/spins/lanes.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

/* Sites are sorted only within blocks, which keeps the locality of the user's numbering. */
enum { BLOCK_BITS = 12, BLOCK = 1 << BLOCK_BITS };

/* Where threads must share a small graph, blocks shrink until each thread has a few. */
enum { SMALLEST_BLOCK = 256, BLOCKS_A_THREAD = 4 };

/* A graph of fewer blocks is swept whole. Half a block repays a part's own random streams, and to
 * meet at the end of a phase costs as much as visiting some sites, and some more for each thread.
 */
enum { LEAST_DIVIDED_BLOCKS = 16, MEETING_SITES = 300, SITES_A_THREAD = 20 };
static const double LEAST_EFFICIENCY = 0.8;
/* In a tangled graph, over this share of the edges span more than this share of the sites. Each
 * thread must fetch all that the others wrote, which leaves little gain beyond a few. A still
 * larger graph waits for memory on any number of threads. */
static const double TANGLED_EDGES = 0.25, LONG_SPAN = 1.0 / 16;
enum { MOST_TANGLED_SITES = 1 << 21, MOST_TANGLED_THREADS = 8 };

typedef struct builder {
    lehr_lane_layout *layout;
    uint8_t *phase; /* of each site */
    int phases;
    int32_t block; /* sites, at most BLOCK */
    int32_t position;
    size_t edge_count, group_capacity, part_capacity;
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
    uint64_t local = (uint64_t)(site % build->block);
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

/* Adds those of a block's sites that are in this phase. */
static bool add_block(builder *build, int32_t first, int phase, uint64_t *keys) {
    int32_t count = (int32_t)fmin(build->block, build->layout->graph->sites - first), listed = 0;
    bool sorted = true;
    for (int32_t parity = 0; parity < 2; parity++)
        for (int32_t i = parity; i < count; i += 2) {
            if (build->phase[first + i] != phase)
                continue;
            keys[listed] = sort_key(build, first + i);
            sorted &= listed == 0 || keys[listed - 1] < keys[listed];
            listed++;
        }
    if (!sorted)
        qsort(keys, (size_t)listed, sizeof *keys, compare_keys);
    for (int32_t k = 0; k < listed; k++, build->position++) {
        bool alike = k > 0 && keys[k] >> BLOCK_BITS == keys[k - 1] >> BLOCK_BITS;
        if (!alike && !start_group(build, keys[k], build->position))
            return false;
        add_site(build, first + site_in_block(keys[k]));
    }
    return true;
}

/* ---- Phases and parts. ---- */

/* Greedy colouring, in which only edges between blocks count. So a lattice keeps most of each block
 * in one phase, and a random graph gets colour classes. False if it takes too many phases. */
static bool assign_phases(builder *build) {
    const lehr_graph *graph = build->layout->graph;
    for (int32_t site = 0; site < graph->sites; site++) {
        uint64_t taken = 0;
        for (size_t e = graph->first[site]; e < graph->first[site + 1]; e++)
            if (graph->neighbour[e] < site - site % build->block)
                taken |= UINT64_C(1) << build->phase[graph->neighbour[e]];
        if (taken == UINT64_MAX)
            return false;
        build->phase[site] = (uint8_t)__builtin_ctzll(~taken);
        if (build->phase[site] == build->phases)
            build->phases++;
    }
    return true;
}

/* Ends a part here, unless it would be empty. */
static bool end_part(builder *build) {
    lehr_lane_layout *layout = build->layout;
    if (layout->parts[layout->part_count].position == build->position)
        return true;
    if (!LEHR_RESERVE(layout->parts, build->part_capacity, (size_t)layout->part_count + 2))
        return false;
    layout->parts[++layout->part_count] =
        (lehr_lane_part){.first_group = layout->group_count, .position = build->position};
    return true;
}

static bool add_phase(builder *build, int phase, bool divided, uint64_t *keys, lehr_halt halt) {
    lehr_lane_layout *layout = build->layout;
    int first_part = layout->part_count;
    for (int32_t first = 0; first < layout->graph->sites; first += build->block) {
        if ((first > 0 && lehr_halted(halt)) || !add_block(build, first, phase, keys))
            return false;
        int32_t sites = build->position - layout->parts[layout->part_count].position;
        if (divided && 2 * sites >= build->block && !end_part(build))
            return false;
    }
    if (!end_part(build))
        return false;
    for (int p = first_part; p < layout->part_count; p++)
        layout->parts[p].phase_end = layout->part_count;
    return true;
}

/* Moves each site's spins to its position in the sweep. The ghost and the padding stay. */
static bool store_in_order(const builder *build) {
    lehr_lane_layout *layout = build->layout;
    size_t places = 64 * lehr_state_words(layout->graph), place = 0;
    uint32_t stride = (uint32_t)layout->kernel->site_bytes / 8;
    layout->place_of = lehr_alloc_raw(places, sizeof *layout->place_of);
    layout->site_at = lehr_alloc_raw(places, sizeof *layout->site_at);
    if (!layout->place_of || !layout->site_at)
        return false;
    for (const lehr_lane_group *group = layout->groups;
         group < layout->groups + layout->group_count; group++) {
        const lehr_lane_edge *header = layout->edges + group->first_edge;
        for (int32_t k = 0; k < group->count; k++, header += group->degree + 1)
            layout->site_at[place++] = (int32_t)(header->offset / stride);
    }
    for (; place < places; place++)
        layout->site_at[place] = (int32_t)place;
    for (place = 0; place < places; place++)
        layout->place_of[layout->site_at[place]] = (int32_t)place;
    for (size_t e = 0; e < build->edge_count; e++)
        layout->edges[e].offset =
            (uint32_t)layout->place_of[layout->edges[e].offset / stride] * stride;
    return true;
}

static bool is_tangled(const lehr_graph *graph) {
    if (graph->sites > MOST_TANGLED_SITES)
        return false;
    int32_t span = (int32_t)(LONG_SPAN * graph->sites);
    size_t long_edges = 0;
    for (int32_t site = 0; site < graph->sites; site++)
        for (size_t e = graph->first[site]; e < graph->first[site + 1]; e++)
            long_edges +=
                graph->neighbour[e] < graph->sites && abs(graph->neighbour[e] - site) > span;
    return (double)long_edges > TANGLED_EDGES * (double)graph->first[graph->sites];
}

static double efficiency(const lehr_lane_layout *layout, int threads) {
    double busiest = 0; /* sites */
    for (int p = 0; p < layout->part_count; p = layout->parts[p].phase_end) {
        int end = layout->parts[p].phase_end;
        double parts = end - p, sites = layout->parts[end].position - layout->parts[p].position;
        busiest += ceil(parts / threads) * sites / parts;
        busiest += MEETING_SITES + SITES_A_THREAD * fmin(threads, parts);
    }
    return layout->graph->sites / (threads * busiest);
}

static bool add_sites(builder *build, lehr_halt halt) {
    lehr_lane_layout *layout = build->layout;
    size_t sites = (size_t)layout->graph->sites;
    bool divided =
        sites >= (size_t)LEAST_DIVIDED_BLOCKS * (size_t)build->block && assign_phases(build);
    if (!divided) {
        memset(build->phase, 0, sites);
        build->phases = 1;
    }
    uint64_t *keys = malloc(BLOCK * sizeof *keys);
    bool sound = keys;
    for (int phase = 0; sound && phase < build->phases; phase++)
        sound = add_phase(build, phase, divided, keys, halt);
    free(keys);
    layout->tangled = divided && is_tangled(layout->graph);
    int most = layout->tangled ? MOST_TANGLED_THREADS : LEHR_MOST_SWEEPERS;
    layout->useful_threads = 1;
    while (sound && layout->useful_threads < most &&
           efficiency(layout, 2 * layout->useful_threads) >= LEAST_EFFICIENCY)
        layout->useful_threads *= 2;
    return sound && (!divided || store_in_order(build));
}

static int32_t block_for(int32_t sites, int threads) {
    int32_t block = BLOCK, blocks = (int32_t)fmax(LEAST_DIVIDED_BLOCKS, BLOCKS_A_THREAD * threads);
    while (threads > 1 && block > SMALLEST_BLOCK && sites / block < blocks)
        block /= 2;
    return block;
}

lehr_lane_layout *lehr_lane_layout_new(const lehr_graph *graph, const lehr_lane_kernel *kernel,
                                       int threads, lehr_halt halt) {
    lehr_lane_layout *layout = malloc(sizeof *layout);
    if (!layout)
        return NULL;
    *layout = (lehr_lane_layout){.graph = graph, .kernel = kernel, .heats = {1}};
    layout->edges =
        calloc(graph->first[graph->sites] + (size_t)graph->sites, sizeof *layout->edges);
    layout->parts = calloc(1, sizeof *layout->parts);

    size_t most = 0;
    for (int32_t i = 0; i < graph->sites; i++)
        most = lehr_degree(graph, i) > most ? lehr_degree(graph, i) : most;
    builder build = {.layout = layout,
                     .phase = malloc((size_t)graph->sites),
                     .block = block_for(graph->sites, threads),
                     .part_capacity = 1,
                     .coarsest = unit_exponent(graph->heaviest * (double)most, most)};
    bool sound = layout->edges && layout->parts && build.phase && add_sites(&build, halt);
    free(build.phase);
    if (sound)
        return layout;
    lehr_lane_layout_free(layout);
    return NULL;
}

/* A hub freezes while the sites around it are still molten, and so without regard to them. It does
 * better at a temperature that grows as this power of its degree: on unions of planar graphs of
 * 5,000 sites, about as well as with ten times the sweeps. Random graphs gain a little too. */
static const double HUB_EXPONENT = 0.65;
/* Warmths are half an octave of degree apart, and this one is the mean degree's. */
enum { MEAN_WARMTH = 4 };

void lehr_lane_warm_hubs(void *opaque) {
    lehr_lane_layout *layout = opaque;
    const lehr_graph *graph = layout->graph;
    for (int level = 1; level < LEHR_LEVELS; level++)
        if (layout->levels[level].unit > 0) /* the curves are taken */
            return;
    double mean = (double)graph->first[graph->sites] / graph->sites;
    for (size_t g = 0; g < layout->group_count; g++) {
        lehr_lane_group *group = &layout->groups[g];
        double steps = round(2 * lehr_log(fmax(1, group->degree) / mean) / M_LN2);
        group->warmth = (uint8_t)fmin(fmax(0, MEAN_WARMTH + steps), LEHR_LEVELS - 1);
        layout->heats[group->warmth] =
            lehr_exp(HUB_EXPONENT * (group->warmth - MEAN_WARMTH) / 2 * M_LN2);
    }
}

void lehr_lane_layout_free(void *opaque) {
    lehr_lane_layout *layout = opaque;
    free(layout->edges);
    free(layout->groups);
    free(layout->parts);
    free(layout->place_of);
    free(layout->site_at);
    free(layout);
}
