/* A budget is cut into anneals, an anneal into rounds, and a round into stages of one temperature.
 */
#include "engine/run.h"
#include "support/maths.h"
#include "support/memory.h"

#include <math.h>

enum { ROUNDS = 100, LEAST_LEVELS = 16, MOST_LEVELS = 4096, LEAST_LEVEL_STEPS = 64 };

static const double LONGEST_ROUND = 1; /* seconds, so that reports and stops stay current */

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static uint64_t whole_steps(double steps) {
    return (uint64_t)fmax(1, fmin(steps, 1e18));
}

/* Rounded down to whole sweeps, if that leaves any. */
static uint64_t in_sweeps(const lehr_run *run, uint64_t steps) {
    return steps < run->traits.sweep ? steps : steps - steps % run->traits.sweep;
}

/* Steps per chain and second: measured, or from the model's estimate, or 0 if nothing is known. */
static double speed(const lehr_run *run) {
    if (run->course.seconds > 0)
        return run->course.steps / run->course.seconds;
    double packs_per_worker = ceil(run->pack_count / fmax(1, run->setup.workers));
    return run->traits.step_seconds > 0 ? 1 / (run->traits.step_seconds * packs_per_worker) : 0;
}

static uint64_t steps_left(const lehr_run *run) {
    if (run->budget)
        return lehr_chain_limit(run, 0) - run->round.end;
    double rate = speed(run) > 0 ? speed(run) : 1e8;
    return whole_steps(rate * (lehr_time_budget(run) - run->seconds));
}

static lehr_anneal model_plan(const lehr_run *run, uint64_t index, uint64_t left) {
    lehr_anneal anneal = {.index = index,
                          .left = left,
                          .chains = run->chains,
                          .hot = run->hot,
                          .cold = run->cold,
                          .quench = 0.02,
                          .selection = 1,
                          .absorbers = 1,
                          .elite = 1};
    if (run->model->plan && !run->ladder.rungs)
        run->model->plan(run->context, &anneal);
    return anneal;
}

/* The length that the user's options or the model give an anneal; 0 for all that is left. */
static uint64_t length_of(const lehr_run *run, const lehr_anneal *anneal) {
    uint64_t count = (uint64_t)LEHR_GIVEN(run, ANNEALS).whole;
    if (count)
        return anneal->index + 1 < count
                   ? in_sweeps(run,
                               whole_steps((double)anneal->left / (double)(count - anneal->index)))
                   : 0;
    if (run->setup.scheduled || LEHR_GIVEN(run, SWEEPS).given || LEHR_GIVEN(run, FINALS).whole ||
        anneal->steps >= anneal->left)
        return 0;
    uint64_t rest = anneal->left - anneal->steps;
    return anneal->steps && model_plan(run, anneal->index + 1, rest).steps > rest ? 0
                                                                                  : anneal->steps;
}

void lehr_begin_anneal(lehr_run *run) {
    lehr_course *course = &run->course;
    lehr_anneal *anneal = &course->anneal;
    *anneal = model_plan(run, course->begun ? anneal->index + 1 : 0, steps_left(run));
    anneal->steps = length_of(run, anneal);
    course->by_clock = !anneal->steps && !run->budget;
    if (!anneal->steps)
        anneal->steps = anneal->left;
    if (run->setup.scheduled) {
        anneal->hot = run->hot;
        anneal->cold = run->cold;
    }
    if (LEHR_GIVEN(run, QUENCH).whole)
        anneal->quench = 0;
    if (run->setup.scheduled || LEHR_GIVEN(run, ANNEALS).given || LEHR_GIVEN(run, SWEEPS).given)
        anneal->until_alike = false;
    if (LEHR_GIVEN(run, INTERVAL).given)
        anneal->interval =
            whole_steps(round(LEHR_GIVEN(run, INTERVAL).real * (double)run->traits.sweep));
    course->at = 0;
    course->temperature = 0;
    if (!course->begun || !run->ladder.rungs)
        lehr_packs_start(run);
    course->begun = true;
}

/* Under time alone, stretches or shrinks the rest of the anneal so that it ends with the time. */
static void fit_to_clock(lehr_run *run) {
    lehr_course *course = &run->course;
    double left = (double)steps_left(run), steps = (double)course->anneal.steps;
    double done = (double)course->at / steps;
    if (!course->by_clock && steps * (1 - done) < left)
        return;
    course->by_clock = true;
    double before = done < 0.999 ? left * done / (1 - done) : left * 999;
    course->at = (uint64_t)fmin(round(before), 1e18);
    course->anneal.steps = course->at + (uint64_t)left;
}

static uint64_t round_length(const lehr_run *run) {
    const lehr_anneal *anneal = &run->course.anneal;
    uint64_t sweep = run->traits.sweep, length = anneal->interval;
    if (!length) {
        length = run->ladder.rungs ? least(anneal->steps / 1000, sweep < 10 ? 100 : 10 * sweep)
                                   : anneal->steps / ROUNDS;
        double rate = run->budget ? 1 / run->traits.step_seconds : speed(run);
        length = least(length, whole_steps(LONGEST_ROUND * rate));
        length = length < sweep ? sweep : in_sweeps(run, length);
        /* The first rounds under time alone feel their way, since a step may take any time. */
        if (!run->budget && run->traits.step_seconds == 0)
            length = least(length, 1 + 4 * run->round.end);
    }
    const lehr_value *stall = &LEHR_GIVEN(run, STALL);
    if (stall->whole)
        length = least(length, whole_steps((double)stall->whole / run->chains / 4));
    else if (stall->given && !run->budget)
        length = least(length, whole_steps(stall->real * speed(run) / 4));
    return length;
}

