/* Where the row kernel's weights are rounded, sums of the true ones.
 *
 * Weights as 64-bit integers are finer than a sum of doubles, and add up the same in any order. So
 * an energy can follow from the last, by the sites that changed, and yet not depend on the path. */
#ifndef LEHR_SPINS_ROWS_FINE_H
#define LEHR_SPINS_ROWS_FINE_H

#include "engine/model.h"
#include "models/spins/graph.h"

typedef struct lehr_fine_weights {
    const lehr_graph *graph;
    double units; /* in a weight of 1; each weight is short by less than one */
    int64_t sum;  /* over edges, when every spin is 1 */
    /* A row for each site, with a column for each bit of a state. NULL if mostly zeros. */
    int64_t *matrix;
} lehr_fine_weights;

/* What the matrix would take. */
double lehr_fine_matrix_bytes(const lehr_graph *graph);

/* False if out of memory or halted. The caller frees the matrix. */
bool lehr_fine_weights_init(lehr_fine_weights *fine, const lehr_graph *graph,
                            const lehr_setup *setup);

/* The sum of a row's weights, each times its column's spin. */
typedef int64_t lehr_row_sum(const int64_t *row, const uint64_t *state, size_t words);

/* lehr_site_sum in fine units. */
int64_t lehr_fine_site_sum(const lehr_fine_weights *fine, const uint64_t *state, int32_t site,
                           lehr_row_sum *row_sum);

#endif
