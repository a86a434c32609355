/* The matrices as the hot loops want them.
 *
 * The cost of facility i at location l, given where the others are, is the sum over terms t and
 * facilities k of flow[t][k][i] * distance[t][p[k]][l]. If either matrix is symmetric one term is
 * enough, with the other matrix added to its transpose; otherwise the second term is the first one
 * transposed. Swapping facilities r and s changes the total by
 *
 *   cost(r, p[s]) + cost(s, p[r]) - cost(r, p[r]) - cost(s, p[s])
 *       + flow_gap[r][s] * distance_gap[p[r]][p[s]],
 *
 * where the gap of a matrix X is X[r][r] + X[s][s] - X[r][s] - X[s][r]. */
#ifndef LEHR_MODELS_ASSIGNMENT_COSTS_H
#define LEHR_MODELS_ASSIGNMENT_COSTS_H

#include "models/assignment/problem.h"

/* Rows are padded with zeros to a multiple of this many values. */
enum { LEHR_COST_LANES = 8 };

typedef struct lehr_costs {
    int32_t n;
    size_t stride; /* values per row */
    size_t width;  /* bytes per value: int32_t where no change in cost can overflow it, or double */
    int terms;
    double update_rows; /* rows in which two facilities' flows differ, on average */
    void *flow[2], *distance[2], *flow_gap, *distance_gap;
    /* Facilities or locations with the same number here are twins, which no swap can tell apart. */
    int32_t *facility_kind, *location_kind;
    bool has_twins;
    bool complete; /* false if the run ended during set-up; no swap can then be priced */
} lehr_costs;

/* The flows are multiplied by setup->sign; under setup->sampling nothing has a twin. Free the costs
 * after a failure too. */
lehr_status lehr_costs_init(lehr_costs *costs, const lehr_assignment *problem,
                            const lehr_setup *setup, lehr_error *error);
void lehr_costs_free(lehr_costs *costs);

#endif
