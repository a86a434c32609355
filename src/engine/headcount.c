#include "engine/headcount.h"

#include "engine/anneal.h"

enum {
    LEAST_RUNGS = 16,
    MOST_CHAINS = 10000000,
    EVEN_PACKS = 4,        /* more packs than this come in powers of two, to share out evenly */
    STATES_IN_A_CHAIN = 8, /* a chain's memory, in a measure that no SIMD target changes */
    MOST_LEARNT_CHAINS = 64,
    LEARNT_CHAIN_SWEEPS = 500, /* pilots never choose chains shorter than this */
};
/* A step budget may not look at the machine, so its population must fit in any. */
static const double POPULATION_BYTES = 2e9;
/* Chains that only fill idle threads leave the rest of the memory to the problem and the host. */
static const double MEMORY_SHARE = 0.5;

double lehr_expected_steps(const lehr_setup *setup, const lehr_traits *traits) {
    if (setup->seconds > 0 && traits->step_seconds > 0)
        return setup->seconds * setup->workers * traits->lanes / traits->step_seconds;
    return (double)(setup->steps ? setup->steps : traits->steps);
}

static double chains_that_fit(const lehr_traits *traits) {
    return POPULATION_BYTES / STATES_IN_A_CHAIN / (double)traits->state_size;
}

int lehr_affordable_chains(const lehr_setup *setup, const lehr_traits *traits) {
    const lehr_population_traits *population = &traits->population;
    if (!population->useful)
        return population->least;
    double chains = lehr_expected_steps(setup, traits) / population->steps_each;
    double packs =
        floor(fmin(chains, fmin(population->useful, chains_that_fit(traits))) / traits->lanes);
    if (traits->lanes > 1 && packs > EVEN_PACKS)
        packs = ldexp(1, ilogb(packs));
    return (int)fmax(population->least, packs * traits->lanes);
}

/* A whole number of packs for every worker, as far as memory allows. */
static double fill_workers(const lehr_config *config, const lehr_traits *traits, double chains) {
    double packs = ceil((double)config->setup.workers / traits->crew);
    if (traits->serial)
        packs = ceil((double)config->ranks / traits->crew);
    double row = packs * traits->width, filled = ceil(chains / row) * row;
    if (traits->population.most)
        filled = fmin(filled, traits->population.most);
    if (config->memory > 0)
        filled =
            fmin(filled, floor(MEMORY_SHARE * config->memory / traits->pack_bytes) * traits->width);
    return fmax(chains, filled);
}

int lehr_count_chains(const lehr_config *config, const lehr_traits *traits, bool ladder) {
    const lehr_setup *setup = &config->setup;
    if (setup->chains)
        return setup->chains;
    if (ladder && config->temperatures)
        return (int)config->temperature_count;
    double chains = lehr_affordable_chains(setup, traits);
    if (ladder)
        chains = fmax(chains, LEAST_RUNGS);
    if (setup->workers)
        chains = fill_workers(config, traits, chains);
    if (setup->steps)
        chains = fmin(chains, (double)setup->steps / (double)(LEHR_LEAST_SWEEPS * traits->sweep));
    return (int)fmax(1, fmin(chains, MOST_CHAINS));
}

int lehr_room_for_chains(const lehr_config *config, const lehr_traits *traits, int chains) {
    const lehr_setup *setup = &config->setup;
    double most = fmin(MOST_LEARNT_CHAINS, chains_that_fit(traits));
    if (setup->seconds == 0)
        most = fmin(most, lehr_expected_steps(setup, traits) /
                              (double)(LEARNT_CHAIN_SWEEPS * traits->sweep));
    while (2 * chains <= most)
        chains *= 2;
    return chains;
}
