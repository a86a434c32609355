#include "engine/exchanges/rungs.h"

#include "support/maths.h"

enum { LEAST_RUNGS = 16, MOST_RUNGS = 512 };

/* Neighbours swap with probability erfc(ln(T'/T) sqrt(C) / 2), where C is the heat capacity (Kone
 * and Kofke, 2005). At this spacing that is 40%, if each variable adds as much to C as it does in a
 * harmonic well. */
static const double SPACING = 1.2, CAPACITY_OF_A_VARIABLE = 0.5;

/* The chains in each population of a measurement: with no budget to go by, in packs and alone; and
 * otherwise within these limits, so that each gets this many sweeps. */
enum {
    USUAL_IN_PACKS = 128,
    USUAL_ALONE = 32,
    LEAST_IN_A_POPULATION = 8,
    MOST_IN_A_POPULATION = 4096
};
static const double POPULATION_SWEEPS = 1000;
/* A step budget may not look at the machine, so the states must fit in any. */
static const double POPULATION_BYTES = 2e8;

static bool tempers(const lehr_setup *setup) {
    return setup->exchange == LEHR_EXCHANGE_TEMPERING;
}

static int needed_rungs(const lehr_setup *setup, const lehr_traits *traits) {
    double hot = setup->hot > 0 ? setup->hot : traits->temperature.hot;
    double cold = setup->cold > 0 ? setup->cold : traits->temperature.cold;
    if (setup->hot > 0 && setup->hot == setup->cold)
        return 1;
    double capacity = CAPACITY_OF_A_VARIABLE * (double)traits->sweep;
    double rungs = 1 + lehr_log(fmax(1, hot / cold)) * sqrt(capacity) / SPACING;
    if (rungs <= LEAST_RUNGS)
        return LEAST_RUNGS;
    return (int)(ceil(fmin(rungs, MOST_RUNGS) / traits->lanes) * traits->lanes);
}

int lehr_count_rungs(const lehr_setup *setup, const lehr_traits *traits, int chains) {
    if (setup->listed)
        return setup->listed;
    if (traits->measuring.rungs)
        return traits->measuring.rungs;
    if (!setup->measure && (setup->chains || !setup->workers))
        return chains;
    int rungs = needed_rungs(setup, traits);
    int places = chains / lehr_chains_in_a_pair(&traits->measuring);
    if (places == 0)
        return rungs;
    while (rungs < places && places % rungs != 0)
        rungs++;
    return rungs < places ? rungs : places;
}

static double population_size(const lehr_setup *setup, const lehr_traits *traits) {
    double populations = LEHR_POPULATION_COPIES * lehr_chains_in_a_pair(&traits->measuring);
    double each = traits->lanes > 1 ? USUAL_IN_PACKS : USUAL_ALONE;
    double steps = (double)setup->steps;
    if (setup->seconds > 0 && traits->step_seconds > 0)
        steps = setup->seconds * setup->workers * traits->width / traits->step_seconds;
    if (steps > 0)
        each = fmin(MOST_IN_A_POPULATION,
                    steps / (double)traits->sweep / POPULATION_SWEEPS / populations);
    each = fmin(each, POPULATION_BYTES / (double)traits->state_size / populations);
    return populations * ldexp(1, ilogb(fmax(LEAST_IN_A_POPULATION, each)));
}

double lehr_least_steady_chains(const lehr_setup *setup, const lehr_traits *traits, double usual) {
    if (!tempers(setup))
        return population_size(setup, traits);
    if (traits->measuring.rungs)
        return traits->width;
    if (setup->measure || setup->listed)
        return lehr_count_rungs(setup, traits, 0);
    return fmax(usual, LEAST_RUNGS);
}

int lehr_whole_ladders(const lehr_setup *setup, const lehr_traits *traits, int chains) {
    int unit = lehr_chains_in_a_pair(&traits->measuring);
    if (tempers(setup) && (setup->measure || setup->listed))
        unit *= lehr_count_rungs(setup, traits, 0);
    else if (tempers(setup) &&
             setup->workers) /* a search is not slowed by rungs beyond its chains */
        unit = (int)fmin(chains, needed_rungs(setup, traits));
    return chains < unit ? unit : chains - chains % unit;
}

static const char *flaw_in_list(const double *list, size_t count) {
    bool rising = true, falling = true;
    for (size_t r = 0; r < count; r++) {
        if (list[r] == 0)
            return "must have none at zero";
        rising &= r == 0 || list[r] >= list[r - 1];
        falling &= r == 0 || list[r] <= list[r - 1];
    }
    return rising || falling ? NULL : "must be in rising or falling order";
}

lehr_status lehr_check_ladder(const lehr_config *config, const lehr_traits *traits, int chains,
                              lehr_error *error) {
    const lehr_setup *setup = &config->setup;
    if (!tempers(setup) && !setup->measure)
        return LEHR_OK;
    if (setup->measure && !traits->reversible)
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "measure needs moves that are as likely as their reverses; if yours are, "
                         "declare the problem reversible");
    if (config->observer.count && traits->measuring.count)
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "this problem has quantities of its own, and takes no observer");
    if (setup->has_start && !tempers(setup) && traits->measuring.log_states > 0)
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "a population that measures ln Z begins from random states, not a start");
    const char *flaw = flaw_in_list(config->temperatures, config->temperature_count);
    if (flaw)
        return lehr_fail(error, LEHR_ERROR_USAGE, "a ladder of %zu temperatures %s",
                         config->temperature_count, flaw);
    int pair = lehr_chains_in_a_pair(&traits->measuring);
    int unit = pair * (tempers(setup) ? lehr_count_rungs(setup, traits, chains) : 1);
    if (chains % unit != 0)
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "chains must be a multiple of %d, not %d: each temperature needs %s", unit,
                         chains, pair > 1 ? "pairs of them, for the overlap" : "as many");
    return LEHR_OK;
}
