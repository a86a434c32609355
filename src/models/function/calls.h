/* The user's callbacks, in all their forms, as one. An evaluation fills a *row*: F or the
 * residuals, then the constraints, and then any derivatives of the two, in the user's layout. */
#ifndef LEHR_FUNCTION_CALLS_H
#define LEHR_FUNCTION_CALLS_H

#include <lehr/function.h>

/* The values that make up F, and those with the constraints. */
static inline size_t lehr_row_terms(const lehr_function_spec *spec) {
    return spec->residual_count ? spec->residual_count : 1;
}

static inline size_t lehr_row_width(const lehr_function_spec *spec) {
    return lehr_row_terms(spec) + spec->constraint_count;
}

/* The room that a row needs, for any callback. */
static inline size_t lehr_row_room(const lehr_function_spec *spec) {
    return lehr_row_width(spec) * (spec->gradient || spec->jacobian ? 1 + spec->n : 1);
}

/* Whether the user gives the derivatives of F and of all constraints. */
static inline bool lehr_has_derivatives(const lehr_function_spec *spec) {
    return (spec->gradient || spec->jacobian) &&
           (!spec->constraint_count || spec->constraint_jacobian);
}

static inline lehr_batch_fn *lehr_batch_callback(const lehr_function_spec *spec) {
    return spec->residual_count ? spec->batch_residuals : spec->batch;
}

/* Fills a row by the plainest callbacks. */
void lehr_call(const lehr_function_spec *spec, const double *x, double *row);
void lehr_call_derivatives(const lehr_function_spec *spec, const double *x, double *row);
/* Fills `count` rows, which lie `stride` apart, by the batch callback. */
void lehr_call_batch(const lehr_function_spec *spec, const double *xs, size_t count, double *rows,
                     size_t stride);

/* F, in the user's sense. */
double lehr_row_objective(const lehr_function_spec *spec, const double *row);

/* How far a value of constraint i lies above its upper bound, or if negative, below its lower. */
double lehr_constraint_excess(const lehr_function_spec *spec, size_t i, double value);
/* The excess that the stated tolerance allows on that side. */
double lehr_constraint_tolerance(const lehr_function_spec *spec, size_t i, double excess);
/* The excess beyond that tolerance: 0 if the constraint holds, and +inf if it has no value. */
double lehr_constraint_violation(const lehr_function_spec *spec, size_t i, double value);
/* Its sum over the constraints of a row. */
double lehr_row_violation(const lehr_function_spec *spec, const double *row);

#endif
