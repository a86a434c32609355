/* Functions of real and integer variables in a box, and least squares (docs/functions.md).
 *
 * A step is one evaluation, by whichever callback. No callback is ever given a point outside the
 * bounds. One that has no value at a point returns NaN, which ranks last. */
#ifndef LEHR_FUNCTION_H
#define LEHR_FUNCTION_H

#include "core.h"

typedef double lehr_value_fn(const double *x, size_t n, void *user);
/* Returns F(x), and writes its n partial derivatives. */
typedef double lehr_gradient_fn(const double *x, size_t n, double *gradient, void *user);
/* The change in F if x[i] became `value`. */
typedef double lehr_change_fn(const double *x, size_t n, size_t i, double value, void *user);
/* Writes F at each of `count` points; point p starts at points[p * n]. */
typedef void lehr_batch_fn(const double *points, size_t count, size_t n, double *values,
                           void *user);
/* Writes the m residuals, whose sum of squares is F. */
typedef void lehr_residuals_fn(const double *x, size_t n, double *residuals, size_t m, void *user);

/* A variable's kind is 0, or a sum of these. */
enum {
    LEHR_VARIABLE_INTEGER = 1, /* takes the whole numbers between its bounds */
    LEHR_VARIABLE_LOG = 2,     /* is searched on a logarithmic scale; its bounds are positive */
};

/* Start from zeros. It needs n, the bounds, and either `residuals` or at least one of `value`,
 * `gradient` and `batch`. */
typedef struct lehr_function_spec {
    size_t n;
    const double *lower, *upper; /* finite; equal bounds fix a variable */
    const int *kinds;
    const char *const *names; /* for messages, and the result's "names" */

    lehr_value_fn *value;
    lehr_gradient_fn *gradient;
    lehr_change_fn *change;
    lehr_batch_fn *batch;
    lehr_residuals_fn *residuals;
    size_t residual_count;
    void *user;

    const char *fingerprint; /* names the function, so that a checkpoint of another is refused */
    bool maximize;
    bool thread_safe; /* the callbacks may run on several threads at once */
    bool expensive;   /* a call takes milliseconds or more: a small default budget, and if it is
                         thread-safe, more chains to share it */
} lehr_function_spec;

/* The result has "at_bound" (per variable: -1 on its lower bound, 1 on its upper, else 0) and,
 * among its steps, the counts "calls.gradient", "calls.change" and "calls.failed" (no finite
 * value). */
LEHR_API lehr_problem *lehr_function(const lehr_function_spec *spec, lehr_error *error);

/* lehr_function and lehr_solve in one call, for a function that is not thread-safe. */
LEHR_API lehr_result *lehr_minimize(lehr_value_fn *value, void *user, size_t n, const double *lower,
                                    const double *upper, const lehr_options *options,
                                    lehr_error *error);

/* The n standard errors of a least-squares solution: the roots of the diagonal of s^2 (J'J)^-1,
 * with s^2 the sum of squares per degree of freedom. NaN for a variable that is fixed, integer or
 * on a bound (those are held still), or that the residuals do not determine. It makes up to 2n + 1
 * calls. `freedom` gets the degrees of freedom, and may be NULL. */
LEHR_API lehr_status lehr_standard_errors(const lehr_problem *problem, const double *solution,
                                          double *errors, int64_t *freedom, lehr_error *error);

#endif
