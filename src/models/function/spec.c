#include "models/function/spec.h"

#include "models/function/space.h"
#include "support/memory.h"

#include <math.h>
#include <stdio.h>

enum { MOST_VARIABLES = 100000000, MOST_CONSTRAINTS = 1000000, MOST_WORKERS = 65536 };
/* The polish under constraints is dense, and takes about n^3 work an iteration. */
enum { MOST_CONSTRAINED_VARIABLES = 1000 };
/* Reflection needs a few widths to be finite, and rounding needs every half to be exact. */
static const double MOST_WIDTH = 4e307, LARGEST_INTEGER = 1e15;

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

static const char *fault_in_kind(int kind) {
    if (kind & ~(LEHR_VARIABLE_INTEGER | LEHR_VARIABLE_LOG | LEHR_VARIABLE_CATEGORICAL))
        return "is of an unknown kind";
    if (kind & LEHR_VARIABLE_LOG && kind & LEHR_VARIABLE_CATEGORICAL)
        return "is categorical, and so has no logarithmic scale";
    return NULL;
}

static const char *fault_in_choices(const lehr_choices *choices, int kind) {
    if (!choices->values)
        return "has a count of allowed values, but no values";
    for (size_t j = 0; j < choices->count; j++) {
        if (!isfinite(choices->values[j]))
            return "has an allowed value that is not finite";
        if (kind & LEHR_VARIABLE_INTEGER && choices->values[j] != floor(choices->values[j]))
            return "is an integer, but has an allowed value that is not";
    }
    return NULL;
}

static const char *fault_in_bounds(double lower, double upper, int kind) {
    bool whole = kind & (LEHR_VARIABLE_INTEGER | LEHR_VARIABLE_CATEGORICAL);
    if (!isfinite(lower) || !isfinite(upper) || upper / 2 - lower / 2 > MOST_WIDTH / 2)
        return "must be finite, and less than 4e307 apart";
    if (lower > upper)
        return "are in the wrong order";
    if (kind & LEHR_VARIABLE_LOG && lower <= 0)
        return "must be positive for a logarithmic scale";
    if (whole && ceil(lower) > floor(upper))
        return "hold no whole number";
    if (whole && fmax(-lower, upper) > LARGEST_INTEGER)
        return "must be within 1e15 of zero for an integer";
    return NULL;
}

static lehr_status check_variable(const lehr_function_spec *spec, size_t i, lehr_error *error) {
    if (spec->names && !spec->names[i])
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "a function with names needs one for every variable");
    int kind = spec->kinds ? spec->kinds[i] : 0;
    const char *fault = fault_in_kind(kind);
    if (!fault && lehr_spec_lists(spec, i))
        fault = fault_in_choices(&spec->choices[i], kind);
    if (fault)
        return lehr_fail(error, LEHR_ERROR_INPUT, "%s %s", label_of(spec, i).text, fault);
    if (!lehr_spec_lists(spec, i))
        fault = fault_in_bounds(spec->lower[i], spec->upper[i], kind);
    if (fault)
        return lehr_fail(error, LEHR_ERROR_INPUT, "the bounds %.15g:%.15g of %s %s", spec->lower[i],
                         spec->upper[i], label_of(spec, i).text, fault);
    return LEHR_OK;
}

static const char *fault_in_objective(const lehr_function_spec *spec) {
    bool plain = spec->value || spec->gradient || spec->batch || spec->constrained;
    if (!lehr_spec_is_fit(spec)) {
        if (!plain)
            return "needs a callback: value, gradient, batch, constrained or residuals";
        return spec->loss == LEHR_LOSS_SQUARES ? NULL : "with a loss needs residuals";
    }
    if (plain || spec->change)
        return "given by residuals takes no other callback";
    if (spec->residual_count == 0)
        return "given by residuals needs their count";
    if ((unsigned)spec->loss > LEHR_LOSS_ARCTAN)
        return "has an unknown loss";
    if (spec->loss != LEHR_LOSS_SQUARES && (!isfinite(spec->loss_scale) || spec->loss_scale <= 0))
        return "with a robust loss needs a loss_scale above 0: the size of an ordinary residual";
    return NULL;
}

static const char *fault_in_constraints(const lehr_function_spec *spec) {
    if (!spec->constraint_count) {
        bool called = spec->constrained || spec->constraints || spec->constraint_jacobian;
        return called ? "with constraints needs their count" : NULL;
    }
    if (!spec->constrained && !spec->constraints && !spec->batch && !spec->batch_residuals)
        return "with constraints needs a callback for them: constrained, constraints or a batch";
    if (spec->constrained && spec->constraints)
        return "takes its constraints from `constrained` or `constraints`, not both";
    if (spec->change)
        return "with constraints cannot use `change`";
    if (!isfinite(spec->constraint_tolerance) || spec->constraint_tolerance < 0)
        return "needs a constraint_tolerance that is finite and not negative";
    return NULL;
}

