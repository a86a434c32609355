/* The exchange `population` in a measurement. It sets the temperatures itself: a round has one,
 * and the path from hot to cold passes through every stop. */
#include "engine/exchanges/populations.h"

#include "engine/exchanges/exchange.h"
#include "engine/exchanges/resampling.h"
#include "engine/exchanges/rungs.h"
#include "support/maths.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

enum { USUAL_STOPS = 32 };
/* By the clock, the path is planned to end with this share of the time that is left. */
static const double CLOCK_MARGIN = 0.8;
/* In errors: how far the mean energy may move in the second half of the burn-in. */
static const double MOST_SETTLING = 4;

typedef struct annealing {
    lehr_populations all;
    const lehr_config *config;
    int32_t chains;
    double knee; /* the path is even in ln(knee + 1 / T) */

    double temperature;
    int32_t passed; /* stops that have been measured */
    double *log_z;  /* for each population */
    int32_t *ancestor;
    double halfway; /* the mean energy half way through the burn-in; NaN before */

    double *temperatures; /* the rest is work space */
    lehr_observation *total;
} annealing;

static lehr_members members_of(const annealing *self, int32_t population) {
    int64_t pair = self->all.pair, stretch = population / pair;
    int64_t stretches = self->all.count / pair, pairs = self->chains / pair;
    return (lehr_members){(int32_t)(pairs * stretch / stretches * pair + population % pair),
                          (int32_t)(pairs * (stretch + 1) / stretches * pair), (int32_t)pair};
}

/* The row of the stop that comes after `passed` others. */
static int32_t row_after(const annealing *self, int32_t passed) {
    const lehr_waystation *stops = self->all.stops;
    int32_t last = self->all.stop_count - 1;
    passed = passed < last ? passed : last;
    return stops[0].temperature < stops[last].temperature ? last - passed : passed;
}

static double stop_temperature(const annealing *self, int32_t passed) {
    return self->all.stops[row_after(self, passed)].temperature;
}

/* ---- Making. ---- */

static void destroy(void *own) {
    annealing *self = own;
    for (int32_t s = 0; self->all.stops && s < self->all.stop_count; s++) {
        free(self->all.stops[s].log_z);
        free(self->all.stops[s].seen);
    }
    lehr_census_free(&self->all.census);
    free(self->all.stops);
    free(self->all.histograms.items);
    free(self->log_z);
    free(self->ancestor);
    free(self->temperatures);
    free(self->total);
    free(self);
}

static bool make_stops(annealing *self, double hot, double cold) {
    const double *list = self->config->temperatures;
    lehr_populations *all = &self->all;
    all->stop_count = hot > cold ? USUAL_STOPS : 1;
    if (list)
        all->stop_count = (int32_t)self->config->temperature_count;
    all->stops = lehr_alloc((size_t)all->stop_count, sizeof *all->stops);
    for (int32_t s = 0; all->stops && s < all->stop_count; s++) {
        lehr_waystation *stop = &all->stops[s];
        stop->temperature = hot;
        if (list)
            stop->temperature = fmin(list[s], LEHR_HOTTEST);
        else if (s + 1 < all->stop_count)
            stop->temperature = lehr_geometric(cold, hot, s / (USUAL_STOPS - 1.0));
        stop->log_z = lehr_alloc((size_t)all->count, sizeof *stop->log_z);
        stop->seen = lehr_observations_new((size_t)all->count, all->census.quantities.count);
        if (!stop->log_z || !stop->seen)
            return false;
    }
    return all->stops != NULL;
}

/* Chains that start evenly over all states are in equilibrium at infinite temperature, where Z is
 * the number of states. Others must first settle at the hottest stop, and Z is relative to that. */
static void begin(annealing *self, const lehr_traits *traits) {
    bool from_infinity = traits->measuring.log_states > 0;
    double hottest = stop_temperature(self, 0);
    self->temperature = from_infinity ? LEHR_HOTTEST : hottest;
    self->knee = from_infinity ? 1 / traits->temperature.hot : 0;
    self->halfway = NAN;
    for (int32_t p = 0; p < self->all.count; p++)
        self->log_z[p] = traits->measuring.log_states;
    for (int32_t c = 0; c < self->chains; c++)
        self->ancestor[c] = c;
}

