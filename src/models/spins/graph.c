#include "models/spins/graph.h"

#include <math.h>
#include <stdlib.h>

/* A finer unit than this share of the heaviest weight is of no use to narrow arithmetic. */
#define FINEST_UNIT 0x1p-20

/* Whether a difference is mere rounding in numbers of this size. Whole coefficients give weights in
 * quarters, which must stay distinct however large they are. */
static bool is_rounding(double difference, double size) {
    return fabs(difference) <= 1e-13 * fabs(size) && fabs(difference) < 0.125;
}

/* So that 0.1 + 0.2 - 0.3 leaves no edge. */
static void accumulate(double *sum, double value) {
    *sum = is_rounding(*sum + value, value) ? 0 : *sum + value;
}

static void link_sites(lehr_graph *graph, size_t *next, int32_t i, int32_t j, double weight) {
    size_t from_i = next[i]++, from_j = next[j]++;
    graph->neighbour[from_i] = j;
    graph->neighbour[from_j] = i;
    graph->weight[from_i] = graph->weight[from_j] = weight;
}

/* Sums each site's field and the constant, from cut = (1 - s s') / 2 and x = (1 - s) / 2. Returns
 * the factor between a pair's coefficient and its weight. */
static double gather_fields(lehr_graph *graph, lehr_spin_kind kind, const lehr_term *terms,
                            size_t count, double *field) {
    for (size_t k = 0; k < count; k++) {
        const lehr_term *term = &terms[k];
        bool pair = term->i != term->j;
        if (kind == LEHR_QUBO) {
            accumulate(&field[term->i], -term->value / 4);
            accumulate(&field[term->j], -term->value / 4);
            graph->offset += term->value / (pair ? 4 : 2);
        } else if (kind == LEHR_MAXCUT && pair) {
            graph->offset += term->value / 2;
        } else if (kind == LEHR_ISING && !pair) {
            accumulate(&field[term->i], term->value);
        }
    }
    return kind == LEHR_QUBO ? 0.25 : kind == LEHR_MAXCUT ? -0.5 : 1;
}

static bool list_edges(lehr_graph *graph, const lehr_term *terms, size_t count, double factor,
                       const double *field) {
    int32_t ghost = graph->sites;
    /* Counted two places on, so that filling leaves each row's start in `first`. */
    size_t *ends = graph->first + 2, *next = graph->first + 1;
    for (size_t k = 0; k < count; k++) {
        const lehr_term *term = &terms[k];
        ends[term->i] += term->i != term->j;
        ends[term->j] += term->i != term->j;
    }
    for (int32_t i = 0; i < ghost; i++) {
        ends[i] += field[i] != 0;
        ends[ghost] += field[i] != 0;
    }
    for (int32_t i = 1; i <= ghost; i++)
        ends[i] += ends[i - 1];
    graph->neighbour = calloc(ends[ghost] + 1, sizeof *graph->neighbour);
    graph->weight = calloc(ends[ghost] + 1, sizeof *graph->weight);
    if (!graph->neighbour || !graph->weight)
        return false;
    for (size_t k = 0; k < count; k++)
        if (terms[k].i != terms[k].j)
            link_sites(graph, next, terms[k].i, terms[k].j, factor * terms[k].value);
    for (int32_t i = 0; i < ghost; i++)
        if (field[i] != 0)
            link_sites(graph, next, i, ghost, field[i]);
    return true;
}

/* Adds up repeated edges and drops those of zero weight, in place. `sum` starts and ends zeroed. */
static void combine_edges(lehr_graph *graph, double *sum) {
    size_t kept = 0;
    for (int32_t i = 0; i <= graph->sites; i++) {
        size_t begin = graph->first[i], end = graph->first[i + 1];
        graph->first[i] = kept;
        for (size_t e = begin; e < end; e++)
            accumulate(&sum[graph->neighbour[e]], graph->weight[e]);
        for (size_t e = begin; e < end; e++) {
            int32_t j = graph->neighbour[e];
            graph->neighbour[kept] = j;
            graph->weight[kept] = sum[j];
            kept += sum[j] != 0;
            sum[j] = 0;
        }
    }
    graph->first[graph->sites + 1] = kept;
}

static bool is_multiple(double weight, double unit) {
    return is_rounding(weight - unit * lehr_nearest_whole(weight / unit), weight);
}

/* The greatest common divisor of the weights, to within rounding (so that weights of 0.1 and 0.3
 * run as 1 and 3), or 0 if there is no useful one. */
