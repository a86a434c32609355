/* The user's problem: checked, stored, and evaluated from its own coefficients. */
#include "models/spins/problem.h"

#include "support/finite.h"
#include "support/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Leaves room for temperatures and differences of energy. */
#define LARGEST_MAGNITUDE 1e300

static lehr_status check_coefficients(lehr_spin_problem *problem, lehr_error *error) {
    double magnitude = fabs(problem->offset);
    bool whole = problem->offset == trunc(problem->offset);
    for (size_t k = 0; k < problem->count; k++) {
        double value = problem->terms[k].value;
        magnitude += fabs(value);
        whole = whole && magnitude < 0x1p53 && value == (double)(int64_t)value;
    }
    problem->magnitude = magnitude;
    problem->whole = whole && magnitude < 0x1p53;
    if (magnitude <= LARGEST_MAGNITUDE)
        return LEHR_OK;
    return lehr_fail(error, LEHR_ERROR_INPUT,
                     "the coefficients' absolute values add up to more than %g: scale them down",
                     LARGEST_MAGNITUDE);
}

lehr_problem *lehr_spin_problem_new(lehr_spin_kind kind, int32_t variables, lehr_term *terms,
                                    size_t count, double offset, lehr_error *error) {
    lehr_spin_problem *problem = malloc(sizeof *problem);
    if (!problem) {
        free(terms);
        lehr_out_of_memory(error);
        return NULL;
    }
    *problem = (lehr_spin_problem){
        .base = {.model = &lehr_spin_models[kind], .maximize = kind == LEHR_MAXCUT},
        .kind = kind,
        .terms = terms,
        .count = count,
        .offset = offset,
    };
    /* The terms and their graph, and the least that any solve needs for each variable. */
    double bytes = 40.0 * (double)count + 64.0 * variables;
    lehr_status status = check_coefficients(problem, error);
    if (!status)
        status = lehr_check_memory(bytes, "the problem", error);
    if (!status && !lehr_graph_build(&problem->graph, kind, variables, terms, count, offset))
        status = lehr_out_of_memory(error);
    if (status) {
        lehr_problem_free(&problem->base);
        return NULL;
    }
    lehr_fields *fields = &problem->base.fields;
    lehr_add_integer(fields, kind == LEHR_MAXCUT ? "input.vertices" : "input.variables", variables);
    lehr_add_integer(fields, kind == LEHR_MAXCUT ? "input.edges" : "input.entries", (int64_t)count);
    return &problem->base;
}

void lehr_spin_problem_free(lehr_problem *base) {
    lehr_spin_problem *problem = (lehr_spin_problem *)base;
    free(problem->terms);
    lehr_graph_free(&problem->graph);
    free(problem);
}

/* What a constructor was given. */
typedef struct arrays {
    lehr_spin_kind kind;
    size_t variables, pairs;
    const double *linear;
    const int32_t *rows, *columns;
    const double *values;
    double offset;
} arrays;

static lehr_status check_pair(const arrays *given, size_t k, lehr_error *error) {
    int32_t i = given->rows[k], j = given->columns[k];
    if (i < 0 || j < 0 || (size_t)i >= given->variables || (size_t)j >= given->variables)
        return lehr_fail(error, LEHR_ERROR_INPUT,
                         "entry %zu joins %" PRId32 " and %" PRId32
                         ", but there are %zu variables, counted from 0",
                         k, i, j, given->variables);
    if (i == j && given->kind == LEHR_ISING)
        return lehr_fail(error, LEHR_ERROR_INPUT,
                         "entry %zu couples spin %" PRId32
                         " to itself: give it as a field, or as part of the offset",
                         k, i);
    if (given->values && !lehr_is_finite(given->values[k]))
        return lehr_fail(error, LEHR_ERROR_INPUT, "entry %zu is %s, which is not finite", k,
                         lehr_spell_nonfinite(given->values[k]));
    return LEHR_OK;
}

static lehr_status check_arrays(const arrays *given, lehr_error *error) {
    if (given->variables > LEHR_MOST_SPINS)
        return lehr_fail(error, LEHR_ERROR_INPUT, "%zu variables are more than the limit of %d",
                         given->variables, LEHR_MOST_SPINS);
    if (given->pairs &&
        (!given->rows || !given->columns || (!given->values && given->kind != LEHR_MAXCUT)))
        return lehr_fail(error, LEHR_ERROR_USAGE, "an array of %zu entries is NULL", given->pairs);
    if (!lehr_is_finite(given->offset))
        return lehr_fail(error, LEHR_ERROR_INPUT, "the offset is %s, which is not finite",
                         lehr_spell_nonfinite(given->offset));
    for (size_t i = 0; given->linear && i < given->variables; i++)
        if (!lehr_is_finite(given->linear[i]))
            return lehr_fail(error, LEHR_ERROR_INPUT,
                             "the linear term of variable %zu is %s, which is not finite", i,
                             lehr_spell_nonfinite(given->linear[i]));
    lehr_status status = LEHR_OK;
    for (size_t k = 0; !status && k < given->pairs; k++)
        status = check_pair(given, k, error);
    return status;
}

