#include "models/spins/shape.h"

#include <math.h>
#include <stdlib.h>

enum { BALL = 512, BALLS = 7, SAMPLES = 32 };

/* Grows a ball breadth first until it holds `size` sites, and returns the share of them whose
 * neighbours are all in it. */
static double inner_share(const lehr_graph *graph, int32_t centre, int32_t size, uint64_t *inside) {
    int32_t ball[BALL] = {centre}, count = 1, inner = 0;
    lehr_toggle(inside, centre, true);
    for (; inner < count && count < size; inner++) {
        int32_t i = ball[inner];
        for (size_t e = graph->first[i]; e < graph->first[i + 1] && count < size; e++) {
            int32_t j = graph->neighbour[e];
            if (j != graph->sites && !lehr_bit(inside, j)) {
                lehr_toggle(inside, j, true);
                ball[count++] = j;
            }
        }
    }
    for (int32_t k = 0; k < count; k++)
        lehr_toggle(inside, ball[k], true);
    return (double)inner / count;
}

bool lehr_locality(const lehr_graph *graph, double *locality) {
    uint64_t *inside = calloc(lehr_state_words(graph), sizeof *inside);
    if (!inside)
        return false;
    int32_t size = graph->sites / 4 < BALL ? graph->sites / 4 : BALL;
    *locality = 0;
    for (int64_t k = 0; k < BALLS; k++)
        *locality += inner_share(graph, (int32_t)(graph->sites * k / BALLS), size, inside) / BALLS;
    free(inside);
    return true;
}

double lehr_weak_weight(const lehr_graph *graph) {
    double heaviest = 0, mean = 0, total = 0;
    for (int64_t k = 0; k < SAMPLES; k++) {
        int32_t i = (int32_t)(graph->sites * k / SAMPLES);
        double most = 0, sum = 0, count = 0;
        for (size_t e = graph->first[i]; e < graph->first[i + 1]; e++)
            if (graph->neighbour[e] != graph->sites) {
                most = fabs(graph->weight[e]) > most ? fabs(graph->weight[e]) : most;
                sum += fabs(graph->weight[e]);
                count++;
            }
        heaviest += most;
        mean += sum / fmax(1, count);
        total += sum;
    }
    return heaviest > 3 * mean && heaviest > 0.15 * total ? heaviest / SAMPLES / 2 : 0;
}

double lehr_field_share(const lehr_graph *graph) {
    double fields = 0, all = 0;
    for (int64_t k = 0; k < SAMPLES; k++) {
        int32_t i = (int32_t)(graph->sites * k / SAMPLES);
        for (size_t e = graph->first[i]; e < graph->first[i + 1]; e++) {
            double square = graph->weight[e] * graph->weight[e];
            fields += graph->neighbour[e] == graph->sites ? square : 0;
            all += square;
        }
    }
    return all > 0 ? fields / all : 0;
}
