/* Lays a graph out for the lane kernel: each site's arithmetic, and the order of visits. */
#include "models/spins/lanes.h"
#include "support/memory.h"

#include <math.h>
#include <stdatomic.h>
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

/* A key holds, from the top: the phase, level, width, degree, and place in the block. */
enum {
    WORDS_SHIFT = BLOCK_BITS + 32,
    LEVEL_SHIFT = WORDS_SHIFT + 1,
    PHASE_SHIFT = LEVEL_SHIFT + 4
};
enum { MOST_PHASES = 64 };

/* Threads sort the blocks; one thread forms groups and parts of them; threads write the edges. */
typedef struct builder {
    lehr_lane_layout *layout;
    const lehr_setup *setup;
    atomic_bool halted;
    uint8_t *phase; /* of each site */
    int phases;
    int32_t block;    /* sites, at most BLOCK */
    uint64_t *keys;   /* of the sites, sorted within each block */
    int32_t *waiting; /* for each block, its first key that has no group yet */
    int32_t *order;   /* the site at each position of the sweep */
    int32_t position;
    size_t edge_count, group_capacity, part_capacity;
    int coarsest; /* the binary exponent of the last level's unit */
} builder;

static size_t count_blocks(const builder *build) {
    return (size_t)(build->layout->graph->sites - 1) / (size_t)build->block + 1;
}

static int32_t end_of_block(const builder *build, int32_t first) {
    int32_t sites = build->layout->graph->sites;
    return sites - first > build->block ? first + build->block : sites;
}

/* A graph of one block is always finished. */
static bool gives_up(builder *build) {
    if (count_blocks(build) > 1 && lehr_halted(build->setup->halt))
        build->halted = true;
    return build->halted;
}

/* ---- The order within a block. ---- */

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

/* Sorts by phase, arithmetic and degree, and then takes even sites before odd ones: in a lattice
 * that keeps a site from waiting on the flip before it. */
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
    uint64_t place = (local & 1) << (BLOCK_BITS - 1) | local >> 1;
    return (uint64_t)build->phase[site] << PHASE_SHIFT | level << LEVEL_SHIFT |
           words << WORDS_SHIFT | degree << BLOCK_BITS | place;
}

static int32_t site_in_block(uint64_t key) {
    return (int32_t)(key % (BLOCK / 2) * 2 + key % BLOCK / (BLOCK / 2));
}

