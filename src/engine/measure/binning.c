/* Bins grow until they are many times the autocorrelation time (Flyvbjerg and Petersen, 1989), or
 * hold a whole group of copies, which are independent however slow they are. */
#include "engine/measure/binning.h"

#include <math.h>
#include <string.h>

/* A number of bins will do if the autocorrelation time is at most this share of one, and
 * neighbours among the finest bins are at most this alike. The second shows slow changes that are
 * too small to lengthen the first; by chance it is 0.2. */
static const struct level {
    int32_t bins;
    double share, likeness;
} LEVELS[] = {{24, 0.03, 0.3}, {16, 0.1, 0.5}, {8, 0.2, 0.7}};
enum { LEVEL_COUNT = sizeof LEVELS / sizeof *LEVELS };

/* In autocorrelation times. The usual burn-in before such a window leaves e^-6 of the start. */
static const double SHORTEST_WINDOW = 25;
/* A time that was measured in too short a window is too short itself, so advice asks for more. */
static const double ADVISED_WINDOW = 150;
/* In errors. A ladder makes hundreds of comparisons, so chance alone goes far past three. */
static const double MOST_DRIFT = 5;
/* Rungs to each side that share a slow mode, and the most of a bin that its time counts for. */
enum { NEARBY_RUNGS = 3 };
static const double MOST_SHARE = 0.5;
enum { DRIFT_BINS = 16, WINDOW_PARTS = 1 + 2 + 4 };

/* Cuts each group's part of the window into bins, about `wanted` in all. Returns how many each. */
static int32_t cut(const lehr_rung_record *record, lehr_window window, int32_t wanted,
                   lehr_bins *bins) {
    const lehr_series *series = record->series;
    int32_t blocks = window.end - window.first;
    int32_t each = (wanted + series->groups - 1) / series->groups;
    each = each < blocks ? each : blocks;
    bins->count = (size_t)each * (size_t)series->groups;
    memset(bins->items, 0, bins->count * lehr_observation_size(bins->quantities));
    for (int32_t block = 0; block < blocks; block++)
        for (int32_t group = 0; group < series->groups; group++) {
            int32_t bin = group * each + block * each / blocks;
            lehr_observation_merge(
                lehr_bin(bins, (size_t)bin),
                lehr_series_cell(series, window.first + block, record->rung, group),
                bins->quantities);
        }
    return each;
}

static lehr_estimate mean_of(const lehr_bins *bins, size_t quantity) {
    return lehr_jackknife(bins, (lehr_estimator){quantity, quantity, NULL}, NULL);
}

static bool is_telling(lehr_estimate estimate) {
    return !estimate.frozen && isfinite(estimate.error);
}

/* The greatest correlation between one bin and the next, of any quantity. */
static double likeness(const lehr_bins *bins, int32_t each) {
    double greatest = 0;
    for (size_t q = 0; q < bins->quantities; q++) {
        lehr_estimate mean = mean_of(bins, q);
        double products = 0, squares = 0, previous = 0;
        for (size_t b = 0; b < bins->count; b++) {
            const lehr_observation *bin = lehr_bin(bins, b);
            double deviation = bin->samples * (bin->of[q].mean - mean.value);
            if (b % (size_t)each != 0)
                products += previous * deviation;
            squares += deviation * deviation;
            previous = deviation;
        }
        if (is_telling(mean))
            greatest = fmax(greatest, products / squares);
    }
    return greatest;
}

/* From error^2 = variance * 2 tau / (chains * window). NaN if every quantity is frozen. */
static double slowest_time(const lehr_rung_record *record, const lehr_bins *bins) {
    double slowest = NAN;
    for (size_t q = 0; q < bins->quantities; q++) {
        lehr_estimate mean = mean_of(bins, q);
        double chains = record->chains / (q < record->quantities->first_paired ? 1.0 : 2.0);
        if (is_telling(mean))
            slowest = fmax(slowest, chains * mean.error * mean.error / (2 * mean.variance));
    }
    return slowest;
}

