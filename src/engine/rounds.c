/* The round loop: advance, gather, reduce, exchange; then report, save or stop. */
#include "engine/run.h"
#include "support/memory.h"

#include <math.h>

static const double REPORT_SECONDS = 0.1;
/* Loading the topology can take 10 ms, so automatic pinning waits until a run has lasted. */
static const double PIN_SECONDS = 0.25;

/* The leader's own timetable, in the run's seconds. */
typedef struct timetable {
    double report, pause, alarm;
    double halt; /* the next halt for a report, put off where halting is slow */
} timetable;

static void temper(lehr_run *run, lehr_random *random) {
    lehr_ladder *ladder = &run->ladder;
    const lehr_round *round = &run->round;
    const lehr_value *given = &LEHR_GIVEN(run, BURN_IN);
    double burn_in = given->given ? given->real : 0.2, fraction = round->stages[0].fraction;
    bool counted = fraction >= burn_in;
    if (round->stages[0].temperature == 0)
        return;
    for (int c = 0; counted && c < run->chains; c++)
        lehr_ladder_record(ladder, c, run->chain[c].now.energy, (double)(round->end - round->begin),
                           (double)run->chain[c].accepted);
    if (!counted)
        ladder->burn_in += (round->end - round->begin) * (uint64_t)run->chains;
    lehr_ladder_swap(ladder, run->plan.scores, round->index, counted, random);
    /* The ladder freezes well inside the burn-in, so that chains settle on their final rungs. */
    ladder->placing &= fraction < 0.6 * burn_in;
    lehr_ladder_place(ladder, round->index);
}

static bool exchange(lehr_run *run, bool annealing) {
    lehr_plan *plan = &run->plan;
    const lehr_anneal *anneal = &run->course.anneal;
    const lehr_round *round = &run->round;
    if (run->exchange == LEHR_EXCHANGE_NONE)
        return true;
    lehr_random random = lehr_round_random(run);
    for (int c = 0; c < run->chains; c++)
        plan->scores[c] = run->chain[c].now;
    if (run->exchange == LEHR_EXCHANGE_TEMPERING) {
        temper(run, &random);
        return true;
    }
    if (!annealing || run->stop || !run->best.found)
        return true;
    double before =
        run->course.temperature ? run->course.temperature : round->stages[0].temperature;
    double after = run->course.temperature = round->stages[round->stage_count - 1].temperature;
    lehr_plan_clear(plan);
    if (run->exchange == LEHR_EXCHANGE_POPULATION)
        lehr_plan_population(plan, anneal->selection * (1 / after - 1 / before), &random);
    else if (anneal->selection > 0)
        lehr_plan_best(plan);
    if (run->model->absorb && (double)run->course.at >= anneal->absorb_from * (double)anneal->steps)
        lehr_plan_donors(plan, anneal->absorbers, anneal->elite, round->index, &random);
    return lehr_apply_plan(run);
}

static void note_progress(lehr_run *run) {
    lehr_progress *point = &run->history.latest;
    const lehr_round *round = &run->round;
    double sum = 0, finite = 0, accepted = 0;
    for (int c = 0; c < run->chains; c++) {
        if (isfinite(run->chain[c].now.energy)) {
            sum += run->chain[c].now.energy;
            finite++;
        }
        accepted += (double)run->chain[c].accepted;
    }
    uint64_t steps = lehr_steps_taken(run), before = point->steps ? point->steps : run->calibration;
    if (steps > before)
        point->acceptance = fmin(1, accepted / (double)(steps - before));
    point->steps = steps;
    point->seconds = run->seconds;
    point->best = run->best.found ? run->setup.sign * run->best.running.energy : NAN;
    point->current = run->setup.sign * sum / finite;
    if (run->traits.own_temperatures && run->own_count)
        point->temperature = run->packs[0].own_temperature;
    else if (round->stage_count)
        point->temperature = round->stages[round->stage_count - 1].temperature *
                             (run->ladder.rungs ? fmin(run->cold, run->hot) : 1);
    if (!lehr_history_add(&run->history, run->stop != 0))
        lehr_out_of_memory(&run->error);
}

static bool finish_round(lehr_run *run) {
    lehr_packs_gather(run);
    if (!lehr_reduce(run))
        return false;
    bool annealing = lehr_close_round(run);
    note_progress(run);
    run->stop = lehr_reason_to_stop(run);
    return exchange(run, annealing);
}

static void report(lehr_run *run) {
    lehr_progress progress = run->history.latest;
    if (!run->options.progress)
        return;
    if (run->round.open && run->world->size == 1) { /* count the round under way too */
        progress.steps = run->overhead;
        for (int i = 0; i < run->own_count; i++)
            progress.steps += run->packs[i].steps * (uint64_t)run->packs[i].count;
    }
    progress.seconds = run->seconds;
    progress.fraction =
        fmin(1, fmax(run->seconds / lehr_time_budget(run),
                     run->budget ? (double)progress.steps / (double)run->budget : 0));
    run->cancelled |= run->options.progress(&progress, run->options.progress_user);
}

