#include "instances.h"

#include <math.h>

static void fill(double *matrix, int32_t n, int kind, bool symmetric, lehr_random *random) {
    for (int32_t i = 0; i < n; i++)
        for (int32_t j = 0; j < n; j++) {
            double value = (kind & LARGE ? 1e6 : 10) * lehr_random_uniform(random);
            if (kind & SIGNED && lehr_random_below(random, 2))
                value = -value;
            if (kind & SPARSE && (i % 3 == 2 || j % 3 == 2 || lehr_random_below(random, 2)))
                value = 0;
            matrix[i * n + j] = symmetric && j < i ? matrix[j * n + i]
                                : kind & REAL      ? value
                                                   : round(value);
        }
}

lehr_problem *random_instance(instance *made, int32_t n, int kind) {
    lehr_random random;
    lehr_random_seed(&random, (uint64_t)n, (uint64_t)kind);
    made->n = n;
    fill(made->flow, n, kind, kind & SYMMETRIC_FLOW, &random);
    fill(made->distance, n, kind & ~SPARSE, kind & SYMMETRIC_DISTANCE, &random);
    lehr_problem *problem = lehr_qap(made->flow, made->distance, (size_t)n, NULL);
    assert_non_null(problem);
    return problem;
}

double cost_of(const instance *matrices, const int32_t *location) {
    int32_t n = matrices->n;
    double cost = 0;
    for (int32_t i = 0; i < n; i++)
        for (int32_t j = 0; j < n; j++)
            cost += matrices->flow[i * n + j] * matrices->distance[location[i] * n + location[j]];
    return cost;
}

void permutation_at(int32_t *location, int32_t n, int rank) {
    for (int32_t i = 0; i < n; rank /= ++i) {
        location[i] = i;
        location[i] = location[rank % (i + 1)];
        location[rank % (i + 1)] = i;
    }
}
