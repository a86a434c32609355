/* Problems are solved side by side, each with its share of the threads. The calling thread only
 * reports progress and passes on requests to stop, unless it is the one worker. */
#include "engine/several.h"

#include "engine/config.h"
#include "engine/result.h"
#include "machine/alarm.h"
#include "support/memory.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPTION(constant) LEHR_OPTION(options, constant)

static const double REPORT_SECONDS = 0.1;
enum { WATCH_NANOSECONDS = 2000000 };
/* What a problem gets when the job has no time left: enough for a first state. */
static const double INSTANT = 1e-9;
/* However long the finished problems took to load, the next gets this long before it pauses. */
static const double LEAST_TURN = 0.05;

typedef struct job {
    const lehr_problem *const *problems;
    lehr_result **results;
    const lehr_options *options;
    const lehr_world *world;
    size_t own_count;
    int workers, threads; /* the second for each worker */
    double began;
    lehr_control control; /* the workers', which follows the user's */

    pthread_mutex_t mutex; /* for the rest */
    size_t taken, finished;
    uint64_t steps;
    int working;
    bool worked; /* a problem was begun afresh, so a pause leaves the job further on */
    bool paused;
    lehr_error error;
} job;

/* ---- One problem. ---- */

typedef struct turn {
    job *job;
    size_t ordinal, index; /* among this rank's problems, and among all */
    lehr_options options;
    char checkpoint[PATH_MAX];
} turn;

static void report_job(job *self, double share_of_one) {
    const lehr_options *options = self->options;
    pthread_mutex_lock(&self->mutex);
    lehr_progress progress = {.best = NAN,
                              .current = NAN,
                              .temperature = NAN,
                              .acceptance = NAN,
                              .seconds = lehr_now() - self->began,
                              .fraction =
                                  ((double)self->finished + share_of_one) / (double)self->own_count,
                              .steps = self->steps};
    pthread_mutex_unlock(&self->mutex);
    if (options->progress(&progress, options->progress_user))
        lehr_cancel(&self->control);
}

static int request_of(const lehr_control *control) {
    return control ? __atomic_load_n(&control->request, __ATOMIC_RELAXED) : 0;
}

static bool report_turn(const lehr_progress *progress, void *argument) {
    job *self = argument;
    report_job(self, progress->fraction);
    return request_of(&self->control) != 0;
}

/* Time alone is shared among the problems that this worker can expect. `spent` is its own. */
static void share_time(turn *own, double spent) {
    const job *self = own->job;
    lehr_options *options = &own->options;
    size_t workers = (size_t)self->workers;
    size_t turns = (self->own_count - own->ordinal + workers - 1) / workers;
    if (OPTION(STEPS).given || OPTION(SWEEPS).given)
        turns = 1;
    if (OPTION(TIME).given)
        OPTION(TIME).real = fmax(INSTANT, (OPTION(TIME).real - spent) / (double)turns);
    double pause = OPTION(PAUSE_AFTER).real;
    if (OPTION(PAUSE_AFTER).given)
        OPTION(PAUSE_AFTER).real =
            fmax(fmin(pause, LEAST_TURN), pause - (lehr_now() - self->began));
}

static void adapt_options(turn *own) {
    job *self = own->job;
    lehr_options *options = &own->options;
    if (OPTION(SEED).given)
        OPTION(SEED).whole = (int64_t)(((uint64_t)OPTION(SEED).whole + own->index) & INT64_MAX);
    if (OPTION(CHECKPOINT).given) {
        snprintf(own->checkpoint, sizeof own->checkpoint, "%s/%zu.lehr", OPTION(CHECKPOINT).text,
                 own->index + 1);
        OPTION(CHECKPOINT).text = own->checkpoint;
    }
    if (self->workers > 1 || self->world->sharers > 1) {
        OPTION(THREADS) = (lehr_value){.given = true, .whole = self->threads};
        OPTION(PIN) = (lehr_value){.given = true, .whole = LEHR_PIN_OFF};
    }
    if (self->workers > 1) {
        options->control = &self->control;
        options->progress = NULL;
    } else if (options->progress) {
        lehr_set_progress(options, report_turn, self);
    }
}

