#include "solid/catalogue.h"

#include "support/ring.h"

#include <math.h>

#define EXAMPLE(name) LEHR_TESTS "/../docs/examples/" name

enum { SIZE = 12, CELLS = SIZE * SIZE };

/* Whole numbers from 1 to 97 in no order, or with `real` their square roots. */
static const double *scrambled(double values[CELLS], bool real) {
    for (int i = 0; i < CELLS; i++)
        values[i] = pow(1 + (i * i * 31 + i * 7) % 97, real ? 0.5 : 1);
    return values;
}

static lehr_problem *custom(lehr_error *error) {
    static spin_ring ring = {.size = SIZE, .scale = 1};
    lehr_custom_problem description = ring_description(&ring, RING_UNDO);
    return lehr_custom(&description, error);
}

static lehr_problem *maxcut(lehr_error *error) {
    return lehr_read_spins(LEHR_MAXCUT, EXAMPLE("graph.txt"), NULL, 0, error);
}

static lehr_problem *qubo(lehr_error *error) {
    double values[CELLS];
    int32_t rows[CELLS], columns[CELLS];
    scrambled(values, true);
    for (int i = 0; i < CELLS; i++) {
        rows[i] = i / SIZE;
        columns[i] = i % SIZE;
        values[i] -= 7;
    }
    return lehr_qubo(SIZE, NULL, CELLS, rows, columns, values, 0, error);
}

static lehr_problem *tsp(lehr_error *error) {
    double values[CELLS];
    return lehr_tsp_coordinates(scrambled(values, true), CELLS / 2, 2, NULL, error);
}

static lehr_problem *atsp(lehr_error *error) {
    double values[CELLS];
    return lehr_tsp_matrix(scrambled(values, false), SIZE, error);
}

static lehr_problem *open_path(lehr_error *error) {
    lehr_problem *problem = tsp(error);
    if (!problem || lehr_tsp_open(problem, &(int32_t){1}, NULL, error) == LEHR_OK)
        return problem;
    lehr_problem_free(problem);
    return NULL;
}

static lehr_problem *capitals(lehr_error *error) {
    return lehr_tsp_read(EXAMPLE("capitals.csv"), NULL, error);
}

static lehr_problem *hamilton(lehr_error *error) {
    return lehr_hamilton_read(EXAMPLE("knight.edges"), NULL, error);
}

static lehr_problem *qap(lehr_error *error) {
    double flow[CELLS], distance[CELLS];
    return lehr_qap(scrambled(flow, false), scrambled(distance, true), SIZE, error);
}

static lehr_problem *queens(lehr_error *error) {
    return lehr_queens(6, 0, error);
}

static double rugged(const double *x, size_t n, void *user) {
    (void)user;
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += x[i] * x[i] - 3 * cos(5 * (x[i] + x[0]));
    return sum;
}

static const double LOWER[] = {-4, -4, -4}, UPPER[] = {5, 5, 5};

static lehr_problem *function(lehr_error *error) {
    return lehr_function(&(lehr_function_spec){.n = 3,
                                               .lower = LOWER,
                                               .upper = UPPER,
                                               .value = rugged,
                                               .fingerprint = "rugged",
                                               .thread_safe = true},
                         error);
}

static void misfit(const double *x, size_t n, double *residuals, size_t m, void *user) {
    (void)n, (void)user;
    for (size_t i = 0; i < m; i++)
        residuals[i] = x[0] * cos(x[1] * (double)i + x[2]) - (double)(i % 3);
}

static lehr_problem *fit(lehr_error *error) {
    return lehr_function(&(lehr_function_spec){.n = 3,
                                               .lower = LOWER,
                                               .upper = UPPER,
                                               .residuals = misfit,
                                               .residual_count = 8,
                                               .fingerprint = "misfit",
                                               .thread_safe = true},
                         error);
}

