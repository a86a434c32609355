#include "engine/lessons.h"

#include "support/maths.h"

/* A range that is likely is in doubt if some part is this much stiffer than its hot end, or if it
 * spans this much. Uniform and Gaussian weights give about 2 and 10. */
static const double DOUBTFUL_STIFFNESS = 8, DOUBTFUL_RANGE = 100;

/* Quality grows with the logarithm of an anneal's length, so this share costs little. The first
 * pilot shows most, and may be a larger one; under `sweeps` it comes on top. */
static const double PILOT_SHARE = 0.12, FIRST_PILOT_SHARE = 0.33, FIRST_PILOT_SHARE_ON_TOP = 1;
/* Each pilot raises the steps of all so far by this factor. */
static const double PILOT_GROWTH = 4;
/* A level of a tooth lasts a quarter of a sweep or of the model's quench, and some steps. */
static const double LEVELS_IN_A_QUENCH = 4, LEAST_LEVEL_STEPS = 16;
/* A pilot is divided among this many chains, to show their spread, if each still gets as many
 * sweeps. */
static const double PILOT_CHAINS = 4, PILOT_CHAIN_SWEEPS = 1000;
/* A likely range is tried by this many chains, and given up only for a mean that is lower by this
 * many standard errors. */
static const double TRIAL_CHAINS = LEHR_WIDEST_PACK, CLEARLY = 1;
/* A pilot reaches this far beyond the fall and the lag that the last one saw. */
static const double PILOT_MARGIN = 3, LAG_MARGIN = 2;

/* Gains are negligible beside these shares of the spread among chains, and of what a doubling of
 * length brings. */
static const double NEGLIGIBLE_SPREAD = 0.5, NEGLIGIBLE_GAIN = 0.15;

/* An anneal is far slower than its pilot, so it freezes a little lower. */
static const double SLOWER_COLD = 0.95;
/* Its head, from where the lag formed, and its tail, through the rest of the fall, cool this many
 * times faster than its body. */
static const double HEAD_SPEED = 1.5, TAIL_SPEED = 2.5;
/* The body counts as at least this many e-folds. The tail has a least share and range. */
static const double LEAST_BODY = 0.5, LEAST_TAIL = 0.04, LEAST_TAIL_RANGE = 1.5;
/* If the fall began above a likely range, the model missed something that freezes first. The anneal
 * must melt that, so it starts above all of the fall. */
static const double MELTING_MARGIN = 5;

/* The best of 2n results beats the best of n by about this many deviations, over the fourth root
 * of n (from normal order statistics). */
static const double BEST_OF_TWO = 0.56;
/* Gains between pilots are noisy, and are never believed to fall faster than this. */
static const double GAIN_DECAY = 0.4;
static const double LUCK_OVER_LENGTH = 4;

static bool is_likely(const lehr_prior_plan *prior) {
    return prior->traits->temperature.range == LEHR_RANGE_LIKELY;
}

bool lehr_wants_pilots(const lehr_prior_plan *prior) {
    const lehr_temperature_traits *temperature = &prior->traits->temperature;
    if (!is_likely(prior))
        return temperature->range == LEHR_RANGE_GUESSED;
    return temperature->doubtful || temperature->hottest > DOUBTFUL_STIFFNESS * prior->hot ||
           prior->hot > DOUBTFUL_RANGE * prior->cold;
}

/* ---- Flying. ---- */

/* As many as are `wanted`, or as keep every worker busy. */
static int pilot_chains(const lehr_prior_plan *prior, double wanted) {
    double group = lehr_chains_in_a_group(prior->traits);
    return (int)fmin(prior->chains, fmax(fmax(wanted, group), prior->setup->workers * group));
}

static double least_pilot(const lehr_traits *traits, int chains) {
    double quench = fmax((double)traits->sweep, traits->anneal.quench_steps);
    return chains * fmax(LEAST_LEVEL_STEPS, quench / LEVELS_IN_A_QUENCH) * LEHR_PILOT_LEVELS;
}

static bool affords_first(const lehr_prior_plan *prior, double pilot, double steps) {
    return pilot <=
           (prior->setup->sweeps > 0 ? FIRST_PILOT_SHARE_ON_TOP : FIRST_PILOT_SHARE) * steps;
}

static lehr_anneal pilot_of(const lehr_prior_plan *prior, double steps, int chains) {
    uint64_t level = lehr_whole_steps(steps / chains / LEHR_PILOT_LEVELS);
    return (lehr_anneal){.chains = chains,
                         .steps = lehr_in_sweeps(level, prior->traits->sweep) * LEHR_PILOT_LEVELS,
                         .shape = LEHR_ANNEAL_PILOT,
                         .hot = prior->hot,
                         .cold = prior->cold,
                         .recombine_from = INFINITY};
}

/* A likely range gets two short pilots: one over all that might matter, and then a control over
 * the range itself. */
