/* Collects a model's variables, rows and terms. assemble.c checks them and makes the problem. */
#include "models/constrained/builder.h"

#include "support/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Leaves room for the objective's number as a row, and for the end of its entries. */
enum { MOST_ITEMS = INT32_MAX - 2 };

lehr_builder *lehr_builder_new(void) {
    lehr_builder *builder = lehr_alloc(1, sizeof *builder);
    lehr_constrained *problem = lehr_alloc(1, sizeof *problem);
    if (!builder || !problem) {
        free(builder);
        free(problem);
        return NULL;
    }
    problem->base.model = &lehr_constrained_model;
    builder->problem = problem;
    return builder;
}

void lehr_builder_free(lehr_builder *builder) {
    if (!builder)
        return;
    if (builder->problem)
        lehr_problem_free(&builder->problem->base);
    free(builder->triplets);
    free(builder->first_factor);
    free(builder->factor);
    free(builder);
}

static bool is_sound(const lehr_builder *builder) {
    return builder && builder->failure.status == LEHR_OK;
}

static bool has_room(lehr_builder *builder, int32_t count, const char *what) {
    if (is_sound(builder) && count >= MOST_ITEMS)
        lehr_fail(&builder->failure, LEHR_ERROR_INPUT, "a model can have at most %d %s", MOST_ITEMS,
                  what);
    return is_sound(builder);
}

static bool add_name(lehr_names *names, const char *name, size_t length, char initial) {
    if (name)
        return lehr_names_append(names, name, length);
    char made[16];
    return lehr_names_append(names, made,
                             (size_t)snprintf(made, sizeof made, "%c%d", initial, names->count));
}

int32_t lehr_builder_variable(lehr_builder *builder, const char *name, size_t length, double lower,
                              double upper, bool integer) {
    lehr_constrained *problem = builder->problem;
    if (!has_room(builder, problem->variables, "variables"))
        return -1;
    size_t needed = (size_t)problem->variables + 1;
    if (!LEHR_RESERVE(problem->lower, builder->capacity.lower, needed) ||
        !LEHR_RESERVE(problem->upper, builder->capacity.upper, needed) ||
        !LEHR_RESERVE(problem->integer, builder->capacity.integer, needed) ||
        !add_name(&problem->variable_names, name, length, 'x')) {
        lehr_out_of_memory(&builder->failure);
        return -1;
    }
    problem->lower[problem->variables] = lower;
    problem->upper[problem->variables] = upper;
    problem->integer[problem->variables] = integer;
    return problem->variables++;
}

int32_t lehr_builder_row(lehr_builder *builder, const char *name, size_t length, double lower,
                         double upper) {
    lehr_constrained *problem = builder->problem;
    if (!has_room(builder, problem->rows, "rows"))
        return -1;
    size_t needed = (size_t)problem->rows + 1;
    if (!LEHR_RESERVE(problem->row_lower, builder->capacity.row_lower, needed) ||
        !LEHR_RESERVE(problem->row_upper, builder->capacity.row_upper, needed) ||
        !add_name(&problem->row_names, name, length, 'r')) {
        lehr_out_of_memory(&builder->failure);
        return -1;
    }
    problem->row_lower[problem->rows] = lower;
    problem->row_upper[problem->rows] = upper;
    return problem->rows++;
}

/* Returns the product as a term. */
static int32_t add_product(lehr_builder *builder, const int32_t *factors, size_t degree) {
    if (!has_room(builder, builder->products, "products of variables"))
        return 0;
    if (!LEHR_RESERVE(builder->first_factor, builder->capacity.first_factor,
                      (size_t)builder->products + 2) ||
        !LEHR_RESERVE(builder->factor, builder->capacity.factor, builder->factor_count + degree)) {
        lehr_out_of_memory(&builder->failure);
        return 0;
    }
    builder->first_factor[builder->products] = builder->factor_count;
    for (size_t f = 0; f < degree; f++)
        builder->factor[builder->factor_count++] = factors[f];
    builder->first_factor[builder->products + 1] = builder->factor_count;
    return ~builder->products++;
}

