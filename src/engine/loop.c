#include "engine/loop.h"

#include "engine/round.h"
#include "engine/stops.h"

static const double REPORT_SECONDS = 0.1;
/* Where a halt must wait for slow callbacks, halts are spaced this many times that wait apart. */
static const double HALT_SPACING = 20;
/* Loading the topology can take 10 ms, so automatic pinning waits until a run has lasted. */
static const double PIN_SECONDS = 0.25;
/* Even after a slow set-up, a job that pauses gets this long to get somewhere. */
static const double LEAST_JOB_SECONDS = 0.05;

/* Times are the run's seconds. */
typedef struct loop {
    lehr_run *run;
    lehr_checkpoint *checkpoint;
    double entered, round_began;
    double meeting; /* how long this rank took to end the last round */
    double next_report, next_halt, pause, alarm;
    bool cancelled; /* by the progress callback */
} loop;

/* What any rank has seen, so that all decide alike. They are pooled as maxima. */
typedef struct news {
    double failed, unfinished, arrived, seconds, cancelled, paused, minus_meeting;
} news;

static news pool_news(const loop *self, bool finished) {
    lehr_run *run = self->run;
    int request = __atomic_load_n(&run->control->request, __ATOMIC_RELAXED);
    news all = {.failed = run->error.status != LEHR_OK,
                .unfinished = !finished,
                .arrived = run->ensemble.arrived,
                .seconds = lehr_elapsed(run),
                .cancelled = self->cancelled || (request & LEHR_REQUEST_CANCEL),
                .paused = (request & LEHR_REQUEST_PAUSE) != 0,
                .minus_meeting = -self->meeting};
    lehr_combine(run->instance.world, (double *)&all, sizeof all / sizeof(double), LEHR_MAXIMUM);
    if (all.failed != 0)
        lehr_any_error(&run->instance);
    run->seconds = all.seconds;
    if (run->config.ranks > 1)
        run->meeting_seconds = -all.minus_meeting;
    run->epoch = fmin(run->epoch, lehr_now() - run->seconds);
    return all;
}

static lehr_stop choose_stop(const loop *self, news all) {
    if (all.cancelled != 0 || (all.paused != 0 && !self->checkpoint->wanted))
        return LEHR_STOP_CANCELLED;
    if (all.paused != 0)
        return LEHR_STOP_PAUSED;
    lehr_stop reason = lehr_reason_to_stop(self->run);
    return !reason && all.seconds >= self->pause ? LEHR_STOP_PAUSED : reason;
}

static void report_progress(loop *self) {
    const lehr_run *run = self->run;
    const lehr_config *config = &run->config;
    const lehr_ensemble *ensemble = &run->ensemble;
    if (!config->progress)
        return;
    lehr_progress progress = run->history.latest.progress;
    if (run->schedule.round.open && config->ranks == 1) { /* count the round under way too */
        progress.steps = run->budget.overhead + ensemble->earlier;
        for (int i = 0; i < ensemble->own_count; i++)
            progress.steps += ensemble->packs[i].steps * (uint64_t)ensemble->packs[i].count;
    }
    double of_steps = run->budget.by_clock ? 0 : (double)progress.steps / (double)run->budget.steps;
    progress.seconds = run->seconds;
    progress.fraction = fmin(1, fmax(run->seconds / config->seconds, of_steps));
    self->cancelled |= config->progress(&progress, config->progress_user);
}

/* On a busy machine, waiting for the alarm's thread to start and end takes milliseconds. */
static bool is_brief(const lehr_run *run) {
    double work = lehr_expected_seconds(run);
    return work > 0 && work + run->seconds < REPORT_SECONDS / 2;
}

static void set_alarm(loop *self) {
    lehr_run *run = self->run;
    const lehr_config *config = &run->config;
    if (config->progress && !run->alarm.running && !is_brief(run) &&
        !lehr_alarm_open(&run->alarm, &run->error))
        self->alarm = -1;
    double due = fmin(config->seconds, fmin(self->pause, self->checkpoint->due));
    /* Halting also carries one rank's error or signal to the others. */
    if (config->progress || config->ranks > 1)
        due = fmin(due, self->next_halt);
    if (due != self->alarm || lehr_alarm_raised(&run->alarm))
        lehr_alarm_set(&run->alarm, run->epoch + due);
    self->alarm = due;
}

/* A failed save ends the run, with its result. */
static void save(const loop *self) {
    if (lehr_checkpoint_save(self->checkpoint, self->run))
        lehr_survive_error(self->run);
}