static lehr_problem *from_arrays(const arrays *given, lehr_error *error) {
    if (check_arrays(given, error))
        return NULL;
    size_t singles = given->linear ? given->variables : 0, count = 0;
    lehr_term *terms = calloc(given->pairs + singles + 1, sizeof *terms);
    if (!terms) {
        lehr_out_of_memory(error);
        return NULL;
    }
    for (size_t i = 0; i < singles; i++)
        if (given->linear[i] != 0)
            terms[count++] = (lehr_term){(int32_t)i, (int32_t)i, given->linear[i]};
    for (size_t k = 0; k < given->pairs; k++)
        terms[count++] =
            (lehr_term){given->rows[k], given->columns[k], given->values ? given->values[k] : 1};
    return lehr_spin_problem_new(given->kind, (int32_t)given->variables, terms, count,
                                 given->offset, error);
}

lehr_problem *lehr_maxcut(size_t vertices, size_t edges, const int32_t *from, const int32_t *to,
                          const double *weights, lehr_error *error) {
    return from_arrays(&(arrays){LEHR_MAXCUT, vertices, edges, NULL, from, to, weights, 0}, error);
}

lehr_problem *lehr_ising(size_t spins, const double *fields, size_t couplings, const int32_t *rows,
                         const int32_t *columns, const double *values, double offset,
                         lehr_error *error) {
    return from_arrays(
        &(arrays){LEHR_ISING, spins, couplings, fields, rows, columns, values, offset}, error);
}

lehr_problem *lehr_qubo(size_t variables, const double *linear, size_t entries, const int32_t *rows,
                        const int32_t *columns, const double *values, double offset,
                        lehr_error *error) {
    return from_arrays(
        &(arrays){LEHR_QUBO, variables, entries, linear, rows, columns, values, offset}, error);
}

void lehr_spin_fingerprint(const lehr_problem *base, lehr_archive *archive) {
    const lehr_spin_problem *problem = (const lehr_spin_problem *)base;
    LEHR_ARCHIVE(archive, problem->graph.sites);
    LEHR_ARCHIVE(archive, problem->offset);
    enum { BATCH = 256 };
    for (size_t done = 0; done < problem->count; done += BATCH) {
        uint64_t words[2 * BATCH];
        size_t count = problem->count - done < BATCH ? problem->count - done : BATCH;
        for (size_t k = 0; k < count; k++) {
            const lehr_term *term = &problem->terms[done + k];
            words[2 * k] = (uint64_t)term->i << 32 | (uint64_t)term->j;
            memcpy(&words[2 * k + 1], &term->value, sizeof term->value);
        }
        LEHR_ARCHIVE_ARRAY(archive, words, 2 * count);
    }
}

static double term_value(lehr_spin_kind kind, const lehr_term *term, const uint64_t *state) {
    bool a = lehr_bit(state, term->i), b = lehr_bit(state, term->j);
    if (kind == LEHR_ISING)
        return lehr_negate_if(term->value, a ^ (b & (term->i != term->j)));
    return term->value * (kind == LEHR_QUBO ? a & b : a ^ b);
}

/* Keeps what each addition rounds away (Knuth's two-sum), so that small terms survive beside large
 * ones that cancel. */
double lehr_spin_objective(const lehr_spin_problem *problem, const uint64_t *state) {
    double sum = problem->offset, lost = 0;
    for (size_t k = 0; k < problem->count; k++) {
        double value = term_value(problem->kind, &problem->terms[k], state);
        double next = sum + value, added = next - sum;
        lost += (sum - (next - added)) + (value - added);
        sum = next;
    }
    return sum + lost;
}

lehr_status lehr_spin_encode(const lehr_spin_problem *problem, const double *solution,
                             size_t length, uint64_t *state, lehr_error *error) {
    int32_t variables = problem->graph.sites;
    if (length != (size_t)variables)
        return lehr_fail(error, LEHR_ERROR_INPUT,
                         "the solution has %zu values, but the problem has %" PRId32 " variables",
                         length, variables);
    double clear = lehr_spin_value(problem->kind, false);
    double set = lehr_spin_value(problem->kind, true);
    for (int32_t i = 0; i < variables; i++) {
        if (solution[i] != clear && solution[i] != set)
            return lehr_fail(error, LEHR_ERROR_INPUT,
                             "value %" PRId32 " of the solution is %g, but must be %g or %g", i + 1,
                             solution[i], fmin(clear, set), fmax(clear, set));
        lehr_toggle(state, i, solution[i] == set);
    }
    return LEHR_OK;
}

lehr_status lehr_spin_score(const lehr_problem *base, const double *solution, size_t length,
                            lehr_score *score, lehr_error *error) {
    const lehr_spin_problem *problem = (const lehr_spin_problem *)base;
    uint64_t *state = lehr_alloc(lehr_state_words(&problem->graph), sizeof *state);
    if (!state)
        return lehr_out_of_memory(error);
    lehr_status status = lehr_spin_encode(problem, solution, length, state, error);
    if (!status)
        *score = (lehr_score){.energy = lehr_spin_objective(problem, state)};
    free(state);
    return status;
}
