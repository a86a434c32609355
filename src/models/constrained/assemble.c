/* Checks what a builder has collected, and makes the problem of it in linear time. */
#include "models/constrained/builder.h"
#include "models/constrained/quadratic.h"
#include "support/hash.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

/* Up to here doubles hold every whole number. */
static const double LARGEST_WHOLE = 0x1p53;

static lehr_status check_variables(lehr_constrained *problem, lehr_error *error) {
    if (problem->variables == 0)
        return lehr_fail(error, LEHR_ERROR_INPUT, "the model has no variables");
    for (int32_t v = 0; v < problem->variables; v++) {
        double lower = problem->lower[v], upper = problem->upper[v];
        if (problem->integer[v]) {
            /* Adding 0 turns -0 into 0. */
            problem->lower[v] = ceil(lower - LEHR_FEASIBILITY_TOLERANCE) + 0;
            problem->upper[v] = floor(upper + LEHR_FEASIBILITY_TOLERANCE) + 0;
        }
        if (!(problem->lower[v] <= problem->upper[v]) || lower == INFINITY || upper == -INFINITY)
            return lehr_fail(error, LEHR_ERROR_INPUT,
                             "the variable %.200s can take no %s from %.15g to %.15g",
                             lehr_names_at(&problem->variable_names, v),
                             problem->integer[v] ? "whole number" : "value", lower, upper);
    }
    return LEHR_OK;
}

static lehr_status check_rows(const lehr_constrained *problem, lehr_error *error) {
    for (int32_t row = 0; row < problem->rows; row++)
        if (!(problem->row_lower[row] < INFINITY && problem->row_upper[row] > -INFINITY))
            return lehr_fail(error, LEHR_ERROR_INPUT,
                             "the row %.200s can take no value from %.15g to %.15g",
                             lehr_names_at(&problem->row_names, row), problem->row_lower[row],
                             problem->row_upper[row]);
    return LEHR_OK;
}

static lehr_status check_factor(const lehr_constrained *problem, int32_t factor,
                                lehr_error *error) {
    int32_t variable = lehr_factor_variable(factor);
    if (variable >= problem->variables)
        return lehr_fail(error, LEHR_ERROR_INPUT,
                         "a term has variable %d, but the variables go from 0 to %d", variable,
                         problem->variables - 1);
    if (factor < 0 && !lehr_is_binary(problem, variable))
        return lehr_fail(error, LEHR_ERROR_INPUT, "a term negates %.200s, which is not binary",
                         lehr_names_at(&problem->variable_names, variable));
    return LEHR_OK;
}

static lehr_status check_terms(const lehr_builder *builder, lehr_error *error) {
    const lehr_constrained *problem = builder->problem;
    for (size_t t = 0; t < builder->triplet_count; t++) {
        lehr_triplet triplet = builder->triplets[t];
        if (triplet.row < LEHR_OBJECTIVE || triplet.row >= problem->rows)
            return lehr_fail(error, LEHR_ERROR_INPUT, "a term is in row %d, but there are %d rows",
                             triplet.row, problem->rows);
        if (triplet.term >= 0 && check_factor(problem, triplet.term, error))
            return LEHR_ERROR_INPUT;
    }
    for (size_t f = 0; f < builder->factor_count; f++)
        if (check_factor(problem, builder->factor[f], error))
            return LEHR_ERROR_INPUT;
    return LEHR_OK;
}

static int32_t row_of(const lehr_constrained *problem, lehr_triplet triplet) {
    return triplet.row == LEHR_OBJECTIVE ? problem->rows : triplet.row;
}

/* A counting sort, which keeps the order within each row. */
static bool sort_by_row(lehr_builder *builder) {
    lehr_constrained *problem = builder->problem;
    size_t *first = problem->first_entry = lehr_alloc((size_t)problem->rows + 3, sizeof *first);
    problem->term = lehr_alloc(builder->triplet_count, sizeof *problem->term);
    problem->coefficient = lehr_alloc(builder->triplet_count, sizeof *problem->coefficient);
    if (!first || !problem->term || !problem->coefficient)
        return false;
    for (size_t t = 0; t < builder->triplet_count; t++)
        first[row_of(problem, builder->triplets[t]) + 2]++;
    for (int32_t row = 0; row <= problem->rows; row++)
        first[row + 2] += first[row + 1];
    for (size_t t = 0; t < builder->triplet_count; t++) {
        size_t entry = first[row_of(problem, builder->triplets[t]) + 1]++;
        problem->term[entry] = builder->triplets[t].term;
        problem->coefficient[entry] = builder->triplets[t].coefficient;
    }
    free(builder->triplets);
    builder->triplets = NULL;
    return true;
}

/* Sums each row's like terms, in place. The tables hold an entry's number plus 1, and what they
 * hold from before the row's start counts as empty. */
