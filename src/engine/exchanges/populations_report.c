#include "engine/exchanges/populations.h"
#include "engine/measure/columns.h"
#include "engine/measure/verdict.h"
#include "support/maths.h"

#include <stdlib.h>
#include <string.h>

/* The variance of ln Z among the populations is their mean family's share of one (Wang, Machta and
 * Katzgraber, 2015). Past this, a few of them carry all the weight. */
static const double MOST_VARIANCE = 0.5, ADVISED_VARIANCE = 0.1;

typedef struct survey {
    const lehr_populations *populations;
    lehr_bins singles, pairs;
    lehr_columns columns;
    lehr_verdict verdict;
    double *temperatures, *log_z, *log_z_errors, *acceptance, *effective_sizes, *families;
} survey;

static double highest_log_z(const lehr_populations *populations, const lehr_waystation *stop) {
    double highest = -INFINITY;
    for (int32_t p = 0; p < populations->count; p++)
        highest = fmax(highest, stop->log_z[p]);
    return highest;
}

double lehr_population_weight(const lehr_populations *populations, const lehr_waystation *stop,
                              int32_t population) {
    return lehr_exp(stop->log_z[population] - highest_log_z(populations, stop));
}

/* Makes a bin of an observation, which weighs this much however many samples it has. */
static void add_bin(lehr_bins *bins, const lehr_observation *seen, double weight) {
    lehr_observation *bin = lehr_bin(bins, bins->count++);
    memcpy(bin, seen, lehr_observation_size(bins->quantities));
    if (seen->samples == 0)
        return;
    for (size_t q = 0; q < bins->quantities; q++)
        bin->of[q].squares *= weight / seen->samples;
    bin->samples = weight;
}

static void weigh(survey *self, const lehr_waystation *stop) {
    const lehr_populations *populations = self->populations;
    self->singles.count = self->pairs.count = 0;
    for (int32_t p = 0; p < populations->count; p++) {
        const lehr_observation *seen =
            lehr_observation_at(stop->seen, self->singles.quantities, (size_t)p);
        double weight = lehr_population_weight(populations, stop, p);
        add_bin(&self->singles, seen, weight);
        if (populations->pair > 1 && p % 2)
            add_bin(&self->pairs, seen, weight * lehr_population_weight(populations, stop, p - 1));
    }
}

/* Each population's Z is unbiased, so it is those that are averaged. Returns ln Z's variance. */
static double report_log_z(survey *self, const lehr_waystation *stop, int32_t row) {
    const lehr_populations *populations = self->populations;
    double count = populations->count, mean = 0, mean_log = 0, squares = 0, log_squares = 0;
    for (int32_t p = 0; p < populations->count; p++) {
        mean += lehr_population_weight(populations, stop, p) / count;
        mean_log += stop->log_z[p] / count;
    }
    for (int32_t p = 0; p < populations->count; p++) {
        double deviation = lehr_population_weight(populations, stop, p) / mean - 1;
        squares += deviation * deviation;
        log_squares += (stop->log_z[p] - mean_log) * (stop->log_z[p] - mean_log);
    }
    lehr_estimate estimate = {.error = sqrt(squares / (count - 1) / count), .freedom = count - 1};
    self->log_z[row] = highest_log_z(populations, stop) + lehr_log(mean);
    self->log_z_errors[row] = lehr_widened_error(estimate);
    return log_squares / (count - 1);
}

static void report_stop(survey *self, int32_t row) {
    const lehr_populations *populations = self->populations;
    const lehr_waystation *stop = &populations->stops[row];
    weigh(self, stop);
    double variance = report_log_z(self, stop, row), moves = 0, accepted = 0;
    for (size_t p = 0; p < self->singles.count; p++) {
        moves += lehr_bin(&self->singles, p)->moves;
        accepted += lehr_bin(&self->singles, p)->accepted;
    }
    lehr_flaw flaw = LEHR_FLAWLESS;
    if (stop->families == 0)
        flaw = LEHR_FLAW_UNREACHED;
    else if (populations->unsettled)
        flaw = LEHR_FLAW_UNSETTLED;
    else if (!(variance <= MOST_VARIANCE))
        flaw = LEHR_FLAW_SMALL_POPULATION;
    lehr_verdict_note(&self->verdict, (size_t)row, flaw, variance / ADVISED_VARIANCE);
    self->verdict.frozen += lehr_jackknife(&self->singles, (lehr_estimator){0}, NULL).frozen;

    lehr_row averages = {&self->singles, &self->pairs,
                         lehr_census_scales(&populations->census, stop->temperature),
                         flaw ? NAN : 1};
    lehr_columns_fill(&self->columns, (size_t)row, &averages);
    if (flaw)
        self->log_z_errors[row] = NAN;
    if (flaw == LEHR_FLAW_UNREACHED)
        self->log_z[row] = NAN;
    self->temperatures[row] = stop->temperature;
    self->acceptance[row] = accepted / moves;
    self->effective_sizes[row] = stop->effective_size;
    self->families[row] = stop->families;
}

static bool add_lists(survey *self, lehr_fields *fields) {
    const lehr_quantities *quantities = &self->populations->census.quantities;
    size_t rows = (size_t)self->populations->stop_count;
    self->temperatures = lehr_add_list(fields, "ladder.temperature", LEHR_REAL, NULL, rows, 0);
    lehr_columns_add(&self->columns, quantities, LEHR_OVER_STATES, rows, fields);
    self->log_z = lehr_add_list(fields, "ladder.log_z", LEHR_REAL, NULL, rows, 0);
    self->log_z_errors = lehr_add_list(fields, "ladder.log_z_error", LEHR_REAL, NULL, rows, 0);
    self->acceptance = lehr_add_list(fields, "ladder.acceptance", LEHR_REAL, NULL, rows, 0);
    self->effective_sizes =
        lehr_add_list(fields, "ladder.effective_size", LEHR_REAL, NULL, rows, 0);
    self->families = lehr_add_list(fields, "ladder.families", LEHR_INTEGER, NULL, rows, 0);
    return lehr_verdict_open(&self->verdict, rows, fields) && !fields->failed;
}

void lehr_populations_report(const lehr_populations *populations, lehr_fields *fields) {
    const lehr_census *census = &populations->census;
    size_t count = (size_t)populations->count, quantities = census->quantities.count;
    survey self = {.populations = populations,
                   .singles = {lehr_observations_new(count, quantities), 0, quantities},
                   .pairs = {lehr_observations_new(count, quantities), 0, quantities}};
    if (!self.singles.items || !self.pairs.items) {
        fields->failed = true;
    } else if (add_lists(&self, fields)) {
        for (int32_t row = 0; row < populations->stop_count; row++)
            report_stop(&self, row);
        lehr_add_integer(fields, "ladder.copies", populations->count);
        lehr_add_integer(fields, "ladder.samples", census->ensemble->chains);
        lehr_verdict_report(&self.verdict, fields);
        lehr_census_report(census, fields);
        lehr_histograms_report(&populations->histograms, census->config->setup.sign, fields);
    }
    free(self.columns.items);
    free(self.singles.items);
    free(self.pairs.items);
}
