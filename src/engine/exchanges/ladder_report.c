#include "engine/exchanges/ladder_report.h"

#include "engine/measure/binning.h"
#include "engine/measure/columns.h"
#include "engine/measure/verdict.h"

#include <stdlib.h>

/* Round trips for each copy of the ladder. With fewer, a cold rung may have seen only one valley,
 * and look steady all the same. With none, nothing says how long one takes. */
static const double LEAST_TRIPS = 4, ADVISED_TRIPS = 20, LEAST_SHOWN_TRIPS = 0.5;

typedef struct survey {
    const lehr_ladder *ladder;
    const lehr_census *census;
    const lehr_traits *traits;
    lehr_window window;
    double trips; /* for each copy */
    lehr_bins bins;
    lehr_observation *total;
    lehr_columns columns;
    lehr_verdict verdict;
    double *temperatures, *acceptance, *swap_rates, *times;
} survey;

static void judge(survey *self, int32_t rung, lehr_binning binning) {
    bool alone = self->ladder->rungs == 1, mixed = self->trips >= LEAST_TRIPS;
    bool free_anyway = self->traits->measuring.clusters_suffice;
    lehr_flaw flaw = LEHR_FLAWLESS;
    double longer = binning.longer;
    if (!self->traits->reversible) {
        flaw = LEHR_FLAW_IRREVERSIBLE;
    } else if (self->total->samples == 0) {
        flaw = LEHR_FLAW_UNREACHED;
    } else if (!alone && !mixed && !free_anyway) {
        flaw = LEHR_FLAW_FEW_TRIPS;
        longer = fmax(longer, ADVISED_TRIPS / fmax(self->trips, LEAST_SHOWN_TRIPS));
    } else if (binning.frozen && !mixed && !free_anyway) {
        flaw = LEHR_FLAW_FROZEN;
    } else if (binning.longer > 1) {
        flaw = LEHR_FLAW_SLOW;
    } else if (binning.drifts) {
        flaw = LEHR_FLAW_DRIFT;
    }
    lehr_verdict_note(&self->verdict, (size_t)rung, flaw, longer);
}

static void report_rung(survey *self, int32_t rung) {
    const lehr_ladder *ladder = self->ladder;
    const lehr_series *series = &ladder->series;
    lehr_rung_record record = {series, &self->census->quantities, rung,
                               ladder->chains / ladder->rungs, self->window};
    lehr_binning binning = lehr_bin_rung(&record, &self->bins);
    double temperature = ladder->rung[rung].temperature;
    lehr_row row = {&self->bins, &self->bins, lehr_census_scales(self->census, temperature),
                    binning.widening};
    lehr_columns_fill(&self->columns, (size_t)rung, &row);
    self->verdict.frozen += lehr_jackknife(&self->bins, (lehr_estimator){0}, NULL).frozen;

    lehr_series_total(series, rung, self->window, self->total);
    double steps = (double)series->clock - (double)series->span * self->window.first;
    self->temperatures[rung] = temperature;
    self->acceptance[rung] = self->total->accepted / self->total->moves;
    self->times[rung] = binning.correlation * steps / (double)self->traits->sweep;
    if (rung + 1 < ladder->rungs)
        self->swap_rates[rung] = self->total->swaps / self->total->offers;
    judge(self, rung, binning);
}

static bool add_lists(survey *self, lehr_fields *fields) {
    size_t rungs = (size_t)self->ladder->rungs;
    self->temperatures = lehr_add_list(fields, "ladder.temperature", LEHR_REAL, NULL, rungs, 0);
    lehr_columns_add(&self->columns, &self->census->quantities, LEHR_OVER_STATES, rungs, fields);
    self->acceptance = lehr_add_list(fields, "ladder.acceptance", LEHR_REAL, NULL, rungs, 0);
    self->swap_rates = lehr_add_list(fields, "ladder.swap_rate", LEHR_REAL, NULL, rungs - 1, 0);
    self->times = lehr_add_list(fields, "ladder.autocorrelation_time", LEHR_REAL, NULL, rungs, 0);
    return lehr_verdict_open(&self->verdict, rungs, fields) && !fields->failed;
}

static void report_all(survey *self, lehr_fields *fields) {
    const lehr_ladder *ladder = self->ladder;
    const lehr_series *series = &ladder->series;
    int32_t copies = ladder->chains / ladder->rungs;
    lehr_series_total(series, 0, self->window, self->total);
    double trips = self->total->round_trips, samples = 0;
    self->trips = trips / copies;
    for (int32_t rung = 0; rung < ladder->rungs; rung++) {
        report_rung(self, rung);
        samples = fmax(samples, self->total->samples);
    }
    double burn_in = (double)series->earlier + (double)series->span * self->window.first;
    lehr_add_integer(fields, "ladder.copies", copies);
    lehr_add_integer(fields, "ladder.samples", (int64_t)fmin(samples, LEHR_MOST_STEPS));
    lehr_add_integer(fields, "ladder.round_trips", (int64_t)fmin(trips, LEHR_MOST_STEPS));
    lehr_add_integer(fields, "ladder.burn_in",
                     (int64_t)fmin(burn_in * ladder->chains, LEHR_MOST_STEPS));
    lehr_verdict_report(&self->verdict, fields);
}

void lehr_ladder_report(const lehr_ladder *ladder, const lehr_census *census, lehr_fields *fields) {
    size_t quantities = census->quantities.count;
    survey self = {
        .ladder = ladder,
        .census = census,
        .traits = &census->ensemble->instance->traits,
        .window = lehr_series_counted(&ladder->series, census->config->burn_in, ladder->settled),
        .bins = {lehr_observations_new(LEHR_MOST_BINS, quantities), 0, quantities},
        .total = lehr_observations_new(1, quantities),
    };
    if (!self.bins.items || !self.total)
        fields->failed = true;
    else if (add_lists(&self, fields))
        report_all(&self, fields);
    free(self.columns.items);
    free(self.bins.items);
    free(self.total);
}
