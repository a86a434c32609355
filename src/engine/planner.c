#include "engine/planner.h"

#include "engine/headcount.h"
#include "support/maths.h"

/* Anneals grow, so that a good answer comes early and most of the budget goes to the last. A target
 * may be met at any length, and doubling then wastes at most half. */
static const double GROWTH = 5, GROWTH_FOR_A_TARGET = 2, GROWTH_WHEN_AMPLE = 1.15;

/* While the chains double as well, the two together come near e, which wastes least. */
static const double GROWTH_BESIDE_CHAINS = 1.3;

/* Retries go on while their share of what is left would hold this many more. As they grow, that
 * comes to the same share of the whole. */
static const double LEAST_RETRIES = 3;

/* Where hot is under twice cold, all freezes at once, as with random costs. Only slow cooling helps
 * then, so retries get less of the budget, and selection is harder. */
static const double ABRUPT_RANGE = 2, ABRUPT_RETRIES = 0.15, ABRUPT_SELECTION = 2;

/* Every other ample anneal is hotter and looser, in case the rest are caught by what freezes first,
 * or by a wide valley that is not the deepest. A search for samples must meet excited states. */
static const double VARIED_HEAT = 2, VARIED_SELECTION = 0.2, SAMPLING_HEAT = 3;

/* Over a wider range, weights of many scales each need their turn, which is geometric. */
static const double LINEAR_RANGE = 30;

/* The most of an anneal that its quench may take: of its steps, and of its time if it merges. */
static const double MOST_QUENCH = 0.2, MOST_MERGING = 0.65;
enum { MANY_CHAINS = 32 }; /* whose energies are not alike by chance */

static const double FLAT_RANGE = 1000; /* hot over cold, where nothing says what they should be */

/* ---- Before the run. ---- */

bool lehr_needs_temperatures(const lehr_planner *planner) {
    const lehr_config *config = planner->config;
    bool given = config->temperatures || (config->hot > 0 && config->cold > 0);
    return !given && planner->traits->temperature.range != LEHR_RANGE_OWN;
}

/* The exchange sets the temperatures, which in a measurement a population does too. */
static bool tempers(const lehr_planner *planner) {
    return planner->exchange == LEHR_EXCHANGE_TEMPERING || planner->config->setup.measure;
}

static lehr_prior_plan prior_of(const lehr_planner *planner) {
    return (lehr_prior_plan){&planner->config->setup, planner->traits, planner->hot,
                             planner->cold,           planner->chains, planner->most_chains};
}

static bool flies_pilots(const lehr_planner *planner) {
    lehr_prior_plan prior = prior_of(planner);
    return lehr_needs_temperatures(planner) && !tempers(planner) && lehr_wants_pilots(&prior);
}

static bool learns_chains(const lehr_planner *planner) {
    const lehr_config *config = planner->config;
    const lehr_setup *setup = &config->setup;
    return flies_pilots(planner) && planner->traits->temperature.range == LEHR_RANGE_GUESSED &&
           !setup->chains && setup->sweeps == 0 && !config->finals;
}

/* A target is met soonest by the fewest chains that fill the machine, until their anneals are long
 * enough for more to pay. */
static void plan_opening(lehr_planner *planner) {
    const lehr_setup *setup = &planner->config->setup;
    lehr_traits traits = *planner->traits;
    planner->opening = traits.population.opening;
    if (!setup->has_target || traits.population.grows_after == 0)
        return;
    traits.population.useful = 0;
    planner->opening = traits.population.least;
    if (setup->workers)
        planner->opening = lehr_count_chains(planner->config, &traits, false);
    double growth = traits.population.grows_after / traits.anneal.shortest;
    planner->opening_anneals = fmax(0, ceil(lehr_log(growth) / lehr_log(GROWTH_FOR_A_TARGET)));
}

