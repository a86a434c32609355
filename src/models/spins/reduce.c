/* Two rules, applied in passes to sites that are not neighbours:
 *
 *   An edge that outweighs all the site's others is satisfied in some best state, so the site
 *   joins that neighbour. This covers every site of degree 2 or less, and strong fields.
 *
 *   Otherwise a site of degree 3 becomes a triangle among its neighbours (star-triangle), since
 *   -|a + b + c| = -(|a| + |b| + |c|) / 2 - the sum over pairs of sign(ab) (|a| + |b| - |c|) / 2.
 */
#include "models/spins/reduce.h"

#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

/* The site takes the spin that satisfies most of these edges, which under either rule is the
 * heavier side. Sites are numbered as in the problem. */
typedef struct lehr_removal {
    int32_t site, neighbour[3];
    uint8_t count, opposed; /* bit k of `opposed`: edge k wants unlike spins */
} lehr_removal;

enum { FREE, NEEDED, LEAVING };

typedef struct pass {
    const lehr_graph *graph;
    uint8_t *fate;
    int32_t *number; /* in the next core, for sites that stay */
    lehr_term *terms;
    size_t count;
    double offset;
} pass;

/* The edge that outweighs the site's others, or SIZE_MAX. */
static size_t dominant_edge(const lehr_graph *graph, int32_t site) {
    double sum = 0, most = 0;
    size_t heaviest = SIZE_MAX;
    for (size_t e = graph->first[site]; e < graph->first[site + 1]; e++) {
        double size = fabs(graph->weight[e]);
        sum += size;
        heaviest = size > most ? e : heaviest;
        most = size > most ? size : most;
        if (sum > 2 * graph->heaviest)
            return SIZE_MAX;
    }
    return 2 * most >= sum ? heaviest : SIZE_MAX;
}

static int32_t choose_leavers(const lehr_graph *graph, uint8_t *fate) {
    int32_t leaving = 0;
    for (int32_t i = 0; i < graph->sites; i++) {
        if (fate[i] != FREE || (lehr_degree(graph, i) > 3 && dominant_edge(graph, i) == SIZE_MAX))
            continue;
        fate[i] = LEAVING;
        leaving++;
        for (size_t e = graph->first[i]; e < graph->first[i + 1]; e++)
            fate[graph->neighbour[e]] = NEEDED;
    }
    return leaving;
}

static void add_edge(pass *next, int32_t i, int32_t j, double weight) {
    next->terms[next->count++] = (lehr_term){next->number[i], next->number[j], weight};
}

/* Replaces a site by edges among its neighbours, and says how to find its spin again. */
static lehr_removal remove_site(pass *next, int32_t site) {
    const lehr_graph *graph = next->graph;
    const int32_t *neighbour = graph->neighbour + graph->first[site];
    const double *weight = graph->weight + graph->first[site];
    size_t degree = lehr_degree(graph, site), dominant = dominant_edge(graph, site);
    lehr_removal removal = {.site = site};
    if (dominant != SIZE_MAX) {
        size_t d = dominant - graph->first[site];
        bool opposed = graph->scale * weight[d] > 0;
        removal = (lehr_removal){site, {neighbour[d]}, 1, opposed};
        next->offset -= fabs(graph->scale * weight[d]);
        for (size_t k = 0; k < degree; k++)
            if (k != d)
                add_edge(next, neighbour[d], neighbour[k],
                         lehr_negate_if(graph->scale * weight[k], opposed));
    } else if (degree == 3) {
        for (int a = 0; a < 3; a++) {
            int b = (a + 1) % 3, c = (a + 2) % 3;
            double half = fabs(graph->scale) / 2;
            double size = half * (fabs(weight[a]) + fabs(weight[b]) - fabs(weight[c]));
            add_edge(next, neighbour[a], neighbour[b],
                     lehr_negate_if(size, (weight[a] > 0) == (weight[b] > 0)));
            next->offset -= half * fabs(weight[a]);
            removal.neighbour[removal.count++] = neighbour[a];
            removal.opposed |= (graph->scale * weight[a] > 0) << a;
        }
    }
    return removal;
}

static int32_t original_of(const lehr_reduction *reduction, int32_t site) {
    return reduction->original ? reduction->original[site] : site;
}

