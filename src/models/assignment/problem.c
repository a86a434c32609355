#include "models/assignment/problem.h"

#include "support/finite.h"
#include "support/memory.h"

#include <lehr/assignment.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct extent {
    double sum, largest;
    bool whole;
} extent;

static lehr_status survey(const double *matrix, size_t n, const char *name, extent *found,
                          lehr_error *error) {
    *found = (extent){.whole = true};
    for (size_t i = 0; i < n * n; i++) {
        if (!lehr_is_finite(matrix[i]))
            return lehr_fail(error, LEHR_ERROR_INPUT, "%s[%zu][%zu] is %s, but must be finite",
                             name, i / n, i % n, lehr_spell_nonfinite(matrix[i]));
        double size = fabs(matrix[i]);
        found->sum += size;
        found->largest = size > found->largest ? size : found->largest;
        found->whole &= size < 0x1p62 && size == (double)(int64_t)size;
    }
    return LEHR_OK;
}

static lehr_status check(lehr_assignment *problem, lehr_error *error) {
    extent flow, distance;
    if (survey(problem->flow, (size_t)problem->n, "flow", &flow, error) ||
        survey(problem->distance, (size_t)problem->n, "distance", &distance, error))
        return LEHR_ERROR_INPUT;
    problem->whole = flow.whole && distance.whole;
    problem->bound = fmin(flow.sum * distance.largest, distance.sum * flow.largest);
    if (!(fmax(problem->bound, fmax(flow.sum, distance.sum)) < 1e300))
        return lehr_fail(error, LEHR_ERROR_INPUT,
                         "flows up to %g and distances up to %g could overflow the cost",
                         flow.largest, distance.largest);
    lehr_add_integer(&problem->base.fields, "input.facilities", problem->n);
    return problem->base.fields.failed ? lehr_out_of_memory(error) : LEHR_OK;
}

lehr_problem *lehr_assignment_new(double *matrices, int32_t n, int first, lehr_error *error) {
    lehr_assignment *problem = lehr_alloc(1, sizeof *problem);
    if (!problem) {
        free(matrices);
        lehr_out_of_memory(error);
        return NULL;
    }
    *problem = (lehr_assignment){.base.model = &lehr_assignment_model,
                                 .n = n,
                                 .first = first,
                                 .flow = matrices,
                                 .distance = matrices + (size_t)n * (size_t)n};
    if (check(problem, error) == LEHR_OK)
        return &problem->base;
    lehr_problem_free(&problem->base);
    return NULL;
}

lehr_problem *lehr_qap(const double *flow, const double *distance, size_t n, lehr_error *error) {
    if (n < 1 || n > LEHR_MAX_FACILITIES) {
        lehr_fail(error, LEHR_ERROR_USAGE, "the number of facilities must be from 1 to %d, not %zu",
                  LEHR_MAX_FACILITIES, n);
        return NULL;
    }
    if (!flow || !distance) {
        lehr_fail(error, LEHR_ERROR_USAGE, "lehr_qap was given a null pointer");
        return NULL;
    }
    size_t bytes = n * n * sizeof *flow;
    if (lehr_check_memory(2 * (double)bytes, "a copy of the matrices", error))
        return NULL;
    double *matrices = lehr_alloc(2, bytes);
    if (!matrices) {
        lehr_out_of_memory(error);
        return NULL;
    }
    memcpy(matrices, flow, bytes);
    memcpy(matrices + n * n, distance, bytes);
    return lehr_assignment_new(matrices, (int32_t)n, 0, error);
}

int64_t lehr_assignment_exact_cost(const lehr_assignment *problem, const int32_t *location) {
    size_t n = (size_t)problem->n;
    int64_t cost = 0;
    for (size_t i = 0; i < n; i++) {
        const double *flow = problem->flow + i * n;
        const double *distance = problem->distance + (size_t)location[i] * n;
        for (size_t j = 0; j < n; j++)
            cost += (int64_t)flow[j] * (int64_t)distance[location[j]];
    }
    return cost;
}

double lehr_assignment_cost(const lehr_assignment *problem, const int32_t *location) {
    if (lehr_assignment_is_exact(problem))
        return (double)lehr_assignment_exact_cost(problem, location);
    size_t n = (size_t)problem->n;
    double cost = 0;
    for (size_t i = 0; i < n; i++) {
        const double *flow = problem->flow + i * n;
        const double *distance = problem->distance + (size_t)location[i] * n;
        double row = 0;
        for (size_t j = 0; j < n; j++)
            row += flow[j] * distance[location[j]];
        cost += row;
    }
    return cost;
}