void lehr_builder_term(lehr_builder *builder, int32_t row, double coefficient,
                       const int32_t *factors, size_t degree) {
    bool linear = degree == 1 && factors[0] >= 0;
    int32_t term = linear ? factors[0] : add_product(builder, factors, degree);
    if (!is_sound(builder))
        return;
    if (LEHR_RESERVE(builder->triplets, builder->capacity.triplets, builder->triplet_count + 1))
        builder->triplets[builder->triplet_count++] = (lehr_triplet){row, term, coefficient};
    else
        lehr_out_of_memory(&builder->failure);
}

void lehr_builder_variables(lehr_builder *builder, size_t count, const double *lower,
                            const double *upper, const bool *integer, const char *const *names) {
    for (size_t i = 0; i < count && is_sound(builder); i++) {
        const char *name = names ? names[i] : NULL;
        lehr_builder_variable(builder, name, name ? strlen(name) : 0, lower ? lower[i] : 0,
                              upper ? upper[i] : 1, !integer || integer[i]);
    }
}

void lehr_builder_rows(lehr_builder *builder, size_t count, const double *lower,
                       const double *upper, const char *const *names) {
    for (size_t i = 0; i < count && is_sound(builder); i++) {
        const char *name = names ? names[i] : NULL;
        lehr_builder_row(builder, name, name ? strlen(name) : 0, lower ? lower[i] : -INFINITY,
                         upper ? upper[i] : INFINITY);
    }
}

void lehr_builder_terms(lehr_builder *builder, size_t count, size_t degree, const int32_t *rows,
                        const int32_t *variables, const double *coefficients) {
    if (!is_sound(builder) || count == 0)
        return;
    if (!coefficients || (degree && !variables)) {
        lehr_fail(&builder->failure, LEHR_ERROR_USAGE,
                  "lehr_builder_terms was given a null pointer");
        return;
    }
    for (size_t t = 0; t < count && is_sound(builder); t++)
        lehr_builder_term(builder, rows ? rows[t] : LEHR_OBJECTIVE, coefficients[t],
                          degree ? variables + t * degree : NULL, degree);
}

/* The literals sum to 1 or more. */
void lehr_builder_hard_clause(lehr_builder *builder, int32_t row, const int32_t *literals,
                              size_t count) {
    if (!is_sound(builder))
        return;
    builder->problem->row_lower[row] = 1;
    for (size_t i = 0; i < count; i++) {
        int32_t variable = lehr_factor_variable(literals[i]);
        lehr_builder_term(builder, row, literals[i] < 0 ? -1 : 1, &variable, 1);
        builder->problem->row_lower[row] -= literals[i] < 0;
    }
}

static void add_weighted_clause(lehr_builder *builder, const int32_t *literals, size_t count,
                                double weight) {
    lehr_builder_term(builder, LEHR_OBJECTIVE, weight, NULL, 0);
    if (!is_sound(builder))
        return;
    /* The constant just added is the last product, so it can grow into the clause's. */
    if (!LEHR_RESERVE(builder->factor, builder->capacity.factor, builder->factor_count + count)) {
        lehr_out_of_memory(&builder->failure);
        return;
    }
    for (size_t i = 0; i < count; i++)
        builder->factor[builder->factor_count++] = ~literals[i];
    builder->first_factor[builder->products] = builder->factor_count;
}

void lehr_builder_clause(lehr_builder *builder, const int32_t *literals, size_t count,
                         double weight) {
    if (!is_sound(builder))
        return;
    if (count && !literals) {
        lehr_fail(&builder->failure, LEHR_ERROR_USAGE,
                  "lehr_builder_clause was given a null pointer");
        return;
    }
    for (size_t i = 0; i < count; i++) {
        int32_t variable = lehr_factor_variable(literals[i]);
        if (variable >= builder->problem->variables ||
            !lehr_is_binary(builder->problem, variable)) {
            lehr_fail(&builder->failure, LEHR_ERROR_INPUT,
                      "a clause has variable %d, which has not been added as a binary one",
                      variable);
            return;
        }
    }
    if (weight == INFINITY)
        lehr_builder_hard_clause(builder, lehr_builder_row(builder, NULL, 0, 1, INFINITY), literals,
                                 count);
    else
        add_weighted_clause(builder, literals, count, weight);
}