/* The sum of the mean energies of the rungs near this one, in one group's block. */
static double nearby_energy(const lehr_rung_record *record, int32_t block, int32_t group) {
    double sum = 0;
    for (int32_t rung = record->rung - NEARBY_RUNGS; rung <= record->rung + NEARBY_RUNGS; rung++)
        if (rung >= 0 && rung < record->series->rungs)
            sum += lehr_series_cell(record->series, block, rung, group)->of[0].mean;
    return sum;
}

/* Swaps make each rung's averages look quick, and hide how slowly the states themselves change.
 * They keep the sum of the energies, so its correlation from block to block gives that time, as a
 * share of the window. The last block may be unfinished, and is left out. */
static double hidden_time(const lehr_rung_record *record) {
    int32_t groups = record->series->groups, first = record->window.first;
    int32_t end = record->window.end - 1;
    double mean = 0, products = 0, squares = 0;
    for (int32_t group = 0; group < groups; group++)
        for (int32_t block = first; block < end; block++)
            mean += nearby_energy(record, block, group) / groups / (end - first);
    for (int32_t group = 0; group < groups; group++) {
        double previous = 0;
        for (int32_t block = first; block < end; block++) {
            double deviation = nearby_energy(record, block, group) - mean;
            products += previous * deviation;
            squares += deviation * deviation;
            previous = deviation;
        }
    }
    return products > 0 ? products / (squares - products) / (end - first) : 0;
}

/* Compares windows that double in length with the last, whose own scatter sets the scale. */
static bool drifts(const lehr_rung_record *record, lehr_bins *bins) {
    lehr_window all = record->window;
    int32_t blocks = all.end - all.first;
    int32_t second = all.first + blocks / WINDOW_PARTS;
    int32_t third = all.first + 3 * blocks / WINDOW_PARTS;
    const lehr_window earlier[] = {{all.first, second}, {second, third}};
    cut(record, (lehr_window){third, all.end}, DRIFT_BINS, bins);
    lehr_observation *total = lehr_bin(bins, bins->count);
    for (size_t w = 0; w < sizeof earlier / sizeof *earlier; w++) {
        lehr_series_total(record->series, record->rung, earlier[w], total);
        double shorter = (double)(all.end - third) / (earlier[w].end - earlier[w].first);
        for (size_t q = 0; q < bins->quantities && total->samples > 0; q++) {
            lehr_estimate last = mean_of(bins, q);
            double error = lehr_widened_error(last) * sqrt(1 + shorter);
            if (fabs(total->of[q].mean - last.value) > MOST_DRIFT * error)
                return true;
        }
    }
    return false;
}

lehr_binning lehr_bin_rung(const lehr_rung_record *record, lehr_bins *bins) {
    lehr_binning result = {.widening = NAN, .drifts = drifts(record, bins)};
    double alike = likeness(bins, cut(record, record->window, LEVELS[0].bins, bins));
    double hidden = hidden_time(record);
    for (const struct level *level = LEVELS; level < LEVELS + LEVEL_COUNT; level++) {
        bool by_copies = record->series->groups >= level->bins;
        int32_t each = cut(record, record->window, level->bins, bins);
        result.correlation = slowest_time(record, bins);
        double share = result.correlation * each;
        if (by_copies) {
            result.widening = 1;
            break;
        }
        if (bins->count < (size_t)level->bins || !(share <= level->share) ||
            alike > level->likeness)
            continue;
        /* The hidden time is too uncertain to withhold an error, so the last level does anyway. */
        share = fmax(share, fmin(hidden * each, MOST_SHARE));
        if (share <= level->share || level == LEVELS + LEVEL_COUNT - 1) {
            result.widening = 1 / sqrt(1 - share); /* neighbours share about this much */
            break;
        }
    }
    result.frozen = isnan(result.correlation);
    if (!result.frozen && (isnan(result.widening) || result.correlation * SHORTEST_WINDOW > 1))
        result.longer = fmax(2, result.correlation * ADVISED_WINDOW);
    return result;
}