typedef struct merger {
    lehr_constrained *problem;
    size_t *by_variable;
    size_t *by_product, mask; /* a hash table, at most half full */
    size_t start, end;        /* of the row's merged entries */
    double constant;          /* the row's */
} merger;

static void add_to_slot(merger *merge, size_t *slot, int32_t term, double coefficient) {
    if (*slot > merge->start) {
        merge->problem->coefficient[*slot - 1] += coefficient;
        return;
    }
    merge->problem->term[merge->end] = term;
    merge->problem->coefficient[merge->end] = coefficient;
    *slot = ++merge->end;
}

static int by_variable(const void *first, const void *second) {
    int32_t a = lehr_factor_variable(*(const int32_t *)first);
    int32_t b = lehr_factor_variable(*(const int32_t *)second);
    return (a > b) - (a < b);
}

/* Sorts the factors, and applies x x = x and x (1 - x) = 0 to the binary ones. False for zero. */
static bool simplify(const lehr_constrained *problem, int32_t *factors, size_t *degree) {
    if (*degree < 2)
        return true;
    qsort(factors, *degree, sizeof *factors, by_variable);
    size_t kept = 1;
    for (size_t f = 1; f < *degree; f++) {
        if (factors[f] == ~factors[kept - 1])
            return false;
        if (factors[f] != factors[kept - 1] ||
            !lehr_is_binary(problem, lehr_factor_variable(factors[f])))
            factors[kept++] = factors[f];
    }
    *degree = kept;
    return true;
}

static bool is_product(const lehr_constrained *problem, int32_t product, const int32_t *factors,
                       size_t degree) {
    size_t first = problem->first_factor[product];
    if (problem->first_factor[product + 1] - first != degree)
        return false;
    for (size_t f = 0; f < degree; f++)
        if (problem->factor[first + f] != factors[f])
            return false;
    return true;
}

static void merge_product(merger *merge, const int32_t *factors, size_t degree,
                          double coefficient) {
    lehr_constrained *problem = merge->problem;
    uint64_t hash = 0;
    for (size_t f = 0; f < degree; f++)
        hash = lehr_hash_step(hash, (uint32_t)factors[f]);
    size_t *table = merge->by_product, at = (hash >> 32) & merge->mask;
    while (table[at] > merge->start &&
           !is_product(problem, ~problem->term[table[at] - 1], factors, degree))
        at = (at + 1) & merge->mask;
    int32_t product = problem->products;
    if (table[at] <= merge->start) {
        size_t first = problem->first_factor[product];
        for (size_t f = 0; f < degree; f++)
            problem->factor[first + f] = factors[f];
        problem->first_factor[++problem->products] = first + degree;
    }
    add_to_slot(merge, &table[at], ~product, coefficient);
}

static void merge_entry(merger *merge, const lehr_builder *builder, int32_t term,
                        double coefficient) {
    int32_t *factors = &term;
    size_t degree = 1;
    if (term < 0) {
        degree = builder->first_factor[~term + 1] - builder->first_factor[~term];
        factors = degree ? builder->factor + builder->first_factor[~term] : NULL;
    }
    if (!simplify(merge->problem, factors, &degree))
        return;
    if (degree == 0) {
        merge->constant += coefficient;
    } else if (degree > 1) {
        merge_product(merge, factors, degree, coefficient);
    } else if (factors[0] >= 0) {
        add_to_slot(merge, &merge->by_variable[factors[0]], factors[0], coefficient);
    } else {
        merge->constant += coefficient;
        add_to_slot(merge, &merge->by_variable[~factors[0]], ~factors[0], -coefficient);
    }
}

static lehr_status merge_rows(merger *merge, const lehr_builder *builder, lehr_error *error) {
    lehr_constrained *problem = merge->problem;
    size_t entry = 0;
    for (int32_t row = 0; row <= problem->rows; row++) {
        merge->start = merge->end;
        merge->constant = 0;
        for (; entry < problem->first_entry[row + 1]; entry++)
            merge_entry(merge, builder, problem->term[entry], problem->coefficient[entry]);
        problem->first_entry[row + 1] = merge->end;

        bool finite = isfinite(merge->constant);
        for (size_t merged = merge->start; merged < merge->end; merged++)
            finite = finite && isfinite(problem->coefficient[merged]);
        if (row == problem->rows) {
            problem->constant = merge->constant;
        } else {
            problem->row_lower[row] -= merge->constant;
            problem->row_upper[row] -= merge->constant;
        }
        if (!finite)
            return lehr_fail(error, LEHR_ERROR_INPUT, "a coefficient of %.200s is not finite",
                             row < problem->rows ? lehr_names_at(&problem->row_names, row)
                                                 : "the objective");
    }
    return LEHR_OK;
}

