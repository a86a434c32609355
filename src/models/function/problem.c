#include "models/function/problem.h"

#include "models/function/algebra.h"
#include "models/function/space.h"
#include "support/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_VARIABLES = 100000000 };

typedef struct label {
    char text[80];
} label;

static label label_of(const lehr_function_spec *spec, size_t i) {
    label name;
    if (spec->names)
        snprintf(name.text, sizeof name.text, "%s", spec->names[i]);
    else
        snprintf(name.text, sizeof name.text, "x[%zu]", i);
    return name;
}

static const char *fault_in_bounds(double lower, double upper, int kind) {
    if (kind & ~(LEHR_VARIABLE_INTEGER | LEHR_VARIABLE_LOG))
        return "belong to an unknown kind of variable";
    if (!isfinite(4 * (upper - lower)))
        return "must be finite, and less than 4e307 apart";
    if (lower > upper)
        return "are in the wrong order";
    if (kind & LEHR_VARIABLE_LOG && lower <= 0)
        return "must be positive for a logarithmic scale";
    if (kind & LEHR_VARIABLE_INTEGER && ceil(lower) > floor(upper))
        return "hold no whole number";
    if (kind & LEHR_VARIABLE_INTEGER && fmax(-lower, upper) > 1e15)
        return "must be within 1e15 of zero for an integer";
    return NULL;
}

static const char *fault_in_spec(const lehr_function_spec *spec) {
    if (!spec || !spec->lower || !spec->upper)
        return "needs lower and upper bounds";
    bool plain = spec->value || spec->gradient || spec->batch;
    if (!plain && !spec->residuals)
        return "needs a callback: value, gradient, batch or residuals";
    if (spec->residuals && (plain || spec->change))
        return "given by residuals takes no other callback";
    if (spec->residuals && spec->residual_count == 0)
        return "given by residuals needs their count";
    for (size_t i = 0; spec->names && i < spec->n; i++)
        if (!spec->names[i])
            return "with names needs one for every variable";
    return NULL;
}

static lehr_status check_spec(const lehr_function_spec *spec, lehr_error *error) {
    if (spec && (spec->n == 0 || spec->n > MOST_VARIABLES))
        return lehr_fail(error, LEHR_ERROR_INPUT, "a function has 1 to %d variables, not %zu",
                         MOST_VARIABLES, spec->n);
    const char *fault = fault_in_spec(spec);
    if (fault)
        return lehr_fail(error, LEHR_ERROR_USAGE, "a function %s", fault);
    for (size_t i = 0; i < spec->n; i++) {
        fault = fault_in_bounds(spec->lower[i], spec->upper[i], spec->kinds ? spec->kinds[i] : 0);
        if (fault)
            return lehr_fail(error, LEHR_ERROR_INPUT, "the bounds %.15g:%.15g of %s %s",
                             spec->lower[i], spec->upper[i], label_of(spec, i).text, fault);
    }
    return lehr_check_memory(80.0 * (double)spec->n, "the function's box", error);
}

static bool copy_spec(lehr_function_problem *problem, const lehr_function_spec *given) {
    size_t n = given->n;
    double *lower = lehr_alloc(n, sizeof *lower), *upper = lehr_alloc(n, sizeof *upper);
    int *kinds = lehr_alloc(n, sizeof *kinds);
    lehr_function_spec *spec = &problem->spec;
    *spec = *given;
    spec->lower = lower;
    spec->upper = upper;
    spec->kinds = kinds;
    spec->fingerprint = strdup(given->fingerprint ? given->fingerprint : "");
    if (given->names)
        lehr_add_texts(&problem->base.fields, "names", given->names, n);
    if (!lower || !upper || !kinds || !spec->fingerprint || problem->base.fields.failed)
        return false;
    if (given->names)
        spec->names = problem->base.fields.items[0].texts;
    for (size_t i = 0; i < n; i++) {
        kinds[i] = given->kinds ? given->kinds[i] : 0;
        bool whole = kinds[i] & LEHR_VARIABLE_INTEGER;
        /* Adding zero turns -0 into 0. */
        lower[i] = (whole ? ceil(given->lower[i]) : given->lower[i]) + 0.0;
        upper[i] = (whole ? floor(given->upper[i]) : given->upper[i]) + 0.0;
    }
    return true;
}

lehr_problem *lehr_function(const lehr_function_spec *spec, lehr_error *error) {
    if (check_spec(spec, error) != LEHR_OK)
        return NULL;
    lehr_function_problem *problem = lehr_alloc(1, sizeof *problem);
    if (problem) {
        problem->base.model = &lehr_function_model;
        problem->base.maximize = spec->maximize;
        if (copy_spec(problem, spec) && lehr_space_init(&problem->space, &problem->spec))
            return &problem->base;
        lehr_problem_free(&problem->base);
    }
    lehr_out_of_memory(error);
    return NULL;
}

