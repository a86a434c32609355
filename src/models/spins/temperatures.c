/* Default temperatures, from what flips cost at a local minimum. */
#include "engine/calibrate.h"
#include "models/spins/context.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_SWEEPS = 6, SAMPLES = 400, STEPS_PER_CHECK = 256 };

void lehr_guess_temperatures(const lehr_graph *graph, double *hot, double *cold) {
    if (graph->total == 0)
        return;
    /* A random state's typical field, were all weights of the mean size. */
    double edges = (double)graph->first[graph->sites + 1] / 2;
    *hot = 0.6 * fabs(graph->scale) * graph->total / edges * sqrt(2 * edges / graph->sites);
    *cold = *hot / 6;
}

/* The typical field at the stiffest site. A hub's large field is only the sum of ordinary ones,
 * which melt as soon as any, so no site counts as having more edges than the mean. */
double lehr_melting_temperature(const lehr_graph *graph) {
    double stiffest = 0;
    for (int32_t i = 0; i < graph->sites; i++) {
        double squares = 0;
        for (size_t e = graph->first[i]; e < graph->first[i + 1]; e++) {
            double share = graph->weight[e] / graph->heaviest; /* so that no square overflows */
            squares += graph->neighbour[e] == graph->sites ? 0 : share * share;
        }
        stiffest = fmax(stiffest, squares);
    }
    double degree = (double)graph->first[graph->sites] / fmax(1, graph->sites);
    return fabs(graph->scale) * graph->heaviest * sqrt(fmin(stiffest, degree));
}

/* Descends from a random state. `sums` holds every site's lehr_site_sum once it has been visited.
 */
static void descend(const lehr_graph *graph, uint64_t *state, double *sums, lehr_slice *slice) {
    for (int sweep = 0, flips = graph->sites; sweep < MOST_SWEEPS && flips > graph->sites / 200;
         sweep++) {
        flips = 0;
        for (int32_t i = 0; i < graph->sites; i++, slice->taken++) {
            if (slice->taken == slice->steps ||
                (i % STEPS_PER_CHECK == STEPS_PER_CHECK - 1 && lehr_halted(slice->halt)))
                return;
            if (sweep == 0)
                sums[i] = lehr_site_sum(graph, state, i);
            if (graph->scale * sums[i] <= 0)
                continue;
            flips++;
            lehr_toggle(state, i, true);
            sums[i] = -sums[i];
            bool own = lehr_bit(state, i);
            for (size_t e = graph->first[i]; e < graph->first[i + 1]; e++) {
                int32_t j = graph->neighbour[e];
                sums[j] += lehr_negate_if(2 * graph->weight[e], own != lehr_bit(state, j));
            }
        }
    }
}

static int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Good states form while the share of such flips that is taken falls from 12% to 0.1%. */
static void choose_ends(double *costs, size_t count, double *hot, double *cold) {
    double upper = lehr_temperature_for(costs, count, 0.12);
    if (upper == 0)
        return;
    /* Stiff sites must melt too, however many soft ones there are. */
    qsort(costs, count, sizeof *costs, ascending);
    *hot = fmax(upper, costs[count * 9 / 10] / 15);
    /* Real weights give a few costs near zero, which the quench can settle. */
    *cold = fmax(lehr_temperature_for(costs, count, 0.001),
                 lehr_temperature_for(costs, count, 0.02) / 3);
    *cold = fmax(*cold, 1e-12 * *hot);
}

lehr_status lehr_spin_calibrate(const void *opaque, const void *start, lehr_slice *slice,
                                double *hot, double *cold) {
    (void)start;
    const lehr_spin_context *context = opaque;
    const lehr_graph *graph = context->graph;
    if (!context->layout || slice->steps < 2 * (uint64_t)graph->sites)
        return LEHR_OK;
    uint64_t *state = lehr_alloc(lehr_state_words(graph), sizeof *state);
    double *sums = calloc((size_t)graph->sites + 1, sizeof *sums);
    bool sound = state && sums;
    if (sound) {
        lehr_random random;
        lehr_random_seed(&random, context->setup.seed, LEHR_STREAM_MODEL);
        lehr_random_state(graph, &random, state);
        descend(graph, state, sums, slice);
        double costs[SAMPLES];
        int64_t count = graph->sites < SAMPLES ? graph->sites : SAMPLES;
        for (int64_t k = 0; k < count; k++)
            costs[k] = -2 * graph->scale * sums[graph->sites * k / count];
        if (slice->taken >= (uint64_t)graph->sites)
            choose_ends(costs, (size_t)count, hot, cold);
        lehr_spin_adjust_ends(context, hot, cold);
    }
    free(state);
    free(sums);
    return sound ? LEHR_OK : lehr_out_of_memory(slice->error);
}