/* Ranks must decide alike, so they pool what each has seen. Returns whether the round is done. */
static bool confer(lehr_run *run, bool finished, lehr_stop *request) {
    int requested = __atomic_load_n(&run->control->request, __ATOMIC_RELAXED);
    double seen[] = {run->error.status != LEHR_OK, !finished, lehr_elapsed(run),
                     run->cancelled || (requested & LEHR_REQUEST_CANCEL), requested != 0};
    lehr_combine(run->world, seen, sizeof seen / sizeof *seen, LEHR_MAXIMUM);
    if (seen[0] != 0)
        lehr_all_well(run);
    run->seconds = seen[2];
    run->epoch = fmin(run->epoch, lehr_now() - run->seconds);
    *request = seen[3] == 0 && seen[4] == 0             ? 0
               : seen[3] == 0 && run->checkpoint.wanted ? LEHR_STOP_PAUSED
                                                        : LEHR_STOP_CANCELLED;
    run->failed = seen[0] != 0;
    return seen[1] == 0;
}

/* On a busy machine, waiting for the alarm's thread to start and end takes milliseconds. */
static bool is_brief(const lehr_run *run) {
    double work = run->traits.step_seconds * (double)run->budget / run->chains * run->own_count;
    return work > 0 && work + run->seconds < REPORT_SECONDS / 2;
}

static void set_alarm(lehr_run *run, timetable *times) {
    if (run->options.progress && !run->alarm.running && !is_brief(run) &&
        !lehr_alarm_open(&run->alarm, &run->error))
        times->alarm = -1;
    double due = fmin(lehr_time_budget(run), fmin(times->pause, run->checkpoint.due));
    /* Halting also carries one rank's error or signal to the others. */
    if (run->options.progress || run->world->size > 1)
        due = fmin(due, times->halt);
    if (due != times->alarm || lehr_alarm_raised(&run->alarm))
        lehr_alarm_set(&run->alarm, run->epoch + due);
    times->alarm = due;
}

static bool attend(lehr_run *run, timetable *times) {
    if (run->seconds >= times->halt) /* waiting for slow callbacks may cost a twentieth */
        times->halt = run->seconds + fmax(REPORT_SECONDS, 20 * (run->seconds - times->halt));
    if (run->seconds >= times->report) {
        report(run);
        times->report = fmin(times->halt, run->seconds + REPORT_SECONDS);
    }
    if (run->seconds - run->entered >= PIN_SECONDS)
        lehr_pin_team(run);
    return run->seconds < run->checkpoint.due || lehr_checkpoint_save(run);
}

static void wind_up(lehr_run *run) {
    /* A pause is saved before the unfinished round is looked at, so that it leaves no trace. */
    if (run->stop == LEHR_STOP_PAUSED && !lehr_checkpoint_save(run))
        return;
    lehr_packs_gather(run);
    if ((run->round.open || !run->best.found) && !lehr_reduce(run))
        return;
    bool interrupted = run->stop == LEHR_STOP_PAUSED || run->stop == LEHR_STOP_CANCELLED;
    if (!(interrupted && run->traits.costly) && !lehr_evaluate_best(run))
        return;
    lehr_stop reason = lehr_reason_to_stop(run);
    if (!interrupted && (reason == LEHR_STOP_TARGET || reason == LEHR_STOP_SOLVED))
        run->stop = reason;
    double seconds = lehr_elapsed(run);
    lehr_combine(run->world, &seconds, 1, LEHR_MAXIMUM);
    bool reprint = run->checkpoint.ended && lehr_steps_taken(run) == run->checkpoint.steps;
    run->seconds = reprint ? run->checkpoint.seconds : seconds;
    if (reprint && !interrupted)
        run->stop = run->checkpoint.ended;
    note_progress(run);
    report(run);
    if (run->stop == LEHR_STOP_TIME && !run->budget)
        lehr_end_anneal(run);
    if (lehr_all_well(run) && run->checkpoint.wanted && !interrupted && !reprint)
        lehr_checkpoint_save(run);
}

/* The user's start competes for the best, so that no run ends worse than it began. */
static bool begin(lehr_run *run) {
    lehr_begin_anneal(run);
    if (!run->origin_count)
        return true;
    lehr_packs_gather(run);
    return lehr_reduce(run);
}

void lehr_run_rounds(lehr_run *run) {
    lehr_stop request;
    confer(run, true, &request);
    const lehr_value *pause_after = &LEHR_GIVEN(run, PAUSE_AFTER);
    timetable times = {.report = run->seconds + REPORT_SECONDS, .pause = INFINITY, .alarm = -1};
    times.halt = times.report;
    if (pause_after->given) /* even after a slow set-up, each job gets somewhere */
        times.pause =
            fmax(run->entered + pause_after->real, run->seconds + fmin(pause_after->real, 0.05));
    run->course.clocked = run->seconds;
    lehr_aim(run);
    if (!run->course.begun && !begin(run))
        return;
    run->stop = lehr_reason_to_stop(run);
    if (run->stop == LEHR_STOP_TIME && !run->best.found) /* one step gives a value to report */
        run->stop = 0;
    while (!run->stop && !run->failed) {
        set_alarm(run, &times);
        if (!run->round.open && !run->error.status) {
            if (!lehr_annealing(run))
                lehr_begin_anneal(run);
            lehr_open_round(run);
        }
        bool finished = confer(run, !run->error.status && lehr_packs_advance(run), &request);
        if (run->failed || (finished && !finish_round(run)))
            return;
        if (!run->stop)
            run->stop = request ? request : lehr_reason_to_stop(run);
        if (!run->stop && run->seconds >= times.pause)
            run->stop = LEHR_STOP_PAUSED;
        if (!run->stop && !attend(run, &times))
            return;
        if (!run->stop && run->cancelled && run->world->size == 1)
            run->stop = LEHR_STOP_CANCELLED;
    }
    if (lehr_all_well(run))
        wind_up(run);
}
