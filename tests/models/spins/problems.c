#include "problems.h"

#include <stdlib.h>

lehr_problem *problem_from_terms(lehr_spin_kind kind, int32_t sites, const lehr_term *terms,
                                 size_t count) {
    int32_t *rows = test_calloc(count + 1, sizeof *rows);
    int32_t *columns = test_calloc(count + 1, sizeof *columns);
    double *values = test_calloc(count + 1, sizeof *values);
    double *linear = test_calloc((size_t)sites + 1, sizeof *linear);
    size_t pairs = 0, n = (size_t)sites;
    for (const lehr_term *term = terms; term < terms + count; term++)
        if (term->i == term->j) {
            linear[term->i] += term->value;
        } else {
            rows[pairs] = term->i;
            columns[pairs] = term->j;
            values[pairs++] = term->value;
        }
    lehr_problem *problem = kind == LEHR_MAXCUT ? lehr_maxcut(n, pairs, rows, columns, values, NULL)
                            : kind == LEHR_ISING
                                ? lehr_ising(n, linear, pairs, rows, columns, values, 0, NULL)
                                : lehr_qubo(n, linear, pairs, rows, columns, values, 0, NULL);
    test_free(rows);
    test_free(columns);
    test_free(values);
    test_free(linear);
    assert_non_null(problem);
    return problem;
}

lehr_problem *random_problem(lehr_spin_kind kind, recipe made_of) {
    size_t count;
    lehr_term *terms = random_terms(made_of, &count);
    lehr_problem *problem = problem_from_terms(kind, made_of.sites, terms, count);
    free(terms);
    return problem;
}

lehr_problem *torus(int32_t side, weights kind, uint64_t seed) {
    int32_t sites = side * side;
    lehr_term *terms = test_calloc(2 * (size_t)sites, sizeof *terms);
    lehr_random random;
    lehr_random_seed(&random, seed, 0);
    for (int32_t k = 0; k < 2 * sites; k++) {
        int32_t i = k / 2, j = k % 2 ? (i + side) % sites : i - i % side + (i + 1) % side;
        terms[k] = (lehr_term){i, j, seed ? random_weight(kind, &random) : -1};
    }
    lehr_problem *problem = problem_from_terms(LEHR_ISING, sites, terms, 2 * (size_t)sites);
    test_free(terms);
    return problem;
}

double objective_of(lehr_spin_kind kind, const lehr_term *terms, size_t count, uint64_t bits) {
    double sum = 0;
    for (const lehr_term *term = terms; term < terms + count; term++) {
        int a = (int)(bits >> term->i & 1), b = (int)(bits >> term->j & 1);
        if (kind == LEHR_ISING)
            sum += term->value * (1 - 2 * a) * (term->i == term->j ? 1 : 1 - 2 * b);
        else
            sum += term->value * (kind == LEHR_QUBO ? a * b : a != b);
    }
    return sum;
}

uint64_t bits_of(lehr_spin_kind kind, const double *solution, size_t length) {
    uint64_t bits = 0;
    for (size_t i = 0; i < length; i++)
        bits |= (uint64_t)(solution[i] == (kind == LEHR_ISING ? -1 : 1)) << i;
    return bits;
}
