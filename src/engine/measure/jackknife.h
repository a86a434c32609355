/* Estimates and their errors, from bins that are independent of each other. */
#ifndef LEHR_MEASURE_JACKKNIFE_H
#define LEHR_MEASURE_JACKKNIFE_H

#include "engine/measure/quantities.h"

/* A bin weighs as much as its `samples`. */
typedef struct lehr_bins {
    lehr_observation *items;
    size_t count, quantities;
} lehr_bins;

static inline lehr_observation *lehr_bin(const lehr_bins *bins, size_t index) {
    return lehr_observation_at(bins->items, bins->quantities, index);
}

/* What formulas need beside the averages. */
typedef struct lehr_scales {
    double temperature, sign, sites, wavenumber;
} lehr_scales;

/* The mean and variance of one quantity, and the mean of another. */
typedef struct lehr_averages {
    double mean, variance, other;
} lehr_averages;

typedef double lehr_formula(lehr_averages averages, const lehr_scales *scales);

typedef struct lehr_estimator {
    size_t quantity, other;
    lehr_formula *formula; /* NULL for the mean itself */
} lehr_estimator;

typedef struct lehr_estimate {
    double value, error;
    double variance; /* of the quantity's single samples */
    double freedom;  /* the degrees of freedom of the error */
    bool frozen;     /* the quantity changed too seldom for its error to be known */
} lehr_estimate;

lehr_estimate lehr_jackknife(const lehr_bins *bins, lehr_estimator estimator,
                             const lehr_scales *scales);

/* An error from few bins is itself uncertain. This widens it until the truth lies within two errors
 * as often as it would of a normal variable. NaN if the estimate is frozen. */
double lehr_widened_error(lehr_estimate estimate);

#endif
