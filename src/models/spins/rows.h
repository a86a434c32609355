/* Dense graphs: one chain, which keeps every site's field, so that a refused flip costs almost
 * nothing and a taken one adds a row of narrow weights.
 *
 * The matrix is cut into panels of 64 columns. A panel's fields catch up with the flips only when
 * the sweep reaches it, summing many rows in registers. That is bound by the caches, so weights of
 * -1, 0 and 1 are stored plus one in 2 bits, and a band of four panels shares its bytes. Other
 * weights below 128 are stored plus 128 in a byte. */
#ifndef LEHR_SPINS_ROWS_H
#define LEHR_SPINS_ROWS_H

#include "models/spins/rows_fine.h"
#include "models/spins/rule.h"
#include "models/spins/sweeper.h"

enum { LEHR_PANEL = 64 };

/* Where a panel's column lies among values of `bits` bits: in an order that shifts of 32-bit words
 * unpack, on any target. */
static inline int lehr_panel_slot(int column, int bits) {
    int words = LEHR_PANEL * bits / 32;
    return column % words * (32 / bits) + column / words;
}

static inline int lehr_panels_in_band(int bits) {
    return bits == 2 ? 4 : 1;
}

typedef struct lehr_row_layout {
    const lehr_graph *graph;
    const struct lehr_row_kernel *kernel;
    void *matrix;    /* by band, then row, then slot */
    int32_t *fields; /* when every spin is 1 */
    int32_t bands;
    int bits;               /* of a weight: 2, 8 or 16 */
    uint32_t run;           /* this many weights add up without overflow */
    double unit;            /* weights are rounded to multiples of this */
    int32_t error;          /* no field is wrong by more units than this; 0 if none is rounded */
    lehr_fine_weights fine; /* if any is */
} lehr_row_layout;

typedef struct lehr_flip {
    uint32_t site;
    uint32_t mask; /* all ones if its spin was -1 */
} lehr_flip;

typedef struct lehr_row_chain {
    lehr_streams streams;
    uint16_t draws[LEHR_PANEL]; /* for the panel under way, by slot */
    const lehr_row_layout *layout;
    uint64_t *state;
    int32_t *fields;     /* a site's spin times its field is half of what flipping it costs */
    lehr_flip *flips;    /* a ring of the latest */
    uint32_t *seen;      /* how many flips each band has added */
    uint32_t made, last; /* flips so far, and the ring's last index */
    /* With rounded weights, the state last measured and its sum over edges in fine units. */
    uint64_t *measured;
    int64_t fine_sum;
    double temperature;
    lehr_random *tiebreak;
} lehr_row_chain;

/* Flips a site, and leaves the panels to catch up. */
static inline lehr_flip lehr_record_flip(lehr_row_chain *chain, int32_t site) {
    lehr_flip flip = {(uint32_t)site, -(uint32_t)lehr_bit(chain->state, site)};
    lehr_toggle(chain->state, site, true);
    return chain->flips[chain->made++ & chain->last] = flip;
}

typedef struct lehr_row_kernel {
    /* Brings every panel's fields up to date. */
    void (*catch_up)(lehr_row_chain *chain);
    /* As in lehr_sweeper. */
    void (*sweep)(lehr_row_chain *chain, int32_t position, int32_t steps);
    lehr_row_sum *row_sum;
} lehr_row_kernel;

LEHR_DECLARE_KERNEL(const lehr_row_kernel, lehr_row_kernel);

double lehr_row_matrix_bytes(const lehr_graph *graph);

#endif