static bool plan_trial(const lehr_lessons *lessons, const lehr_prior_plan *prior, double steps,
                       lehr_anneal *pilot) {
    int chains = pilot_chains(prior, TRIAL_CHAINS);
    double least = least_pilot(prior->traits, chains);
    *pilot = pilot_of(prior, least, chains);
    if (lessons->pilots == 0) {
        pilot->hot = fmin(LEHR_HOTTEST, fmax(prior->hot, prior->traits->temperature.hottest));
        pilot->cold /= PILOT_MARGIN;
        return affords_first(prior, least, steps);
    }
    return lessons->pilots == 1 && lessons->fall.hot > 0 &&
           (prior->setup->sweeps > 0 || 2 * least <= steps);
}

/* Steps for all chains of the next in a growing series of pilots, or 0. */
static double pilot_due(const lehr_prior_plan *prior, double flown, double steps, int chains) {
    double least = least_pilot(prior->traits, chains);
    double due = PILOT_SHARE * (steps + flown) - flown;
    if (flown == 0 && due < least)
        return affords_first(prior, least, steps) ? least : 0;
    if (due < fmax(least, flown))
        return 0;
    double next = fmax(least, (PILOT_GROWTH - 1) * flown);
    return due < PILOT_GROWTH * next ? due : next; /* the last takes all that is due */
}

bool lehr_plan_pilot(const lehr_lessons *lessons, const lehr_prior_plan *prior, double flown,
                     double steps, lehr_anneal *pilot) {
    if (is_likely(prior))
        return plan_trial(lessons, prior, steps, pilot);
    int chains = pilot_chains(prior, PILOT_CHAINS);
    double due = pilot_due(prior, flown, steps, chains);
    if (due == 0)
        return false;
    while (chains < PILOT_CHAINS && 2 * chains <= prior->most_chains &&
           due / (2 * chains) >= PILOT_CHAIN_SWEEPS * (double)prior->traits->sweep)
        chains *= 2;
    *pilot = pilot_of(prior, due, chains);
    const lehr_fall *fall = &lessons->fall;
    if (fall->hot > 0) {
        /* One pilot alone can show no lag. */
        double lag = lessons->pilots > 1 ? fmin(prior->hot, LAG_MARGIN * lessons->lag) : prior->hot;
        pilot->hot = fmin(LEHR_HOTTEST, fmax(fmax(fall->top, lag), PILOT_MARGIN * fall->hot));
        /* Below the guess nothing moves uphill, and what falls there falls with time alone. */
        pilot->cold = fmin(fall->cold, fmax(prior->cold, fall->frozen / PILOT_MARGIN));
    }
    return true;
}

/* ---- Observing. ---- */

static void compare_chains(lehr_lessons *lessons, const lehr_anneal *pilot,
                           const lehr_ensemble *ensemble) {
    double mean = 0, squares = 0;
    for (int32_t i = 0; i < ensemble->active_count; i++) {
        double energy = lehr_penalized(ensemble->chain[ensemble->active[i]].best);
        if (!isfinite(energy))
            return;
        double shift = energy - mean;
        mean += shift / (i + 1);
        squares += shift * (energy - mean);
    }
    lessons->spread = sqrt(squares / fmax(1, ensemble->active_count - 1));
    if (lessons->steps > 0) {
        double doublings = lehr_log((double)pilot->steps / lessons->steps) / M_LN2;
        if (doublings < 1) /* too alike to tell a gain from noise */
            return;
        lessons->gain = fmax((lessons->mean - mean) / doublings, GAIN_DECAY * lessons->gain);
        lessons->lag = lehr_find_lag(&lessons->earlier, &lessons->dwells);
    }
    lessons->earlier = lessons->dwells;
    lessons->steps = (double)pilot->steps;
    lessons->mean = mean;
}

static void note_energy(lehr_lessons *lessons, const lehr_anneal *pilot, uint64_t level,
                        const lehr_ensemble *ensemble) {
    uint64_t tooth = level / LEHR_TOOTH_LEVELS, within = level % LEHR_TOOTH_LEVELS;
    double mean = 0;
    for (int32_t i = 0; i < ensemble->active_count; i++)
        mean += lehr_penalized(ensemble->chain[ensemble->active[i]].now) / ensemble->active_count;
    if (level == 0)
        lessons->dwells = (lehr_dwells){.hot = pilot->hot, .cold = pilot->cold};
    if (within >= LEHR_FIRST_WARM_LEVEL && within < LEHR_FIRST_WARM_LEVEL + LEHR_WARM_LEVELS)
        lessons->dwells.energies[tooth] += mean / LEHR_WARM_LEVELS;
    lessons->energies[tooth] = mean;
}