static void *create(const lehr_config *config, const lehr_ensemble *ensemble, double hot,
                    double cold) {
    const lehr_traits *traits = &ensemble->instance->traits;
    annealing *self = lehr_alloc(1, sizeof *self);
    if (!self)
        return NULL;
    lehr_populations *all = &self->all;
    self->config = config;
    self->chains = ensemble->chains;
    all->pair = lehr_chains_in_a_pair(&traits->measuring);
    all->count = (int32_t)fmin(self->chains, LEHR_POPULATION_COPIES * all->pair);
    bool made = lehr_census_new(&all->census, config, ensemble) && make_stops(self, hot, cold) &&
                lehr_histograms_new(&all->histograms, traits, (size_t)all->stop_count);
    self->log_z = lehr_alloc((size_t)all->count, sizeof *self->log_z);
    self->ancestor = lehr_alloc((size_t)self->chains, sizeof *self->ancestor);
    self->temperatures = lehr_alloc((size_t)self->chains, sizeof *self->temperatures);
    self->total = lehr_observations_new(1, all->census.quantities.count);
    if (!made || !self->log_z || !self->ancestor || !self->temperatures || !self->total) {
        destroy(self);
        return NULL;
    }
    begin(self, traits);
    return self;
}

static const double *temperatures(void *own) {
    annealing *self = own;
    for (int32_t c = 0; c < self->chains; c++)
        self->temperatures[c] = self->temperature;
    return self->temperatures;
}

/* ---- Measuring. ---- */

/* A family is all that descends from one chain. The effective size is the number of equal families
 * that would make two chains as likely to be kin. `sizes` is work space. */
static void count_families(const annealing *self, lehr_waystation *stop, int32_t *sizes) {
    double squares = 0;
    memset(sizes, 0, (size_t)self->chains * sizeof *sizes);
    for (int32_t c = 0; c < self->chains; c++)
        sizes[self->ancestor[c]]++;
    stop->families = 0;
    for (int32_t c = 0; c < self->chains; c++) {
        stop->families += sizes[c] > 0;
        squares += (double)sizes[c] * sizes[c];
    }
    stop->effective_size = (double)self->chains * self->chains / squares;
}

static void fill_histograms(annealing *self, int32_t row) {
    lehr_populations *all = &self->all;
    const lehr_waystation *stop = &all->stops[row];
    double level = lehr_census_of(&all->census, 0)->of[0].mean;
    lehr_histograms_open(&all->histograms, (size_t)row, self->total, level, stop->temperature);
    for (int32_t p = 0; p < all->count; p++) {
        lehr_members members = members_of(self, p);
        double weight = lehr_population_weight(all, stop, p);
        double partner = all->pair > 1 ? lehr_population_weight(all, stop, p ^ 1) : 0;
        const double weights[LEHR_HISTOGRAMS] = {weight, weight * partner};
        for (int32_t c = members.first; c < members.end; c += members.stride)
            lehr_histograms_add(&all->histograms, (size_t)row, lehr_census_of(&all->census, c),
                                weights);
    }
}

static void take_census(annealing *self, const lehr_round *round) {
    lehr_census *census = &self->all.census;
    lehr_census_take(census, round->end - round->begin, NULL);
    memset(self->total, 0, lehr_observation_size(census->quantities.count));
    for (int32_t c = 0; c < self->chains; c++)
        lehr_observation_merge(self->total, lehr_census_of(census, c), census->quantities.count);
}

static void measure_stop(annealing *self, int32_t row, lehr_plan *plan) {
    lehr_populations *all = &self->all;
    lehr_waystation *stop = &all->stops[row];
    size_t quantities = all->census.quantities.count;
    memset(stop->seen, 0, (size_t)all->count * lehr_observation_size(quantities));
    for (int32_t p = 0; p < all->count; p++) {
        lehr_members members = members_of(self, p);
        lehr_observation *seen = lehr_observation_at(stop->seen, quantities, (size_t)p);
        for (int32_t c = members.first; c < members.end; c += members.stride)
            lehr_observation_merge(seen, lehr_census_of(&all->census, c), quantities);
        stop->log_z[p] = self->log_z[p];
    }
    count_families(self, stop, plan->counts);
    fill_histograms(self, row);
}

/* Whether the burn-in at the hottest stop goes on. It compares its end with its middle. */
static bool still_settling(annealing *self, const lehr_review *review) {
    double fraction = (double)review->at / (double)review->anneal->steps;
    double burn_in = self->config->burn_in;
    if (self->knee > 0 || self->passed > 0)
        return false;
    if (fraction < burn_in / 2 || (fraction < burn_in && !isnan(self->halfway)))
        return true;
    take_census(self, review->round);
    lehr_moment energy = self->total->of[0];
    if (fraction < burn_in) {
        self->halfway = energy.mean;
        return true;
    }
    double error = sqrt(2 * energy.squares) / self->total->samples;
    self->all.unsettled = fabs(energy.mean - self->halfway) > MOST_SETTLING * error;
    return false;
}

