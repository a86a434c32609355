#include "engine/exchanges/averages.h"

#include <math.h>

static void merge_pairs(double *blocks) {
    for (int b = 0; b < LEHR_BLOCKS; b++)
        blocks[b] = b < LEHR_BLOCKS / 2 ? blocks[2 * b] + blocks[2 * b + 1] : 0;
}

void lehr_series_add(lehr_series *series, double value) {
    if (series->count[0] == 0)
        series->origin = value;
    if (series->count[series->block] >= (double)(UINT64_C(1) << series->doublings) &&
        ++series->block == LEHR_BLOCKS) {
        merge_pairs(series->count);
        merge_pairs(series->sum);
        merge_pairs(series->squares);
        series->block = LEHR_BLOCKS / 2;
        series->doublings++;
    }
    value -= series->origin;
    series->count[series->block]++;
    series->sum[series->block] += value;
    series->squares[series->block] += value * value;
}

static double variance_of(double count, double sum, double squares) {
    return squares / count - sum / count * (sum / count);
}

/* The jackknife: the spread of the estimates that leave out one block each. */
lehr_moments lehr_series_moments(const lehr_series *series) {
    double count = 0, sum = 0, squares = 0, mean_spread = 0, variance_spread = 0;
    uint32_t blocks = series->block + 1;
    for (uint32_t b = 0; b < blocks; b++) {
        count += series->count[b];
        sum += series->sum[b];
        squares += series->squares[b];
    }
    double mean = sum / count, variance = variance_of(count, sum, squares);
    for (uint32_t b = 0; b < blocks; b++) {
        double rest = count - series->count[b], rest_sum = sum - series->sum[b];
        double mean_shift = rest_sum / rest - mean;
        double variance_shift =
            variance_of(rest, rest_sum, squares - series->squares[b]) - variance;
        mean_spread += mean_shift * mean_shift;
        variance_spread += variance_shift * variance_shift;
    }
    double factor = (blocks - 1.0) / blocks;
    return (lehr_moments){count, series->origin + mean, sqrt(factor * mean_spread),
                          variance < 0 ? 0 : variance, sqrt(factor * variance_spread)};
}

void lehr_series_archive(lehr_series *series, lehr_archive *archive) {
    LEHR_ARCHIVE(archive, series->origin);
    LEHR_ARCHIVE_ARRAY(archive, series->count, LEHR_BLOCKS);
    LEHR_ARCHIVE_ARRAY(archive, series->sum, LEHR_BLOCKS);
    LEHR_ARCHIVE_ARRAY(archive, series->squares, LEHR_BLOCKS);
    LEHR_ARCHIVE(archive, series->block);
    LEHR_ARCHIVE(archive, series->doublings);
    for (int b = 0; b < LEHR_BLOCKS; b++)
        lehr_archive_require(archive, series->count[b] >= 0 && series->count[b] <= 0x1p53);
    lehr_archive_require(archive, series->block < LEHR_BLOCKS && series->doublings < 60);
}
