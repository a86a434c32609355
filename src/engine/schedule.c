#include "engine/schedule.h"

#include "engine/pilot.h"
#include "support/maths.h"
#include "support/memory.h"

#include <stdlib.h>

enum {
    ROUNDS = 100,           /* in an anneal: enough for resampling to be gentle */
    STEADY_ROUNDS = 1000,   /* a ladder swaps and measures once a round, so it wants more, */
    STEADY_SWEEPS = 10,     /* and none longer than this, */
    STEADY_STEPS = 100,     /* unless sweeps are tiny */
    TEMPERING_ROUNDS = 128, /* where packs swap and measure by themselves: two for a block */
    EXACT_LEVELS = 1000,    /* for an exact population, which needs a round for each */
    LEAST_LEVELS = 16,      /* temperatures in an anneal */
    MOST_LEVELS = 4096,     /* finer steps than these gain nothing */
    LEAST_LEVEL_STEPS = 64, /* which hide the cost of a slice */
    ROUNDS_IN_A_STALL = 4,  /* so that a stall is noticed soon after it is due */
    ROUND_GROWTH = 4,       /* while the cost of a step is unknown */
};
static const double LONGEST_ROUND = 1; /* seconds, so that reports and stops stay current */
/* Every rank hears of every chain, so the rounds of a large job last this many times as long
 * as that takes, even if it leaves an anneal only a few. */