static bool should_stop(const job *self) {
    const lehr_options *options = self->options;
    bool pause_due = OPTION(PAUSE_AFTER).given && self->worked &&
                     lehr_now() - self->began >= OPTION(PAUSE_AFTER).real;
    /* As in a single run, a request that came before the start still lets a first state be made. */
    bool asked = self->taken > 0 && (request_of(&self->control) || request_of(options->control));
    return self->taken == self->own_count || self->error.status || self->paused || pause_due ||
           asked;
}

static bool take_turn(job *self, turn *own) {
    pthread_mutex_lock(&self->mutex);
    bool going = !should_stop(self);
    own->ordinal = self->taken;
    self->taken += going;
    pthread_mutex_unlock(&self->mutex);
    own->index = own->ordinal * (size_t)self->world->size + (size_t)self->world->rank;
    own->options = *self->options;
    return going;
}

static void end_turn(const turn *own, bool fresh, const lehr_error *error) {
    job *self = own->job;
    const lehr_result *result = self->results[own->index];
    pthread_mutex_lock(&self->mutex);
    self->finished++;
    self->steps += result ? result->steps : 0;
    self->worked |= fresh;
    self->paused |= result && result->stop == LEHR_STOP_PAUSED;
    if (error->status && !self->error.status)
        lehr_fail(&self->error, error->status, "problem %zu: %.990s", own->index + 1,
                  error->message);
    pthread_mutex_unlock(&self->mutex);
}

static void *work(void *argument) {
    job *self = argument;
    turn own = {.job = self};
    for (double spent = 0; take_turn(self, &own);) {
        adapt_options(&own);
        share_time(&own, spent);
        bool fresh = access(own.checkpoint, F_OK) != 0;
        double began = lehr_now();
        lehr_error error = {0};
        lehr_result *result = lehr_solve(self->problems[own.index], &own.options, &error);
        /* A result's seconds count earlier jobs too, as the budget does. */
        spent += fmax(lehr_now() - began, result ? result->seconds : 0);
        self->results[own.index] = result;
        end_turn(&own, fresh, &error);
    }
    pthread_mutex_lock(&self->mutex);
    self->working--;
    pthread_mutex_unlock(&self->mutex);
    return NULL;
}

/* ---- This rank's problems. ---- */

static void watch(job *self) {
    const lehr_options *options = self->options;
    double next_report = self->began + REPORT_SECONDS;
    for (bool working = true; working;) {
        __atomic_fetch_or(&self->control.request, request_of(options->control), __ATOMIC_RELAXED);
        nanosleep(&(struct timespec){0, WATCH_NANOSECONDS}, NULL);
        pthread_mutex_lock(&self->mutex);
        working = self->working > 0;
        pthread_mutex_unlock(&self->mutex);
        if (options->progress && (!working || lehr_now() >= next_report)) {
            report_job(self, 0);
            next_report = lehr_now() + REPORT_SECONDS;
        }
    }
}

/* If the system grants fewer threads than there are workers, those take all the turns. */
static void work_side_by_side(job *self) {
    pthread_t *threads = lehr_alloc((size_t)self->workers, sizeof *threads);
    int started = 0;
    pthread_mutex_lock(&self->mutex);
    while (threads && started < self->workers &&
           !pthread_create(&threads[started], NULL, work, self))
        started++;
    self->working = started;
    pthread_mutex_unlock(&self->mutex);
    if (started == 0)
        lehr_fail(&self->error, LEHR_ERROR_SYSTEM, "the system would start no thread");
    else
        watch(self);
    while (started > 0)
        pthread_join(threads[--started], NULL);
    free(threads);
}

static bool calls_back(const job *self, size_t count) {
    bool calls = self->options->schedule || self->options->observer.count;
    for (size_t i = 0; i < count; i++)
        calls |= self->problems[i]->model->calls_back;
    return calls;
}

