#include "models/spins/measuring/sheet.h"

#include "engine/metropolis.h"
#include "support/memory.h"

#include <stdlib.h>

/* The lane sweeper's streams are numbered by chain, and these come after them. */
#define SHEET_STREAM (LEHR_STREAM_MODEL + (UINT64_C(1) << 40))
enum { MOST_LANE_STEPS = 1 << 24 };

static void seed_streams(lehr_sheet *sheet, int number) {
    uint64_t seed = sheet->context->usual.setup.seed;
    for (int word = 0; word < LEHR_PLANE_BLOCK; word++) {
        lehr_random *source = &sheet->random.tiebreak[word];
        lehr_random_seed(source, seed, SHEET_STREAM + (uint64_t)number * LEHR_PLANE_BLOCK + word);
        lehr_stream_seed(&sheet->random.streams, word, source);
    }
    for (int lane = 0; !sheet->context->layout.uniform && lane < LEHR_PLANE_LANES; lane++)
        lehr_random_seed(&sheet->lane_random[lane], seed,
                         (uint64_t)number * LEHR_PLANE_LANES + lane);
}

bool lehr_sheet_init(lehr_sheet *sheet, const lehr_measuring_context *context, int number) {
    const lehr_plane_layout *layout = &context->layout;
    size_t places = (size_t)layout->places;
    sheet->context = context;
    sheet->in_planes = true;
    seed_streams(sheet, number);
    sheet->spins = lehr_alloc(places + LEHR_PLANE_BLOCK, sizeof *sheet->spins);
    sheet->scratch = lehr_alloc(places + layout->slots, sizeof *sheet->scratch);
    if (!sheet->spins || !sheet->scratch ||
        (context->clusters && !lehr_flood_init(&sheet->flood, layout)))
        return false;
    if (layout->uniform) {
        sheet->flips = lehr_alloc(places, sizeof *sheet->flips);
        return sheet->flips != NULL;
    }
    sheet->states = lehr_alloc(places, sizeof *sheet->states);
    sheet->lanes = lehr_lane_sweeper.chains_new(context->lanes, context->usual.setup.seed,
                                                number * LEHR_PLANE_LANES, LEHR_PLANE_LANES,
                                                sheet->lane_random);
    return sheet->states && sheet->lanes;
}

void lehr_sheet_free(lehr_sheet *sheet) {
    if (sheet->lanes)
        lehr_lane_sweeper.chains_free(sheet->lanes);
    lehr_flood_free(&sheet->flood);
    free(sheet->spins);
    free(sheet->flips);
    free(sheet->scratch);
    free(sheet->states);
}

/* ---- Between planes and the lane sweeper. ---- */

/* A square of bits, by exchanging ever smaller quarters. */
static void transpose(uint64_t square[64]) {
    uint64_t mask = UINT32_MAX;
#pragma GCC unroll 6
    for (int side = 32; side > 0; side /= 2, mask ^= mask << side)
        for (int first = 0; first < 64; first += 2 * side)
            for (int row = first; row < first + side; row++) {
                uint64_t unlike = (square[row] >> side ^ square[row + side]) & mask;
                square[row] ^= unlike << side;
                square[row + side] ^= unlike;
            }
}

const uint64_t *lehr_sheet_spins(lehr_sheet *sheet) {
    size_t words = lehr_state_words(sheet->context->usual.graph);
    if (sheet->in_planes)
        return sheet->spins;
    lehr_lane_sweeper.store(sheet->lanes, sheet->states);
    for (size_t w = 0; w < words; w++) {
        uint64_t *square = sheet->spins + 64 * w;
        for (size_t lane = 0; lane < LEHR_PLANE_LANES; lane++)
            square[lane] = sheet->states[lane * words + w];
        transpose(square);
    }
    sheet->in_planes = true;
    return sheet->spins;
}

uint64_t *lehr_sheet_spins_to_change(lehr_sheet *sheet) {
    lehr_sheet_spins(sheet);
    sheet->in_lanes = false;
    return sheet->spins;
}

static void load_lanes(lehr_sheet *sheet) {
    size_t words = lehr_state_words(sheet->context->usual.graph);
    if (sheet->in_lanes)
        return;
    for (size_t w = 0; w < words; w++) {
        uint64_t square[64];
        memcpy(square, sheet->spins + 64 * w, sizeof square);
        transpose(square);
        for (size_t lane = 0; lane < LEHR_PLANE_LANES; lane++)
            sheet->states[lane * words + w] = square[lane];
    }
    lehr_lane_sweeper.load(sheet->lanes, sheet->states);
    sheet->in_lanes = true;
}

/* ---- Temperatures. ---- */

static void set_chance(lehr_chance *chance, int first, int end, double probability) {
    uint64_t bits = (uint64_t)(fmin(probability, nextafter(1, 0)) * 0x1p64);
    uint64_t lanes = UINT64_MAX >> (LEHR_PLANE_LANES - (end - first)) << first;
    for (int plane = 0; plane < LEHR_CHANCE_PLANES; plane++) {
        chance->planes[plane] &= ~lanes;
        chance->planes[plane] |= bits >> (63 - plane) & 1 ? lanes : 0;
    }
    for (int lane = first; lane < end; lane++)
        chance->rest[lane] = bits & UINT64_MAX >> LEHR_CHANCE_PLANES;
}

