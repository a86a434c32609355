/* The one form that Max-Cut, Ising and QUBO all take:
 *
 *     objective = offset + scale * sum over edges of weight * s[i] * s[j],   s = 1 or -1
 *
 * A field is an edge to the ghost, an extra site numbered `sites` whose spin is always 1. */
#ifndef LEHR_SPINS_GRAPH_H
#define LEHR_SPINS_GRAPH_H

#include <lehr/random.h>
#include <lehr/spins.h>
#include <string.h>

/* A coefficient of variables i and j; with i == j, of that variable alone. */
typedef struct lehr_term {
    int32_t i, j;
    double value;
} lehr_term;

typedef struct lehr_graph {
    int32_t sites;
    size_t *first;      /* site i's edges are first[i] .. first[i + 1] - 1; the ghost's too */
    int32_t *neighbour; /* every edge is listed from both ends, once, and is not zero */
    double *weight;
    double offset, scale;
    double heaviest, total; /* the largest and the sum of the edges' absolute weights */
    bool integral;          /* weights are whole numbers of moderate size with no common factor */
} lehr_graph;

/* Builds the graph of a problem's terms, to which `offset` is added. Ising terms may name the
 * ghost. False if out of memory; free the graph either way. */
bool lehr_graph_build(lehr_graph *graph, lehr_spin_kind kind, int32_t sites, const lehr_term *terms,
                      size_t count, double offset);
void lehr_graph_free(lehr_graph *graph);

static inline size_t lehr_degree(const lehr_graph *graph, int32_t site) {
    return graph->first[site + 1] - graph->first[site];
}

/* The sites whose edges take a millisecond or two to lay out; see lehr_share_loop. */
static inline size_t lehr_site_grain(const lehr_graph *graph) {
    enum { GRAIN_EDGES = 1 << 19 };
    size_t sites = (size_t)graph->sites;
    return GRAIN_EDGES * sites / (graph->first[sites] + sites + 1) + 1;
}

/* The largest absolute weight among the ghost's edges, and among the others. */
double lehr_heaviest_field(const lehr_graph *graph);
double lehr_heaviest_coupling(const lehr_graph *graph);

/* A state has a bit per site, set where the spin is -1. The ghost's bit and all after it are 0. */
static inline size_t lehr_state_words(const lehr_graph *graph) {
    return (size_t)graph->sites / 64 + 1;
}

void lehr_random_state(const lehr_graph *graph, lehr_random *random, uint64_t *state);

static inline bool lehr_bit(const uint64_t *state, int32_t site) {
    return state[(uint32_t)site / 64] >> (uint32_t)site % 64 & 1;
}

static inline void lehr_toggle(uint64_t *state, int32_t site, bool toggle) {
    state[(uint32_t)site / 64] ^= (uint64_t)toggle << (uint32_t)site % 64;
}

/* Without a branch, which random spins would mispredict. */
static inline double lehr_negate_if(double value, bool negate) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits ^= (uint64_t)negate << 63;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

/* Rounds a number below 2^51 without a call. */
static inline double lehr_nearest_whole(double x) {
    return x + 0x1.8p52 - 0x1.8p52;
}

/* The sum of weight * s[i] * s[j] over one site's edges. */
double lehr_site_sum(const lehr_graph *graph, const uint64_t *state, int32_t site);

/* What flipping a site adds to the energy. */
static inline double lehr_flip_cost(const lehr_graph *graph, const uint64_t *state, int32_t site) {
    return -2 * graph->scale * lehr_site_sum(graph, state, site);
}

double lehr_graph_energy(const lehr_graph *graph, const uint64_t *state);

#endif