static double common_unit(const double *weight, size_t count, double heaviest) {
    double finest = FINEST_UNIT * heaviest, unit = heaviest;
    for (size_t e = 0; e < count; e++) {
        if (is_multiple(weight[e], unit))
            continue;
        double a = unit;
        for (double b = fabs(weight[e]); b > finest / 2;) {
            double rest = fabs(remainder(a, b));
            a = b;
            b = rest;
        }
        unit = heaviest / lehr_nearest_whole(heaviest / a);
        if (unit < finest || !is_multiple(weight[e], unit))
            return 0;
    }
    return unit;
}

/* Moves the weights' magnitude into `scale`, so that the rest sees the same numbers at any. */
static void normalise(lehr_graph *graph) {
    size_t count = graph->first[graph->sites + 1];
    double heaviest = 0, total = 0;
    for (size_t e = 0; e < count; e++)
        heaviest = fabs(graph->weight[e]) > heaviest ? fabs(graph->weight[e]) : heaviest;
    double unit = count ? common_unit(graph->weight, count, heaviest) : 1;
    graph->integral = unit > 0;
    graph->scale = graph->integral ? unit : ldexp(1, ilogb(heaviest));
    for (size_t e = 0; e < count; e++) {
        double weight = graph->weight[e] / graph->scale;
        graph->weight[e] = graph->integral ? lehr_nearest_whole(weight) : weight;
        total += fabs(graph->weight[e]);
    }
    graph->heaviest =
        graph->integral ? lehr_nearest_whole(heaviest / unit) : heaviest / graph->scale;
    graph->total = total / 2;
}

bool lehr_graph_build(lehr_graph *graph, lehr_spin_kind kind, int32_t sites, const lehr_term *terms,
                      size_t count, double offset) {
    *graph = (lehr_graph){.sites = sites, .offset = offset};
    graph->first = calloc((size_t)sites + 3, sizeof *graph->first);
    double *scratch = calloc((size_t)sites + 1, sizeof *scratch);
    bool built =
        graph->first && scratch &&
        list_edges(graph, terms, count, gather_fields(graph, kind, terms, count, scratch), scratch);
    if (built) {
        memset(scratch, 0, (size_t)sites * sizeof *scratch);
        combine_edges(graph, scratch);
        normalise(graph);
    }
    free(scratch);
    return built;
}

void lehr_graph_free(lehr_graph *graph) {
    free(graph->first);
    free(graph->neighbour);
    free(graph->weight);
    *graph = (lehr_graph){0};
}

void lehr_random_state(const lehr_graph *graph, lehr_random *random, uint64_t *state) {
    for (size_t w = 0; w < lehr_state_words(graph); w++)
        state[w] = lehr_random_bits(random);
    state[graph->sites / 64] &= (UINT64_C(1) << graph->sites % 64) - 1;
}

double lehr_site_sum(const lehr_graph *graph, const uint64_t *state, int32_t site) {
    /* Two sums, since each addition waits for the last. */
    double even = 0, odd = 0;
    size_t e = graph->first[site], end = graph->first[site + 1];
    for (; e + 1 < end; e += 2) {
        even += lehr_negate_if(graph->weight[e], lehr_bit(state, graph->neighbour[e]));
        odd += lehr_negate_if(graph->weight[e + 1], lehr_bit(state, graph->neighbour[e + 1]));
    }
    if (e < end)
        even += lehr_negate_if(graph->weight[e], lehr_bit(state, graph->neighbour[e]));
    return lehr_negate_if(even + odd, lehr_bit(state, site));
}

double lehr_graph_energy(const lehr_graph *graph, const uint64_t *state) {
    double sum = 0;
    for (int32_t i = 0; i <= graph->sites; i++)
        sum += lehr_site_sum(graph, state, i);
    return graph->offset + graph->scale * (sum / 2);
}

double lehr_heaviest_field(const lehr_graph *graph) {
    double field = 0;
    for (size_t e = graph->first[graph->sites]; e < graph->first[graph->sites + 1]; e++)
        field = fmax(field, fabs(graph->weight[e]));
    return field;
}

double lehr_heaviest_coupling(const lehr_graph *graph) {
    if (lehr_heaviest_field(graph) < graph->heaviest)
        return graph->heaviest;
    double coupling = 0;
    for (size_t e = 0; e < graph->first[graph->sites]; e++)
        if (graph->neighbour[e] != graph->sites && fabs(graph->weight[e]) > coupling)
            coupling = fabs(graph->weight[e]);
    return coupling;
}
