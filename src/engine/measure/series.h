/* All that a ladder has observed, in blocks of time. Nothing is dropped as it runs, so the burn-in
 * is a share of the run as it turns out: stopped early, or extended from a checkpoint. */
#ifndef LEHR_MEASURE_SERIES_H
#define LEHR_MEASURE_SERIES_H

#include "engine/measure/quantities.h"

enum {
    LEHR_BLOCKS = 64,      /* when they fill up, neighbours merge */
    LEHR_MOST_GROUPS = 16, /* that independent copies of the ladder are dealt into */
};

/* Times are steps of one chain. */
typedef struct lehr_series {
    size_t quantities;
    int32_t rungs, groups, blocks;
    uint64_t span;    /* of a block */
    uint64_t clock;   /* since the first block began */
    uint64_t earlier; /* before that */
    lehr_observation *cells;
} lehr_series;

/* False if out of memory. Free `cells` either way. */
bool lehr_series_new(lehr_series *series, size_t quantities, int32_t rungs, int32_t groups);

/* Readies the last block for the observations of a round of this many steps. */
void lehr_series_advance(lehr_series *series, uint64_t steps);

static inline lehr_observation *lehr_series_cell(const lehr_series *series, int32_t block,
                                                 int32_t rung, int32_t group) {
    size_t row = (size_t)block * (size_t)series->rungs + (size_t)rung;
    return lehr_observation_at(series->cells, series->quantities,
                               row * (size_t)series->groups + (size_t)group);
}

/* The blocks first .. end - 1. */
typedef struct lehr_window {
    int32_t first, end;
} lehr_window;

/* What is left after the share `burn_in`, and after the time `settled`. */
lehr_window lehr_series_counted(const lehr_series *series, double burn_in, uint64_t settled);

/* Sets `total` to the sum of a rung's cells in a window. */
void lehr_series_total(const lehr_series *series, int32_t rung, lehr_window window,
                       lehr_observation *total);

void lehr_series_archive(lehr_series *series, lehr_archive *archive);

#endif