static int compare_keys(const void *a, const void *b) {
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

/* Keys are dealt to their phases in the order of their places, which often leaves them sorted. */
static void sort_block(builder *build, int32_t first) {
    int32_t end = end_of_block(build, first), next[MOST_PHASES + 1] = {first};
    for (int32_t site = first; site < end; site++)
        next[build->phase[site] + 1]++;
    for (int phase = 1; phase < build->phases; phase++)
        next[phase] += next[phase - 1];
    for (int32_t parity = 0; parity < 2; parity++)
        for (int32_t site = first + parity; site < end; site += 2)
            build->keys[next[build->phase[site]]++] = sort_key(build, site);
    for (int phase = 0; phase < build->phases; first = next[phase++]) {
        bool sorted = true;
        for (int32_t k = first + 1; k < next[phase]; k++)
            sorted &= build->keys[k - 1] < build->keys[k];
        if (!sorted)
            qsort(build->keys + first, next[phase] - first, sizeof *build->keys, compare_keys);
    }
}

static void sort_blocks(void *argument, size_t first, size_t end) {
    builder *build = argument;
    for (size_t b = first; b < end && !gives_up(build); b++) {
        build->waiting[b] = (int32_t)b * build->block;
        sort_block(build, build->waiting[b]);
    }
}

/* ---- Groups, phases and parts. ---- */

static bool start_group(builder *build, uint64_t key) {
    lehr_lane_layout *layout = build->layout;
    if (!LEHR_RESERVE(layout->groups, build->group_capacity, layout->group_count + 1))
        return false;
    int level = (int)(key >> LEVEL_SHIFT) % LEHR_LEVELS;
    layout->groups[layout->group_count++] = (lehr_lane_group){
        .first_edge = build->edge_count,
        .position = build->position,
        .degree = (int32_t)(key >> BLOCK_BITS & INT32_MAX),
        .level = (uint8_t)level,
        .bytes = !(key >> WORDS_SHIFT & 1),
    };
    layout->levels[level].unit = level ? ldexp(1, build->coarsest - (LEHR_LEVELS - 1 - level)) : 1;
    return true;
}

/* Adds those of a block's sites that are in this phase. */
static bool add_block(builder *build, size_t block, int phase) {
    lehr_lane_layout *layout = build->layout;
    const uint64_t *keys = build->keys;
    int32_t first = (int32_t)block * build->block, end = end_of_block(build, first);
    int32_t k = build->waiting[block];
    while (k < end && (int)(keys[k] >> PHASE_SHIFT) == phase) {
        if (!start_group(build, keys[k]))
            return false;
        lehr_lane_group *group = &layout->groups[layout->group_count - 1];
        int32_t *order = build->order + build->position, count = 0;
        for (uint64_t kind = keys[k] >> BLOCK_BITS; k < end && keys[k] >> BLOCK_BITS == kind; k++)
            order[count++] = first + site_in_block(keys[k]);
        group->count = count;
        build->position += count;
        build->edge_count += (size_t)count * ((size_t)group->degree + 1);
    }
    build->waiting[block] = k;
    return true;
}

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

static bool add_phase(builder *build, int phase, bool divided) {
    lehr_lane_layout *layout = build->layout;
    int first_part = layout->part_count;
    for (size_t block = 0; block < count_blocks(build); block++) {
        if (!add_block(build, block, phase))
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

/* ---- Edges. ---- */

/* Moves each site's spins to its position in the sweep. The ghost and the padding stay. */
static bool store_in_order(builder *build) {
    lehr_lane_layout *layout = build->layout;
    size_t places = 64 * lehr_state_words(layout->graph);
    layout->site_at = build->order;
    layout->place_of = lehr_alloc_raw(places, sizeof *layout->place_of);
    if (!layout->place_of)
        return false;
    for (size_t place = (size_t)layout->graph->sites; place < places; place++)
        layout->site_at[place] = (int32_t)place;
    for (size_t place = 0; place < places; place++)
        layout->place_of[layout->site_at[place]] = (int32_t)place;
    return true;
}

static uint32_t offset_of(const lehr_lane_layout *layout, int32_t site) {
    uint32_t stride = (uint32_t)layout->kernel->site_bytes / 8;
    return (uint32_t)(layout->place_of ? layout->place_of[site] : site) * stride;
}

static uint32_t repeated(int32_t value, bool bytes) {
    return bytes ? (uint8_t)value * 0x01010101U : (uint16_t)value * 0x00010001U;
}

/* Returns the sum of the rounding errors. */
static double write_site(const lehr_lane_layout *layout, const lehr_lane_group *group, int32_t site,
                         lehr_lane_edge *header) {
    const lehr_graph *graph = layout->graph;
    double factor = copysign(1 / layout->levels[group->level].unit, graph->scale), error = 0;
    int32_t total = 0;
    lehr_lane_edge *edge = header + 1;
    for (size_t e = graph->first[site], end = graph->first[site + 1]; e < end; e++) {
        double exact = factor * graph->weight[e], rounded = lehr_nearest_whole(exact);
        error += fabs(exact - rounded);
        total += (int32_t)rounded;
        *edge++ = (lehr_lane_edge){offset_of(layout, graph->neighbour[e]),
                                   repeated(2 * (int32_t)rounded, group->bytes)};
    }
    *header = (lehr_lane_edge){offset_of(layout, site), repeated(-total, group->bytes)};
    return error;
}

static void write_groups(void *argument, size_t first, size_t end) {
    builder *build = argument;
    lehr_lane_layout *layout = build->layout;
    for (size_t g = first; g < end && !gives_up(build); g++) {
        const lehr_lane_group *group = &layout->groups[g];
        lehr_lane_edge *header = layout->edges + group->first_edge;
        for (int32_t k = 0; k < group->count; k++, header += group->degree + 1) {
            double error = write_site(layout, group, build->order[group->position + k], header);
            if (group->level)
                lehr_raise_shared(&layout->levels[group->level].error, (int)error + 1);
        }
    }
}

/* ---- The whole. ---- */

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

/* Shares out things that together hold all the sites. */
static bool share(builder *build, size_t count, lehr_range_job *job) {
    const lehr_graph *graph = build->layout->graph;
    size_t grain = count * lehr_site_grain(graph) / (size_t)graph->sites + 1;
    lehr_share_loop(build->setup->helpers, count, grain, job, build);
    return !build->halted;
}

static bool add_sites(builder *build) {
    lehr_lane_layout *layout = build->layout;
    size_t sites = (size_t)layout->graph->sites;
    bool divided =
        sites >= (size_t)LEAST_DIVIDED_BLOCKS * (size_t)build->block && assign_phases(build);
    if (!divided) {
        memset(build->phase, 0, sites);
        build->phases = 1;
    }
    bool sound = share(build, count_blocks(build), sort_blocks);
    for (int phase = 0; sound && phase < build->phases; phase++)
        sound = add_phase(build, phase, divided);
    layout->tangled = divided && is_tangled(layout->graph);
    int most = layout->tangled ? MOST_TANGLED_THREADS : LEHR_MOST_SWEEPERS;
    layout->useful_threads = 1;
    while (sound && layout->useful_threads < most &&
           efficiency(layout, 2 * layout->useful_threads) >= LEAST_EFFICIENCY)
        layout->useful_threads *= 2;
    return sound && (!divided || store_in_order(build)) &&
           share(build, layout->group_count, write_groups);
}

static int32_t block_for(int32_t sites, int threads) {
    int32_t block = BLOCK, blocks = (int32_t)fmax(LEAST_DIVIDED_BLOCKS, BLOCKS_A_THREAD * threads);
    while (threads > 1 && block > SMALLEST_BLOCK && sites / block < blocks)
        block /= 2;
    return block;
}

lehr_lane_layout *lehr_lane_layout_new(const lehr_graph *graph, const lehr_lane_kernel *kernel,
                                       const lehr_setup *setup, int threads) {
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
                     .setup = setup,
                     .phase = malloc((size_t)graph->sites),
                     .keys = lehr_alloc_raw(graph->sites, sizeof *build.keys),
                     .order = lehr_alloc_raw(64 * lehr_state_words(graph), sizeof *build.order),
                     .block = block_for(graph->sites, threads),
                     .part_capacity = 1,
                     .coarsest = unit_exponent(graph->heaviest * (double)most, most)};
    build.waiting = lehr_alloc_raw(count_blocks(&build), sizeof *build.waiting);
    bool sound = layout->edges && layout->parts && build.phase && build.keys && build.order &&
                 build.waiting && add_sites(&build);
    free(build.phase);
    free(build.keys);
    free(build.waiting);
    if (build.order != layout->site_at)
        free(build.order);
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
