/* The exchange `tempering`: chains keep their states, and swap places on a ladder. */
#include "engine/exchanges/exchange.h"
#include "engine/exchanges/ladder.h"
#include "support/memory.h"

#include <stdlib.h>

/* The ladder freezes this far into the burn-in, so that chains settle on their final rungs. */
static const double PLACING_SHARE = 0.6;

typedef struct tempering {
    lehr_ladder ladder;
    const lehr_config *config;
    double *temperatures;
} tempering;

static void destroy(void *own) {
    tempering *self = own;
    lehr_ladder_free(&self->ladder);
    free(self->temperatures);
    free(self);
}

static void *create(const lehr_config *config, int32_t chains, double hot, double cold) {
    tempering *self = lehr_alloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->config = config;
    self->temperatures = lehr_alloc((size_t)chains, sizeof *self->temperatures);
    int32_t rungs = config->temperatures ? (int32_t)config->temperature_count : chains;
    if (self->temperatures &&
        lehr_ladder_new(&self->ladder, rungs, chains, config->temperatures, cold, hot))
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

static void measure_and_swap(void *own, const lehr_review *review, lehr_plan *plan) {
    tempering *self = own;
    lehr_ladder *ladder = &self->ladder;
    const lehr_round *round = review->round;
    if (round->stages[0].temperature == 0)
        return;
    uint64_t steps = round->end - round->begin;
    double burn_in = self->config->burn_in, fraction = round->stages[0].fraction;
    bool counted = fraction >= burn_in;
    for (int32_t c = 0; counted && c < ladder->chains; c++)
        lehr_ladder_record(ladder, c, lehr_penalized(plan->scores[c]), (double)steps,
                           (double)review->chains[c].accepted);
    if (!counted)
        ladder->burn_in += steps * (uint64_t)ladder->chains;
    lehr_ladder_swap(ladder, plan->scores, round->index, counted, review->random);
    ladder->placing &= fraction < PLACING_SHARE * burn_in;
    lehr_ladder_place(ladder, round->index);
}

static void archive(void *own, lehr_archive *archive) {
    lehr_ladder_archive(&((tempering *)own)->ladder, archive);
}

static void report(const void *own, const lehr_traits *traits, lehr_fields *fields) {
    const tempering *self = own;
    lehr_ladder_report(&self->ladder, self->config->setup.sign, fields);
    lehr_add_flag(fields, "ladder.equilibrium", traits->reversible);
}

const lehr_exchange_kind lehr_tempering_exchange = {
    .chain_bytes = sizeof(lehr_rung),
    .plan = measure_and_swap,
    .create = create,
    .destroy = destroy,
    .temperatures = temperatures,
    .archive = archive,
    .report = report,
};
