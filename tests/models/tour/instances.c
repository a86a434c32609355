#include "instances.h"

#include "models/tour/problem.h"

#include <stdlib.h>

static lehr_problem *random_matrix(lehr_random *random, int size, bool symmetric, double *values) {
    for (int i = 0; i < size; i++)
        for (int j = 0; j < size; j++)
            values[i * size + j] = symmetric && j < i
                                       ? values[j * size + i]
                                       : (double)lehr_random_below(random, 1000) - 100;
    return lehr_tsp_matrix(values, size, NULL);
}

static lehr_problem *random_graph(lehr_random *random, int size) {
    size_t edges = 3 * size / 2;
    int32_t *ends = calloc(3 * (size_t)size + 1, sizeof *ends);
    for (size_t i = 0; i < 2 * edges; i++)
        ends[i] = (int32_t)lehr_random_below(random, size);
    lehr_problem *problem = lehr_hamilton(ends, edges, size, NULL);
    free(ends);
    return problem;
}

lehr_problem *random_problem(kind shape, int size, uint64_t seed) {
    lehr_random random;
    lehr_random_seed(&random, seed, size);
    bool matrix = shape == SYMMETRIC || shape == ASYMMETRIC;
    double *values = calloc(size, (matrix ? size + 3 : 3) * sizeof *values);
    for (int i = 0; i < 3 * size; i++)
        values[i] = shape == GRID ? 10 * lehr_random_below(&random, 2 + (uint32_t)sqrt(size))
                                  : 180 * lehr_random_uniform(&random) - 90;
    const char *metrics[KINDS] = {
        [GRID] = "EUC_2D", [SOLID] = "manhattan", [GLOBE] = "great-circle"};
    lehr_problem *problem =
        matrix ? random_matrix(&random, size, shape == SYMMETRIC, values)
        : shape == GRAPH
            ? random_graph(&random, size)
            : lehr_tsp_coordinates(values, size, shape == SOLID ? 3 : 2, metrics[shape], NULL);
    free(values);
    assert_non_null(problem);
    return problem;
}

static void permute(double *order, int size, int placed, void (*visit)(const double *, void *),
                    void *user) {
    if (placed == size)
        visit(order, user);
    for (int i = placed; i < size; i++) {
        double held = order[placed];
        order[placed] = order[i];
        order[i] = held;
        permute(order, size, placed + 1, visit, user);
        order[i] = order[placed];
        order[placed] = held;
    }
}

void each_order(int size, void (*visit)(const double *order, void *user), void *user) {
    double order[16];
    for (int i = 0; i < size; i++)
        order[i] = i;
    permute(order, size, 1, visit, user);
}

typedef struct minimum {
    const lehr_tour_problem *problem;
    double value;
} minimum;

static void keep_least(const double *order, void *user) {
    minimum *least = user;
    double value;
    bool feasible;
    assert_int_equal(lehr_evaluate(&least->problem->base, order, least->problem->space.size, &value,
                                   &feasible, NULL),
                     LEHR_OK);
    if (feasible || least->problem->fixed_count == 0)
        least->value = fmin(least->value, value);
}

double brute_force(const lehr_problem *problem, int size) {
    minimum least = {(const lehr_tour_problem *)problem, INFINITY};
    each_order(size, keep_least, &least);
    return least.value;
}
