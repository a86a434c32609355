#include "models/spins/shape.h"

#include <math.h>
#include <stdlib.h>

enum { BALL = 512, BALLS = 7, SAMPLES = 32, MANY_SAMPLES = 64 };

/* Gaussian weights have 3, and a little more once sites have been eliminated. */
static const double MOST_KURTOSIS = 6;
/* Independent couplings give a mean squared overlap of 1, within 0.18. The heaviest of a billion
 * Gaussian ones lies 6.2 standard deviations out. */
static const double MOST_OVERLAP = 2, MOST_DEVIATIONS = 7;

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

/* Sums of the powers of the sampled sites' couplings, in units of the heaviest weight. */
typedef struct powers {
    double count, sum, squares, fourths;
} powers;

static powers sample_powers(const lehr_graph *graph) {
    powers all = {0};
    for (int64_t k = 0; k < MANY_SAMPLES; k++) {
        int32_t i = (int32_t)(graph->sites * k / MANY_SAMPLES);
        for (size_t e = graph->first[i]; e < graph->first[i + 1]; e++)
            if (graph->neighbour[e] != graph->sites) {
                double weight = graph->weight[e] / graph->heaviest, square = weight * weight;
                all = (powers){all.count + 1, all.sum + weight, all.squares + square,
                               all.fourths + square * square};
            }
    }
    return all;
}

bool lehr_has_one_scale(const lehr_graph *graph) {
    powers all = sample_powers(graph);
    return all.count * all.fourths < MOST_KURTOSIS * all.squares * all.squares;
}

/* The sum of the products of two sites' couplings less the mean, in units of the heaviest weight.
 * `row` holds zeros, before and after. */
static double overlap(const lehr_graph *graph, int32_t one, int32_t other, double mean,
                      double *row) {
    double sum = mean * mean * graph->sites;
    for (size_t e = graph->first[one]; e < graph->first[one + 1]; e++)
        if (graph->neighbour[e] != graph->sites) {
            row[graph->neighbour[e]] = graph->weight[e] / graph->heaviest;
            sum -= mean * row[graph->neighbour[e]];
        }
    for (size_t e = graph->first[other]; e < graph->first[other + 1]; e++)
        if (graph->neighbour[e] != graph->sites)
            sum += (row[graph->neighbour[e]] - mean) * (graph->weight[e] / graph->heaviest);
    memset(row, 0, (size_t)graph->sites * sizeof *row);
    return sum;
}

bool lehr_looks_random(const lehr_graph *graph, bool *random) {
    double *row = calloc((size_t)graph->sites, sizeof *row);
    if (!row)
        return false;
    powers all = sample_powers(graph);
    double cells = (double)MANY_SAMPLES * graph->sites, mean = all.sum / cells;
    double variance = all.squares / cells - mean * mean, squares = 0;
    for (int64_t k = 0; k < MANY_SAMPLES; k++) {
        /* Near sites and far ones in turn, since structure often follows the numbering. */
        int32_t one = (int32_t)(graph->sites * k / MANY_SAMPLES);
        int32_t other = (int32_t)((one + 1 + k % 2 * (graph->sites / 3)) % graph->sites);
        double sum = overlap(graph, one, other, mean, row);
        squares += sum * sum;
    }
    free(row);
    double heaviest = lehr_heaviest_coupling(graph) / graph->heaviest;
    *random = squares < MOST_OVERLAP * cells * variance * variance &&
              heaviest < MOST_DEVIATIONS * sqrt(variance);
    return true;
}
