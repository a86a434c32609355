/* QAPLIB solutions: n and the cost, then a permutation. Some files number from 0, and some list
 * each location's facility; the stated cost tells which. */
#include "models/assignment/permutation.h"
#include "models/assignment/problem.h"
#include "support/memory.h"

#include <lehr/assignment.h>
#include <math.h>
#include <stdlib.h>

static bool costs(const lehr_assignment *problem, const int32_t *location, double stated) {
    double cost = lehr_assignment_cost(problem, location);
    return fabs(cost - stated) <= (problem->whole ? 0 : 1e-6 * fabs(stated));
}

/* Rewrites `values` as the problem's own solution. `places` has room for two permutations. */
static lehr_status interpret(const lehr_assignment *problem, double *values, size_t count,
                             int32_t *places, const char **remark, lehr_error *error) {
    size_t n = (size_t)problem->n;
    bool headed = count == n + 2 && values[0] == (double)n;
    if (!headed && count != n)
        return lehr_fail(error, LEHR_ERROR_INPUT,
                         "there are %zu numbers, but a solution has %zu locations, with or without "
                         "that count and the cost before them",
                         count, n);
    const double *listed = values + (count - n);
    int first = 1;
    for (size_t i = 0; i < n; i++)
        first &= listed[i] != 0;
    lehr_status status =
        lehr_read_permutation(listed, n, problem->n, first, "location", places, error);
    if (status)
        return status;
    if (first == 0 && problem->first != 0)
        *remark = "it numbers locations from 0";
    if (headed && !costs(problem, places, values[1])) {
        int32_t *inverse = places + n;
        for (int32_t i = 0; i < problem->n; i++)
            inverse[places[i]] = i;
        bool inverted = costs(problem, inverse, values[1]);
        *remark = inverted ? "it lists each location's facility, as its stated cost shows"
                           : "its stated cost is neither that of its permutation nor that of the "
                             "inverse; it was read as each facility's location";
        places = inverted ? inverse : places;
    }
    lehr_write_places(places, problem->n, problem->first, values);
    return LEHR_OK;
}

lehr_status lehr_qap_read_solution(const lehr_problem *base, const char *path, double **locations,
                                   size_t *count, const char **remark, lehr_error *error) {
    if (!base || base->model != &lehr_assignment_model || !locations || !count)
        return lehr_fail(error, LEHR_ERROR_USAGE,
                         "lehr_qap_read_solution needs an assignment problem, and room for its "
                         "results");
    const lehr_assignment *problem = (const lehr_assignment *)base;
    double *values = NULL;
    size_t length = 0;
    lehr_status status = lehr_read_numbers(path, &values, &length, error);
    if (status)
        return status;
    const char *said = NULL;
    lehr_error cause;
    int32_t *places = lehr_alloc(2 * (size_t)problem->n, sizeof *places);
    status = places ? interpret(problem, values, length, places, &said, &cause)
                    : lehr_out_of_memory(&cause);
    free(places);
    if (status) {
        free(values);
        return lehr_fail(error, status, "%s: %s", path, cause.message);
    }
    *locations = values;
    *count = (size_t)problem->n;
    if (remark)
        *remark = said;
    return LEHR_OK;
}
