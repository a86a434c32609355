/* Bins that are long enough to be independent, and whether a rung has reached equilibrium. */
#ifndef LEHR_MEASURE_BINNING_H
#define LEHR_MEASURE_BINNING_H

#include "engine/measure/jackknife.h"
#include "engine/measure/series.h"

enum { LEHR_MOST_BINS = 48 };

/* One rung of a series, after the burn-in. */
typedef struct lehr_rung_record {
    const lehr_series *series;
    const lehr_quantities *quantities;
    int32_t rung;
    int32_t chains; /* that stand on it */
    lehr_window window;
} lehr_rung_record;

typedef struct lehr_binning {
    double widening;    /* of errors, for the correlation that is left; NaN if too much is */
    double correlation; /* the slowest quantity's integrated time, as a share of the window */
    double longer;      /* the factor by which the run falls short of that time, or at most 1 */
    bool frozen;        /* no quantity changed often enough to tell */
    bool drifts;        /* an earlier window disagrees with the last */
} lehr_binning;

/* Fills `bins`, which has room for LEHR_MOST_BINS. */
lehr_binning lehr_bin_rung(const lehr_rung_record *record, lehr_bins *bins);

#endif
