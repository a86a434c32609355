#include "models/constrained/problem.h"

#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

void lehr_constrained_destroy(lehr_problem *base) {
    lehr_constrained *problem = (lehr_constrained *)base;
    free(problem->lower);
    free(problem->upper);
    free(problem->integer);
    lehr_names_free(&problem->variable_names);
    free(problem->row_lower);
    free(problem->row_upper);
    lehr_names_free(&problem->row_names);
    free(problem->first_entry);
    free(problem->term);
    free(problem->coefficient);
    free(problem->first_factor);
    free(problem->factor);
    free(problem);
}

static void archive_offsets(lehr_archive *archive, const size_t *offsets, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t offset = offsets[i];
        LEHR_ARCHIVE(archive, offset);
    }
}

void lehr_constrained_fingerprint(const lehr_problem *base, lehr_archive *archive) {
    const lehr_constrained *problem = (const lehr_constrained *)base;
    size_t variables = (size_t)problem->variables, rows = (size_t)problem->rows;
    size_t entries = problem->first_entry[rows + 1];
    LEHR_ARCHIVE(archive, problem->variables);
    LEHR_ARCHIVE_ARRAY(archive, problem->lower, variables);
    LEHR_ARCHIVE_ARRAY(archive, problem->upper, variables);
    LEHR_ARCHIVE_ARRAY(archive, problem->integer, variables);
    LEHR_ARCHIVE(archive, problem->rows);
    if (rows) {
        LEHR_ARCHIVE_ARRAY(archive, problem->row_lower, rows);
        LEHR_ARCHIVE_ARRAY(archive, problem->row_upper, rows);
    }
    LEHR_ARCHIVE(archive, problem->constant);
    archive_offsets(archive, problem->first_entry, rows + 2);
    LEHR_ARCHIVE_ARRAY(archive, problem->term, entries);
    LEHR_ARCHIVE_ARRAY(archive, problem->coefficient, entries);
    archive_offsets(archive, problem->first_factor, (size_t)problem->products + 1);
    LEHR_ARCHIVE_ARRAY(archive, problem->factor, problem->first_factor[problem->products]);
}

const lehr_constrained *lehr_as_constrained(const lehr_problem *problem) {
    /* A QUBO has a table of its own. */
    bool constrained = problem && problem->model->fingerprint == lehr_constrained_fingerprint;
    return constrained ? (const lehr_constrained *)problem : NULL;
}

/* Neumaier's summation, so that large terms which cancel hide no violation. */
double lehr_row_sum(const lehr_constrained *problem, int32_t row, const double *x) {
    double sum = 0, lost = 0;
    for (size_t entry = problem->first_entry[row]; entry < problem->first_entry[row + 1]; entry++) {
        double addend =
            problem->coefficient[entry] * lehr_term_value(problem, problem->term[entry], x);
        double next = sum + addend;
        lost += fabs(sum) >= fabs(addend) ? (sum - next) + addend : (addend - next) + sum;
        sum = next;
    }
    return isfinite(sum) ? sum + lost : sum;
}

static double distance_outside(double value, double lower, double upper) {
    if (isnan(value))
        return INFINITY;
    return fmax(value < lower ? lower - value : 0, value > upper ? value - upper : 0);
}

/* Conditions are numbered with the rows first, and then each variable's bounds and integrality. */
static size_t count_conditions(const lehr_constrained *problem) {
    return (size_t)problem->rows + (size_t)problem->variables;
}

/* 0 within the tolerance. */
static double violation_of(const lehr_constrained *problem, size_t condition, const double *x) {
    double amount;
    if (condition < (size_t)problem->rows) {
        amount = distance_outside(lehr_row_sum(problem, (int32_t)condition, x),
                                  problem->row_lower[condition], problem->row_upper[condition]);
    } else {
        size_t v = condition - (size_t)problem->rows;
        amount = distance_outside(x[v], problem->lower[v], problem->upper[v]);
        if (problem->integer[v] && x[v] != 0 && x[v] != 1)
            amount = fmax(amount, fabs(x[v] - round(x[v])));
    }
    return amount > LEHR_FEASIBILITY_TOLERANCE ? amount : 0;
}

static const char *name_of(const lehr_constrained *problem, size_t condition) {
    if (condition < (size_t)problem->rows)
        return lehr_names_at(&problem->row_names, (int32_t)condition);
    return lehr_names_at(&problem->variable_names, (int32_t)(condition - (size_t)problem->rows));
}

lehr_verdict lehr_constrained_judge(const lehr_constrained *problem, const double *x) {
    lehr_verdict verdict = {.objective =
                                lehr_row_sum(problem, problem->rows, x) + problem->constant};
    for (size_t condition = 0; condition < count_conditions(problem); condition++) {
        double amount = violation_of(problem, condition, x);
        verdict.violated += amount > 0;
        verdict.violation += amount;
    }
    return verdict;
}

const char *lehr_constrained_next_violation(const lehr_problem *base, const double *solution,
                                            size_t length, size_t *position, double *amount) {
    const lehr_constrained *problem = lehr_as_constrained(base);
    if (!problem || length != (size_t)problem->variables)
        return NULL;
    while (*position < count_conditions(problem)) {
        size_t condition = (*position)++;
        *amount = violation_of(problem, condition, solution);
        if (*amount > 0)
            return name_of(problem, condition);
    }
    return NULL;
}

void lehr_constrained_report(const lehr_constrained *problem, const double *x,
                             lehr_fields *fields) {
    const char **names = calloc(count_conditions(problem) + 1, sizeof *names);
    double *amounts = calloc(count_conditions(problem) + 1, sizeof *amounts);
    if (names && amounts) {
        size_t count = 0, position = 0, length = (size_t)problem->variables;
        while ((names[count] = lehr_constrained_next_violation(&problem->base, x, length, &position,
                                                               &amounts[count])))
            count++;
        lehr_add_texts(fields, "violated", names, count);
        lehr_add_list(fields, "violated_by", LEHR_REAL, amounts, count, 0);
    } else {
        fields->failed = true;
    }
    free(names);
    free(amounts);
}

static lehr_status check_values(const lehr_constrained *problem, const double *values,
                                size_t length, bool may_be_open, lehr_error *error) {
    if (length != (size_t)problem->variables)
        return lehr_fail(error, LEHR_ERROR_INPUT,
                         "there are %zu values, but the model has %d variables", length,
                         problem->variables);
    for (int32_t v = 0; v < problem->variables; v++)
        if (isinf(values[v]) || (isnan(values[v]) && !may_be_open))
            return lehr_fail(error, LEHR_ERROR_INPUT, "%.200s is %g, but must be finite",
                             lehr_names_at(&problem->variable_names, v), values[v]);
    return LEHR_OK;
}

lehr_status lehr_constrained_check(const lehr_constrained *problem, const double *solution,
                                   size_t length, lehr_error *error) {
    return check_values(problem, solution, length, false, error);
}

lehr_status lehr_constrained_take_start(const lehr_constrained *problem, const double *start,
                                        size_t length, double *x, lehr_error *error) {
    if (check_values(problem, start, length, true, error))
        return LEHR_ERROR_INPUT;
    for (int32_t v = 0; v < problem->variables; v++) {
        x[v] = (problem->integer[v] ? round(start[v]) : start[v]) + 0; /* -0 becomes 0 */
        if (!isnan(x[v]))
            x[v] = fmin(fmax(x[v], problem->lower[v]), problem->upper[v]);
    }
    return LEHR_OK;
}
