#include "models/function/calls.h"

#include "models/function/loss.h"

#include <math.h>
#include <string.h>

static const double USUAL_TOLERANCE = 1e-6;

void lehr_call_batch(const lehr_function_spec *spec, const double *xs, size_t count, double *rows,
                     size_t stride) {
    size_t given = spec->constraints ? lehr_row_terms(spec) : lehr_row_width(spec);
    for (size_t i = 0; i < count * given; i++)
        rows[i] = NAN;
    lehr_batch_callback(spec)(xs, count, spec->n, rows, spec->user);
    for (size_t p = count; p-- > 1;)
        memmove(rows + p * stride, rows + p * given, given * sizeof *rows);
    for (size_t p = 0; spec->constraints && p < count; p++)
        spec->constraints(xs + p * spec->n, spec->n, rows + p * stride + given,
                          spec->constraint_count, spec->user);
}

void lehr_call(const lehr_function_spec *spec, const double *x, double *row) {
    size_t n = spec->n, m = spec->residual_count;
    if (spec->constrained) {
        row[0] = spec->constrained(x, n, row + 1, spec->constraint_count, spec->user);
        return;
    }
    bool only_in_batches = spec->constraint_count && !spec->constraints;
    if (only_in_batches || (!spec->value && !spec->residuals && lehr_batch_callback(spec))) {
        lehr_call_batch(spec, x, 1, row, 0);
        return;
    }
    if (spec->value)
        row[0] = spec->value(x, n, spec->user);
    else if (spec->residuals)
        spec->residuals(x, n, row, m, spec->user);
    else if (spec->jacobian)
        spec->jacobian(x, n, row, row + lehr_row_width(spec), m, spec->user);
    else
        row[0] = spec->gradient(x, n, row + lehr_row_width(spec), spec->user);
    if (spec->constraints)
        spec->constraints(x, n, row + lehr_row_terms(spec), spec->constraint_count, spec->user);
}

void lehr_call_derivatives(const lehr_function_spec *spec, const double *x, double *row) {
    size_t n = spec->n, terms = lehr_row_terms(spec);
    double *derivatives = row + lehr_row_width(spec);
    if (spec->jacobian)
        spec->jacobian(x, n, row, derivatives, terms, spec->user);
    else
        row[0] = spec->gradient(x, n, derivatives, spec->user);
    if (spec->constraint_count)
        spec->constraint_jacobian(x, n, row + terms, derivatives + n * terms,
                                  spec->constraint_count, spec->user);
}

double lehr_row_objective(const lehr_function_spec *spec, const double *row) {
    return spec->residual_count ? lehr_loss_sum(spec, row) : row[0];
}

double lehr_constraint_excess(const lehr_function_spec *spec, size_t i, double value) {
    if (value > spec->constraint_upper[i])
        return value - spec->constraint_upper[i];
    if (value < spec->constraint_lower[i])
        return value - spec->constraint_lower[i];
    return isnan(value) ? INFINITY : 0;
}

double lehr_constraint_tolerance(const lehr_function_spec *spec, size_t i, double excess) {
    if (spec->constraint_tolerance > 0)
        return spec->constraint_tolerance;
    double bound = excess > 0 ? spec->constraint_upper[i] : spec->constraint_lower[i];
    return isfinite(bound) ? USUAL_TOLERANCE * fmax(1, fabs(bound)) : 0;
}

double lehr_constraint_violation(const lehr_function_spec *spec, size_t i, double value) {
    double excess = lehr_constraint_excess(spec, i, value);
    return fmax(0, fabs(excess) - lehr_constraint_tolerance(spec, i, excess));
}

double lehr_row_violation(const lehr_function_spec *spec, const double *row) {
    double sum = 0;
    for (size_t i = 0; i < spec->constraint_count; i++)
        sum += lehr_constraint_violation(spec, i, row[lehr_row_terms(spec) + i]);
    return sum;
}
