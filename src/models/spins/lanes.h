/* Sparse graphs: one chain in each byte lane of a vector.
 *
 * A site's cost, half of what flipping it adds to the energy, is summed in bytes if its weights are
 * small whole numbers, and otherwise in 16-bit words. Weights that do not fit words exactly are
 * rounded to a unit that suits the site, and the bound on that error widens the close calls. */
#ifndef LEHR_SPINS_LANES_H
#define LEHR_SPINS_LANES_H

#include "models/spins/rule.h"
#include "models/spins/sweeper.h"

/* A site is a header and then its edges. Numbers are repeated to fill 32 bits, ready to broadcast.
 */
typedef struct lehr_lane_edge {
    uint32_t offset; /* of the neighbour's spins in units of 8 bytes; in a header, of the site's */
    uint32_t weight; /* twice the weight; in a header, minus the sum of the weights */
} lehr_lane_edge;

/* Sites that are visited in a row and look alike, so that the loop over edges is predicted. */
typedef struct lehr_lane_group {
    size_t first_edge;
    int32_t position, count, degree;
    uint8_t level, warmth; /* one of the two is 0 */
    bool bytes;
} lehr_lane_group;

/* Level 0 is exact. In the others, each unit is twice the last. */
enum { LEHR_LEVELS = 16 };
typedef struct lehr_level {
    double unit; /* 0 if no site has this level */
    int error;   /* no cost is wrong by more units than this */
} lehr_level;

/* A large graph is swept in phases, each of which has parts that share no edge. Threads can take
 * those in any order, with the same result. A small graph is one part. */
enum { LEHR_MOST_SWEEPERS = 64 };
typedef struct lehr_lane_part {
    size_t first_group;
    int32_t position;
    int phase_end; /* the first part of the next phase */
} lehr_lane_part;

typedef struct lehr_lane_layout {
    const lehr_graph *graph;
    const struct lehr_lane_kernel *kernel;
    lehr_lane_edge *edges;
    lehr_lane_group *groups;
    size_t group_count;
    lehr_lane_part *parts; /* and one more, which marks the end */
    int part_count;
    int useful_threads;
    bool tangled; /* each thread reads spins from all over the graph, and they fit its cache */
    /* With several parts, spins are stored in the order of the sweep, or else a phase would write
     * cache lines that it also reads on other threads. These are NULL with one part. */
    int32_t *place_of, *site_at;
    lehr_level levels[LEHR_LEVELS];
    /* For each warmth, its sites' share of the chain's temperature; 0 if no site has it. */
    double heats[LEHR_LEVELS];
} lehr_lane_layout;

/* What bounds the chance of a flip at one level, for the even lanes or the odd ones. */
typedef struct lehr_lane_curve {
    _Alignas(64) int16_t cap[32]; /* the cost past which the chance is negligible */
    uint16_t whole[32], part[32]; /* 2048 times the exponent per unit of cost, in 16.16 bits */
    uint16_t shrink[32];          /* the lower bound as a share of the upper */
    /* Constants, which gcc would otherwise broadcast afresh at every site: the exponent that stands
     * for resting, less what the products round away; and the two bounds' room for rounding. */
    uint16_t resting[32], over[32], under[32];
} lehr_lane_curve;

/* The random numbers for one part of the graph. */
typedef struct lehr_lane_dice {
    lehr_streams streams; /* one for eight lanes, so that a chain is the same at any width */
    lehr_random *tiebreak;
} lehr_lane_dice;

/* At one temperature for all lanes, the bytes of the chance for costs 0 to 15, less 128. */
typedef struct lehr_lane_table {
    _Alignas(64) int8_t high[64];
    int8_t low[64];
} lehr_lane_table;

/* The lanes of one vector. */
typedef struct lehr_bundle {
    lehr_lane_table tables[LEHR_LEVELS];    /* by warmth */
    lehr_lane_curve curves[LEHR_LEVELS][2]; /* by level plus warmth */
    double temperature[LEHR_MOST_LANES];
    bool tabled[LEHR_LEVELS], quench;

    const lehr_lane_layout *layout;
    int8_t *spins;
    lehr_lane_dice *dice; /* for each part */
    int count;            /* lanes in use */
} lehr_bundle;

/* As in lehr_sweeper. */
typedef struct lehr_lane_kernel {
    int width;
    size_t site_bytes; /* that hold one site's spins */
    /* The states' words from `first` up to `end`. */
    void (*load)(lehr_bundle *bundle, const uint64_t *states, size_t first, size_t end);
    void (*store)(const lehr_bundle *bundle, uint64_t *states, size_t first, size_t end);
    /* It may wrap round only if the graph is one part, and otherwise stays within its own. */
    void (*sweep)(const lehr_bundle *bundle, lehr_lane_dice *dice, int32_t position, int32_t steps,
                  uint64_t *accepted);
    /* A part's share of the sum of weight * s[i] * s[j], in which every edge counts twice. */
    void (*sum_edges)(const lehr_bundle *bundle, int part, double *sums);
} lehr_lane_kernel;

LEHR_DECLARE_KERNEL(const lehr_lane_kernel, lehr_lane_kernel);

lehr_lane_layout *lehr_lane_layout_new(const lehr_graph *graph, const lehr_lane_kernel *kernel,
                                       const lehr_setup *setup, int threads);
/* As in lehr_sweeper. */
void lehr_lane_warm_hubs(void *layout);
void lehr_lane_layout_free(void *layout);

#endif
