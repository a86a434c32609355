#include "models/constrained/quadratic.h"

#include "models/spins/problem.h"
#include "support/memory.h"

#include <lehr/spins.h>
#include <stdlib.h>

/* The problem's table is the spin model's, with the user's side of it replaced. */
typedef struct hand_over {
    lehr_model table;
    lehr_problem *qubo;
} hand_over;

static bool is_qubo(const lehr_constrained *problem) {
    for (int32_t v = 0; v < problem->variables; v++)
        if (!problem->integer[v] || problem->lower[v] != 0 || problem->upper[v] != 1)
            return false;
    return problem->rows == 0 && problem->products > 0 &&
           problem->first_factor[problem->products] == 2 * (size_t)problem->products;
}

/* A factor is its constant plus its slope times its variable. */
static double constant_of(int32_t factor) {
    return factor < 0 ? 1 : 0;
}

static double slope_of(int32_t factor) {
    return factor < 0 ? -1 : 1;
}

static lehr_problem *as_qubo(const lehr_constrained *problem, lehr_error *error) {
    size_t products = (size_t)problem->products;
    double *linear = lehr_alloc((size_t)problem->variables, sizeof *linear);
    double *values = lehr_alloc(products, sizeof *values), offset = problem->constant;
    int32_t *rows = lehr_alloc(2 * products, sizeof *rows);
    lehr_problem *qubo = NULL;
    if (linear && values && rows) {
        int32_t *columns = rows + products;
        for (size_t entry = 0; entry < problem->first_entry[1]; entry++) {
            int32_t term = problem->term[entry];
            double coefficient = problem->coefficient[entry];
            if (term >= 0) {
                linear[term] += coefficient;
                continue;
            }
            const int32_t *pair = &problem->factor[problem->first_factor[~term]];
            rows[~term] = lehr_factor_variable(pair[0]);
            columns[~term] = lehr_factor_variable(pair[1]);
            values[~term] = coefficient * slope_of(pair[0]) * slope_of(pair[1]);
            linear[rows[~term]] += coefficient * slope_of(pair[0]) * constant_of(pair[1]);
            linear[columns[~term]] += coefficient * constant_of(pair[0]) * slope_of(pair[1]);
            offset += coefficient * constant_of(pair[0]) * constant_of(pair[1]);
        }
        qubo = lehr_qubo((size_t)problem->variables, linear, products, rows, columns, values,
                         offset, error);
    } else {
        lehr_out_of_memory(error);
    }
    free(linear);
    free(values);
    free(rows);
    return qubo;
}

static void destroy(lehr_problem *problem) {
    hand_over *self = (hand_over *)problem->model;
    lehr_problem_free(self->qubo);
    free(self);
    lehr_constrained_destroy(problem);
}

static void *prepare(const lehr_problem *problem, const lehr_setup *setup, lehr_traits *traits,
                     lehr_error *error) {
    const lehr_problem *qubo = ((const hand_over *)problem->model)->qubo;
    return lehr_spin_models[LEHR_QUBO].prepare(qubo, setup, traits, error);
}

/* A start is rounded and bounded as for any other model, and an open value is 0. */
static lehr_status encode(const void *context, const double *solution, size_t length, void *state,
                          lehr_error *error) {
    double *bits = lehr_alloc(length, sizeof *bits);
    if (!bits)
        return lehr_out_of_memory(error);
    for (size_t v = 0; v < length; v++)
        bits[v] = solution[v] >= 0.5;
    lehr_status status = lehr_spin_models[LEHR_QUBO].encode(context, bits, length, state, error);
    free(bits);
    return status;
}

static void report(const void *context, const void *best, lehr_fields *fields) {
    lehr_spin_models[LEHR_QUBO].report(context, best, fields);
    lehr_add_texts(fields, "violated", NULL, 0);
    lehr_add_list(fields, "violated_by", LEHR_REAL, NULL, 0, 0);
}

lehr_status lehr_hand_over_if_qubo(lehr_constrained *problem, lehr_error *error) {
    if (!is_qubo(problem))
        return LEHR_OK;
    lehr_error cause = {0};
    lehr_problem *qubo = as_qubo(problem, &cause);
    hand_over *self = qubo && !qubo->fields.failed ? lehr_alloc(1, sizeof *self) : NULL;
    if (!self) {
        lehr_problem_free(qubo);
        /* A QUBO beyond the spin model's limits stays with the general search. */
        return qubo || cause.status == LEHR_ERROR_MEMORY ? lehr_out_of_memory(error) : LEHR_OK;
    }
    const lehr_model *general = problem->base.model;
    *self = (hand_over){*qubo->model, qubo};
    self->table.name = general->name;
    self->table.open_starts = true;
    self->table.fingerprint = general->fingerprint;
    self->table.score = general->score;
    self->table.destroy = destroy;
    self->table.prepare = prepare;
    self->table.encode = encode;
    self->table.report = report;
    problem->base.model = &self->table;
    return LEHR_OK;
}