lehr_status lehr_planner_init(lehr_planner *planner, const lehr_config *config,
                              const lehr_traits *traits, int saved_chains, lehr_error *error) {
    const lehr_setup *setup = &config->setup;
    *planner = (lehr_planner){
        .config = config,
        .traits = traits,
        .exchange = setup->exchange ? setup->exchange : traits->population.exchange,
        .recombines = setup->recombine && traits->recombination.name,
    };
    if (setup->exchange == LEHR_EXCHANGE_RECOMBINATION && !planner->recombines)
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "this problem's states cannot be recombined, at least not by these moves");
    if (planner->exchange == LEHR_EXCHANGE_NONE && planner->recombines)
        planner->exchange = LEHR_EXCHANGE_RECOMBINATION;
    planner->chains = lehr_count_chains(config, traits, tempers(planner));
    planner->most_chains = planner->chains;
    plan_opening(planner);
    if (learns_chains(planner))
        planner->most_chains = lehr_room_for_chains(config, traits, planner->chains);
    if (saved_chains) {
        planner->most_chains = saved_chains;
        if (!learns_chains(planner) || planner->chains > saved_chains)
            planner->chains = saved_chains;
    }
    return LEHR_OK;
}

/* An end that is given beyond the other takes the other with it. */
static void impose_given_ends(const lehr_config *config, double *hot, double *cold) {
    double ratio = *hot / *cold;
    if (config->temperatures) {
        *hot = fmin(config->temperatures[0], LEHR_HOTTEST);
        *cold = fmin(config->temperatures[config->temperature_count - 1], LEHR_HOTTEST);
        return;
    }
    if (config->hot > 0) {
        *hot = config->hot;
        if (*hot <= *cold)
            *cold = *hot / ratio;
    }
    if (config->cold > 0) {
        *cold = config->cold;
        if (*cold >= *hot && config->hot == 0)
            *hot = *cold * ratio;
    }
}

void lehr_planner_set_range(lehr_planner *planner, double hot, double cold) {
    if (!(cold > 0 && hot >= cold && hot < LEHR_HOTTEST)) { /* a flat problem */
        if (!(hot > 0 && hot < LEHR_HOTTEST))
            hot = 1;
        cold = hot / FLAT_RANGE;
    }
    impose_given_ends(planner->config, &hot, &cold);
    planner->hot = hot;
    planner->cold = cold;
}

/* ---- Lengths. ---- */

static bool freezes_abruptly(const lehr_planner *planner) {
    return planner->traits->anneal.retries > 0 && planner->hot < ABRUPT_RANGE * planner->cold;
}

/* The most chains that the anneal of this index may have, where their number grows. */
static double opened_chains(const lehr_planner *planner, uint64_t anneal) {
    if (!planner->opening || planner->config->setup.chains)
        return INFINITY;
    double doublings = fmax(0, (double)anneal - planner->opening_anneals);
    return ldexp(planner->opening, (int)fmin(doublings, 32));
}

/* The length of the anneal after the one of this index and these steps. */
static double grown(const lehr_planner *planner, uint64_t anneal, double steps) {
    if (opened_chains(planner, anneal) < opened_chains(planner, anneal + 1) &&
        opened_chains(planner, anneal) < planner->chains)
        return steps * GROWTH_BESIDE_CHAINS;
    double ample = planner->traits->anneal.ample;
    if (steps >= ample)
        return steps * GROWTH_WHEN_AMPLE;
    return fmin(ample, steps * (planner->config->setup.has_target ? GROWTH_FOR_A_TARGET : GROWTH));
}

/* Each round doubles a chain's ancestors, and good parts need some more to spread. */
double lehr_merging_rounds(const lehr_planner *planner, double steps, int chains) {
    const lehr_recombination_traits *merging = &planner->traits->recombination;
    if (!planner->recombines || merging->cost == 0)
        return 0;
    double enough = floor(3 * lehr_log(chains) / M_LN2) - 2;
    return fmax(0, fmin(enough, floor(merging->worth * steps / merging->cost)));
}