lehr_result *lehr_minimize(lehr_value_fn *value, void *user, size_t n, const double *lower,
                           const double *upper, const lehr_options *options, lehr_error *error) {
    lehr_function_spec spec = {
        .n = n, .lower = lower, .upper = upper, .value = value, .user = user};
    lehr_problem *problem = lehr_function(&spec, error);
    lehr_result *result = lehr_solve(problem, options, error);
    lehr_problem_free(problem);
    return result;
}

void lehr_function_destroy(lehr_problem *base) {
    lehr_function_problem *problem = (lehr_function_problem *)base;
    lehr_space_free(&problem->space);
    free((void *)problem->spec.lower);
    free((void *)problem->spec.upper);
    free((void *)problem->spec.kinds);
    free((void *)problem->spec.fingerprint);
    free(problem);
}

void lehr_function_fingerprint(const lehr_problem *base, lehr_archive *archive) {
    const lehr_function_spec *spec = &((const lehr_function_problem *)base)->spec;
    /* The callbacks decide which moves there are, and so what a snapshot holds. */
    uint64_t shape[] = {spec->n,
                        spec->residuals ? spec->residual_count : 0,
                        spec->gradient != NULL,
                        spec->change != NULL,
                        spec->batch != NULL,
                        spec->maximize};
    LEHR_ARCHIVE_ARRAY(archive, shape, sizeof shape / sizeof *shape);
    LEHR_ARCHIVE_ARRAY(archive, spec->lower, spec->n);
    LEHR_ARCHIVE_ARRAY(archive, spec->upper, spec->n);
    LEHR_ARCHIVE_ARRAY(archive, spec->kinds, spec->n);
    LEHR_ARCHIVE_ARRAY(archive, spec->fingerprint, strlen(spec->fingerprint));
}

lehr_status lehr_function_check(const lehr_function_spec *spec, const double *x, size_t length,
                                lehr_error *error) {
    if (length != spec->n)
        return lehr_fail(error, LEHR_ERROR_INPUT, "%zu values were given for %zu variables", length,
                         spec->n);
    for (size_t i = 0; i < length; i++) {
        if (!(x[i] >= spec->lower[i] && x[i] <= spec->upper[i]))
            return lehr_fail(error, LEHR_ERROR_INPUT,
                             "%s = %.15g is outside its bounds %.15g:%.15g", label_of(spec, i).text,
                             x[i], spec->lower[i], spec->upper[i]);
        if (spec->kinds[i] & LEHR_VARIABLE_INTEGER && x[i] != floor(x[i]))
            return lehr_fail(error, LEHR_ERROR_INPUT, "%s = %.15g is not a whole number",
                             label_of(spec, i).text, x[i]);
    }
    return LEHR_OK;
}

void lehr_archive_x(lehr_archive *archive, const lehr_function_spec *spec, double *x) {
    LEHR_ARCHIVE_ARRAY(archive, x, spec->n);
    if (lehr_loading(archive))
        lehr_archive_require(archive, lehr_function_check(spec, x, spec->n, NULL) == LEHR_OK);
}

/* Rounding in F can put the best point a hair inside the bound that holds it. A bound of 0 has no
 * size of its own to measure that by, so the other's is used, and more strictly. */
int lehr_function_side(const lehr_function_spec *spec, size_t i, double value) {
    double lower = spec->lower[i], upper = spec->upper[i], width = upper - lower;
    if (width == 0)
        return 0;
    double bound = value - lower < upper - value ? lower : upper;
    double slack = bound == 0 ? 1e-14 * (width > LEHR_VAST_WIDTH ? 1 : width)
                              : 1e-9 * fmin(fabs(bound), width);
    if (spec->kinds[i] & LEHR_VARIABLE_INTEGER)
        slack = 0;
    return fabs(value - bound) > slack ? 0 : bound == lower ? -1 : 1;
}

double lehr_function_value(const lehr_function_spec *spec, const double *x, double *work) {
    if (spec->value)
        return spec->value(x, spec->n, spec->user);
    if (spec->residuals) {
        spec->residuals(x, spec->n, work, spec->residual_count, spec->user);
        return lehr_dot(work, work, spec->residual_count);
    }
    if (!spec->batch)
        return spec->gradient(x, spec->n, work, spec->user);
    double value = NAN;
    spec->batch(x, 1, spec->n, &value, spec->user);
    return value;
}
