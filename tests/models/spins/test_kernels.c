/* Every target makes, step for step, the decisions of a scalar walk that applies lehr_flips. */
#include "instances.h"
#include "models/spins/lanes.h"
#include "models/spins/rows.h"
#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

extern const lehr_lane_kernel lehr_lane_kernel_wide;
extern const lehr_row_kernel lehr_row_kernel_wide;

enum { SEED = 11, MOST_WORDS = 9 };

static const int never = 0;
static const lehr_setup BASELINE = {.simd = LEHR_SIMD_BASELINE, .halt = {&never, &never}};

/* sfc64, as its author gives it. */
static uint64_t next_bits(lehr_streams *streams, int k) {
    uint64_t bits = streams->a[k] + streams->b[k] + streams->counter[k]++;
    streams->a[k] = streams->b[k] ^ (streams->b[k] >> 11);
    streams->b[k] = streams->c[k] + (streams->c[k] << 3);
    streams->c[k] = ((streams->c[k] << 24) | (streams->c[k] >> 40)) + bits;
    return bits;
}

/* The same chains twice: `chains` in the kernel, and the rest walked here. */
typedef struct twins {
    lehr_streams streams;
    const lehr_graph *graph;
    const lehr_sweeper *sweeper;
    void *chains;
    lehr_random kernel_random[LEHR_MOST_LANES], random[LEHR_MOST_LANES];
    uint64_t states[LEHR_MOST_LANES * MOST_WORDS], flips[LEHR_MOST_LANES];
    double temperatures[LEHR_MOST_LANES];
    uint16_t draws[LEHR_PANEL];
    const int32_t *order; /* of visits, in lanes */
    const bool *bytes;    /* whether each is summed in bytes */
    int count;
} twins;

static void draw_for_lanes(twins *both, bool bytes) {
    for (int k = 0; k < 8; k++) {
        uint64_t high = next_bits(&both->streams, k), low = next_bits(&both->streams, k);
        for (int b = 0; b < 8; b++)
            both->draws[8 * k + b] =
                (uint16_t)(bytes ? ((high >> 8 * b & 0xff) << 8 | (low >> 8 * b & 0xff)) ^ 0x8080
                                 : (b % 2 ? low : high) >> 16 * (b / 2));
    }
}

static void draw_for_panel(twins *both) {
    for (int word = 0; word < 16; word++) {
        uint64_t bits = next_bits(&both->streams, word % 8);
        for (int k = 0; k < 4; k++)
            both->draws[4 * word + k] = (uint16_t)(bits >> 16 * k);
    }
}

static void step(twins *both, int32_t position) {
    int32_t site = both->order ? both->order[position] : position;
    if (both->order)
        draw_for_lanes(both, both->bytes[position]);
    else if (position % LEHR_PANEL == 0)
        draw_for_panel(both);
    for (int c = 0; c < both->count; c++) {
        uint64_t *state = both->states + lehr_state_words(both->graph) * (size_t)c;
        unsigned draw = both->draws[both->order ? c : lehr_panel_slot(position % LEHR_PANEL, 16)];
        bool flips = lehr_flips(lehr_flip_cost(both->graph, state, site), both->temperatures[c],
                                draw, &both->random[c]);
        lehr_toggle(state, site, flips);
        both->flips[c] += flips;
    }
}

static bool agree(twins *both, const uint64_t *flips) {
    const lehr_graph *graph = both->graph;
    size_t words = lehr_state_words(graph);
    uint64_t states[LEHR_MOST_LANES * MOST_WORDS];
    double energies[LEHR_MOST_LANES];
    both->sweeper->store(both->chains, states);
    both->sweeper->energies(both->chains, energies);
    bool same = memcmp(states, both->states, words * (size_t)both->count * sizeof *states) == 0;
    for (int c = 0; c < both->count; c++)
        same &= flips[c] == both->flips[c] &&
                fabs(energies[c] - lehr_graph_energy(graph, states + words * (size_t)c)) <=
                    1e-12 * fabs(graph->scale) * graph->total;
    return same;
}

/* Cools in stretches that end anywhere in a sweep, every third with a temperature for each chain.
 */
static bool walk_alike(twins *both, void *layout, int32_t stretch) {
    static const double heats[] = {1e9, 30, 3, 1, 0.7, 0.5, 0.3, 0.2, 0.1, 0.01, 1e-12, 0.4, 0, 0};
    const lehr_graph *graph = both->graph;
    for (int c = 0; c < both->count; c++) {
        lehr_random_seed(&both->random[c], SEED, (uint64_t)c);
        lehr_random_state(graph, &both->random[c],
                          both->states + lehr_state_words(graph) * (size_t)c);
        both->kernel_random[c] = both->random[c];
    }
    both->chains = both->sweeper->chains_new(layout, SEED, 0, both->count, both->kernel_random);
    both->sweeper->load(both->chains, both->states);
    double edges = (double)graph->first[graph->sites + 1];
    double field = fabs(graph->scale) * 2 * graph->total / sqrt(edges * graph->sites);
    uint64_t flips[LEHR_MOST_LANES] = {0};
    bool same = true;
    int32_t position = 0;
    for (size_t h = 0; same && h < sizeof heats / sizeof *heats; h++) {
        for (int c = 0; c < both->count; c++)
            both->temperatures[c] = field * heats[h] * (h % 3 == 2 ? 0.1 + 0.05 * c : 1);
        both->sweeper->set_temperatures(both->chains, both->temperatures);
        both->sweeper->sweep(both->chains, position, stretch, flips);
        for (int32_t s = 0; s < stretch; s++, position = (position + 1) % graph->sites)
            step(both, position);
        same = agree(both, flips);
    }
    both->sweeper->chains_free(both->chains);
    both->sweeper->layout_free(layout);
    return same;
}

