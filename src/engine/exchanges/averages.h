/* The mean and variance of a correlated series, with errors from blocks of it. */
#ifndef LEHR_EXCHANGES_AVERAGES_H
#define LEHR_EXCHANGES_AVERAGES_H

#include "support/archive.h"

enum { LEHR_BLOCKS = 64 };

/* Zeroed, it is empty. When the blocks fill up, neighbours merge, so there are always 32 to 64. */
typedef struct lehr_series {
    double origin; /* the first value, subtracted from all to keep the squares exact */
    double count[LEHR_BLOCKS], sum[LEHR_BLOCKS], squares[LEHR_BLOCKS];
    uint32_t block, doublings;
} lehr_series;

/* NaN where there are too few values. */
typedef struct lehr_moments {
    double count, mean, mean_error, variance, variance_error;
} lehr_moments;

void lehr_series_add(lehr_series *series, double value);
lehr_moments lehr_series_moments(const lehr_series *series);
void lehr_series_archive(lehr_series *series, lehr_archive *archive);

#endif