/* The length of the next in a growing series, or 0 if it should take all of `left`. */
static double next_in_series(const lehr_planner *planner, double left, int chains, bool by_clock) {
    const lehr_length_traits *lengths = &planner->traits->anneal;
    double steps = lengths->shortest;
    for (uint64_t i = 0; i < planner->anneals && steps < left; i++)
        steps = grown(planner, i, steps);
    steps = fmax(steps, planner->least_steps);
    double retries = lengths->retries * (freezes_abruptly(planner) ? ABRUPT_RETRIES : 1);
    if (retries > 0 && LEAST_RETRIES * steps > retries * left)
        return 0;
    double next = grown(planner, planner->anneals, steps);
    double merging =
        planner->traits->recombination.cost * lehr_merging_rounds(planner, next, chains);
    /* Merging takes no steps, but it does take time. */
    return steps + next + (by_clock ? 2 * merging : 0) > left ? 0 : steps;
}

static bool anneals_grow(const lehr_planner *planner) {
    const lehr_config *config = planner->config;
    return !config->anneals && !config->setup.scheduled && config->sweeps == 0 && !config->finals &&
           !tempers(planner) && planner->traits->anneal.shortest > 0;
}

/* What the user's options or the traits give an anneal; 0 for all that is left. */
static double length_of(const lehr_planner *planner, double left, int chains, bool by_clock) {
    const lehr_config *config = planner->config;
    if (config->anneals > planner->anneals + 1)
        return fmax(1, left / (double)(config->anneals - planner->anneals));
    return anneals_grow(planner) ? next_in_series(planner, left, chains, by_clock) : 0;
}

/* ---- Within an anneal. ---- */

static void plan_merging(const lehr_planner *planner, lehr_anneal *anneal, bool by_clock) {
    const lehr_config *config = planner->config;
    const lehr_traits *traits = planner->traits;
    double steps = (double)anneal->steps, sweep = (double)traits->sweep;
    double rounds = lehr_merging_rounds(planner, steps, anneal->chains);
    if (rounds == 0)
        return;
    double sweeps = fmax(rounds + 1, traits->anneal.quench_steps / sweep);
    anneal->quench = fmin(MOST_QUENCH, (sweeps + 0.5) * sweep / steps);
    /* By the clock the share is one of time, with room for the estimate to be wrong. */
    if (anneal->last && by_clock)
        anneal->quench = fmin(MOST_MERGING, 2 * rounds * traits->recombination.cost / steps);
    if (config->interval == 0)
        anneal->quench_round = (uint64_t)(floor(sweeps / (rounds + 1)) * sweep);
    anneal->recombine_from = 1 - anneal->quench;
    anneal->until_alike = anneal->chains >= MANY_CHAINS && !config->setup.scheduled &&
                          !config->anneals && config->sweeps == 0;
}

void lehr_plan_rounds(const lehr_planner *planner, lehr_anneal *anneal, bool by_clock) {
    const lehr_config *config = planner->config;
    const lehr_traits *traits = planner->traits;
    double steps = (double)anneal->steps, sweep = (double)traits->sweep;
    anneal->selection = traits->population.selection;
    if (freezes_abruptly(planner))
        anneal->selection *= ABRUPT_SELECTION;
    anneal->quench = traits->anneal.quench;
    if (traits->anneal.quench_steps > 0) /* the half sweep outlasts rounding down */
        anneal->quench = fmin(MOST_QUENCH, (traits->anneal.quench_steps + sweep / 2) / steps);
    anneal->round = tempers(planner) ? 0 : (uint64_t)traits->anneal.round;
    if (config->interval > 0)
        anneal->round = lehr_whole_steps(round(config->interval * sweep));

    anneal->recombine_from = INFINITY;
    bool warm_start = config->setup.has_start && anneal->index == 0;
    if (planner->recombines && traits->recombination.cost == 0)
        anneal->recombine_from = warm_start ? 0 : traits->recombination.after / steps;
    plan_merging(planner, anneal, by_clock);
    if (!config->quench)
        anneal->quench = 0;
}

