#include "models/assignment/costs.h"

#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

typedef struct profile {
    bool symmetric, negative;
    double largest, line; /* in size: an entry, and the sum of a row and its column */
} profile;

static profile profile_of(const double *matrix, size_t n, lehr_halt halt) {
    profile found = {.symmetric = true};
    for (size_t i = 0; i < n && !lehr_halted(halt); i++) {
        double line = 0;
        for (size_t j = 0; j < n; j++) {
            double out = matrix[i * n + j], in = matrix[j * n + i];
            found.symmetric &= out == in;
            found.negative |= out < 0;
            found.largest = fabs(out) > found.largest ? fabs(out) : found.largest;
            line += fabs(out) + fabs(in);
        }
        found.line = fmax(found.line, line);
    }
    return found;
}

/* Whether every entry, and every partial sum of a change in cost, stays within 31 bits, which
 * leaves room for the amount that bars a swap. */
static bool fits_32_bits(profile a, profile b) {
    double cost = fmin(a.line * b.largest, b.line * a.largest);
    double change = 2 * cost + 4 * a.largest * b.largest;
    return (a.negative || b.negative ? 4 : 1) * change < 0x1p30 &&
           fmax(a.largest, b.largest) < 0x1p28;
}

static void store(const lehr_costs *costs, void *matrix, size_t i, size_t j, double value) {
    if (costs->width == sizeof(int32_t))
        ((int32_t *)matrix)[i * costs->stride + j] = (int32_t)value;
    else
        ((double *)matrix)[i * costs->stride + j] = value;
}

/* Fills in the terms and the gap of one matrix. `folded` adds it to its transpose. */
static void lay_out(const lehr_costs *costs, const double *matrix, double sign, bool folded,
                    void *const term[2], void *gap, lehr_halt halt) {
    size_t n = (size_t)costs->n;
    for (size_t i = 0; i < n && !lehr_halted(halt); i++) {
        for (size_t j = 0; j < n; j++) {
            double out = sign * matrix[i * n + j], in = sign * matrix[j * n + i];
            store(costs, term[0], i, j, folded ? out + in : out);
            if (costs->terms == 2)
                store(costs, term[1], i, j, in);
            store(costs, gap, i, j, sign * (matrix[i * n + i] + matrix[j * n + j]) - (out + in));
        }
        for (size_t j = n; j < costs->stride; j++) {
            for (int t = 0; t < costs->terms; t++)
                store(costs, term[t], i, j, 0);
            store(costs, gap, i, j, 0);
        }
    }
}

/* Whether exchanging a and b, in rows and columns, leaves the matrix as it is. */
static bool interchangeable(const double *matrix, size_t n, size_t a, size_t b) {
    for (size_t k = 0; k < n; k++) {
        size_t other = k == a ? b : k == b ? a : k;
        if (matrix[a * n + k] != matrix[b * n + other] ||
            matrix[k * n + a] != matrix[other * n + b])
            return false;
    }
    return true;
}

/* Only items with equal sums are compared in full, or sparse matrices would take cubic time. A
 * twin that rounding hides costs some speed, and nothing else. */
static bool find_kinds(lehr_costs *costs, const double *matrix, size_t most_tries, int32_t *kind,
                       lehr_halt halt) {
    size_t n = (size_t)costs->n;
    double *sum = lehr_alloc(n, sizeof *sum);
    if (!sum)
        return false;
    for (size_t i = 0; i < n && !lehr_halted(halt); i++) {
        for (size_t k = 0; k < n; k++)
            sum[i] += matrix[i * n + k];
        kind[i] = (int32_t)i;
        for (size_t j = i, tries = 0; j-- > 0 && tries < most_tries && kind[i] == (int32_t)i;)
            if (kind[j] == (int32_t)j && sum[j] == sum[i]) {
                tries++;
                kind[i] = interchangeable(matrix, n, i, j) ? (int32_t)j : kind[i];
            }
        costs->has_twins |= kind[i] != (int32_t)i;
    }
    free(sum);
    return true;
}

static double differing_rows(const double *flow, size_t n, lehr_halt halt) {
    size_t differing = 0;
    for (size_t i = 0; i < n && !lehr_halted(halt); i++) {
        const double *other = flow + (i + n / 2) % n * n;
        for (size_t k = 0; k < n; k++)
            differing += flow[i * n + k] != other[k];
    }
    return (double)differing / (double)n;
}

lehr_status lehr_costs_init(lehr_costs *costs, const lehr_assignment *problem,
                            const lehr_setup *setup, lehr_error *error) {
    size_t n = (size_t)problem->n;
    lehr_halt halt = setup->halt;
    profile flow = profile_of(problem->flow, n, halt),
            distance = profile_of(problem->distance, n, halt);
    *costs = (lehr_costs){
        .n = problem->n,
        .stride = (n + LEHR_COST_LANES - 1) / LEHR_COST_LANES * LEHR_COST_LANES,
        .width = problem->whole && fits_32_bits(flow, distance) ? sizeof(int32_t) : sizeof(double),
        .terms = flow.symmetric || distance.symmetric ? 1 : 2,
        .update_rows = differing_rows(problem->flow, n, halt),
    };
    size_t bytes = n * costs->stride * costs->width, matrices = 2 + 2 * (size_t)costs->terms;
    if (lehr_check_memory((double)(matrices * bytes), "the assignment's cost tables", error))
        return LEHR_ERROR_MEMORY;
    char *block = costs->flow_gap = lehr_alloc_raw(matrices, bytes);
    costs->facility_kind = lehr_alloc(2 * n, sizeof(int32_t));
    if (!block || !costs->facility_kind)
        return lehr_out_of_memory(error);
    costs->location_kind = costs->facility_kind + n;
    costs->distance_gap = block += bytes;
    for (int t = 0; t < costs->terms; t++) {
        costs->flow[t] = block += bytes;
        costs->distance[t] = block += bytes;
    }
    lay_out(costs, problem->flow, setup->sign, distance.symmetric, costs->flow, costs->flow_gap,
            halt);
    lay_out(costs, problem->distance, 1, flow.symmetric && !distance.symmetric, costs->distance,
            costs->distance_gap, halt);
    size_t tries = setup->sampling ? 0 : 8;
    if (!find_kinds(costs, problem->flow, tries, costs->facility_kind, halt) ||
        !find_kinds(costs, problem->distance, tries, costs->location_kind, halt))
        return lehr_out_of_memory(error);
    costs->complete = !lehr_halted(halt);
    return LEHR_OK;
}

void lehr_costs_free(lehr_costs *costs) {
    free(costs->flow_gap);
    free(costs->facility_kind);
}
