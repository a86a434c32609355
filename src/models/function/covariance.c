/* The covariance of a fit's parameters.
 *
 * Each free variable has a column: its derivatives of the residuals and of the constraints, and
 * then the direction in x that the column stands for. Columns are only ever combined whole.
 * Elimination leaves those that keep the binding constraints, and Gram-Schmidt makes their effects
 * on the residuals orthonormal. The covariance is then s^2 times the sum of d d' over their
 * directions. */
#include "models/function/derivative.h"
#include "models/function/loss.h"
#include "models/function/problem.h"
#include "support/memory.h"

#include <float.h>
#include <stdlib.h>

/* A column whose effect is within this multiple of its error only repeats the others. */
static const double LOST_IN_ERROR = 10;
/* A variable with this share of such a direction is not determined. */
static const double INVOLVED = 1e-4;
/* A constraint binds if it is within this share of the sizes of its terms. */
static const double BINDING = 1e-7;

typedef struct study {
    const lehr_function_spec *spec;
    lehr_differentiator rows;
    size_t length, count; /* of a column, and of the columns */
    double *columns;
    double *errors;  /* in each column's effect */
    double *effects; /* of each variable by itself; NaN if it has no variance */
} study;

static size_t lay_out(study *self, void *block) {
    size_t n = self->spec->n;
    lehr_arena arena = {.block = block};
    self->length = lehr_row_width(self->spec) + n;
    lehr_differentiator_lay_out(&self->rows, &arena);
    LEHR_TAKE(&arena, self->columns, n * self->length);
    LEHR_TAKE(&arena, self->errors, n);
    LEHR_TAKE(&arena, self->effects, n);
    return arena.size;
}

static double *column_of(const study *self, size_t k) {
    return self->columns + k * self->length;
}

static double *direction_of(const study *self, size_t k) {
    return column_of(self, k) + lehr_row_width(self->spec);
}

static double effect_of(const study *self, size_t k) {
    return sqrt(lehr_dot(column_of(self, k), column_of(self, k), self->spec->residual_count));
}

static double copy_derivatives(const study *self, size_t i, double *column) {
    const double rounding = 100 * DBL_EPSILON;
    size_t m = self->spec->residual_count, c = self->spec->constraint_count;
    const double *derivatives = self->rows.centre + m + c;
    memcpy(column, derivatives + i * m, m * sizeof *column);
    memcpy(column + m, derivatives + self->spec->n * m + i * c, c * sizeof *column);
    return rounding;
}

static void add_column(study *self, size_t i) {
    const lehr_function_spec *spec = self->spec;
    self->effects[i] = NAN;
    if (spec->lower[i] == spec->upper[i] || spec->kinds[i] & LEHR_VARIABLE_INTEGER ||
        lehr_spec_lists(spec, i) || lehr_function_side(spec, i, self->rows.x[i]))
        return;
    double *column = column_of(self, self->count);
    double error = lehr_has_derivatives(spec) ? copy_derivatives(self, i, column)
                                              : lehr_differentiate(&self->rows, i, column);
    double effect = effect_of(self, self->count);
    if (!(effect > 0 && effect < INFINITY && error < INFINITY))
        return;
    self->effects[i] = effect;
    self->errors[self->count] = error * effect;
    direction_of(self, self->count++)[i] = 1;
}

/* Column k less `share` of column j. */
static void subtract(study *self, size_t k, double share, size_t j) {
    lehr_add_scaled(column_of(self, k), -share, column_of(self, j), self->length);
    self->errors[k] += fabs(share) * self->errors[j];
}

static void drop(study *self, size_t k) {
    self->count--;
    memmove(column_of(self, k), column_of(self, self->count), self->length * sizeof(double));
    self->errors[k] = self->errors[self->count];
}

/* The most that any variable changes a constraint, for a unit of its effect on the residuals. If
 * the constraint does not bind, that is 0. */
static double leverage_if_binding(const study *self, size_t constraint) {
    const lehr_function_spec *spec = self->spec;
    size_t row = spec->residual_count + constraint;
    double lower = spec->constraint_lower[constraint], upper = spec->constraint_upper[constraint];
    double size = 0, leverage = 0, value = self->rows.centre[row];
    for (size_t k = 0; k < self->count; k++) {
        double slope = fabs(column_of(self, k)[row]);
        size += slope * fabs(lehr_dot(direction_of(self, k), self->rows.x, spec->n));
        leverage = fmax(leverage, slope / effect_of(self, k));
    }
    return fmin(value - lower, upper - value) <= BINDING * size ? leverage : 0;
}

/* Gives up the column with the most leverage, so that the others keep the constraint. One that
 * earlier ones have implied has next to no leverage left. */