static void do_what_is_due(loop *self) {
    lehr_run *run = self->run;
    double now = run->seconds;
    if (now >= self->next_halt)
        self->next_halt = now + fmax(REPORT_SECONDS, HALT_SPACING * (now - self->next_halt));
    if (now >= self->next_report) {
        report_progress(self);
        self->next_report = fmin(self->next_halt, now + REPORT_SECONDS);
    }
    if (now - self->entered >= PIN_SECONDS)
        lehr_pin_team(run);
    if (now >= self->checkpoint->due)
        save(self);
    if (!run->stop && self->cancelled && run->config.ranks == 1)
        run->stop = LEHR_STOP_CANCELLED;
}

/* The user's starts compete for the best, so that no run ends worse than it began. */
static lehr_status begin(lehr_run *run) {
    lehr_begin_anneal(run);
    if (!run->instance.start_count)
        return LEHR_OK;
    if (lehr_ensemble_create(&run->ensemble, run->instance.start_count))
        return run->error.status;
    return lehr_reduce(run);
}

static lehr_status run_until_stopped(loop *self) {
    lehr_run *run = self->run;
    run->stop = lehr_reason_to_stop(run);
    if (run->stop == LEHR_STOP_TIME && !run->best.found) /* one step gives a value to report */
        run->stop = 0;
    while (!run->stop) {
        set_alarm(self);
        news all = pool_news(self, lehr_advance_round(run));
        if (all.failed != 0)
            break;
        if (all.unfinished == 0) {
            double began = lehr_now();
            if (lehr_finish_round(run, run->seconds - self->round_began))
                break;
            self->meeting = lehr_now() - began;
            self->round_began = run->seconds;
        } else if (all.arrived != 0 && lehr_reduce(run)) {
            break;
        }
        if (!run->stop)
            run->stop = choose_stop(self, all);
        if (!run->stop)
            do_what_is_due(self);
    }
    return lehr_any_error(&run->instance);
}

/* Evaluates the best state, and settles why and when the run ended. */
static lehr_status wind_up(loop *self) {
    lehr_run *run = self->run;
    const lehr_checkpoint *checkpoint = self->checkpoint;
    /* A pause is saved before the unfinished round is looked at, so that it leaves no trace. */
    if (run->stop == LEHR_STOP_PAUSED)
        save(self);
    if (run->error.status)
        return run->error.status;
    if (run->schedule.round.open || !run->best.found) {
        if (lehr_reduce(run))
            return run->error.status;
    } else {
        lehr_ensemble_gather(&run->ensemble);
    }
    bool interrupted = run->stop >= LEHR_STOP_CANCELLED;
    if (!(interrupted && run->instance.traits.costly) && lehr_evaluate_best(run))
        return run->error.status;

    double seconds = lehr_elapsed(run);
    lehr_combine(run->instance.world, &seconds, 1, LEHR_MAXIMUM);
    bool reprint = checkpoint->ended && lehr_steps_taken(run) == checkpoint->steps;
    run->seconds = reprint ? checkpoint->seconds : seconds;
    lehr_stop reason = lehr_reason_to_stop(run);
    if (!interrupted && reprint)
        run->stop = checkpoint->ended;
    else if (!interrupted && (reason == LEHR_STOP_TARGET || reason == LEHR_STOP_SOLVED))
        run->stop = reason;
    lehr_note_progress(run);
    report_progress(self);
    if (run->stop == LEHR_STOP_TIME && run->budget.by_clock)
        lehr_end_anneal(&run->schedule);
    if (!lehr_any_error(&run->instance) && checkpoint->wanted && !interrupted && !reprint)
        save(self);
    return run->error.status;
}

void lehr_run_rounds(lehr_run *run, lehr_checkpoint *checkpoint) {
    loop self = {.run = run,
                 .checkpoint = checkpoint,
                 .entered = checkpoint->seconds,
                 .pause = INFINITY,
                 .alarm = -1};
    pool_news(&self, true);
    self.round_began = run->seconds;
    self.next_report = self.next_halt = run->seconds + REPORT_SECONDS;
    double pause_after = run->config.pause_after;
    if (pause_after > 0)
        self.pause =
            fmax(self.entered + pause_after, run->seconds + fmin(pause_after, LEAST_JOB_SECONDS));
    if ((checkpoint->resuming || !begin(run)) && !run_until_stopped(&self) && !wind_up(&self))
        return;
    /* The packs may be unsound now, but the best state is whole. */
    if (run->best.found && lehr_survive_error(run) && !run->instance.traits.costly &&
        lehr_evaluate_best(run))
        lehr_survive_error(run);
}
