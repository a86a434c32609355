/* Functions of real and integer variables in a box, with or without constraints, and least
 * squares (docs/functions.md).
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
/* Evaluates `count` points; point p starts at points[p * n]. It writes a row of `values` for each:
 * F (as `batch_residuals`, the residuals), and then the constraints, unless the callback
 * `constraints` gives those. Without constraints, `batch` thus writes F to values[p]. */
typedef void lehr_batch_fn(const double *points, size_t count, size_t n, double *values,
                           void *user);
/* Writes the m residuals, whose sum of squares is F; or the values of the m constraints. */
typedef void lehr_residuals_fn(const double *x, size_t n, double *residuals, size_t m, void *user);
/* The same with their derivatives, a column for each variable: that of value i by x[j] goes to
 * jacobian[j * m + i]. */
typedef void lehr_jacobian_fn(const double *x, size_t n, double *values, double *jacobian, size_t m,
                              void *user);
/* Returns F(x), and writes the values of the m constraints. */
typedef double lehr_constrained_fn(const double *x, size_t n, double *constraints, size_t m,
                                   void *user);

/* A variable's kind is 0, or a sum of these. */
enum {
    LEHR_VARIABLE_INTEGER = 1,     /* takes the whole numbers between its bounds */
    LEHR_VARIABLE_LOG = 2,         /* is searched on a logarithmic scale; its bounds are positive */
    LEHR_VARIABLE_CATEGORICAL = 4, /* like an integer, but its values are labels without an order */
};

/* The only values that a variable may take, in any order. They replace its bounds. */
typedef struct lehr_choices {
    const double *values;
    size_t count; /* 0 for a variable without such a list */
} lehr_choices;

/* A residual r adds s^2 rho(z) to F, where z = (r / s)^2 and s is `loss_scale`, as in SciPy. */
typedef enum lehr_loss {
    LEHR_LOSS_SQUARES, /* rho = z */
    LEHR_LOSS_SOFT_L1, /* 2 (sqrt(1 + z) - 1) */
    LEHR_LOSS_HUBER,   /* z up to 1, and then 2 sqrt(z) - 1 */
    LEHR_LOSS_CAUCHY,  /* ln(1 + z) */
    LEHR_LOSS_ARCTAN,  /* arctan(z) */
} lehr_loss;

/* Start from zeros. It needs n, the bounds, and F in one of three ways: by at least one of `value`,
 * `gradient` and `batch`; by at least one of `residuals`, `jacobian` and `batch_residuals`; or by
 * `constrained`. */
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
    bool expensive;   /* a call takes milliseconds or more: the default budget is small, the search
                         evaluates no point twice, and threads share one search */
    lehr_loss loss;   /* of a fit */

    /* How many points can be evaluated at once: by a batch callback, or on threads and ranks. The
     * search fills its batches to this size, so its course depends on it. If 0, the size follows
     * from n and the budget, or under `time` alone from the threads. */
    size_t workers;

    const lehr_choices *choices; /* one for each variable */

    /* Fits. */
    lehr_jacobian_fn *jacobian;
    lehr_batch_fn *batch_residuals;
    double loss_scale; /* the size at which a residual becomes an outlier; a robust loss needs it */

    /* Constraint i holds if constraint_lower[i] <= c[i] <= constraint_upper[i]. Either bound may be
     * infinite, and equal ones make an equality. NULL stands for no bound, but if both are NULL,
     * c[i] <= 0. The values come with F, from `constrained` or a batch, or else from `constraints`,
     * which is called at the same point straight after F and is part of the same step. */
    size_t constraint_count;
    const double *constraint_lower, *constraint_upper;
    double constraint_tolerance; /* how far a feasible value may pass its bound; if 0, by 1e-6 times
                                    the larger of 1 and the bound's size */
    lehr_constrained_fn *constrained;
    lehr_residuals_fn *constraints;
    lehr_jacobian_fn *constraint_jacobian; /* used if `gradient` or `jacobian` is given too */

    /* Evaluations made earlier, a row for each: x, then F or the residuals, then the constraints.
     * None is repeated or counts as a step, and the search starts from the best within the bounds.
     */
    const double *known;
    size_t known_count;

    /* A CSV file to which every evaluation is added as it is made. Those that it holds already are
     * `known`, and not even the result's own is made again. `change` then goes unused. A run
     * fails, with its best so far, if the file cannot be written. */
    const char *log_file;
    /* For the log: per variable NULL, or the words for its values from 0 on, ending in NULL. */
    const char *const *const *labels;
    /* A digest of the function's code, or 0. A checkpoint or log of another revision is refused. */
    uint64_t revision;
} lehr_function_spec;

/* The result has "at_bound" (per variable: -1 on its lower bound, 1 on its upper, else 0), the
 * values of any "constraints" and, among its steps, the counts "calls.gradient" (which includes
 * Jacobians), "calls.change" and "calls.failed" (no finite value). */
LEHR_API lehr_problem *lehr_function(const lehr_function_spec *spec, lehr_error *error);

/* lehr_function and lehr_solve in one call, for a function that is not thread-safe. */
LEHR_API lehr_result *lehr_minimize(lehr_value_fn *value, void *user, size_t n, const double *lower,
                                    const double *upper, const lehr_options *options,
                                    lehr_error *error);

/* The n by n covariance matrix of a fit's solution: s^2 (J'J)^-1, with s^2 the sum of squares per
 * degree of freedom, or under a robust loss Huber's estimate of it. The row and column are NaN for
 * a variable that is fixed, discrete or on a bound (those are held still), or that the residuals do
 * not determine. Constraints that bind are held too. It calls `jacobian` once, or else the
 * residuals a few times for each variable. `freedom` gets the degrees of freedom, and may be NULL.
 */
LEHR_API lehr_status lehr_fit_covariance(const lehr_problem *problem, const double *solution,
                                         double *covariance, int64_t *freedom, lehr_error *error);

/* The n roots of that matrix's diagonal. */
LEHR_API lehr_status lehr_standard_errors(const lehr_problem *problem, const double *solution,
                                          double *errors, int64_t *freedom, lehr_error *error);

#endif