/* ---- Cooling. ---- */

/* Shares the rest of the path evenly among the rounds that are left, but passes no stop. */
static double next_temperature(const annealing *self, const lehr_review *review) {
    double length = (double)(review->round->end - review->round->begin);
    double rounds = (double)(review->anneal->steps - review->at) / length;
    if (review->by_clock)
        rounds *= CLOCK_MARGIN;
    double spare = floor(rounds) - (self->all.stop_count - self->passed);
    double stop = stop_temperature(self, self->passed);
    if (spare < 1)
        return stop;
    double coldest = stop_temperature(self, self->all.stop_count);
    double next =
        lehr_geometric(self->knee + 1 / self->temperature, self->knee + 1 / coldest, 1 / spare);
    return fmax(stop, fmin(self->temperature, 1 / (next - self->knee)));
}

static void cool_to(annealing *self, double temperature, lehr_plan *plan, lehr_random *random) {
    double beta_step = 1 / temperature - 1 / self->temperature;
    self->temperature = temperature;
    for (int32_t p = 0; p < self->all.count && beta_step > 0; p++) {
        lehr_members members = members_of(self, p);
        double log_weight = lehr_count_offspring(plan, members, beta_step, random);
        self->log_z[p] += isnan(log_weight) ? -INFINITY : log_weight;
        if (!isnan(log_weight))
            lehr_place_offspring(plan, members);
    }
    for (int32_t c = 0; c < self->chains; c++)
        if (plan->copies[c] != LEHR_NOBODY)
            self->ancestor[c] = self->ancestor[plan->copies[c]];
}

/* Rounds that are left over at the coldest stop measure it afresh. */
static void measure_and_cool(void *own, const lehr_review *review, lehr_plan *plan) {
    annealing *self = own;
    if (still_settling(self, review) && !review->final)
        return;
    if (self->temperature == stop_temperature(self, self->passed)) {
        take_census(self, review->round);
        measure_stop(self, row_after(self, self->passed), plan);
        self->passed += self->passed < self->all.stop_count;
    }
    if (!review->final)
        cool_to(self, next_temperature(self, review), plan, review->random);
}

/* ---- Keeping. ---- */

static void archive_stop(lehr_populations *all, lehr_waystation *stop, lehr_archive *archive) {
    size_t quantities = all->census.quantities.count;
    LEHR_ARCHIVE(archive, stop->effective_size);
    LEHR_ARCHIVE(archive, stop->families);
    LEHR_ARCHIVE_ARRAY(archive, stop->log_z, (size_t)all->count);
    for (size_t p = 0; p < (size_t)all->count; p++)
        lehr_observation_archive(lehr_observation_at(stop->seen, quantities, p), quantities,
                                 archive);
}

static void archive(void *own, lehr_archive *archive) {
    annealing *self = own;
    lehr_populations *all = &self->all;
    lehr_census_archive(&all->census, archive);
    LEHR_ARCHIVE(archive, self->temperature);
    lehr_archive_require(archive, self->temperature > 0 && self->temperature <= LEHR_HOTTEST);
    LEHR_ARCHIVE(archive, self->passed);
    lehr_archive_require(archive, self->passed >= 0 && self->passed <= all->stop_count);
    LEHR_ARCHIVE(archive, self->halfway);
    lehr_archive_flag(archive, &all->unsettled);
    LEHR_ARCHIVE_ARRAY(archive, self->log_z, (size_t)all->count);
    LEHR_ARCHIVE_ARRAY(archive, self->ancestor, (size_t)self->chains);
    for (int32_t c = 0; c < self->chains; c++)
        lehr_archive_require(archive, self->ancestor[c] >= 0 && self->ancestor[c] < self->chains);
    for (int32_t s = 0; s < all->stop_count; s++)
        archive_stop(all, &all->stops[s], archive);
    lehr_histograms_archive(&all->histograms, archive);
}

static void report(const void *own, lehr_fields *fields) {
    lehr_populations_report(&((const annealing *)own)->all, fields);
}

const lehr_exchange_kind lehr_measuring_population_exchange = {
    .copies_states = true,
    .chain_bytes = sizeof(lehr_observation) + 16 * sizeof(lehr_moment),
    .plan = measure_and_cool,
    .create = create,
    .destroy = destroy,
    .temperatures = temperatures,
    .archive = archive,
    .report = report,
};
