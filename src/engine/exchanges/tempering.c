/* The exchange `tempering`: chains keep their states, and swap places on a ladder. Packs that hold
 * whole ladders do that themselves, and the exchange only keeps their observations. */
#include "engine/exchanges/tempering.h"

#include "engine/exchanges/exchange.h"
#include "engine/exchanges/ladder_report.h"
#include "engine/exchanges/rungs.h"
#include "support/memory.h"

#include <stdlib.h>

/* The ladder freezes this far into the burn-in, so that chains settle on their final rungs. */
static const double PLACING_SHARE = 0.6;
/* Histograms take their ranges from this share of the run at least. */
static const double LEAST_RANGING = 0.05;

typedef struct tempering {
    const lehr_config *config;
    const lehr_traits *traits;
    double hot, cold;
    lehr_ladder ladder;
    lehr_census census;
    lehr_histograms histograms;
    lehr_observation *recent;
    double *temperatures;
} tempering;

static void destroy(void *own) {
    tempering *self = own;
    lehr_ladder_free(&self->ladder);
    lehr_census_free(&self->census);
    free(self->histograms.items);
    free(self->recent);
    free(self->temperatures);
    free(self);
}

lehr_ladder *lehr_tempering_lay_out(void *own, int32_t rungs) {
    tempering *self = own;
    const lehr_config *config = self->config;
    bool measure = config->setup.measure;
    lehr_ladder_free(&self->ladder);
    free(self->histograms.items);
    /* A measurement keeps to temperatures that are known beforehand, so that runs compare. */
    self->ladder = (lehr_ladder){.rungs = rungs,
                                 .chains = self->census.ensemble->chains,
                                 .pair = lehr_chains_in_a_pair(&self->traits->measuring),
                                 .placing = !config->temperatures && !measure};
    bool made = lehr_histograms_new(&self->histograms, self->traits, measure ? (size_t)rungs : 0) &&
                lehr_ladder_init(&self->ladder, self->census.quantities.count, config->temperatures,
                                 self->cold, self->hot);
    return made ? &self->ladder : NULL;
}

static void *create(const lehr_config *config, const lehr_ensemble *ensemble, double hot,
                    double cold) {
    const lehr_traits *traits = &ensemble->instance->traits;
    tempering *self = lehr_alloc(1, sizeof *self);
    if (!self)
        return NULL;
    *self = (tempering){.config = config, .traits = traits, .hot = hot, .cold = cold};
    bool made = lehr_census_new(&self->census, config, ensemble);
    self->temperatures = lehr_alloc((size_t)ensemble->chains, sizeof *self->temperatures);
    self->recent = lehr_observations_new(1, self->census.quantities.count);
    if (made && self->temperatures && self->recent &&
        lehr_tempering_lay_out(self, lehr_count_rungs(&config->setup, traits, ensemble->chains)))
        return self;
    destroy(self);
    return NULL;
}

static const double *temperatures(void *own) {
    tempering *self = own;
    const lehr_ladder *ladder = &self->ladder;
    for (int32_t c = 0; c < ladder->chains; c++)
        self->temperatures[c] = ladder->rung[ladder->rung_of[c]].temperature;
    return self->temperatures;
}

/* Histograms count from the end of the burn-in, in ranges that its second half suggests. */
static void ready_histograms(tempering *self, double fraction, double level) {
    const lehr_ladder *ladder = &self->ladder;
    bool due = fraction >= fmax(self->config->burn_in, LEAST_RANGING);
    bool open = lehr_histograms_are_open(&self->histograms);
    if (open && !due) /* a finished run goes on with a larger budget */
        lehr_histograms_close(&self->histograms);
    if (open || !due || ladder->series.blocks == 0)
        return;
    lehr_window recent = {ladder->series.blocks / 2, ladder->series.blocks};
    for (int32_t r = 0; r < (int32_t)self->histograms.rows; r++) {
        lehr_series_total(&ladder->series, r, recent, self->recent);
        lehr_histograms_open(&self->histograms, (size_t)r, self->recent, level,
                             ladder->rung[r].temperature);
    }
}

static void record(tempering *self, uint64_t steps) {
    static const double ONCE[LEHR_HISTOGRAMS] = {1, 1};
    lehr_ladder *ladder = &self->ladder;
    bool counting = !self->traits->measuring.rungs && lehr_histograms_are_open(&self->histograms);
    lehr_census_take(&self->census, steps, &self->histograms);
    lehr_series_advance(&ladder->series, steps);
    for (int32_t c = 0; c < ladder->chains; c++) {
        const lehr_observation *observation = lehr_census_of(&self->census, c);
        int32_t rung = ladder->rung_of[c];
        lehr_observation_merge(lehr_ladder_cell(ladder, c, rung), observation,
                               ladder->series.quantities);
        if (counting)
            lehr_histograms_add(&self->histograms, (size_t)rung, observation, ONCE);
    }
}

static void observe_and_swap(void *own, const lehr_review *review, lehr_plan *plan) {
    tempering *self = own;
    lehr_ladder *ladder = &self->ladder;
    const lehr_round *round = review->round;
    if (round->stages[0].temperature == 0)
        return;
    double fraction = round->stages[0].fraction;
    ready_histograms(self, fraction, lehr_penalized(plan->scores[0]));
    record(self, round->end - round->begin);
    if (self->traits->measuring.rungs)
        return;
    lehr_ladder_swap(ladder, plan->scores, round->index, review->random);
    ladder->placing &= fraction < PLACING_SHARE * self->config->burn_in;
    lehr_ladder_place(ladder, round->index);
}

static void archive(void *own, lehr_archive *archive) {
    tempering *self = own;
    int32_t rungs = self->ladder.rungs;
    LEHR_ARCHIVE(archive, rungs);
    /* Another release may have thought that the problem needs another number. */
    if (rungs != self->ladder.rungs) {
        bool free_to_differ = !self->config->temperatures && !self->traits->measuring.rungs;
        bool fits = rungs > 0 && self->ladder.chains % rungs == 0;
        if (!lehr_archive_require(archive, free_to_differ && fits) ||
            !lehr_archive_allocated(archive, lehr_tempering_lay_out(self, rungs) != NULL))
            return;
    }
    lehr_census_archive(&self->census, archive);
    lehr_ladder_archive(&self->ladder, archive);
    lehr_histograms_archive(&self->histograms, archive);
}

static void report(const void *own, lehr_fields *fields) {
    const tempering *self = own;
    lehr_ladder_report(&self->ladder, &self->census, fields);
    lehr_census_report(&self->census, fields);
    lehr_histograms_report(&self->histograms, self->config->setup.sign, fields);
}

const lehr_exchange_kind lehr_tempering_exchange = {
    /* Each chain may be a rung. */
    .chain_bytes = LEHR_BLOCKS * (sizeof(lehr_observation) + sizeof(lehr_moment)),
    .plan = observe_and_swap,
    .create = create,
    .destroy = destroy,
    .temperatures = temperatures,
    .archive = archive,
    .report = report,
};
