#include "models/spins/rows_fine.h"

#include "support/memory.h"

#include <math.h>

double lehr_fine_matrix_bytes(const lehr_graph *graph) {
    double cells = (double)graph->sites * graph->sites;
    return 4.0 * (double)graph->first[graph->sites] >= cells ? sizeof(int64_t) * cells : 0;
}

bool lehr_fine_weights_init(lehr_fine_weights *fine, const lehr_graph *graph, lehr_halt halt) {
    *fine = (lehr_fine_weights){graph, .units = ldexp(1, 59 - ilogb(graph->total))};
    size_t sites = (size_t)graph->sites, columns = 64 * lehr_state_words(graph);
    if (lehr_fine_matrix_bytes(graph) > 0) {
        fine->matrix = lehr_alloc_raw(sites, columns * sizeof *fine->matrix);
        if (!fine->matrix)
            return false;
    }
    for (size_t i = 0; i <= sites; i++) {
        if (lehr_halted(halt))
            return false;
        if (fine->matrix && i < sites)
            memset(fine->matrix + i * columns, 0, columns * sizeof *fine->matrix);
        for (size_t e = graph->first[i]; e < graph->first[i + 1]; e++) {
            int64_t weight = (int64_t)(fine->units * graph->weight[e]);
            fine->sum += weight;
            if (fine->matrix && i < sites)
                fine->matrix[i * columns + (size_t)graph->neighbour[e]] = weight;
        }
    }
    fine->sum /= 2;
    return true;
}

int64_t lehr_fine_site_sum(const lehr_fine_weights *fine, const uint64_t *state, int32_t site,
                           lehr_row_sum *row_sum) {
    const lehr_graph *graph = fine->graph;
    size_t words = lehr_state_words(graph);
    int64_t sum = 0;
    if (fine->matrix)
        sum = row_sum(fine->matrix + 64 * words * (size_t)site, state, words);
    else
        for (size_t e = graph->first[site]; e < graph->first[site + 1]; e++)
            sum += (int64_t)(fine->units * lehr_negate_if(graph->weight[e],
                                                          lehr_bit(state, graph->neighbour[e])));
    return lehr_bit(state, site) ? -sum : sum;
}