static void deal_threads(job *self, size_t count) {
    lehr_thread_request request = lehr_threads_requested(self->options);
    int threads = lehr_team_size(&request, self->world);
    self->own_count =
        (count + (size_t)(self->world->size - 1 - self->world->rank)) / (size_t)self->world->size;
    self->workers =
        calls_back(self, count) ? 1 : (int)fmax(1, fmin(threads, (double)self->own_count));
    self->threads = threads / self->workers;
}

static lehr_status check_job(job *self, size_t count) {
    const lehr_options *options = self->options;
    lehr_error *error = &self->error;
    for (size_t i = 0; i < count; i++)
        if (!self->problems[i])
            return lehr_fail(error, LEHR_ERROR_USAGE, "problem %zu is a null pointer", i + 1);
    if (lehr_options_check(options, error))
        return error->status;
    if (options->save || options->saved_size)
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "several problems keep their checkpoints in a folder, not in memory");
    if (OPTION(PIN).whole == LEHR_PIN_ON || OPTION(PIN).whole == LEHR_PIN_LIST)
        return lehr_fail(error, LEHR_ERROR_USAGE, "the threads of several problems are not pinned");
    bool fixed = OPTION(TEMPERATURES).given || (OPTION(HOT).given && OPTION(COLD).given);
    if (OPTION(MEASURE).whole && !fixed && count > 1)
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "several problems are measured at the same temperatures, so give those, "
                         "or hot and cold");
    if (OPTION(CHECKPOINT).given && mkdir(OPTION(CHECKPOINT).text, ACCESSPERMS) && errno != EEXIST)
        return lehr_fail(error, LEHR_ERROR_SYSTEM, "cannot make the folder %s: %m",
                         OPTION(CHECKPOINT).text);
    return LEHR_OK;
}

/* ---- All ranks. ---- */

static lehr_status share_results(lehr_world *world, int root, lehr_result **results, size_t count,
                                 lehr_error *error) {
    lehr_archive archive = {.mode = LEHR_SAVING};
    size_t stride = (size_t)world->size;
    for (size_t i = (size_t)root; world->rank == root && i < count; i += stride)
        lehr_result_archive(&results[i], &archive);
    if (!lehr_share_archive(world, &archive, root, error) && world->rank != root) {
        for (size_t i = (size_t)root; i < count; i += stride)
            lehr_result_archive(&results[i], &archive);
        if (archive.failed)
            lehr_out_of_memory(error);
    }
    free(archive.bytes);
    return lehr_agree(world, error);
}

lehr_status lehr_solve_all_in(lehr_world *world, const lehr_problem *const *problems, size_t count,
                              const lehr_options *options, lehr_result **results,
                              lehr_error *error) {
    static const lehr_options defaults;
    job self = {.problems = problems,
                .results = results,
                .options = options ? options : &defaults,
                .world = world,
                .began = lehr_now(),
                .mutex = PTHREAD_MUTEX_INITIALIZER};
    for (size_t i = 0; i < count; i++)
        results[i] = NULL;
    check_job(&self, count);
    if (!lehr_agree(world, &self.error)) {
        deal_threads(&self, count);
        if (self.workers > 1)
            work_side_by_side(&self);
        else
            work(&self);
        lehr_error sharing = {0};
        for (int root = 0; world->size > 1 && root < world->size && !sharing.status; root++)
            share_results(world, root, results, count, &sharing);
        if (!lehr_agree(world, &self.error))
            self.error = sharing;
    }
    pthread_mutex_destroy(&self.mutex);
    if (error && self.error.status)
        *error = self.error;
    return self.error.status;
}

lehr_status lehr_solve_all(const lehr_problem *const *problems, size_t count,
                           const lehr_options *options, lehr_result **results, lehr_error *error) {
    lehr_world world = LEHR_ALONE;
    return lehr_solve_all_in(&world, problems, count, options, results, error);
}