static double temperature_at(const lehr_run *run, uint64_t level, uint64_t levels) {
    const lehr_anneal *anneal = &run->course.anneal;
    double fraction = levels > 1 ? (double)level / (double)(levels - 1) : 1;
    double hot = anneal->hot, cold = anneal->cold;
    if (run->ladder.rungs)
        return 1;
    if (LEHR_GIVEN(run, TEMPERATURES).given)
        return LEHR_GIVEN(run, TEMPERATURES).list[level];
    if (run->options.schedule)
        return run->options.schedule(fraction, hot, cold, run->options.schedule_user);
    lehr_curve curve = (lehr_curve)LEHR_GIVEN(run, SCHEDULE).whole;
    if (curve == LEHR_LINEAR || (curve == LEHR_CURVE_AUTO && anneal->linear))
        return hot * (1 - fraction) + cold * fraction;
    if (curve == LEHR_LOGARITHMIC) { /* 1 / T grows as log(1 + time) */
        double share = lehr_log(1 + 999 * fraction) / lehr_log(1000);
        return 1 / ((1 - share) / hot + share / cold);
    }
    return lehr_geometric(hot, cold, fraction);
}

/* The steps before the quench, shared evenly among `count` temperatures in whole units. */
typedef struct levels {
    uint64_t steps, count, unit;
} levels;

static levels levels_of(const lehr_run *run) {
    const lehr_anneal *anneal = &run->course.anneal;
    uint64_t sweep = run->traits.sweep;
    uint64_t quench = in_sweeps(run, (uint64_t)(anneal->quench * (double)anneal->steps));
    if (anneal->quench > 0 && quench < sweep)
        quench = least(sweep, anneal->steps / 2);
    levels cut = {.steps = anneal->steps - quench, .count = 1};
    if (!run->ladder.rungs && LEHR_GIVEN(run, TEMPERATURES).given) {
        cut.count = LEHR_GIVEN(run, TEMPERATURES).count;
    } else if (!run->ladder.rungs) {
        cut.count =
            least(cut.steps / (sweep > LEAST_LEVEL_STEPS ? sweep : LEAST_LEVEL_STEPS), MOST_LEVELS);
        if (cut.count < LEAST_LEVELS)
            cut.count = least(LEAST_LEVELS, cut.steps + !cut.steps);
    }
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
    uint64_t level =
        least((uint64_t)((double)step / (double)cut.steps * (double)cut.count), cut.count - 1);
    while (level > 0 && level_end(cut, level - 1) > step)
        level--;
    while (level_end(cut, level) <= step)
        level++;
    return level;
}

bool lehr_open_round(lehr_run *run) {
    lehr_course *course = &run->course;
    lehr_round *round = &run->round;
    if (run->budget)
        course->by_clock = false;
    else
        fit_to_clock(run);
    uint64_t at = course->at, steps = course->anneal.steps;
    uint64_t end = least(steps, at + least(round_length(run), steps_left(run)));
    levels cut = levels_of(run);
    if (run->ladder.rungs && at < cut.steps) /* no round is part sample and part quench */
        end = least(end, cut.steps);
    if (course->anneal.quench_interval && !LEHR_GIVEN(run, INTERVAL).given)
        end = least(end, at < cut.steps ? cut.steps : at + course->anneal.quench_interval);
    round->begin = round->end;
    round->stage_count = 0;
    while (at < end) {
        lehr_stage stage = {.fraction = (double)at / (double)steps};
        uint64_t until = end;
        if (at < cut.steps) {
            uint64_t level = level_at(cut, at);
            until = least(end, level_end(cut, level));
            stage.temperature = temperature_at(run, level, cut.count);
        }
        if (!(stage.temperature >= 0))
            return !lehr_fail(&run->error, LEHR_ERROR_OBJECTIVE,
                              "the schedule gave the temperature %g", stage.temperature);
        stage.temperature = fmin(stage.temperature, 1e300);
        stage.end = round->end += until - at;
        if (!LEHR_RESERVE(round->stages, round->capacity, round->stage_count + 1))
            return !lehr_out_of_memory(&run->error);
        round->stages[round->stage_count++] = stage;
        at = until;
    }
    lehr_packs_rewind(run);
    round->open = true;
    return true;
}

static bool all_alike(const lehr_run *run) {
    for (int c = 1; c < run->chains; c++)
        if (run->chain[c].now.energy != run->chain[0].now.energy)
            return false;
    return run->chains > 1;
}

bool lehr_close_round(lehr_run *run) {
    lehr_course *course = &run->course;
    lehr_round *round = &run->round;
    round->open = false;
    round->index++;
    course->at += round->end - round->begin;
    /* A quench's own rounds are spent on exchanges, and say nothing of the speed of steps. */
    if (!run->budget && !(course->anneal.quench_interval && round->stages[0].temperature == 0)) {
        course->steps = 0.7 * course->steps + (double)(round->end - round->begin);
        course->seconds = 0.7 * course->seconds + (run->seconds - course->clocked);
    }
    if (!run->budget)
        course->clocked = run->seconds;
    if (course->anneal.until_alike && all_alike(run))
        lehr_end_anneal(run);
    return lehr_annealing(run);
}

void lehr_end_anneal(lehr_run *run) {
    run->round.open = false;
    run->course.by_clock = false;
    run->course.at = run->course.anneal.steps;
}

bool lehr_annealing(const lehr_run *run) {
    const lehr_course *course = &run->course;
    return course->begun &&
           ((course->by_clock && !run->budget) || course->at < course->anneal.steps);
}
