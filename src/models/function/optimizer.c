/* Ask and tell, as a coroutine: lehr_solve runs on a thread whose batch callback hands the turn to
 * the caller, and the two never run at once. */
#include "engine/options.h"
#include "models/function/calls.h"
#include "models/function/memo.h"
#include "support/memory.h"

#include <lehr/optimizer.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

typedef enum turn { SEARCH, CALLER } turn;

struct lehr_optimizer {
    lehr_problem *problem;
    lehr_options options; /* the user's, with a control of its own */
    lehr_control control;
    const lehr_control *users_control;

    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t turn_changed;
    turn turn;
    bool started;
    bool finishing; /* the caller evaluates no more */
    bool ended;     /* lehr_solve has returned */

    /* Every row told so far. The result's last evaluation is answered from here. */
    lehr_memo told;
    double *points; /* those that wait for their rows */
    size_t count, capacity;
    bool starved; /* of memory, for those */

    lehr_result *result;
    lehr_error failure;
};

/* Gives the turn to the other side, and waits to get it back unless the search has ended. */
static void hand_over(lehr_optimizer *self, turn other) {
    pthread_mutex_lock(&self->lock);
    bool waits = !self->ended;
    self->turn = other;
    pthread_cond_signal(&self->turn_changed);
    while (waits && self->turn == other)
        pthread_cond_wait(&self->turn_changed, &self->lock);
    pthread_mutex_unlock(&self->lock);
}

/* ---- The search's side. ---- */

static void list_new_points(lehr_optimizer *self, const double *points, size_t count, size_t n) {
    self->count = 0;
    if (!LEHR_RESERVE(self->points, self->capacity, count * n)) {
        self->starved = true;
        lehr_cancel(&self->control);
        return;
    }
    for (const double *x = points; x < points + count * n; x += n)
        if (!lehr_memo_find(&self->told, x))
            memcpy(self->points + n * self->count++, x, n * sizeof *x);
}

static void evaluate(const double *points, size_t count, size_t n, double *values, void *user) {
    lehr_optimizer *self = user;
    if (!self->finishing)
        list_new_points(self, points, count, n);
    if (!self->finishing && self->count > 0)
        hand_over(self, CALLER);
    size_t width = self->told.width;
    for (size_t p = 0; p < count; p++) {
        const double *row = lehr_memo_find(&self->told, points + p * n);
        for (size_t i = 0; i < width; i++)
            values[p * width + i] = row ? row[i] : NAN;
    }
}

static void *search(void *user) {
    lehr_optimizer *self = user;
    self->result = lehr_solve(self->problem, &self->options, &self->failure);
    self->count = 0;
    self->ended = true;
    hand_over(self, CALLER);
    return NULL;
}

/* ---- The caller's side. ---- */

/* Runs the search up to its first points. Signals stay with the caller's threads. */
static lehr_status start(lehr_optimizer *self, lehr_error *error) {
    sigset_t all, former;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &former);
    int code = pthread_create(&self->thread, NULL, search, self);
    pthread_sigmask(SIG_SETMASK, &former, NULL);
    if (code != 0)
        return lehr_fail(error, LEHR_ERROR_SYSTEM, "cannot start a thread: %s", strerror(code));
    self->started = true;
    pthread_mutex_lock(&self->lock);
    while (self->turn == SEARCH)
        pthread_cond_wait(&self->turn_changed, &self->lock);
    pthread_mutex_unlock(&self->lock);
    if (self->ended && !self->result)
        return lehr_fail(error, self->failure.status, "%s", self->failure.message);
    return LEHR_OK;
}

static lehr_problem *problem_for(lehr_optimizer *self, lehr_function_spec spec, lehr_error *error) {
    if (spec.value || spec.gradient || spec.change || spec.batch || spec.residuals ||
        spec.jacobian || spec.batch_residuals || spec.constrained || spec.constraints ||
        spec.constraint_jacobian) {
        lehr_fail(error, LEHR_ERROR_USAGE,
                  "an optimizer is told its values, and takes no callback");
        return NULL;
    }
    if (spec.residual_count)
        spec.batch_residuals = evaluate;
    else
        spec.batch = evaluate;
    spec.user = self;
    spec.expensive = true;
    spec.thread_safe = false;
    self->told = (lehr_memo){.n = spec.n, .width = lehr_row_width(&spec)};
    return lehr_function(&spec, error);
}

lehr_optimizer *lehr_optimizer_new(const lehr_function_spec *spec, const lehr_options *options,
                                   lehr_error *error) {
    lehr_optimizer *self = lehr_alloc(1, sizeof *self);
    if (!self) {
        lehr_out_of_memory(error);
        return NULL;
    }
    *self = (lehr_optimizer){.lock = PTHREAD_MUTEX_INITIALIZER,
                             .turn_changed = PTHREAD_COND_INITIALIZER};
    if (options)
        self->options = *options;
    self->users_control = self->options.control;
    self->options.control = &self->control;
    self->problem = problem_for(self, spec ? *spec : (lehr_function_spec){0}, error);
    if (self->problem && start(self, error) == LEHR_OK)
        return self;
    lehr_optimizer_free(self);
    return NULL;
}

size_t lehr_optimizer_ask(lehr_optimizer *self, const double **points) {
    if (self->count == 0 && !self->ended) {
        if (self->users_control)
            __atomic_fetch_or(&self->control.request,
                              __atomic_load_n(&self->users_control->request, __ATOMIC_RELAXED),
                              __ATOMIC_RELAXED);
        hand_over(self, SEARCH);
    }
    *points = self->points;
    return self->count;
}

lehr_status lehr_optimizer_tell(lehr_optimizer *self, const double *values, size_t count,
                                lehr_error *error) {
    if (count != self->count)
        return lehr_fail(error, LEHR_ERROR_USAGE, "%zu points were told, but %zu wait for values",
                         count, self->count);
    for (size_t p = 0; p < count; p++)
        if (!lehr_memo_add(&self->told, self->points + p * self->told.n,
                           values + p * self->told.width))
            return lehr_out_of_memory(error);
    self->count = 0;
    return LEHR_OK;
}

static void end_search(lehr_optimizer *self, bool pauses) {
    if (!self->started)
        return;
    if (pauses)
        lehr_pause(&self->control);
    else
        lehr_cancel(&self->control);
    self->finishing = true;
    hand_over(self, SEARCH);
    pthread_join(self->thread, NULL);
    self->started = false;
}

lehr_result *lehr_optimizer_finish(lehr_optimizer *self, lehr_error *error) {
    if (!self->started) {
        lehr_fail(error, LEHR_ERROR_USAGE, "this optimizer has already given its result");
        return NULL;
    }
    end_search(self, self->count == 0);
    lehr_result *result = self->result;
    self->result = NULL;
    if (!result && self->starved)
        lehr_out_of_memory(error);
    else if (!result)
        lehr_fail(error, self->failure.status, "%s", self->failure.message);
    return result;
}

void lehr_optimizer_free(lehr_optimizer *self) {
    if (!self)
        return;
    end_search(self, false);
    lehr_result_free(self->result);
    lehr_problem_free(self->problem);
    lehr_memo_free(&self->told);
    pthread_cond_destroy(&self->turn_changed);
    pthread_mutex_destroy(&self->lock);
    free(self->points);
    free(self);
}
