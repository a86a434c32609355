/* Standard errors of a least-squares fit, from a Jacobian by central differences. */
#include "models/function/arena.h"
#include "models/function/problem.h"
#include "support/memory.h"

#include <stdlib.h>

typedef struct study {
    const lehr_function_spec *spec;
    double *x, *behind;
    double *columns;  /* of J, scaled to length 1, and then made orthogonal */
    double *lengths;  /* what they were */
    double *triangle; /* R', where J = QR */
    double *unit;
    size_t *variables, rank;
} study;

/* A column this close to the span of the others is lost in the error of the differences. */
static const double DEPENDENT = 1e-8;

static size_t lay_out(study *self, void *block) {
    size_t n = self->spec->n, m = self->spec->residual_count;
    lehr_arena arena = {.block = block};
    LEHR_TAKE(&arena, self->x, n);
    LEHR_TAKE(&arena, self->behind, m);
    LEHR_TAKE(&arena, self->columns, n * m);
    LEHR_TAKE(&arena, self->lengths, n);
    LEHR_TAKE(&arena, self->triangle, n * n);
    LEHR_TAKE(&arena, self->unit, n);
    LEHR_TAKE(&arena, self->variables, n);
    return arena.size;
}

/* Measures a variable's column, scaled to length 1, and returns the length that it had. */
static double measure(study *self, size_t i, double *column) {
    const lehr_function_spec *spec = self->spec;
    size_t m = spec->residual_count;
    double t = self->x[i], width = spec->upper[i] - spec->lower[i];
    double least = spec->lower[i] < 0 && spec->upper[i] > 0 ? 1e-3 * fmin(width, 1) : 0;
    double step = 4e-6 * fmax(fabs(t), least);
    double ahead = fmin(t + step, spec->upper[i]), behind = fmax(t - step, spec->lower[i]);
    self->x[i] = ahead;
    lehr_function_value(spec, self->x, column);
    self->x[i] = behind;
    lehr_function_value(spec, self->x, self->behind);
    self->x[i] = t;
    lehr_add_scaled(column, -1, self->behind, m);
    double length = sqrt(lehr_dot(column, column, m));
    for (size_t row = 0; row < m; row++)
        column[row] /= length;
    return length / (ahead - behind);
}

/* Adds a variable to the factorisation, by modified Gram-Schmidt. If it only repeats the effect of
 * others, none of them is determined: their errors become NaN, and they keep their places. */
static void include(study *self, size_t i, double *errors) {
    size_t n = self->spec->n, m = self->spec->residual_count, k = self->rank;
    double *column = self->columns + k * m, *row = self->triangle + k * n;
    double length = measure(self, i, column);
    if (!(length > 0 && length < INFINITY))
        return;
    for (size_t j = 0; j < k; j++) {
        row[j] = lehr_dot(column, self->columns + j * m, m);
        lehr_add_scaled(column, -row[j], self->columns + j * m, m);
    }
    row[k] = sqrt(lehr_dot(column, column, m));
    if (row[k] > DEPENDENT) {
        for (size_t at = 0; at < m; at++)
            column[at] /= row[k];
        self->lengths[k] = length;
        self->variables[self->rank++] = i;
        errors[i] = 0;
        return;
    }
    for (size_t j = k; j-- > 0;) {
        row[j] /= self->triangle[j * n + j];
        lehr_add_scaled(row, -row[j], self->triangle + j * n, j);
        if (fabs(row[j]) > 1e-4)
            errors[self->variables[j]] = NAN;
    }
}

/* The diagonal of (R'R)^-1 holds the squared lengths of the columns of R'^-1. */
static void write_errors(study *self, double variance, double *errors) {
    size_t rank = self->rank;
    for (size_t k = 1; k < rank; k++)
        memmove(self->triangle + k * rank, self->triangle + k * self->spec->n,
                (k + 1) * sizeof *self->triangle);
    for (size_t k = 0; k < rank; k++) {
        for (size_t j = 0; j < rank; j++)
            self->unit[j] = j == k;
        lehr_solve_lower(self->triangle, self->unit, rank);
        double *error = &errors[self->variables[k]];
        if (!isnan(*error))
            *error = sqrt(variance * lehr_dot(self->unit, self->unit, rank)) / self->lengths[k];
    }
}

lehr_status lehr_standard_errors(const lehr_problem *problem, const double *solution,
                                 double *errors, int64_t *freedom, lehr_error *error) {
    const lehr_function_spec *spec = problem && problem->model == &lehr_function_model
                                         ? &((const lehr_function_problem *)problem)->spec
                                         : NULL;
    if (!spec || !spec->residuals)
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "standard errors need a function that is given by residuals");
    study self = {.spec = spec};
    size_t bytes = lay_out(&self, NULL);
    lehr_status status = lehr_function_check(spec, solution, spec->n, error);
    if (status == LEHR_OK)
        status = lehr_check_memory((double)bytes, "the Jacobian", error);
    if (status != LEHR_OK)
        return status;
    void *block = lehr_alloc(bytes, 1);
    if (!block)
        return lehr_out_of_memory(error);
    lay_out(&self, block);
    memcpy(self.x, solution, spec->n * sizeof *solution);
    double squares = lehr_function_value(spec, self.x, self.behind);
    for (size_t i = 0; i < spec->n; i++) {
        errors[i] = NAN;
        if (spec->lower[i] < spec->upper[i] && !(spec->kinds[i] & LEHR_VARIABLE_INTEGER) &&
            !lehr_function_side(spec, i, solution[i]))
            include(&self, i, errors);
    }
    int64_t spare = (int64_t)spec->residual_count - (int64_t)self.rank;
    write_errors(&self, spare > 0 ? squares / (double)spare : NAN, errors);
    if (freedom)
        *freedom = spare;
    free(block);
    return LEHR_OK;
}