static lehr_status check_constraint(const lehr_function_spec *spec, size_t i, lehr_error *error) {
    double lower = spec->constraint_lower ? spec->constraint_lower[i] : -INFINITY;
    double upper = spec->constraint_upper ? spec->constraint_upper[i] : lehr_default_upper(spec);
    if (isnan(lower) || isnan(upper) || lower > upper || lower == INFINITY || upper == -INFINITY)
        return lehr_fail(error, LEHR_ERROR_INPUT,
                         "the bounds %.15g:%.15g of constraint %zu hold no value", lower, upper, i);
    return LEHR_OK;
}

static lehr_status check_sizes(const lehr_function_spec *spec, lehr_error *error) {
    if (spec->n == 0 || spec->n > MOST_VARIABLES)
        return lehr_fail(error, LEHR_ERROR_INPUT, "a function has 1 to %d variables, not %zu",
                         MOST_VARIABLES, spec->n);
    if (spec->constraint_count && spec->n > MOST_CONSTRAINED_VARIABLES)
        return lehr_fail(error, LEHR_ERROR_INPUT,
                         "a function with constraints has at most %d variables, not %zu",
                         MOST_CONSTRAINED_VARIABLES, spec->n);
    if (spec->constraint_count > MOST_CONSTRAINTS)
        return lehr_fail(error, LEHR_ERROR_INPUT, "a function has at most %d constraints, not %zu",
                         MOST_CONSTRAINTS, spec->constraint_count);
    if (spec->workers > MOST_WORKERS)
        return lehr_fail(error, LEHR_ERROR_USAGE, "a function has at most %d workers, not %zu",
                         MOST_WORKERS, spec->workers);
    return LEHR_OK;
}

static const char *fault_in_spec(const lehr_function_spec *spec) {
    if (!spec || !spec->lower || !spec->upper)
        return "needs lower and upper bounds";
    if (spec->known_count && !spec->known)
        return "with a known_count needs the known evaluations";
    const char *fault = fault_in_objective(spec);
    return fault ? fault : fault_in_constraints(spec);
}

lehr_status lehr_spec_check(const lehr_function_spec *spec, lehr_error *error) {
    enum { BYTES_PER_VARIABLE = 80 };
    lehr_status status = spec ? check_sizes(spec, error) : LEHR_OK;
    if (status != LEHR_OK)
        return status;
    const char *fault = fault_in_spec(spec);
    if (fault)
        return lehr_fail(error, LEHR_ERROR_USAGE, "a function %s", fault);
    for (size_t i = 0; status == LEHR_OK && i < spec->n; i++)
        status = check_variable(spec, i, error);
    for (size_t i = 0; status == LEHR_OK && i < spec->constraint_count; i++)
        status = check_constraint(spec, i, error);
    if (status != LEHR_OK)
        return status;
    return lehr_check_memory(BYTES_PER_VARIABLE * (double)spec->n, "the function's box", error);
}

static bool allowed(const lehr_choices *choices, double value) {
    return !isnan(value) && choices->values[lehr_choices_place(choices, value)] == value;
}

lehr_status lehr_function_check(const lehr_function_spec *spec, const double *x, size_t length,
                                lehr_error *error) {
    if (length != spec->n)
        return lehr_fail(error, LEHR_ERROR_INPUT, "%zu values were given for %zu variables", length,
                         spec->n);
    for (size_t i = 0; i < length; i++) {
        if (lehr_spec_lists(spec, i) && !allowed(&spec->choices[i], x[i]))
            return lehr_fail(error, LEHR_ERROR_INPUT, "%s = %.15g is not one of its allowed values",
                             label_of(spec, i).text, x[i]);
        if (isnan(x[i]) || x[i] < spec->lower[i] || x[i] > spec->upper[i])
            return lehr_fail(error, LEHR_ERROR_INPUT,
                             "%s = %.15g is outside its bounds %.15g:%.15g", label_of(spec, i).text,
                             x[i], spec->lower[i], spec->upper[i]);
        if (spec->kinds[i] & LEHR_VARIABLE_INTEGER && x[i] != floor(x[i]))
            return lehr_fail(error, LEHR_ERROR_INPUT, "%s = %.15g is not a whole number",
                             label_of(spec, i).text, x[i]);
    }
    return LEHR_OK;
}