/* For the lanes first .. end - 1, which have one temperature. */
static void set_chances(lehr_sheet *sheet, int first, int end) {
    double temperature = sheet->temperatures[first];
    double edge = 2 * fabs(sheet->context->usual.graph->scale);
    for (int cost = 0; cost <= LEHR_PLANE_DEGREE; cost++)
        set_chance(&sheet->flip_chances[cost], first, end,
                   lehr_flip_chance(cost * edge, temperature) / 0x1p16);
    set_chance(&sheet->bond_chance, first, end, 1 - lehr_exp(-edge / temperature));
}

void lehr_sheet_set_temperatures(lehr_sheet *sheet, const double *temperatures) {
    bool same = true;
    for (int lane = 0; lane < LEHR_PLANE_LANES; lane++) {
        same &= sheet->temperatures[lane] == temperatures[lane];
        sheet->temperatures[lane] = temperatures[lane];
    }
    if (same)
        return;
    if (sheet->lanes) {
        lehr_lane_sweeper.set_temperatures(sheet->lanes, temperatures);
        return;
    }
    for (int first = 0, end = 1; end <= LEHR_PLANE_LANES; end++)
        if (end == LEHR_PLANE_LANES || temperatures[end] != temperatures[first]) {
            set_chances(sheet, first, end);
            first = end;
        }
}

/* ---- Moves. ---- */

static void sweep_lanes(lehr_sheet *sheet, bool counted) {
    int32_t sites = sheet->context->usual.graph->sites;
    uint64_t accepted[LEHR_PLANE_LANES] = {0};
    load_lanes(sheet);
    sheet->in_planes = false;
    for (int32_t done = 0; done < sites; done += MOST_LANE_STEPS) {
        int32_t steps = sites - done < MOST_LANE_STEPS ? sites - done : MOST_LANE_STEPS;
        lehr_lane_sweeper.sweep(sheet->lanes, done, steps, accepted);
    }
    for (int lane = 0; counted && lane < LEHR_PLANE_LANES; lane++)
        sheet->accepted[lane] += (double)accepted[lane];
}

static void sweep_planes(lehr_sheet *sheet, bool counted) {
    const lehr_measuring_context *context = sheet->context;
    context->kernel->sweep(&context->layout, sheet->flip_chances, &sheet->random, sheet->spins,
                           sheet->flips);
    if (!counted)
        return;
    double flips[LEHR_PLANE_LANES];
    context->kernel->count(sheet->flips, (size_t)context->layout.places, flips);
    for (int lane = 0; lane < LEHR_PLANE_LANES; lane++)
        sheet->accepted[lane] += flips[lane];
}

void lehr_sheet_sweep(lehr_sheet *sheet, bool counted) {
    if (sheet->lanes)
        sweep_lanes(sheet, counted);
    else
        sweep_planes(sheet, counted);
    if (counted)
        sheet->moves += sheet->context->usual.graph->sites;
}

/* A whole edge bonds unless the Metropolis rule would let it break. */
static void draw_weighted_bonds(lehr_sheet *sheet, uint64_t *edges) {
    const lehr_plane_layout *layout = &sheet->context->layout;
    lehr_random random = *sheet->random.tiebreak;
    for (size_t e = 0; e < layout->slots; e++) {
        uint64_t bonds = 0;
        for (int lane = 0; lane < LEHR_PLANE_LANES; lane++) {
            bool loose = lehr_accept(&random, layout->costs[e], sheet->temperatures[lane]);
            bonds |= (uint64_t)!loose << lane;
        }
        edges[e] = bonds & ~edges[e];
    }
    *sheet->random.tiebreak = random;
}

void lehr_sheet_flip_clusters(lehr_sheet *sheet) {
    const lehr_measuring_context *context = sheet->context;
    const lehr_plane_layout *layout = &context->layout;
    uint64_t *spins = lehr_sheet_spins_to_change(sheet), *edges = sheet->scratch;
    context->kernel->find_broken(layout, spins, edges);
    if (context->clusters == LEHR_WOLFF && layout->uniform)
        context->kernel->draw_bonds(&sheet->bond_chance, &sheet->random, edges, layout->slots);
    else if (context->clusters == LEHR_WOLFF)
        draw_weighted_bonds(sheet, edges);
    else
        for (size_t e = 0, slots = layout->slots; e < slots; e++)
            edges[e] = ~lehr_pair_difference(edges[e]);
    uint32_t seed = lehr_random_below(sheet->random.tiebreak, (uint32_t)layout->graph->sites);
    lehr_flip_clusters(&context->cluster_graph, &sheet->flood, edges, (int32_t)seed, spins);
}

void lehr_sheet_find_energies(lehr_sheet *sheet) {
    const lehr_measuring_context *context = sheet->context;
    const lehr_graph *graph = context->usual.graph;
    double *energies = sheet->values[LEHR_SPIN_ENERGY];
    if (sheet->lanes) {
        load_lanes(sheet);
        lehr_lane_sweeper.energies(sheet->lanes, energies);
        return;
    }
    double offset = graph->offset, unit = fabs(graph->scale), edges = graph->total;
    context->kernel->find_broken(&context->layout, sheet->spins, sheet->scratch);
    context->kernel->count(sheet->scratch, context->layout.slots, energies);
    for (int lane = 0; lane < LEHR_PLANE_LANES; lane++)
        energies[lane] = offset + unit * (2 * energies[lane] - edges);
}