static lehr_problem *network(lehr_error *error) {
    double features[CELLS];
    const char *labels[CELLS / 4];
    scrambled(features, true);
    for (int row = 0; row < CELLS / 4; row++)
        labels[row] = features[4 * row] > features[4 * row + 1] ? "first" : "second";
    lehr_training training = lehr_training_defaults();
    training.hidden = (const int32_t[]){3};
    return lehr_network(
        &(lehr_examples){.rows = CELLS / 4, .inputs = 4, .features = features, .texts = labels},
        &training, error);
}

static lehr_problem *constrained(lehr_error *error) {
    return lehr_constrained_read(EXAMPLE("projects.lp"), NULL, error);
}

static lehr_problem *clauses(lehr_error *error) {
    lehr_builder *builder = lehr_builder_new();
    lehr_builder_variables(builder, SIZE, NULL, NULL, NULL, NULL);
    for (int32_t v = 0; v < SIZE; v++) {
        int32_t literals[] = {v, LEHR_NOT((5 * v + 1) % SIZE), (7 * v + 2) % SIZE};
        lehr_builder_clause(builder, literals, 3, v % 2 ? INFINITY : (double)v);
        lehr_builder_clause(builder, (int32_t[]){LEHR_NOT(v)}, 1, v - 3);
    }
    return lehr_builder_finish(builder, false, error);
}

/* Four nodes that all clash, and three colours. */
static lehr_problem *colouring(lehr_error *error) {
    enum { COLOURS = 3, NODES = SIZE / COLOURS };
    const double one = 1;
    lehr_builder *builder = lehr_builder_new();
    lehr_builder_variables(builder, SIZE, NULL, NULL, NULL, NULL);
    for (int32_t node = 0; node < NODES; node++)
        lehr_builder_rows(builder, 1, &one, &one, NULL);
    for (int32_t v = 0; v < SIZE; v++) {
        lehr_builder_terms(builder, 1, 1, &(int32_t){v / COLOURS}, &v, &one);
        for (int32_t other = v + COLOURS; other < SIZE; other += COLOURS)
            lehr_builder_terms(builder, 1, 2, NULL, (int32_t[]){v, other}, &one);
    }
    return lehr_builder_finish(builder, false, error);
}

static lehr_problem *cubic(lehr_error *error) {
    lehr_builder *builder = lehr_builder_new();
    lehr_builder_variables(builder, SIZE, NULL, NULL, NULL, NULL);
    for (int32_t i = 0; i < CELLS; i += 2)
        lehr_builder_terms(builder, 1, 3, NULL, (int32_t[]){i / SIZE, i % 11, i % 7},
                           &(double){i * i % 9 - 3});
    return lehr_builder_finish(builder, false, error);
}

static lehr_problem *depots(lehr_error *error) {
    return lehr_constrained_read(LEHR_TESTS "/solid/depots.lp", NULL, error);
}

static lehr_problem *unconstrained(lehr_error *error) {
    lehr_builder *builder = lehr_builder_new();
    lehr_builder_variables(builder, SIZE, NULL, NULL, NULL, NULL);
    for (int32_t i = 0; i < CELLS; i++)
        lehr_builder_clause(builder, (int32_t[]){i / SIZE, LEHR_NOT(i % SIZE)}, 2, i * i % 7 - 2);
    return lehr_builder_finish(builder, false, error);
}

const catalogued CATALOGUE[] = {
    {"custom", custom, 2000},
    {"maxcut", maxcut, 2e4},
    {"qubo", qubo, 5000},
    {"tsp", tsp, 100},
    {"atsp", atsp, 100},
    {"path", open_path, 100},
    {"capitals", capitals, 50},
    {"hamilton", hamilton, 500},
    {"qap", qap, 5000},
    {"queens", queens, 500},
    {"function", function, 1500},
    {"fit", fit, 500},
    {"network", network, 1000},
    {"constrained", constrained, 2e4},
    {"clauses", clauses, 2e4},
    {"unconstrained", unconstrained, 5000},
    {"colouring", colouring, 2e4},
    {"cubic", cubic, 2e4},
    {"depots", depots, 5e4},
};
