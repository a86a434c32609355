/* One chain of swaps.
 *
 * A chain prices swaps in one of two ways, and changes between them as its acceptance changes:
 *
 *   direct   table[l][k] is the distance from l to facility k. A proposal is a dot product, and so
 *            is O(n); so is taking it.
 *   cached   table[i][j] is the cost of facility i at facility j's location. Proposals are O(1),
 *            and are tested a tile at a time; taking one is an O(n^2) update of rank 1.
 *
 * A sweep proposes every pair r < s. It runs through strips of LEHR_TILE facilities r, and through
 * each strip in square tiles. */
#ifndef LEHR_MODELS_ASSIGNMENT_CHAIN_H
#define LEHR_MODELS_ASSIGNMENT_CHAIN_H

#include "models/assignment/costs.h"

enum { LEHR_TILE = 4, LEHR_BUCKETS = 1024, LEHR_POOL = LEHR_BUCKETS + LEHR_TILE * LEHR_TILE };

typedef struct lehr_swap_chain lehr_swap_chain;

/* The swaps r < s with r in the strip from `top`, and s from `left` up to before `right`. */
typedef struct lehr_strip {
    int32_t top, left, right;
} lehr_strip;

typedef struct lehr_swaps {
    /* Fills in one row of the table. */
    void (*build)(lehr_swap_chain *chain, int32_t row);
    /* The change in energy of one swap. */
    double (*change)(const lehr_swap_chain *chain, int32_t r, int32_t s);
    /* Proposes one swap. */
    void (*propose)(lehr_swap_chain *chain, int32_t r, int32_t s, double temperature);
    /* Proposes the swaps of a strip. Its sides are between tiles, or at the last facility. */
    void (*scan)(lehr_swap_chain *chain, lehr_strip strip, double temperature);
} lehr_swaps;

LEHR_DECLARE_KERNEL(const lehr_swaps, lehr_whole_swaps);
LEHR_DECLARE_KERNEL(const lehr_swaps, lehr_real_swaps);

/* What the chains of one solve share. */
typedef struct lehr_swap_rules {
    const lehr_assignment *problem;
    lehr_costs costs;
    const lehr_swaps *swaps;
    double sign;
    uint64_t seed;
    bool sampling; /* propose random pairs in place of sweeping, which is reversible */
    /* A swap is taken if its change is at most -T log(u). With u in bucket k of LEHR_BUCKETS, that
     * is between T ceiling[k + 1] and T ceiling[k], which nearly always decides. */
    double ceiling[LEHR_BUCKETS + 1];
    /* Drawing a bucket would cost more than a cached proposal, so each strip reads this shuffled
     * pool from a random place on. Its end repeats its beginning. */
    uint16_t pool[LEHR_POOL];
    float pool_ceiling[LEHR_POOL]; /* a little high, so that single precision hides no swap */
} lehr_swap_rules;

struct lehr_swap_chain {
    const lehr_swap_rules *rules;
    int32_t *location, *best_location;
    double energy, best_energy;
    lehr_random random;
    int32_t top, left;      /* where the sweep goes on */
    uint64_t taken, climbs; /* swaps taken, and the uphill ones, since the caller cleared these */

    char *memory; /* holds the table, and the rows below */
    void *table;
    int32_t built; /* the table's rows so far */
    bool cached;
    double regret; /* the work that the other way of pricing would have saved of late */
    /* With the cached table: its diagonal, and for r < s the product of the gaps. */
    void *home, *gaps;

    void *scratch;    /* one row */
    int32_t *changed; /* rows of the table that a swap changes */
};

double lehr_swap_chain_bytes(const lehr_costs *costs);
lehr_swap_chain *lehr_swap_chain_new(const lehr_swap_rules *rules, uint64_t stream);
void lehr_swap_chain_free(lehr_swap_chain *chain);

/* Moves the chain to `location`, or if that is NULL to a random state. */
void lehr_swap_chain_move(lehr_swap_chain *chain, const int32_t *location);
lehr_outcome lehr_swap_chain_advance(lehr_swap_chain *chain, lehr_slice *slice);
void lehr_swap_chain_archive(lehr_swap_chain *chain, lehr_archive *archive);

/* The model's `calibrate`. */
lehr_status lehr_swap_temperatures(const void *rules, const void *start, lehr_slice *slice,
                                   double *hot, double *cold);

#endif