static void hold(study *self, size_t constraint, double first_leverage) {
    size_t row = self->spec->residual_count + constraint, pivot = self->count;
    double most = BINDING * first_leverage;
    for (size_t k = 0; k < self->count; k++) {
        double leverage = fabs(column_of(self, k)[row]) / effect_of(self, k);
        if (leverage > most) {
            most = leverage;
            pivot = k;
        }
    }
    if (pivot == self->count)
        return;
    for (size_t k = 0; k < self->count; k++)
        if (k != pivot)
            subtract(self, k, column_of(self, k)[row] / column_of(self, pivot)[row], pivot);
    drop(self, pivot);
}

static void hold_constraints(study *self) {
    double *leverages = self->rows.near;
    for (size_t i = 0; i < self->spec->constraint_count; i++)
        leverages[i] = leverage_if_binding(self, i);
    for (size_t i = 0; i < self->spec->constraint_count; i++)
        if (leverages[i] > 0)
            hold(self, i, leverages[i]);
}

/* The residuals do not change along column k's direction. */
static void give_up_variables(study *self, size_t k) {
    const double *direction = direction_of(self, k);
    double largest = 0;
    for (size_t i = 0; i < self->spec->n; i++)
        if (direction[i] != 0)
            largest = fmax(largest, fabs(direction[i] * self->effects[i]));
    /* The sign marks them, and leaves their effects for later directions. */
    for (size_t i = 0; i < self->spec->n; i++)
        if (fabs(direction[i] * self->effects[i]) > INVOLVED * largest)
            self->effects[i] = -fabs(self->effects[i]);
}

static void orthonormalize(study *self) {
    size_t m = self->spec->residual_count;
    for (size_t k = 0; k < self->count;) {
        double *column = column_of(self, k);
        for (size_t j = 0; j < k; j++)
            subtract(self, k, lehr_dot(column, column_of(self, j), m), j);
        double effect = effect_of(self, k);
        if (effect <= LOST_IN_ERROR * self->errors[k]) {
            give_up_variables(self, k);
            drop(self, k);
            continue;
        }
        for (size_t at = 0; at < self->length; at++)
            column[at] /= effect;
        self->errors[k++] /= effect;
    }
}

static double entry_of(const study *self, double variance, size_t i, size_t j) {
    if (!(self->effects[i] > 0 && self->effects[j] > 0))
        return NAN;
    double sum = 0;
    for (size_t k = 0; k < self->count; k++)
        sum += direction_of(self, k)[i] * direction_of(self, k)[j];
    return variance * sum;
}

/* Writes the whole matrix, or the roots of its diagonal. */
static lehr_status study_fit(const lehr_problem *problem, const double *solution, bool whole,
                             double *values, int64_t *freedom, lehr_error *error) {
    bool function = problem && problem->model == &lehr_function_model;
    const lehr_function_spec *spec =
        function ? &((const lehr_function_problem *)problem)->spec : NULL;
    if (!spec || !spec->residual_count)
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "standard errors need a function that is given by residuals");
    size_t n = spec->n;
    study self = {.spec = spec, .rows.spec = spec};
    size_t bytes = lay_out(&self, NULL);
    lehr_status status = lehr_function_check(spec, solution, n, error);
    if (status == LEHR_OK)
        status = lehr_check_memory((double)bytes, "the Jacobian", error);
    if (status != LEHR_OK)
        return status;
    void *block = lehr_alloc(bytes, 1);
    if (!block)
        return lehr_out_of_memory(error);
    lay_out(&self, block);
    memcpy(self.rows.x, solution, n * sizeof *solution);
    if (lehr_has_derivatives(spec))
        lehr_call_derivatives(spec, solution, self.rows.centre);
    else
        lehr_call(spec, solution, self.rows.centre);
    for (size_t i = 0; i < n; i++)
        add_column(&self, i);
    hold_constraints(&self);
    orthonormalize(&self);
    double variance = lehr_loss_variance(spec, self.rows.centre, self.count);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; whole && j < n; j++)
            values[i * n + j] = entry_of(&self, variance, i, j);
        if (!whole)
            values[i] = sqrt(entry_of(&self, variance, i, i));
    }
    if (freedom)
        *freedom = (int64_t)spec->residual_count - (int64_t)self.count;
    free(block);
    return LEHR_OK;
}

lehr_status lehr_fit_covariance(const lehr_problem *problem, const double *solution,
                                double *covariance, int64_t *freedom, lehr_error *error) {
    return study_fit(problem, solution, true, covariance, freedom, error);
}

lehr_status lehr_standard_errors(const lehr_problem *problem, const double *solution,
                                 double *errors, int64_t *freedom, lehr_error *error) {
    return study_fit(problem, solution, false, errors, freedom, error);
}