static lehr_status sum_like_terms(const lehr_builder *builder, lehr_error *error) {
    lehr_constrained *problem = builder->problem;
    size_t slots = 2;
    while (slots < 2 * (size_t)builder->products)
        slots *= 2;
    merger merge = {.problem = problem, .mask = slots - 1};
    merge.by_variable = calloc((size_t)problem->variables, sizeof *merge.by_variable);
    merge.by_product = calloc(slots, sizeof *merge.by_product);
    problem->first_factor = calloc((size_t)builder->products + 1, sizeof *problem->first_factor);
    problem->factor = calloc(builder->factor_count + 1, sizeof *problem->factor);
    bool allocated =
        merge.by_variable && merge.by_product && problem->first_factor && problem->factor;
    lehr_status status = allocated ? merge_rows(&merge, builder, error) : lehr_out_of_memory(error);
    free(merge.by_variable);
    free(merge.by_product);
    return status;
}

static void drop_zeros(lehr_constrained *problem) {
    size_t entry = 0, kept = 0, factor = 0, factors_kept = 0;
    problem->products = 0;
    for (int32_t row = 0; row <= problem->rows; row++) {
        for (; entry < problem->first_entry[row + 1]; entry++) {
            int32_t term = problem->term[entry];
            size_t factors_end = term < 0 ? problem->first_factor[~term + 1] : factor;
            if (problem->coefficient[entry] == 0) {
                factor = factors_end;
                continue;
            }
            if (term < 0) {
                while (factor < factors_end)
                    problem->factor[factors_kept++] = problem->factor[factor++];
                term = ~problem->products++;
                problem->first_factor[problem->products] = factors_kept;
            }
            problem->term[kept] = term;
            problem->coefficient[kept++] = problem->coefficient[entry];
        }
        problem->first_entry[row + 1] = kept;
    }
}

static bool is_whole(double value) {
    return value == floor(value) && fabs(value) <= LARGEST_WHOLE;
}

static bool has_integer_factors(const lehr_constrained *problem, int32_t term) {
    if (term >= 0)
        return problem->integer[term];
    for (size_t f = problem->first_factor[~term]; f < problem->first_factor[~term + 1]; f++)
        if (!problem->integer[lehr_factor_variable(problem->factor[f])])
            return false;
    return true;
}

static bool has_whole_objective(const lehr_constrained *problem) {
    const size_t *first = problem->first_entry + problem->rows;
    for (size_t entry = first[0]; entry < first[1]; entry++)
        if (!is_whole(problem->coefficient[entry]) ||
            !has_integer_factors(problem, problem->term[entry]))
            return false;
    return is_whole(problem->constant);
}

static void describe(lehr_constrained *problem) {
    int32_t binary = 0, integer = 0;
    for (int32_t v = 0; v < problem->variables; v++) {
        binary += lehr_is_binary(problem, v);
        integer += problem->integer[v];
    }
    lehr_fields *fields = &problem->base.fields;
    lehr_add_integer(fields, "input.variables", problem->variables);
    lehr_add_integer(fields, "input.binary", binary);
    lehr_add_integer(fields, "input.integer", integer - binary);
    lehr_add_integer(fields, "input.real", problem->variables - integer);
    lehr_add_integer(fields, "input.rows", problem->rows);
    lehr_add_integer(fields, "input.terms", (int64_t)problem->first_entry[problem->rows + 1]);
    lehr_names_report(&problem->variable_names, fields);
}

static lehr_status assemble(lehr_builder *builder, lehr_error *error) {
    lehr_constrained *problem = builder->problem;
    if (builder->failure.status)
        return lehr_fail(error, builder->failure.status, "%s", builder->failure.message);
    if (check_variables(problem, error) || check_rows(problem, error) ||
        check_terms(builder, error))
        return LEHR_ERROR_INPUT;
    if (!sort_by_row(builder))
        return lehr_out_of_memory(error);
    lehr_status status = sum_like_terms(builder, error);
    if (status)
        return status;
    drop_zeros(problem);
    problem->integral = has_whole_objective(problem);
    return LEHR_OK;
}

lehr_constrained *lehr_builder_assemble(lehr_builder *builder, bool maximize, lehr_error *error) {
    if (!builder) {
        lehr_out_of_memory(error);
        return NULL;
    }
    lehr_constrained *problem = NULL;
    if (assemble(builder, error) == LEHR_OK) {
        problem = builder->problem;
        problem->base.maximize = maximize;
        builder->problem = NULL;
    }
    lehr_builder_free(builder);
    return problem;
}

lehr_problem *lehr_builder_finish(lehr_builder *builder, bool maximize, lehr_error *error) {
    lehr_constrained *problem = lehr_builder_assemble(builder, maximize, error);
    if (!problem)
        return NULL;
    describe(problem);
    if (problem->base.fields.failed)
        lehr_out_of_memory(error);
    else if (lehr_hand_over_if_qubo(problem, error) == LEHR_OK)
        return &problem->base;
    lehr_problem_free(&problem->base);
    return NULL;
}
