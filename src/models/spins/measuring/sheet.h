/* 64 lanes of a measurement: their spins, their moves, and the sums of what was seen in them. */
#ifndef LEHR_SPINS_SHEET_H
#define LEHR_SPINS_SHEET_H

#include "models/spins/measuring/context.h"

typedef struct lehr_sheet {
    lehr_plane_random random;
    lehr_lane_sums sums[LEHR_SPIN_QUANTITIES];
    double values[LEHR_SPIN_QUANTITIES][LEHR_PLANE_LANES]; /* of the latest sample */
    double samples, moves, accepted[LEHR_PLANE_LANES];
    lehr_bin_range ranges[LEHR_HISTOGRAMS][LEHR_PLANE_PAIRS];
    uint32_t counts[LEHR_HISTOGRAMS][LEHR_PLANE_PAIRS][LEHR_BINS];

    double temperatures[LEHR_PLANE_LANES];
    lehr_chance flip_chances[LEHR_PLANE_DEGREE + 1], bond_chance;

    const lehr_measuring_context *context;
    uint64_t *spins;   /* with one more block, whose words swaps carry along */
    uint64_t *flips;   /* of the latest sweep */
    uint64_t *scratch; /* a word for each place or slot */
    lehr_flood flood;

    /* Where weights differ in size, the lane sweeper has a copy of the spins. */
    void *lanes;
    uint64_t *states;
    lehr_random lane_random[LEHR_PLANE_LANES];
    bool in_planes, in_lanes; /* which copies are up to date */
} lehr_sheet;

/* For a zeroed sheet, with a number of its own in the run. False if out of memory; free it either
 * way. */
bool lehr_sheet_init(lehr_sheet *sheet, const lehr_measuring_context *context, int number);
void lehr_sheet_free(lehr_sheet *sheet);

/* The planes, to read or to change. */
const uint64_t *lehr_sheet_spins(lehr_sheet *sheet);
uint64_t *lehr_sheet_spins_to_change(lehr_sheet *sheet);

void lehr_sheet_set_temperatures(lehr_sheet *sheet, const double *temperatures);
/* If `counted`, its flips count towards the acceptance. */
void lehr_sheet_sweep(lehr_sheet *sheet, bool counted);
void lehr_sheet_flip_clusters(lehr_sheet *sheet);
/* Sets the energies among the values. It leaves the broken edges in the scratch if uniform. */
void lehr_sheet_find_energies(lehr_sheet *sheet);

#endif
