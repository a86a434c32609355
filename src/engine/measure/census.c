#include "engine/measure/census.h"

#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

static const lehr_measuring_traits *measuring_of(const lehr_census *census) {
    return &census->ensemble->instance->traits.measuring;
}

bool lehr_census_new(lehr_census *census, const lehr_config *config,
                     const lehr_ensemble *ensemble) {
    const lehr_instance *instance = ensemble->instance;
    const lehr_measuring_traits *measuring = &instance->traits.measuring;
    const lehr_observer *observer = &config->observer;
    size_t count = 1 + measuring->count + observer->count;
    *census = (lehr_census){
        .config = config,
        .ensemble = ensemble,
        .quantities = {observer->count ? observer->names : measuring->names, count,
                       count - measuring->paired},
        .chains = lehr_observations_new((size_t)ensemble->chains, count),
    };
    if (observer->count) {
        census->state = lehr_state_new(instance);
        census->solution = lehr_alloc(instance->traits.length, sizeof *census->solution);
        census->values = lehr_alloc(observer->count, sizeof *census->values);
        if (!census->state || !census->solution || !census->values)
            return false;
    }
    return census->chains &&
           lehr_histograms_new(&census->counted, &instance->traits, (size_t)measuring->rungs);
}

void lehr_census_free(lehr_census *census) {
    lehr_state_free(census->ensemble->instance, census->state);
    free(census->solution);
    free(census->values);
    free(census->chains);
    free(census->counted.items);
}

/* ---- Chains that the engine observes. ---- */

static void observe_energies(const lehr_census *census, uint64_t steps) {
    const lehr_ensemble *ensemble = census->ensemble;
    for (int32_t c = 0; c < ensemble->chains; c++) {
        lehr_observation *observation = lehr_census_of(census, c);
        double energy = lehr_penalized(ensemble->chain[c].now);
        observation->samples = isfinite(energy);
        observation->moves = (double)steps;
        observation->accepted = (double)ensemble->chain[c].accepted;
        observation->of[0].mean = energy;
    }
}

static void ask_observer(const lehr_census *census, const lehr_pack *pack, int chain) {
    const lehr_instance *instance = census->ensemble->instance;
    const lehr_observer *observer = &census->config->observer;
    lehr_observation *observation = lehr_census_of(census, pack->first + chain);
    const void *state = census->state;
    if (observation->samples == 0)
        return;
    instance->model->get(pack->data, chain, false, census->state);
    if (instance->model->decode) {
        instance->model->decode(instance->context, census->state, census->solution);
        state = census->solution;
    }
    observer->call(state, census->values, observer->user);
    for (size_t q = 0; q < observer->count; q++)
        observation->of[1 + q].mean = census->values[q];
}

/* ---- Packs that observe themselves. ---- */

static void observe_pack(void *argument, int index) {
    const lehr_census *census = argument;
    const lehr_pack *pack = &census->ensemble->packs[index];
    census->ensemble->instance->model->observe(pack->data, lehr_census_of(census, pack->first));
}

/* Counts are whole numbers, so their sums are the same in any order. */
static void collect_counts(lehr_census *census, lehr_histograms *histograms) {
    const lehr_ensemble *ensemble = census->ensemble;
    const lehr_instance *instance = ensemble->instance;
    size_t count = histograms->rows * LEHR_HISTOGRAMS;
    lehr_histogram *counted = census->counted.items;
    for (size_t i = 0; i < count; i++)
        counted[i] = (lehr_histogram){.range = histograms->items[i].range};
    for (int i = 0; i < ensemble->own_count; i++)
        instance->model->count(ensemble->packs[i].data, counted);
    if (!lehr_histograms_are_open(histograms))
        return;
    int numbers = (int)(count * sizeof *counted / sizeof(double));
    lehr_combine(instance->world, (double *)counted, numbers, LEHR_SUM);
    for (size_t i = 0; i < count; i++)
        for (int b = 0; b < LEHR_BINS; b++)
            histograms->items[i].counts[b] += counted[i].counts[b];
}

void lehr_census_take(lehr_census *census, uint64_t steps, lehr_histograms *histograms) {
    const lehr_ensemble *ensemble = census->ensemble;
    lehr_world *world = ensemble->instance->world;
    if (ensemble->instance->model->observe)
        lehr_team_each(ensemble->team, ensemble->own_count, observe_pack, census);
    else
        observe_energies(census, steps);
    for (int i = 0; census->config->observer.count && i < ensemble->own_count; i++)
        for (int c = 0; c < ensemble->packs[i].count; c++)
            ask_observer(census, &ensemble->packs[i], c);
    if (measuring_of(census)->rungs)
        collect_counts(census, histograms);
    if (world->size > 1 && census->quantities.count > 1)
        world->gather(world, census->chains, lehr_observation_size(census->quantities.count),
                      ensemble->starts);
}

lehr_scales lehr_census_scales(const lehr_census *census, double temperature) {
    const lehr_measuring_traits *measuring = measuring_of(census);
    double sites = (double)census->ensemble->instance->traits.sweep;
    return (lehr_scales){temperature, census->config->setup.sign, sites, measuring->wavenumber};
}

void lehr_census_report(const lehr_census *census, lehr_fields *fields) {
    const lehr_measuring_traits *measuring = measuring_of(census);
    if (measuring->clusters)
        lehr_add_text(fields, "ladder.clusters", "%s", measuring->clusters);
    if (measuring->wavenumber > 0)
        lehr_add_real(fields, "ladder.wavenumber", measuring->wavenumber);
}

void lehr_census_archive(const lehr_census *census, lehr_archive *archive) {
    lehr_archive names = {.mode = LEHR_HASHING};
    for (size_t q = 0; q < census->quantities.count; q++) {
        const char *name = lehr_quantity_name(&census->quantities, q);
        LEHR_ARCHIVE_ARRAY(&names, name, strlen(name) + 1);
    }
    uint32_t saved = names.hash;
    LEHR_ARCHIVE(archive, saved);
    if (!archive->failed && saved != names.hash)
        lehr_fail(census->ensemble->instance->error, LEHR_ERROR_INPUT,
                  "the checkpoint was made with other quantities to observe");
    lehr_archive_require(archive, saved == names.hash);
}
