/* Measurements keep spins in bit planes: a word holds one site of 64 chains, a lane for each. Lanes
 * k and k + 32 are a pair at one temperature, so an overlap is a word against its other half.
 *
 * Where all weights have one size and sites have few edges, sweeps work on the planes themselves
 * (multi-spin coding; Zorn, Herrmann and Rebbi, 1981), but with random bits for every lane. */
#ifndef LEHR_SPINS_PLANES_H
#define LEHR_SPINS_PLANES_H

#include "machine/simd.h"
#include "models/spins/graph.h"
#include "models/spins/rule.h"

enum {
    LEHR_PLANE_LANES = 64,
    LEHR_PLANE_PAIRS = 32,
    LEHR_PLANE_BLOCK = 8, /* words that are worked on together, on every SIMD target */
    LEHR_PLANE_DEGREE = 8,
};

static inline size_t lehr_in_blocks(size_t words) {
    return (words + LEHR_PLANE_BLOCK - 1) / LEHR_PLANE_BLOCK * LEHR_PLANE_BLOCK;
}

/* The lanes in which a pair's two chains differ. */
static inline uint64_t lehr_pair_difference(uint64_t word) {
    return word ^ (word << LEHR_PLANE_PAIRS | word >> LEHR_PLANE_PAIRS);
}

/* Sites of one degree, no two of which are neighbours. */
typedef struct lehr_plane_group {
    int32_t first, places, degree;
    size_t first_edge;
} lehr_plane_group;

/* An edge is broken where the words at its ends and its sign have odd parity. */
typedef struct lehr_plane_layout {
    const lehr_graph *graph;
    bool uniform; /* sweeps work on the planes; otherwise a site's place is its number */

    int32_t places;    /* in whole blocks, with the ghost and padding, which stay 0 */
    int32_t *place_of; /* each site, and the ghost */
    uint64_t *real;    /* all ones at a site's place; it goes on for one more block */

    /* Every edge once: links between sites and then fields, each in whole blocks. */
    size_t links, link_slots, slots;
    int32_t *from, *to;
    uint64_t *signs;
    double *costs; /* of breaking each, unless the layout is uniform */

    /* For sweeps: by block of sites, then edge, then site. */
    lehr_plane_group groups[(LEHR_PLANE_DEGREE + 1) * (LEHR_PLANE_DEGREE + 1)];
    int group_count;
    int32_t *neighbours;
    uint64_t *neighbour_signs;
} lehr_plane_layout;

/* False if out of memory. Free it either way. */
bool lehr_plane_layout_init(lehr_plane_layout *layout, const lehr_graph *graph);
void lehr_plane_layout_free(lehr_plane_layout *layout);

/* A probability for each lane, in 64 bits. The first are planes, which decide all but one draw in
 * 4096. */
enum { LEHR_CHANCE_PLANES = 12 };
typedef struct lehr_chance {
    uint64_t planes[LEHR_CHANCE_PLANES];
    uint64_t rest[LEHR_PLANE_LANES];
} lehr_chance;

/* A stream of each kind for each word of a block, so that no SIMD width changes a draw. */
typedef struct lehr_plane_random {
    lehr_streams streams;
    lehr_random tiebreak[LEHR_PLANE_BLOCK];
} lehr_plane_random;

/* Sums of each lane's values less its first. */
typedef struct lehr_lane_sums {
    _Alignas(64) double origin[LEHR_PLANE_LANES];
    double first[LEHR_PLANE_LANES], squares[LEHR_PLANE_LANES];
} lehr_lane_sums;

/* Arrays of words are aligned, and come in whole blocks. */
typedef struct lehr_plane_kernel {
    /* `chances` go by a site's whole edges less its broken ones, with 0 for a free flip. */
    void (*sweep)(const lehr_plane_layout *layout, const lehr_chance *chances,
                  lehr_plane_random *random, uint64_t *spins, uint64_t *flips);
    void (*find_broken)(const lehr_plane_layout *layout, const uint64_t *spins, uint64_t *broken);
    /* Replaces broken edges by bonds, which whole ones become with this chance. */
    void (*draw_bonds)(const lehr_chance *chance, lehr_plane_random *random, uint64_t *edges,
                       size_t count);
    /* How many words have each lane set; and how many differ in each pair. */
    void (*count)(const uint64_t *words, size_t count, double *lanes);
    void (*count_pairs)(const uint64_t *words, size_t count, double *pairs);
    /* Exchanges each lane of `swaps` with the next, and then reverses the lanes of `reversals`. */
    void (*swap)(const lehr_plane_layout *layout, uint64_t swaps, uint64_t reversals,
                 uint64_t *spins);
    void (*accumulate)(lehr_lane_sums *sums, const double *values, int lanes);
} lehr_plane_kernel;

LEHR_DECLARE_KERNEL(const lehr_plane_kernel, lehr_plane_kernel);

#endif
