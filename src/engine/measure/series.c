#include "engine/measure/series.h"

#include <math.h>
#include <string.h>

static size_t cells_in_a_block(const lehr_series *series) {
    return (size_t)series->rungs * (size_t)series->groups;
}

bool lehr_series_new(lehr_series *series, size_t quantities, int32_t rungs, int32_t groups) {
    *series = (lehr_series){.quantities = quantities, .rungs = rungs, .groups = groups};
    series->cells = lehr_observations_new(LEHR_BLOCKS * cells_in_a_block(series), quantities);
    return series->cells != NULL;
}

static void merge_neighbours(lehr_series *series) {
    size_t cells = cells_in_a_block(series), quantities = series->quantities;
    for (int32_t block = 1; block < series->blocks; block++) {
        lehr_observation *into = lehr_series_cell(series, block / 2, 0, 0);
        lehr_observation *from = lehr_series_cell(series, block, 0, 0);
        for (size_t i = 0; i < cells; i++)
            lehr_observation_merge(lehr_observation_at(into, quantities, i),
                                   lehr_observation_at(from, quantities, i), quantities);
        memset(from, 0, cells * lehr_observation_size(quantities));
    }
    series->blocks = (series->blocks + 1) / 2;
    series->span *= 2;
}

void lehr_series_advance(lehr_series *series, uint64_t steps) {
    if (series->span == 0)
        series->span = steps ? steps : 1;
    while (series->clock / series->span >= LEHR_BLOCKS)
        merge_neighbours(series);
    series->blocks = (int32_t)(series->clock / series->span) + 1;
    series->clock += steps;
}

lehr_window lehr_series_counted(const lehr_series *series, double burn_in, uint64_t settled) {
    if (series->blocks == 0)
        return (lehr_window){0, 0};
    double earlier = (double)series->earlier;
    double from = fmax(burn_in * (earlier + (double)series->clock) - earlier, (double)settled);
    double first = fmin(ceil(from / (double)series->span), series->blocks - 1);
    return (lehr_window){(int32_t)first, series->blocks};
}

void lehr_series_total(const lehr_series *series, int32_t rung, lehr_window window,
                       lehr_observation *total) {
    memset(total, 0, lehr_observation_size(series->quantities));
    for (int32_t block = window.first; block < window.end; block++)
        for (int32_t group = 0; group < series->groups; group++)
            lehr_observation_merge(total, lehr_series_cell(series, block, rung, group),
                                   series->quantities);
}

void lehr_series_archive(lehr_series *series, lehr_archive *archive) {
    int32_t groups = series->groups, blocks = series->blocks;
    LEHR_ARCHIVE(archive, groups);
    LEHR_ARCHIVE(archive, blocks);
    LEHR_ARCHIVE(archive, series->span);
    LEHR_ARCHIVE(archive, series->clock);
    LEHR_ARCHIVE(archive, series->earlier);
    lehr_archive_require(archive, groups >= 1 && groups <= series->groups);
    lehr_archive_require(archive, blocks >= 0 && blocks <= LEHR_BLOCKS);
    lehr_archive_require(archive, series->span > 0 || blocks == 0);
    if (!lehr_archive_require(archive, series->clock <= INT64_MAX && series->earlier <= INT64_MAX))
        return;
    series->groups = groups;
    series->blocks = blocks;
    for (size_t i = 0; i < (size_t)blocks * cells_in_a_block(series) && !archive->failed; i++)
        lehr_observation_archive(lehr_observation_at(series->cells, series->quantities, i),
                                 series->quantities, archive);
}