static const double MEETINGS_IN_A_ROUND = 30, FEWEST_ROUNDS = 10;
/* A ladder swaps and takes its samples in its meetings, and so gives them more of the time. */
static const double MEETINGS_IN_A_LADDERS_ROUND = 2;
static const double LOGARITHMIC_SPAN = 1000;
static const double NEARLY_DONE = 0.999;

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static uint64_t most(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

void lehr_schedule_begin(lehr_schedule *schedule, const lehr_anneal *anneal) {
    schedule->anneal = *anneal;
    schedule->at = 0;
    schedule->round.begin = schedule->round.end = 0;
}

/* ---- Temperatures. ---- */

/* The steps before the quench, shared evenly among `count` temperatures in whole units. */
typedef struct levels {
    uint64_t steps, count, unit;
} levels;

static uint64_t count_levels(const lehr_schedule *schedule, uint64_t steps) {
    if (schedule->anneal.shape == LEHR_ANNEAL_STEADY)
        return 1;
    if (schedule->anneal.shape == LEHR_ANNEAL_PILOT)
        return LEHR_PILOT_LEVELS;
    if (schedule->config->temperatures)
        return schedule->config->temperature_count;
    uint64_t count = least(steps / most(schedule->traits->sweep, LEAST_LEVEL_STEPS), MOST_LEVELS);
    count = most(count, least(LEAST_LEVELS, most(steps, 1)));
    if (!schedule->config->exact_population)
        return count;
    uint64_t round = schedule->anneal.round;
    return least(count, round ? most(1, steps / round) : EXACT_LEVELS);
}

static levels levels_of(const lehr_schedule *schedule) {
    const lehr_anneal *anneal = &schedule->anneal;
    uint64_t sweep = schedule->traits->sweep;
    uint64_t quench = lehr_in_sweeps((uint64_t)(anneal->quench * (double)anneal->steps), sweep);
    if (anneal->quench > 0 && quench < sweep)
        quench = least(sweep, anneal->steps / 2);
    levels cut = {.steps = anneal->steps - quench};
    cut.count = count_levels(schedule, cut.steps);
    cut.unit = cut.steps / cut.count >= sweep ? sweep : 1;
    return cut;
}

static uint64_t level_end(levels cut, uint64_t level) {
    uint64_t units = cut.steps / cut.unit, passed = level + 1;
    if (passed == cut.count)
        return cut.steps;
    return (units / cut.count * passed + units % cut.count * passed / cut.count) * cut.unit;
}

static uint64_t level_at(levels cut, uint64_t step) {
    double estimate = (double)step / (double)cut.steps * (double)cut.count;
    uint64_t level = least((uint64_t)estimate, cut.count - 1);
    while (level > 0 && level_end(cut, level - 1) > step)
        level--;
    while (level_end(cut, level) <= step)
        level++;
    return level;
}

static double on_curve(const lehr_schedule *schedule, double fraction) {
    const lehr_config *config = schedule->config;
    const lehr_anneal *anneal = &schedule->anneal;
    double hot = anneal->hot, cold = anneal->cold;
    if (config->schedule)
        return config->schedule(fraction, hot, cold, config->schedule_user);
    if (config->curve == LEHR_LOGARITHMIC) { /* 1 / T grows as log(1 + time) */
        double share = lehr_log(1 + (LOGARITHMIC_SPAN - 1) * fraction) / lehr_log(LOGARITHMIC_SPAN);
        return 1 / ((1 - share) / hot + share / cold);
    }
    if (anneal->shape == LEHR_ANNEAL_LINEAR)
        return hot * (1 - fraction) + cold * fraction;
    return lehr_geometric(hot, cold, fraction);
}

static double temperature_at(const lehr_schedule *schedule, uint64_t level, uint64_t count) {
    const lehr_anneal *anneal = &schedule->anneal;
    if (anneal->shape == LEHR_ANNEAL_STEADY)
        return 1;
    if (anneal->shape == LEHR_ANNEAL_PILOT)
        return lehr_pilot_temperature(anneal, level);
    if (schedule->config->temperatures)
        return schedule->config->temperatures[level];
    double fraction = count > 1 ? (double)level / (double)(count - 1) : 1;
    double body_end = 1 - anneal->tail;
    if (fraction < anneal->head)
        return lehr_geometric(anneal->molten, anneal->hot, fraction / anneal->head);
    if (fraction > body_end)
        return lehr_geometric(anneal->cold, anneal->frozen, (fraction - body_end) / anneal->tail);
    return on_curve(schedule, (fraction - anneal->head) / (body_end - anneal->head));
}

/* ---- Rounds. ---- */

double lehr_worthwhile_anneal(double meeting, double merging_rounds) {
    return (FEWEST_ROUNDS + merging_rounds) * MEETINGS_IN_A_ROUND * meeting;
}

/* Stretches or shrinks the rest of the anneal, so that it ends with the time. */
static void fit_to_clock(lehr_schedule *schedule, uint64_t left) {
    lehr_anneal *anneal = &schedule->anneal;
    if (!anneal->last && anneal->steps - schedule->at < left)
        return;
    anneal->last = true;
    double done = fmin((double)schedule->at / (double)anneal->steps, NEARLY_DONE);
    schedule->at = (uint64_t)fmin(round((double)left * done / (1 - done)), LEHR_MOST_STEPS);
    anneal->steps = schedule->at + left;
}

static uint64_t usual_round(const lehr_schedule *schedule, lehr_allowance allowance) {
    const lehr_anneal *anneal = &schedule->anneal;
    const lehr_traits *traits = schedule->traits;
    uint64_t length = anneal->steps / ROUNDS, shortest = (uint64_t)traits->anneal.least_round;
    if (anneal->shape == LEHR_ANNEAL_PILOT) {
        length = anneal->steps / LEHR_TEETH;
    } else if (traits->measuring.rungs) {
        length = anneal->steps / TEMPERING_ROUNDS;
    } else if (anneal->shape == LEHR_ANNEAL_STEADY) {
        length =
            least(anneal->steps / STEADY_ROUNDS, most(STEADY_STEPS, STEADY_SWEEPS * traits->sweep));
        shortest = 0;
    }
    double speed = allowance.by_clock ? allowance.speed : 1 / traits->step_seconds;
    length = least(length, lehr_whole_steps(LONGEST_ROUND * speed));
    length = lehr_in_sweeps(most(length, most(shortest, traits->sweep)), traits->sweep);
    /* The first rounds under time alone feel their way, since a step may take any time. */
    if (allowance.by_clock && traits->step_seconds == 0)
        length = least(length, 1 + ROUND_GROWTH * allowance.so_far);
    return length;
}

/* Where a meeting takes as long as so many steps. A population that measures needs every round. */
static uint64_t worthwhile_round(const lehr_schedule *schedule, double meeting) {
    double steps = (double)schedule->anneal.steps;
    if (schedule->anneal.shape != LEHR_ANNEAL_STEADY)
        return (uint64_t)fmin(MEETINGS_IN_A_ROUND * meeting, steps / FEWEST_ROUNDS);
    if (schedule->config->setup.exchange != LEHR_EXCHANGE_TEMPERING)
        return 0;
    double length = fmin(MEETINGS_IN_A_LADDERS_ROUND * meeting, steps / TEMPERING_ROUNDS);
    return lehr_in_sweeps((uint64_t)length, schedule->traits->sweep);
}

static uint64_t round_length(const lehr_schedule *schedule, lehr_allowance allowance) {
    const lehr_config *config = schedule->config;
    const lehr_anneal *anneal = &schedule->anneal;
    bool given = anneal->round && !schedule->traits->measuring.rungs;
    uint64_t length = given ? anneal->round : usual_round(schedule, allowance);
    if (config->interval == 0)
        length = most(length, worthwhile_round(schedule, allowance.meeting * allowance.speed));
    double stall = INFINITY;
    if (config->stall_steps)
        stall = (double)config->stall_steps / anneal->chains;
    else if (config->stall_seconds > 0 && allowance.by_clock)
        stall = config->stall_seconds * allowance.speed;
    return least(least(length, allowance.left), lehr_whole_steps(stall / ROUNDS_IN_A_STALL));
}

/* The next point that no round may cross. */
static uint64_t next_boundary(const lehr_schedule *schedule, levels cut) {
    const lehr_anneal *anneal = &schedule->anneal;
    uint64_t at = schedule->at;
    if (anneal->shape == LEHR_ANNEAL_PILOT) {
        /* Only a guessed range needs the energies within a tooth. */
        bool guessed = schedule->traits->temperature.range == LEHR_RANGE_GUESSED;
        uint64_t part = anneal->steps / (guessed ? LEHR_PILOT_LEVELS : LEHR_TEETH);
        return at - at % part + part;
    }
    if (schedule->config->exact_population && at < cut.steps)
        return level_end(cut, level_at(cut, at));
    bool quench_apart = anneal->quench_round || anneal->shape == LEHR_ANNEAL_STEADY;
    if (quench_apart && at < cut.steps)
        return cut.steps;
    return anneal->quench_round ? at + anneal->quench_round : anneal->steps;
}

/* An exact population is resampled for the next round's temperature, so that is settled a round
 * ahead, and holds however the clock stretches the anneal meanwhile. */
static void promise_temperature(lehr_schedule *schedule, levels cut, uint64_t end, bool continued) {
    lehr_round *round = &schedule->round;
    if (continued && round->next_temperature > 0)
        round->stages[0].temperature = round->next_temperature;
    round->next_temperature = round->stages[0].temperature;
    if (end < cut.steps)
        round->next_temperature = temperature_at(schedule, level_at(cut, end), cut.count);
    round->next_temperature = fmin(fmax(round->next_temperature, 0), LEHR_HOTTEST);
}

lehr_status lehr_open_round(lehr_schedule *schedule, lehr_allowance allowance, lehr_error *error) {
    lehr_round *round = &schedule->round;
    if (allowance.by_clock && schedule->anneal.shape != LEHR_ANNEAL_PILOT)
        fit_to_clock(schedule, allowance.left);
    levels cut = levels_of(schedule);
    uint64_t at = schedule->at, steps = schedule->anneal.steps;
    uint64_t end = at + most(1, round_length(schedule, allowance));
    end = least(end, least(steps, next_boundary(schedule, cut)));
    bool continued = round->end > 0;
    double former = continued ? lehr_last_temperature(round) : 0;
    round->begin = round->end;
    round->stage_count = 0;
    while (at < end) {
        lehr_stage stage = {.fraction = (double)at / (double)steps};
        uint64_t until = end;
        if (at < cut.steps) {
            uint64_t level = level_at(cut, at);
            until = least(end, level_end(cut, level));
            stage.temperature = temperature_at(schedule, level, cut.count);
        }
        if (!(stage.temperature >= 0))
            return lehr_fail(error, LEHR_ERROR_OBJECTIVE, "the schedule gave the temperature %g",
                             stage.temperature);
        stage.temperature = fmin(stage.temperature, LEHR_HOTTEST);
        round->end += until - at;
        stage.end = round->end;
        if (!LEHR_RESERVE(round->stages, round->capacity, round->stage_count + 1))
            return lehr_out_of_memory(error);
        round->stages[round->stage_count++] = stage;
        at = until;
    }
    if (schedule->config->exact_population && schedule->anneal.shape != LEHR_ANNEAL_PILOT)
        promise_temperature(schedule, cut, end, continued);
    else
        round->next_temperature = 0;
    round->former_temperature = continued ? former : round->stages[0].temperature;
    round->open = true;
    return LEHR_OK;
}

void lehr_close_round(lehr_schedule *schedule) {
    lehr_round *round = &schedule->round;
    round->open = false;
    round->index++;
    schedule->at += round->end - round->begin;
}

void lehr_end_anneal(lehr_schedule *schedule) {
    schedule->round.open = false;
    schedule->anneal.last = false;
    schedule->at = schedule->anneal.steps;
}

bool lehr_annealing(const lehr_schedule *schedule, bool by_clock) {
    return (by_clock && schedule->anneal.last) || schedule->at < schedule->anneal.steps;
}

/* ---- Checkpoints. ---- */

static void archive_steps(lehr_archive *archive, uint64_t *steps) {
    LEHR_ARCHIVE(archive, *steps);
    lehr_archive_require(archive, *steps <= INT64_MAX); /* so that two add up */
}

static void archive_amount(lehr_archive *archive, double *amount, double limit) {
    LEHR_ARCHIVE(archive, *amount);
    lehr_archive_require(archive, *amount >= 0 && *amount <= limit);
}

static void archive_round(lehr_round *round, lehr_archive *archive) {
    uint64_t count = round->stage_count;
    lehr_archive_flag(archive, &round->open);
    archive_steps(archive, &round->begin);
    archive_steps(archive, &round->end);
    archive_amount(archive, &round->former_temperature, LEHR_HOTTEST);
    LEHR_ARCHIVE(archive, count);
    lehr_archive_require(archive, count > 0 || (!round->open && round->end == 0));
    for (size_t i = 0; i < count; i++) {
        if (!lehr_archive_allocated(archive, LEHR_RESERVE(round->stages, round->capacity, i + 1)))
            return;
        lehr_stage *stage = &round->stages[i];
        archive_steps(archive, &stage->end);
        archive_amount(archive, &stage->temperature, LEHR_HOTTEST);
        archive_amount(archive, &stage->fraction, 1);
    }
    round->stage_count = (size_t)count;
}

/* The anneal's length, temperatures and progress are in the checkpoint's lasting layer. */
void lehr_schedule_archive(lehr_schedule *schedule, lehr_archive *archive) {
    lehr_anneal *anneal = &schedule->anneal;
    archive_amount(archive, &anneal->head, 1);
    archive_amount(archive, &anneal->molten, LEHR_HOTTEST);
    archive_amount(archive, &anneal->tail, 1 - anneal->head);
    archive_amount(archive, &anneal->frozen, LEHR_HOTTEST);
    archive_steps(archive, &anneal->round);
    archive_steps(archive, &anneal->quench_round);
    archive_amount(archive, &anneal->selection, INFINITY);
    archive_amount(archive, &anneal->recombine_from, INFINITY);
    lehr_archive_flag(archive, &anneal->until_alike);
    archive_round(&schedule->round, archive);
    if (schedule->config->exact_population)
        archive_amount(archive, &schedule->round.next_temperature, LEHR_HOTTEST);
}

void lehr_schedule_free(lehr_schedule *schedule) {
    free(schedule->round.stages);
}