static void list_next_terms(lehr_reduction *reduction, pass *next) {
    const lehr_graph *graph = next->graph;
    for (int32_t i = 0; i < graph->sites; i++) {
        if (next->fate[i] == LEAVING) {
            lehr_removal removal = remove_site(next, i);
            removal.site = original_of(reduction, i);
            for (int k = 0; k < removal.count; k++)
                removal.neighbour[k] = original_of(reduction, removal.neighbour[k]);
            reduction->removals[reduction->removed++] = removal;
            continue;
        }
        for (size_t e = graph->first[i]; e < graph->first[i + 1]; e++) {
            int32_t j = graph->neighbour[e];
            if (j > i && next->fate[j] != LEAVING)
                add_edge(next, i, j, graph->scale * graph->weight[e]);
        }
    }
}

static void free_core(lehr_reduction *reduction) {
    if (reduction->original)
        lehr_graph_free(&reduction->core);
    free(reduction->original);
}

static bool shrink(lehr_reduction *reduction, uint8_t *fate, int32_t leaving) {
    lehr_graph graph = reduction->core;
    int32_t sites = graph.sites - leaving;
    pass next = {&graph, fate, .offset = graph.offset,
                 .number = calloc((size_t)graph.sites + 1, sizeof *next.number),
                 .terms = calloc(graph.first[graph.sites + 1] / 2 + 1, sizeof *next.terms)};
    int32_t *original = calloc((size_t)sites + 1, sizeof *original);
    bool done = next.number && next.terms && original &&
                LEHR_RESERVE(reduction->removals, reduction->capacity,
                             reduction->removed + (size_t)leaving);
    if (done) {
        for (int32_t i = 0, kept = 0; i <= graph.sites; i++)
            if (fate[i] != LEAVING) {
                original[kept] = original_of(reduction, i);
                next.number[i] = kept++;
            }
        list_next_terms(reduction, &next);
        free_core(reduction);
        reduction->original = original;
        done = lehr_graph_build(&reduction->core, LEHR_ISING, sites, next.terms, next.count,
                                next.offset);
    } else {
        free(original);
    }
    free(next.number);
    free(next.terms);
    return done;
}

/* A pass rebuilds the graph, which costs as much as dozens of sweeps. A huge graph gets few sweeps
 * and has no memory to spare, so it must gain more. */
static bool worth_a_pass(const lehr_graph *graph, int32_t leaving) {
    double share = graph->first[graph->sites + 1] > 4000000 ? 0.3 : 0.02;
    return leaving > share * graph->sites;
}

lehr_reduction lehr_reduction_of(const lehr_graph *graph, double sign) {
    lehr_reduction reduction = {.core = *graph, .words = lehr_state_words(graph)};
    reduction.core.offset *= sign;
    reduction.core.scale *= sign;
    return reduction;
}

bool lehr_reduce_graph(lehr_reduction *reduction, lehr_halt halt) {
    for (;;) {
        uint8_t *fate = calloc((size_t)reduction->core.sites + 1, 1);
        if (!fate)
            return false;
        int32_t leaving = choose_leavers(&reduction->core, fate);
        bool finished = !worth_a_pass(&reduction->core, leaving) || lehr_halted(halt);
        bool sound = finished || shrink(reduction, fate, leaving);
        free(fate);
        if (finished || !sound)
            return sound;
    }
}

void lehr_reduction_free(lehr_reduction *reduction) {
    free_core(reduction);
    free(reduction->removals);
}

void lehr_restrict(const lehr_reduction *reduction, const uint64_t *whole, uint64_t *core) {
    memset(core, 0, lehr_state_words(&reduction->core) * sizeof *core);
    for (int32_t i = 0; i < reduction->core.sites; i++)
        lehr_toggle(core, i, lehr_bit(whole, original_of(reduction, i)));
}

void lehr_expand(const lehr_reduction *reduction, const uint64_t *core, uint64_t *whole) {
    memset(whole, 0, reduction->words * sizeof *whole);
    for (int32_t i = 0; i < reduction->core.sites; i++)
        lehr_toggle(whole, original_of(reduction, i), lehr_bit(core, i));
    for (size_t r = reduction->removed; r-- > 0;) {
        const lehr_removal *removal = &reduction->removals[r];
        int votes = 0;
        for (int k = 0; k < removal->count; k++)
            votes += lehr_bit(whole, removal->neighbour[k]) ^ (removal->opposed >> k & 1);
        lehr_toggle(whole, removal->site, 2 * votes > removal->count);
    }
}
