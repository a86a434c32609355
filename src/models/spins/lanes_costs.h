/* The cost of flipping a site, in all lanes at once: in bytes, in words, and exactly. */
#ifndef LEHR_SPINS_LANES_COSTS_H
#define LEHR_SPINS_LANES_COSTS_H

#include "models/spins/lanes.h"
#include "models/spins/lanes_spins.h"

INLINE words widen(vi8 bytes) {
    return (words){(vi16)((vu16)bytes << 8) >> 8, (vi16)bytes >> 8};
}

/* For masks, whose bytes are all alike. */
INLINE vi8 narrow(vi16 even, vi16 odd) {
    return (vi8)((vu16)even >> 8 | (vu16)odd << 8);
}

/* Bit k is set if lane k of a mask is. */
INLINE uint64_t lane_signs(words mask) {
    return (byte_signs((vi8)mask.even) & UINT64_MAX / 3) |
           (byte_signs((vi8)mask.odd) & UINT64_MAX / 3 * 2);
}

INLINE int lane_of(words values, int lane) {
    return lane % 2 ? values.odd[lane / 2] : values.even[lane / 2];
}

INLINE site_spins *spins_at(int8_t *spins, lehr_lane_edge edge) {
    return (site_spins *)(spins + 8 * (size_t)edge.offset);
}

/* With x = -1 where s = -1, the field is sum(w) - sum(2w & x), and the cost is -s times that. Sums
 * may wrap on the way: the result fits. Two of them hide the latency of an addition. */
INLINE vi8 byte_cost(int8_t *spins, const lehr_lane_edge *site, int32_t degree) {
    vu8 sum = (vu8)repeat(site->weight), own = (vu8)as_bytes(*spins_at(spins, *site));
    vu8 other = {0};
    int32_t e = 1;
    for (; e < degree; e += 2) {
        sum = add_bytes(sum, spins_at(spins, site[e]), (vu8)repeat(site[e].weight));
        other = add_bytes(other, spins_at(spins, site[e + 1]), (vu8)repeat(site[e + 1].weight));
    }
    if (e == degree)
        sum = add_bytes(sum, spins_at(spins, site[e]), (vu8)repeat(site[e].weight));
    sum += other;
    return (vi8)((sum ^ own) - own);
}

INLINE words word_cost(int8_t *spins, const lehr_lane_edge *site, int32_t degree) {
    word_sums sums = {0};
#pragma GCC unroll 2
    for (int32_t e = 1; e <= degree; e++)
        sums = add_words(sums, spins_at(spins, site[e]), (vu16)repeat(site[e].weight));
    words total = total_words(sums), own = widen(as_bytes(*spins_at(spins, *site)));
    vu16 start = (vu16)repeat(site->weight);
    return (words){(vi16)(((start + (vu16)total.even) ^ (vu16)own.even) - (vu16)own.even),
                   (vi16)(((start + (vu16)total.odd) ^ (vu16)own.odd) - (vu16)own.odd)};
}

INLINE words cost_in_words(int8_t *spins, const lehr_lane_edge *site, int32_t degree, bool bytes) {
    return bytes ? widen(byte_cost(spins, site, degree)) : word_cost(spins, site, degree);
}

INLINE site_spins *spins_of(const lehr_bundle *bundle, size_t site) {
    const int32_t *place_of = bundle->layout->place_of;
    return (site_spins *)bundle->spins + (place_of ? (size_t)place_of[site] : site);
}

/* lehr_site_sum in one lane. */
INLINE double lane_site_sum(const lehr_bundle *bundle, int32_t site, int lane) {
    const lehr_graph *graph = bundle->layout->graph;
    double sum = 0;
    for (size_t e = graph->first[site]; e < graph->first[site + 1]; e++)
        sum +=
            lehr_negate_if(graph->weight[e], is_down(spins_of(bundle, graph->neighbour[e]), lane));
    return lehr_negate_if(sum, is_down(spins_of(bundle, site), lane));
}

/* A double for every lane: lane 8 e + k is element e of part k. */
typedef struct doubles {
    vf64 part[8];
} doubles;

/* Adds value * s[i] * s[j] in every lane. */
INLINE void add_term(const lehr_bundle *bundle, lehr_term term, doubles *sums) {
    const vu64 sign = (vu64){0} + (UINT64_C(1) << 63);
    vu64 unlike = (vu64)as_bytes(*spins_of(bundle, term.i) ^ *spins_of(bundle, term.j));
    vu64 weight = (vu64)(term.value - (vf64){0});
#pragma GCC unroll 8
    for (int k = 0; k < 8; k++)
        sums->part[k] += (vf64)(weight ^ (unlike << (56 - 8 * k) & sign));
}

/* Adds some of a site's edges, `times` over. */
INLINE void add_edges(const lehr_bundle *bundle, int32_t site, size_t first, size_t end,
                      double times, doubles *sums) {
    const lehr_graph *graph = bundle->layout->graph;
    for (size_t e = first; e < end; e++)
        add_term(bundle, (lehr_term){site, graph->neighbour[e], times * graph->weight[e]}, sums);
}

/* Adds lehr_site_sum in every lane. */
INLINE void add_site_sums(const lehr_bundle *bundle, int32_t site, doubles *sums) {
    const lehr_graph *graph = bundle->layout->graph;
    add_edges(bundle, site, graph->first[site], graph->first[site + 1], 1, sums);
}

/* The same for the sites from `site` up to `last`, in half the work: an edge counts twice from its
 * later end. Those are listed first, without a branch, which would be mispredicted. */
INLINE void add_later_ends(const lehr_bundle *bundle, int32_t site, int32_t last, doubles *sums) {
    enum { LISTED = 256 };
    const lehr_graph *graph = bundle->layout->graph;
    size_t end = graph->first[last];
    for (size_t e = graph->first[site]; e < end;) {
        lehr_term terms[LISTED];
        int count = 0;
        for (; e < end && count < LISTED; e++) {
            while (e == graph->first[site + 1])
                site++;
            terms[count] = (lehr_term){site, graph->neighbour[e], 2 * graph->weight[e]};
            count += graph->neighbour[e] < site;
        }
        for (int k = 0; k < count; k++)
            add_term(bundle, terms[k], sums);
    }
}

INLINE int32_t site_number(const lehr_bundle *bundle, const lehr_lane_edge *site) {
    int32_t place = (int32_t)(site->offset / (sizeof(site_spins) / 8));
    return bundle->layout->site_at ? bundle->layout->site_at[place] : place;
}

#endif