static lehr_anneal_shape choose_shape(const lehr_planner *planner, const lehr_anneal *anneal) {
    lehr_curve curve = planner->config->curve;
    if (tempers(planner))
        return LEHR_ANNEAL_STEADY;
    if (curve != LEHR_CURVE_AUTO)
        return curve == LEHR_LINEAR ? LEHR_ANNEAL_LINEAR : LEHR_ANNEAL_GEOMETRIC;
    bool linear = planner->traits->temperature.linear && anneal->hot < LINEAR_RANGE * anneal->cold;
    return linear ? LEHR_ANNEAL_LINEAR : LEHR_ANNEAL_GEOMETRIC;
}

static void vary(const lehr_planner *planner, lehr_anneal *anneal) {
    const lehr_config *config = planner->config;
    const lehr_length_traits *lengths = &planner->traits->anneal;
    if (anneal->last || config->anneals || lengths->retries > 0)
        return;
    if ((double)anneal->steps > lengths->ample && anneal->index % 2) {
        anneal->hot *= VARIED_HEAT;
        anneal->selection *= VARIED_SELECTION;
    } else if (config->samples && config->setup.exchange != LEHR_EXCHANGE_NONE) {
        anneal->hot *= SAMPLING_HEAT;
    }
}

static void apply_lessons(const lehr_planner *planner, lehr_anneal *anneal) {
    const lehr_config *config = planner->config;
    lehr_prior_plan prior = prior_of(planner);
    lehr_learnt_range(&planner->lessons, &prior, anneal);
    if (config->setup.scheduled) {
        impose_given_ends(config, &anneal->hot, &anneal->cold);
        anneal->head = anneal->tail = 0;
    }
    /* Where time does much of the work, what the pilots have reached is worth keeping. */
    anneal->continues = planner->lessons.pilots > 0 && anneal->index == 0 &&
                        learns_chains(planner) && !config->setup.has_start;
}

/* With a target the steps are only a limit, so the chains that fill a node join as steps are spent.
 * A problem with a floor may likewise be solved by its first anneal. */
static int choose_chains(const lehr_planner *planner, uint64_t left) {
    const lehr_config *config = planner->config;
    const lehr_setup *setup = &config->setup;
    lehr_prior_plan prior = prior_of(planner);
    int chains = lehr_learnt_chains(&planner->lessons, &prior, (double)left);
    if (anneals_grow(planner))
        chains = (int)fmin(chains, opened_chains(planner, planner->anneals));
    bool may_end = setup->has_target || (planner->anneals == 0 && isfinite(planner->traits->floor));
    if (!may_end || !setup->steps || setup->chains || !anneals_grow(planner) ||
        learns_chains(planner))
        return chains;
    double spent = fmax(0, (double)config->steps - (double)left);
    return (int)fmin(chains, lehr_chains_for_steps(setup, planner->traits, spent));
}

lehr_anneal lehr_plan_next(lehr_planner *planner, uint64_t left, bool by_clock) {
    lehr_lessons *lessons = &planner->lessons;
    lehr_prior_plan prior = prior_of(planner);
    lehr_anneal anneal = {.index = planner->anneals, .chains = choose_chains(planner, left)};
    uint64_t each = left / (uint64_t)anneal.chains;
    double length = length_of(planner, (double)each, anneal.chains, by_clock);
    anneal.last = length == 0;
    anneal.steps = lehr_in_sweeps(lehr_whole_steps(length), planner->traits->sweep);
    if (anneal.last)
        anneal.steps = each > 0 ? each : 1;

    lehr_anneal pilot;
    double steps = (double)anneal.steps * anneal.chains;
    if (flies_pilots(planner) &&
        lehr_plan_pilot(lessons, &prior, (double)planner->pilot_steps, steps, &pilot)) {
        planner->pilot_steps += pilot.steps * (uint64_t)pilot.chains;
        lessons->pilots++;
        return pilot;
    }
    planner->anneals++;
    apply_lessons(planner, &anneal);
    anneal.shape = choose_shape(planner, &anneal);
    lehr_plan_rounds(planner, &anneal, by_clock);
    if (learns_chains(planner) && !planner->config->setup.exchange && lehr_luck_decides(lessons))
        anneal.selection = 0;
    vary(planner, &anneal);
    return anneal;
}
