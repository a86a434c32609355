#include "models/spins/rows_fine.h"

#include "support/memory.h"

#include <math.h>

double lehr_fine_matrix_bytes(const lehr_graph *graph) {
    double cells = (double)graph->sites * graph->sites;
    return 4.0 * (double)graph->first[graph->sites] >= cells ? sizeof(int64_t) * cells : 0;
}

typedef struct filling {
    lehr_fine_weights *fine;
    lehr_halt halt;
} filling;

static void fill_rows(void *argument, size_t first, size_t end) {
    const filling *own = argument;
    lehr_fine_weights *fine = own->fine;
    const lehr_graph *graph = fine->graph;
    size_t columns = 64 * lehr_state_words(graph);
    int64_t sum = 0;
    for (size_t i = first; i < end && !lehr_halted(own->halt); i++) {
        int64_t *row = fine->matrix && i < (size_t)graph->sites ? fine->matrix + i * columns : NULL;
        if (row)
            memset(row, 0, columns * sizeof *row);
        for (size_t e = graph->first[i]; e < graph->first[i + 1]; e++) {
            int64_t weight = (int64_t)(fine->units * graph->weight[e]);
            sum += weight;
            if (row)
                row[graph->neighbour[e]] = weight;
        }
    }
    __atomic_fetch_add(&fine->sum, sum, __ATOMIC_RELAXED);
}

bool lehr_fine_weights_init(lehr_fine_weights *fine, const lehr_graph *graph,
                            const lehr_setup *setup) {
    *fine = (lehr_fine_weights){graph, .units = ldexp(1, 59 - ilogb(graph->total))};
    size_t sites = (size_t)graph->sites, columns = 64 * lehr_state_words(graph);
    if (lehr_fine_matrix_bytes(graph) > 0) {
        fine->matrix = lehr_alloc_raw(sites, columns * sizeof *fine->matrix);
        if (!fine->matrix)
            return false;
    }
    lehr_share_loop(setup->helpers, sites + 1, lehr_site_grain(graph), fill_rows,
                    &(filling){fine, setup->halt});
    fine->sum /= 2;
    return !lehr_halted(setup->halt);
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