void lehr_observe_pilot(lehr_lessons *lessons, const lehr_anneal *pilot, uint64_t at,
                        const lehr_ensemble *ensemble) {
    bool likely = ensemble->instance->traits.temperature.range == LEHR_RANGE_LIKELY;
    uint64_t level = pilot->steps / LEHR_PILOT_LEVELS;
    if (at % level != 0 || at == 0 || at > pilot->steps)
        return;
    note_energy(lessons, pilot, at / level - 1, ensemble);
    if (at < pilot->steps)
        return;
    if (likely && lessons->pilots > 1) { /* the control */
        double error = lessons->spread * sqrt(2.0 / ensemble->active_count);
        if (lessons->energies[LEHR_TEETH - 1] <= lessons->mean + CLEARLY * error)
            lessons->fall = (lehr_fall){0};
        return;
    }
    compare_chains(lessons, pilot, ensemble);
    double negligible = 0;
    if (!likely)
        negligible = NEGLIGIBLE_SPREAD * lessons->spread + NEGLIGIBLE_GAIN * lessons->gain;
    lehr_find_fall(pilot, lessons->energies, negligible, &lessons->fall);
}

/* ---- Conclusions. ---- */

void lehr_learnt_range(const lehr_lessons *lessons, const lehr_prior_plan *prior,
                       lehr_anneal *anneal) {
    const lehr_fall *fall = &lessons->fall;
    anneal->hot = prior->hot;
    anneal->cold = prior->cold;
    if (fall->hot == 0)
        return;
    anneal->hot = fall->hot;
    if (is_likely(prior)) { /* many cheap chains have shown the whole fall, and all of it counts */
        if (fall->top > prior->hot)
            anneal->hot = fmin(LEHR_HOTTEST, MELTING_MARGIN * fall->top);
        anneal->cold = fall->frozen;
        anneal->tail = LEAST_TAIL;
        anneal->frozen = fmin(prior->cold, anneal->cold / LEAST_TAIL_RANGE);
        return;
    }
    anneal->cold = SLOWER_COLD * fall->cold;
    double molten = lessons->pilots > 1 ? lessons->lag : sqrt(fall->top) * sqrt(fall->hot);
    anneal->molten = fmax(anneal->hot, molten);
    double head = lehr_log(anneal->molten / anneal->hot) / HEAD_SPEED;
    double body = fmax(LEAST_BODY, lehr_log(anneal->hot / anneal->cold));
    double tail = fmax(0, lehr_log(anneal->cold / fall->frozen)) / TAIL_SPEED;
    tail = fmax(tail, LEAST_TAIL * body);
    anneal->head = head / (head + body + tail);
    anneal->tail = tail / (head + body + tail);
    anneal->frozen = fmin(fall->frozen, anneal->cold / LEAST_TAIL_RANGE);
}

/* Twice the chains lose a doubling of length, and win the better of twice as many results. No chain
 * gets less than twice its pilot. */
int lehr_learnt_chains(const lehr_lessons *lessons, const lehr_prior_plan *prior, double steps) {
    int chains = prior->chains;
    while (2 * chains <= prior->most_chains && steps / (2 * chains) >= 2 * lessons->steps &&
           BEST_OF_TWO * lessons->spread / sqrt(sqrt(chains)) > lessons->gain &&
           lessons->pilots > 1)
        chains *= 2;
    return chains;
}

double lehr_worth_of_a_second_chain(const lehr_lessons *lessons) {
    return lessons->pilots > 1 ? BEST_OF_TWO * lessons->spread / fmax(0, lessons->gain) : NAN;
}

bool lehr_luck_decides(const lehr_lessons *lessons) {
    return lessons->pilots > 1 && lessons->spread > LUCK_OVER_LENGTH * lessons->gain;
}

static void archive_dwells(lehr_dwells *dwells, lehr_archive *archive) {
    LEHR_ARCHIVE(archive, dwells->hot);
    LEHR_ARCHIVE(archive, dwells->cold);
    LEHR_ARCHIVE_ARRAY(archive, dwells->energies, LEHR_TEETH);
}

void lehr_lessons_archive(lehr_lessons *lessons, lehr_archive *archive) {
    lehr_fall *fall = &lessons->fall;
    LEHR_ARCHIVE(archive, lessons->pilots);
    LEHR_ARCHIVE_ARRAY(archive, lessons->energies, LEHR_TEETH);
    LEHR_ARCHIVE(archive, fall->top);
    LEHR_ARCHIVE(archive, fall->hot);
    LEHR_ARCHIVE(archive, fall->cold);
    LEHR_ARCHIVE(archive, fall->frozen);
    bool sound = fall->top > 0 && fall->hot > 0 && fall->cold > 0 && fall->frozen > 0;
    lehr_archive_require(archive, fall->hot == 0 || sound);
    archive_dwells(&lessons->dwells, archive);
    archive_dwells(&lessons->earlier, archive);
    LEHR_ARCHIVE(archive, lessons->lag);
    lehr_archive_require(archive, lessons->lag >= 0 && lessons->lag <= LEHR_HOTTEST);
    LEHR_ARCHIVE(archive, lessons->spread);
    LEHR_ARCHIVE(archive, lessons->gain);
    LEHR_ARCHIVE(archive, lessons->mean);
    LEHR_ARCHIVE(archive, lessons->steps);
}
