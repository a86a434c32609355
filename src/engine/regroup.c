#include "engine/regroup.h"

/* A reading of the speed rests on at least this much. */
static const double READING_SECONDS = 2e-3, READING_STEPS = 200;
/* After a trial has failed the next must wait, unless the acceptance has fallen by this factor. */
static const double MUCH_COOLER = 0.6;
/* What a second chain is worth, in doublings of the first one's steps, where pilots have not shown
 * it; and the bounds on what they are believed to show. See `./dev bench moves threads`. */
static const double USUAL_WORTH = 0.5, LEAST_WORTH = 0.25, MOST_WORTH = 0.8;
enum { MOST_SETBACKS = 3, MOST_FAILURES = 16 };

/* The speed-up that makes up for going from `more` chains to `fewer`. The best of n normal results
 * improves as sqrt(log n), so each further doubling of the chains is worth less. */
static double break_even(const lehr_round_figures *round, int32_t more, int32_t fewer) {
    double worth =
        isnan(round->worth) ? USUAL_WORTH : fmax(LEAST_WORTH, fmin(round->worth, MOST_WORTH));
    return pow((double)more / fewer, worth / sqrt(1 + log(fewer)));
}

/* At best, each move that is taken costs every other thread the proposal that it drops and the one
 * that it repeats. */
static double ideal_speed(double threads, double acceptance) {
    return threads / (1 + 2 * (threads - 1) * acceptance);
}

static int smallest_factor(int number) {
    for (int factor = 2; factor * factor <= number; factor++)
        if (number % factor == 0)
            return factor;
    return number;
}

static int32_t go_back(lehr_regrouping *regrouping, double acceptance) {
    regrouping->failed_at = acceptance;
    if (regrouping->setbacks == 0 && regrouping->failures < MOST_FAILURES)
        regrouping->failures++;
    regrouping->readings_to_wait = 1 << regrouping->failures;
    regrouping->setbacks = 0;
    regrouping->last_speed = 0;
    return regrouping->former[--regrouping->former_count].chains;
}

/* Whether the present grouping has failed its trial, or has lost its gain since. */
static bool disappoints(lehr_regrouping *regrouping, const lehr_round_figures *round,
                        lehr_grouping now) {
    if (regrouping->former_count == 0)
        return false;
    lehr_grouping former = regrouping->former[regrouping->former_count - 1];
    if (regrouping->on_trial) {
        regrouping->on_trial = false;
        return now.speed < break_even(round, former.chains, now.chains) * former.speed;
    }
    regrouping->setbacks = now.speed > former.speed ? 0 : regrouping->setbacks + 1;
    return regrouping->setbacks == MOST_SETBACKS;
}

/* The fewer chains that are worth a trial, or 0. */
static int32_t promising(const lehr_round_figures *round, double acceptance) {
    int32_t chains = round->chains;
    if (chains > round->workers || chains % round->ranks != 0 || chains == round->ranks)
        return 0;
    int32_t fewer = chains / smallest_factor(chains / round->ranks);
    double gain = ideal_speed(floor((double)round->workers / fewer), acceptance) /
                  ideal_speed(floor((double)round->workers / chains), acceptance);
    return gain >= break_even(round, chains, fewer) ? fewer : 0;
}

int32_t lehr_choose_grouping(lehr_regrouping *regrouping, const lehr_round_figures *round) {
    regrouping->steps += round->steps;
    regrouping->accepted += round->accepted;
    regrouping->seconds += round->seconds;
    if (regrouping->seconds < READING_SECONDS || regrouping->steps < READING_STEPS)
        return round->chains;
    lehr_grouping now = {round->chains, regrouping->steps / regrouping->seconds};
    double acceptance = regrouping->accepted / regrouping->steps;
    regrouping->steps = regrouping->accepted = regrouping->seconds = 0;
    if (disappoints(regrouping, round, now))
        return go_back(regrouping, acceptance);

    double last_speed = regrouping->last_speed;
    regrouping->last_speed = now.speed;
    if (regrouping->readings_to_wait > 0)
        regrouping->readings_to_wait--;
    int32_t fewer = promising(round, acceptance);
    bool due =
        regrouping->readings_to_wait == 0 || acceptance < MUCH_COOLER * regrouping->failed_at;
    if (!fewer || !due || last_speed == 0)
        return now.chains;
    /* The faster of two readings, since a busy machine only ever slows one down. */
    now.speed = fmax(now.speed, last_speed);
    regrouping->former[regrouping->former_count++] = now;
    regrouping->on_trial = true;
    regrouping->last_speed = 0;
    return fewer;
}

int32_t lehr_next_grouping(lehr_regrouping *regrouping, const lehr_schedule *schedule,
                           const lehr_ensemble *ensemble, const lehr_lessons *lessons,
                           double seconds) {
    if (!ensemble->instance->traits.speculates || schedule->anneal.shape == LEHR_ANNEAL_PILOT)
        return ensemble->active_count;
    lehr_round_figures round = {.chains = ensemble->active_count,
                                .ranks = schedule->config->ranks,
                                .workers = schedule->config->setup.workers,
                                .steps = (double)(schedule->round.end - schedule->round.begin),
                                .seconds = seconds,
                                .worth = lehr_worth_of_a_second_chain(lessons)};
    for (int32_t i = 0; i < round.chains; i++)
        round.accepted += (double)ensemble->chain[ensemble->active[i]].accepted / round.chains;
    return lehr_choose_grouping(regrouping, &round);
}

void lehr_plan_survivors(lehr_plan *plan, int32_t survivors) {
    int32_t size = plan->chains / survivors;
    for (int32_t first = 0; first < plan->chains; first += size) {
        int32_t best = first;
        for (int32_t c = first + 1; c < first + size; c++)
            if (lehr_better(plan->scores[c], plan->scores[best]))
                best = c;
        if (best != first) {
            plan->copies[first] = best;
            plan->copies[best] = first;
        }
    }
}

void lehr_regroup(lehr_schedule *schedule, lehr_ensemble *ensemble, int32_t chains) {
    if (chains == ensemble->active_count)
        return;
    /* All count their steps afresh, so that a chain which returns has none to make up. */
    lehr_ensemble_rebase(ensemble);
    schedule->round.begin = schedule->round.end = 0;
    schedule->anneal.chains = chains;
    lehr_ensemble_choose(ensemble, chains);
}
