#include "landscape.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A coupled, rippled bowl: F is the sum of the squares of these 2n terms. */
static double term(const double *x, size_t n, size_t i) {
    size_t at = i / 2;
    return i % 2 ? 2 * sin(3 * x[at]) : x[at] - 0.6 * x[(at + 1) % n] - 1.3;
}

static double height(const double *x, size_t n) {
    double sum = 0;
    for (size_t i = 0; i < 2 * n; i++)
        sum += term(x, n, i) * term(x, n, i);
    return sum;
}

static double watch(landscape *self, const double *x, size_t n) {
    if (self->unwatched)
        return height(x, n);
    assert_int_equal(n, self->n);
    for (size_t i = 0; i < n; i++) {
        assert_true(x[i] >= self->lower[i] && x[i] <= self->upper[i]);
        assert_true(!(self->kinds[i] & LEHR_VARIABLE_INTEGER) || x[i] == floor(x[i]));
    }
    double value = height(x, n);
    self->least = self->calls++ ? fmin(self->least, value) : value;
    self->late_calls += self->control.request != 0;
    if (self->pause_every && self->calls % self->pause_every == 0)
        lehr_pause(&self->control);
    return value;
}

static double value(const double *x, size_t n, void *user) {
    return watch(user, x, n);
}

static double gradient(const double *x, size_t n, double *slopes, void *user) {
    landscape *self = user;
    if (!self->unwatched)
        self->gradients++;
    for (size_t i = 0; i < n; i++)
        slopes[i] =
            2 * term(x, n, 2 * i) - 1.2 * term(x, n, 2 * ((i + n - 1) % n)) + 12 * sin(6 * x[i]);
    return watch(self, x, n);
}

static double change(const double *x, size_t n, size_t i, double to, void *user) {
    landscape *self = user;
    if (!self->unwatched)
        self->changes++;
    double moved[MOST_VARIABLES];
    memcpy(moved, x, n * sizeof *x);
    moved[i] = to;
    return watch(self, moved, n) - height(x, n);
}

static void batch(const double *points, size_t count, size_t n, double *values, void *user) {
    landscape *self = user;
    if (self->unwatched) {
        for (size_t p = 0; p < count; p++)
            values[p] = height(points + p * n, n);
        return;
    }
    uint64_t late = self->late_calls + (self->control.request != 0);
    for (size_t p = 0; p < count; p++)
        values[p] = watch(self, points + p * n, n);
    self->late_calls = late;
    self->batches++;
}

static void residuals(const double *x, size_t n, double *values, size_t m, void *user) {
    watch(user, x, n);
    for (size_t i = 0; i < m; i++)
        values[i] = term(x, n, i);
}

static void jacobian(const double *x, size_t n, double *values, double *columns, size_t m,
                     void *user) {
    landscape *self = user;
    if (!self->unwatched)
        self->gradients++;
    residuals(x, n, values, m, user);
    memset(columns, 0, n * m * sizeof *columns);
    for (size_t i = 0; i < n; i++) {
        columns[i * m + 2 * i] += 1;
        columns[(i + 1) % n * m + 2 * i] -= 0.6;
        columns[i * m + 2 * i + 1] = 6 * cos(3 * x[i]);
    }
}

/* A wavy wall and a ball, each of which cuts off some minima. */
static void constraints(const double *x, size_t n, double *values, size_t m, void *user) {
    (void)m, (void)user;
    values[0] = x[0] + sin(x[n - 1]) - 2;
    values[1] = x[0] * x[0] + x[n - 1] * x[n - 1] - 30;
}

landscape landscape_new(bool mixed) {
    if (!mixed)
        return (landscape){.n = 6, .lower = {-9, -9, -9, -9, -9, -9}, .upper = {9, 9, 9, 9, 9, 2}};
    return (landscape){.n = 7,
                       .lower = {-9, 1.5, 0.001, -20, -9, 1, -1},
                       .upper = {9, 1.5, 100, 20, 9, 500, 2},
                       .kinds = {0, 0, LEHR_VARIABLE_LOG, LEHR_VARIABLE_INTEGER, 0,
                                 LEHR_VARIABLE_LOG + LEHR_VARIABLE_INTEGER, 0}};
}

lehr_problem *landscape_problem(landscape *self, form way) {
    bool fit = way == BY_RESIDUALS || way == BY_JACOBIAN || way == FIT_BY_WORKERS;
    bool shared = way == BY_WORKERS || way == FIT_BY_WORKERS || way == CONSTRAINED_BY_WORKERS;
    bool constrained = way == CONSTRAINED || way == CONSTRAINED_BY_WORKERS;
    lehr_function_spec spec = {
        .n = self->n,
        .lower = self->lower,
        .upper = self->upper,
        .kinds = self->kinds,
        .value = fit || way == BY_BATCH ? NULL : value,
        .gradient = way == BY_GRADIENT ? gradient : NULL,
        .change = way == BY_CHANGE ? change : NULL,
        .batch = way == BY_BATCH ? batch : NULL,
        .residuals = fit ? residuals : NULL,
        .jacobian = way == BY_JACOBIAN ? jacobian : NULL,
        .residual_count = 2 * self->n,
        .user = self,
        .fingerprint = "landscape",
        .thread_safe = self->unwatched,
        .workers = shared ? 11 : 0,
        .expensive = way == BY_WORKERS,
        .constraints = constrained ? constraints : NULL,
        .constraint_count = constrained ? 2 : 0,
    };
    lehr_problem *problem = lehr_function(&spec, NULL);
    assert_non_null(problem);
    return problem;
}

lehr_problem *box_problem(lehr_function_spec spec, size_t n, double lower, double upper) {
    double *bounds = malloc(2 * n * sizeof *bounds);
    assert_non_null(bounds);
    for (size_t i = 0; bounds && i < n; i++) {
        bounds[i] = lower;
        bounds[n + i] = upper;
    }
    spec.n = n;
    spec.lower = bounds;
    spec.upper = bounds + n;
    lehr_problem *problem = lehr_function(&spec, NULL);
    free(bounds);
    assert_non_null(problem);
    return problem;
}
