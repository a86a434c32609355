#include "engine/headcount.h"

#include "engine/anneal.h"
#include "engine/exchanges/rungs.h"
#include "machine/limits.h"

enum {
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
/* A step budget of an hour for one core is meant for a node, and the cost of a step is known only
 * within a factor of two. Below that the cores fall as the square of the work, so that a budget of
 * a few minutes keeps the chains that do best on any machine. */
static const double NODE_CORES = 128, NODE_WORK_SECONDS = 1800;
/* The share of its threads that a rank should keep busy. */
static const double GOOD_OCCUPANCY = 0.9;
/* So many packs may be added to even out the workers' turns, without starving the others. */
static const double FEW_EXTRA_PACKS = 3, SMALL_EXTRA_SHARE = 0.1;

double lehr_expected_steps(const lehr_setup *setup, const lehr_traits *traits) {
    if (setup->seconds > 0 && traits->step_seconds > 0)
        return setup->seconds * setup->workers * traits->lanes / traits->step_seconds;
    return (double)(setup->steps ? setup->steps : traits->steps);
}

static double chains_that_fit(const lehr_traits *traits) {
    return POPULATION_BYTES / STATES_IN_A_CHAIN / (double)traits->state_size;
}

static double power_of_two_below(double number) {
    return number < 1 ? 1 : ldexp(1, ilogb(number));
}

int lehr_affordable_chains(const lehr_setup *setup, const lehr_traits *traits) {
    const lehr_population_traits *population = &traits->population;
    if (!population->useful)
        return population->least;
    double chains = lehr_expected_steps(setup, traits) / population->steps_each;
    double packs =
        floor(fmin(chains, fmin(population->useful, chains_that_fit(traits))) / traits->lanes);
    if (traits->lanes > 1 && packs > EVEN_PACKS)
        packs = power_of_two_below(packs);
    return (int)fmax(population->least, packs * traits->lanes);
}

/* Whole turns for the cores that these steps are meant for. */
static double fill_cores(const lehr_traits *traits, double steps, double chains) {
    double share = steps * traits->step_seconds / traits->lanes / NODE_WORK_SECONDS;
    double packs = NODE_CORES * fmin(1, share * share) / traits->crew;
    if (steps > 0 && traits->step_seconds == 0 && traits->population.useful)
        packs = fmin(NODE_CORES, chains);
    double group = lehr_chains_in_a_group(traits), fit = chains_that_fit(traits);
    if (traits->lanes == 1) /* or else the bytes depend on the SIMD target */
        fit = fmin(fit, POPULATION_BYTES / traits->pack_bytes);
    if (traits->population.most)
        fit = fmin(fit, traits->population.most);
    packs = power_of_two_below(fmin(packs, fit / group));
    return packs == 1 ? chains : packs * group * fmax(1, floor(chains / (packs * group)));
}

int lehr_chains_for_steps(const lehr_setup *setup, const lehr_traits *traits, double steps) {
    return (int)fill_cores(traits, steps, lehr_affordable_chains(setup, traits));
}

/* The fewest packs, from `least` on, that keep a rank's threads busy: a whole number for each
 * thread, or else nearly a whole number of threads for each. */
static double fill_rank(double threads, double crew, double least) {
    double packs = fmax(least, floor(threads / crew));
    while (packs < threads && packs * fmin(crew, floor(threads / packs)) < GOOD_OCCUPANCY * threads)
        packs++;
    return packs < threads ? packs : ceil(packs / threads) * threads;
}

/* A population that the time only just affords must not be doubled to give the workers whole turns,
 * or none of its chains would get anywhere. It is cut to whole turns instead. */
static double cut_to_turns(const lehr_setup *setup, const lehr_traits *traits, double chains) {
    double packs = ceil(chains / traits->width), workers = setup->workers;
    double fewer = floor(packs / workers) * workers, extra = fewer + workers - packs;
    if (fewer * traits->width < traits->population.least ||
        extra <= fmax(FEW_EXTRA_PACKS, SMALL_EXTRA_SHARE * packs))
        return chains;
    return fmin(chains, fewer * traits->width);
}

/* Work for every worker, as far as memory allows. */
static double fill_workers(const lehr_config *config, const lehr_traits *traits, double chains) {
    double ranks = config->ranks, packs = ceil(chains / traits->width);
    double threads = traits->serial ? 1 : fmax(1, floor(config->setup.workers / ranks));
    if (!(traits->crew_spans_ranks && packs == 1 && traits->crew >= threads * ranks))
        packs = ranks * fill_rank(threads, traits->crew, ceil(packs / ranks));
    double filled = packs * traits->width;
    if (traits->population.most)
        filled = fmin(filled, traits->population.most);
    if (packs * traits->pack_bytes >= LEHR_LITTLE_MEMORY) {
        double memory = config->memory > 0 ? config->memory : lehr_memory_limit();
        filled = fmin(filled, floor(MEMORY_SHARE * memory / traits->pack_bytes) * traits->width);
    }
    return fmax(chains, filled);
}

int lehr_count_chains(const lehr_config *config, const lehr_traits *traits, bool ladder) {
    const lehr_setup *setup = &config->setup;
    if (setup->chains)
        return setup->chains;
    double chains = lehr_affordable_chains(setup, traits);
    if (ladder)
        chains = lehr_least_steady_chains(setup, traits, chains);
    else if (setup->workers)
        chains = cut_to_turns(setup, traits, chains);
    if (setup->workers)
        chains = fill_workers(config, traits, chains);
    else if (!ladder)
        chains = fill_cores(traits, (double)setup->steps, chains);
    if (setup->steps)
        chains = fmin(chains, (double)setup->steps / (double)(LEHR_LEAST_SWEEPS * traits->sweep));
    int count = (int)fmax(1, fmin(chains, MOST_CHAINS));
    return ladder ? lehr_whole_ladders(setup, traits, count) : count;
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
