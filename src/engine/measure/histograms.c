#include "engine/measure/histograms.h"

#include "support/memory.h"

#include <string.h>

/* The bins of the energy reach at least this many standard deviations to each side. */
static const double REACH = 6;

static lehr_histogram *histogram_at(const lehr_histograms *histograms, size_t row, int kind) {
    return &histograms->items[row * LEHR_HISTOGRAMS + (size_t)kind];
}

bool lehr_histograms_new(lehr_histograms *histograms, const lehr_traits *traits, size_t rows) {
    *histograms = (lehr_histograms){traits, rows, NULL};
    histograms->items = lehr_alloc(rows * LEHR_HISTOGRAMS, sizeof *histograms->items);
    return histograms->items != NULL;
}

static lehr_bin_range energy_range(const lehr_traits *traits, const lehr_observation *seen,
                                   double level, double temperature) {
    /* The deviation is T times the root of the heat capacity, which a frozen start may hide. */
    double deviation = fmax(sqrt(seen->of[0].squares / seen->samples), temperature);
    double width = 2 * REACH * deviation / LEHR_BINS;
    double quantum = traits->measuring.quantum > 0 ? traits->measuring.quantum : traits->integral;
    if (quantum == 0)
        return (lehr_bin_range){seen->of[0].mean - REACH * deviation, width};
    /* A power of two of the quanta gives each bin as many levels, even if every other is empty. */
    width = width > quantum ? ldexp(quantum, ilogb(width / quantum) + 1) : quantum;
    double middle = level + quantum * round((seen->of[0].mean - level) / quantum);
    return (lehr_bin_range){middle - quantum / 2 - width * LEHR_BINS / 2, width};
}

void lehr_histograms_open(lehr_histograms *histograms, size_t row, const lehr_observation *seen,
                          double level, double temperature) {
    const lehr_traits *traits = histograms->traits;
    *histogram_at(histograms, row, LEHR_ENERGY_HISTOGRAM) =
        (lehr_histogram){.range = energy_range(traits, seen, level, temperature)};
    *histogram_at(histograms, row, LEHR_OVERLAP_HISTOGRAM) =
        (lehr_histogram){.range = traits->measuring.overlap_range};
}

void lehr_histograms_close(lehr_histograms *histograms) {
    memset(histograms->items, 0, histograms->rows * LEHR_HISTOGRAMS * sizeof *histograms->items);
}

bool lehr_histograms_are_open(const lehr_histograms *histograms) {
    return histograms->rows && histograms->items->range.width != 0;
}

void lehr_histograms_add(lehr_histograms *histograms, size_t row, const lehr_observation *sample,
                         const double weights[LEHR_HISTOGRAMS]) {
    const lehr_measuring_traits *measuring = &histograms->traits->measuring;
    const size_t quantity[LEHR_HISTOGRAMS] = {0, 1 + measuring->count - measuring->paired};
    for (int kind = 0; kind < (measuring->paired ? LEHR_HISTOGRAMS : 1); kind++) {
        lehr_histogram *histogram = histogram_at(histograms, row, kind);
        double place = (sample->of[quantity[kind]].mean - histogram->range.low);
        if (sample->samples > 0)
            histogram->counts[lehr_bin_at(place / histogram->range.width)] += weights[kind];
    }
}

/* Where the objective is maximised, its bins are those of the energy from the other end. */
static void write_shares(const lehr_histogram *histogram, int bins, double sign, double *shares) {
    double total = 0;
    for (int b = 0; b < bins; b++)
        total += histogram->counts[b];
    for (int b = 0; b < bins; b++)
        shares[b] = histogram->counts[sign > 0 ? b : bins - 1 - b] / total;
}

static void write_edges(lehr_bin_range range, int bins, double sign, double *edges) {
    for (int b = 0; b <= bins; b++)
        edges[b] = sign * (range.low + range.width * (sign > 0 ? b : bins - b));
}

static double *add_rows(lehr_fields *fields, const char *name, size_t rows, int columns) {
    return lehr_add_list(fields, name, LEHR_REAL, NULL, rows * (size_t)columns, (size_t)columns);
}

static void report_energies(const lehr_histograms *histograms, double sign, lehr_fields *fields) {
    double *shares = add_rows(fields, "ladder.energy_histogram", histograms->rows, LEHR_BINS);
    double *edges = add_rows(fields, "ladder.energy_edges", histograms->rows, LEHR_BINS + 1);
    for (size_t row = 0; shares && edges && row < histograms->rows; row++) {
        const lehr_histogram *histogram = histogram_at(histograms, row, LEHR_ENERGY_HISTOGRAM);
        write_shares(histogram, LEHR_BINS, sign, shares + row * LEHR_BINS);
        write_edges(histogram->range, LEHR_BINS, sign, edges + row * (LEHR_BINS + 1));
    }
}

static void report_overlaps(const lehr_histograms *histograms, lehr_fields *fields) {
    const lehr_measuring_traits *measuring = &histograms->traits->measuring;
    int bins = measuring->overlap_bins;
    double *shares = add_rows(fields, "ladder.q_histogram", histograms->rows, bins);
    double *edges = lehr_add_list(fields, "ladder.q_edges", LEHR_REAL, NULL, (size_t)bins + 1, 0);
    for (size_t row = 0; shares && row < histograms->rows; row++)
        write_shares(histogram_at(histograms, row, LEHR_OVERLAP_HISTOGRAM), bins, 1,
                     shares + row * (size_t)bins);
    if (edges)
        write_edges(measuring->overlap_range, bins, 1, edges);
}

void lehr_histograms_report(const lehr_histograms *histograms, double sign, lehr_fields *fields) {
    if (histograms->rows == 0)
        return;
    report_energies(histograms, sign, fields);
    if (histograms->traits->measuring.paired)
        report_overlaps(histograms, fields);
}

void lehr_histograms_archive(lehr_histograms *histograms, lehr_archive *archive) {
    for (size_t i = 0; i < histograms->rows * LEHR_HISTOGRAMS; i++) {
        lehr_histogram *histogram = &histograms->items[i];
        LEHR_ARCHIVE(archive, histogram->range.low);
        LEHR_ARCHIVE(archive, histogram->range.width);
        LEHR_ARCHIVE_ARRAY(archive, histogram->counts, LEHR_BINS);
    }
}