static bool lanes_alike(const lehr_graph *graph, const void *kernel, int variant) {
    lehr_lane_layout *layout = lehr_lane_layout_new(graph, kernel, &BASELINE, 1);
    int32_t order[64 * MOST_WORDS] = {0};
    bool bytes[64 * MOST_WORDS] = {0};
    for (size_t g = 0; g < layout->group_count; g++) {
        const lehr_lane_group *group = &layout->groups[g];
        memset(bytes + group->position, group->bytes, (size_t)group->count);
        for (int32_t k = 0; k < group->count; k++)
            order[group->position + k] =
                (int32_t)layout->edges[group->first_edge + (size_t)k * (group->degree + 1UL)]
                    .offset /
                (int32_t)(layout->kernel->site_bytes / 8);
    }
    twins both = {.graph = graph,
                  .sweeper = &lehr_lane_sweeper,
                  .order = order,
                  .bytes = bytes,
                  .count = variant % 2 ? 64 : 43};
    for (int k = 0; k < 8; k++) {
        lehr_random source;
        lehr_random_seed(&source, SEED, LEHR_SWEEPER_STREAM + 8 * (uint64_t)k);
        lehr_stream_seed(&both.streams, k, &source);
    }
    return walk_alike(&both, layout, 457);
}

static bool rows_alike(const lehr_graph *graph, const void *kernel, int variant) {
    (void)variant;
    lehr_row_layout *layout = lehr_row_sweeper.layout_new(graph, &BASELINE, 1);
    layout->kernel = kernel;
    twins both = {.graph = graph, .sweeper = &lehr_row_sweeper, .count = 1};
    lehr_random source;
    lehr_random_seed(&source, SEED, LEHR_SWEEPER_STREAM);
    for (int k = 0; k < 8; k++)
        lehr_stream_seed(&both.streams, k, &source);
    return walk_alike(&both, layout, 3001);
}

/* How many cases differ in a state, a count of flips or an energy. It prints them. */
static int mismatches(bool (*alike)(const lehr_graph *, const void *, int), const void *kernel) {
    static const recipe shapes[] = {
        {.sites = 5, .pairs = 6, .fields = true},
        {.sites = 300, .pairs = 700, .hub = true},
        {.sites = 128, .pairs = 400, .fields = true},
        {.sites = 70, .pairs = 1500},
        {.sites = 520, .pairs = 3120, .fields = true, .distinct = true},
    };
    int failures = 0;
    for (int kind = 0; kind < WEIGHT_KINDS; kind++)
        for (int shape = 0; shape < 5; shape++) {
            recipe made_of = shapes[shape];
            made_of.weights = (weights)kind;
            made_of.seed = 5 * (uint64_t)kind + (uint64_t)shape;
            size_t count;
            lehr_term *terms = random_terms(made_of, &count);
            lehr_graph graph;
            if (!lehr_graph_build(&graph, LEHR_ISING, made_of.sites, terms, count, 0))
                abort();
            graph.scale *= shape < 2 ? 1 : -1;
            if (!alike(&graph, kernel, kind + shape)) {
                fprintf(stderr, "weights %d, shape %d: the kernel left the rule\n", kind, shape);
                failures++;
            }
            lehr_graph_free(&graph);
            free(terms);
        }
    return failures;
}

TEST(lanes_follow_the_rule_on_every_target) {
    for (lehr_simd simd = LEHR_SIMD_BASELINE; simd <= lehr_simd_best(); simd++)
        assert_int_equal(mismatches(lanes_alike, LEHR_PICK_KERNEL(lehr_lane_kernel, simd)), 0);
    assert_int_equal(mismatches(lanes_alike, &lehr_lane_kernel_wide), 0);
}

TEST(rows_follow_the_rule_on_every_target) {
    for (lehr_simd simd = LEHR_SIMD_BASELINE; simd <= lehr_simd_best(); simd++)
        assert_int_equal(mismatches(rows_alike, LEHR_PICK_KERNEL(lehr_row_kernel, simd)), 0);
    assert_int_equal(mismatches(rows_alike, &lehr_row_kernel_wide), 0);
}

/* A chance of one in a million is far below what the 16-bit draw resolves. */
TEST(the_rule_stays_exact_when_cold) {
    lehr_random tiebreak;
    lehr_random_seed(&tiebreak, 1, 0);
    double cost = -lehr_log(1e-6), counts[2] = {0}, chance = 1e-6 * LEHR_AWAKE;
    for (int trial = 0; trial < 200000; trial++)
        counts[lehr_flips(cost, 1, 0, &tiebreak)]++;
    assert_true(fits_distribution(counts, (double[]){1 - chance, chance}, 2));
    assert_false(lehr_flips(cost, 1, 1, &tiebreak));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lanes_follow_the_rule_on_every_target),
        cmocka_unit_test(rows_follow_the_rule_on_every_target),
        cmocka_unit_test(the_rule_stays_exact_when_cold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
