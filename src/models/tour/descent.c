/* Lin and Kernighan's search, with Helsgaun's sequential 3-opt move as its step. The nodes have
 * their usual names: edges t1t2, t3t4 and t5t6 are cut, and t2t3, t4t5 and t6t1 joined. */
#include "models/tour/chain.h"

/* A gain must exceed this share of the sums behind it, or rounding could make the search cycle. */
static const double ROUNDING = 1e-14;

typedef struct search {
    lehr_tour_chain *chain;
    int32_t t[LEHR_DESCENT_DEPTH][6]; /* the moves so far, and the best for the next */
    int depth;
    double gain;    /* cut less joined so far, with t1t2 counted as cut */
    double next;    /* the same after the best next move */
    double largest; /* of the sums so far */
} search;

static inline int32_t ring_step(lehr_tour_chain *chain, int32_t a, bool backwards) {
    return lehr_ring_step(&chain->ring, a, backwards);
}

void lehr_three_opt(lehr_tour_chain *chain, const int32_t t[6]) {
    lehr_three_opt_by(ring_step, lehr_flip, chain, t);
}

static inline bool same_edge(int32_t a, int32_t b, int32_t c, int32_t d) {
    return ((a == c) & (b == d)) | ((a == d) & (b == c));
}

static bool joined_before(const search *s, int32_t a, int32_t b) {
    bool found = false;
    for (int i = 0; i < s->depth; i++) {
        found |= same_edge(a, b, s->t[i][1], s->t[i][2]);
        found |= same_edge(a, b, s->t[i][3], s->t[i][4]);
    }
    return found;
}

static inline void note_move(search *s, int32_t t3, int32_t t4, int32_t t5, int32_t t6) {
    int32_t *t = s->t[s->depth];
    t[2] = t3;
    t[3] = t4;
    t[4] = t5;
    t[5] = t6;
}

/* Whether joining `last` to t1 gives a shorter tour. If so, s->next becomes the gain. */
static inline bool closes(search *s, double gain, int32_t last) {
    if (gain <= s->chain->map->near[last].length[0])
        return false;
    double closed = gain - lehr_distance(&s->chain->map->space, last, s->t[0][0]);
    if (closed <= 0 || closed <= ROUNDING * (s->largest + fabs(gain)))
        return false;
    s->next = closed;
    return true;
}

/* Weighs a complete move, whose gain is `gain` before t5t6 is cut. True if it shortens the tour. */
static inline bool weigh(search *s, double gain, int32_t t3, int32_t t4, int32_t t5, int32_t t6) {
    const lehr_map *map = s->chain->map;
    if (lehr_fixed(map, t5, t6))
        return false;
    gain += lehr_distance(&map->space, t5, t6);
    bool shorter = closes(s, gain, t6);
    if (!shorter) {
        if (gain <= s->next || gain <= map->near[t6].length[0] || joined_before(s, t5, t6))
            return false;
        s->next = gain;
    }
    note_move(s, t3, t4, t5, t6);
    return shorter;
}

/* Tries every t5 and t6. If t4 lies beyond t3, the path from t2 to t3 has closed into a loop, which
 * the third cut must open. */
static inline bool third_cut(search *s, double gain, int32_t t3, int32_t t4, bool beyond,
                             bool backwards) {
    const lehr_ring *ring = &s->chain->ring;
    const lehr_candidates *near = &s->chain->map->near[t4];
    int32_t t1 = s->t[0][0], t2 = s->t[s->depth][1], from = lehr_ring_rank(ring, t2);
    int32_t reach = lehr_ring_span(ring, from, t3, backwards);
    for (int k = 0; k < LEHR_CANDIDATES && near->length[k] < gain; k++) {
        int32_t t5 = near->node[k];
        if (t5 == t1 || lehr_linked(ring->nodes[t4].links, t5))
            continue;
        double left = gain - near->length[k];
        bool inside = lehr_ring_span(ring, from, t5, backwards) < reach;
        if (beyond && !inside)
            continue;
        int32_t t6 = lehr_ring_step(ring, t5, backwards ^ !inside);
        if (weigh(s, left, t3, t4, t5, t6) ||
            (beyond && t5 != t2 &&
             weigh(s, left, t3, t4, t5, lehr_onward(ring->nodes[t5].links, t6))))
            return true;
    }
    return false;
}

/* Finds the first move that shortens the tour and returns true, or else the most promising. */
static bool find_move(search *s) {
    const lehr_map *map = s->chain->map;
    const lehr_ring *ring = &s->chain->ring;
    int32_t t1 = s->t[0][0], t2 = s->t[s->depth][1];
    bool backwards = lehr_ring_next(ring, t1) != t2;
    const lehr_candidates *near = &map->near[t2];
    s->next = -INFINITY;
    for (int k = 0; k < LEHR_CANDIDATES && near->length[k] < s->gain; k++) {
        int32_t t3 = near->node[k];
        if (lehr_linked(ring->nodes[t2].links, t3))
            continue;
        for (int beyond = 0; beyond < 2; beyond++) {
            int32_t t4 = lehr_ring_step(ring, t3, backwards ^ !beyond);
            if (lehr_fixed(map, t3, t4) || joined_before(s, t3, t4))
                continue;
            double gain = s->gain - near->length[k] + lehr_distance(&map->space, t3, t4);
            s->largest = gain > s->largest ? gain : s->largest;
            if (!beyond && closes(s, gain, t4)) {
                note_move(s, t3, t4, s->t[0][0], t4); /* the second flip does nothing */
                return true;
            }
            if (third_cut(s, gain, t3, t4, beyond, backwards))
                return true;
        }
    }
    return false;
}

static double search_from(lehr_tour_chain *chain, int32_t t1, int32_t t2) {
    search s;
    s.chain = chain;
    s.gain = lehr_distance(&chain->map->space, t1, t2);
    s.largest = fabs(s.gain);
    int32_t kept = chain->flips;
    int most = LEHR_DESCENT_DEPTH;
    if (chain->allowance < (uint64_t)most)
        most = (int)chain->allowance;
    if (most == 0)
        return 0;
    for (s.depth = 0;; s.depth++) {
        int32_t *t = s.t[s.depth];
        t[0] = t[2] = t[4] = t1;
        t[1] = t[3] = t[5] = t2;
        chain->allowance--;
        if (find_move(&s))
            break;
        if (s.next == -INFINITY || s.depth + 1 == most) {
            lehr_undo_flips(chain, kept);
            return 0;
        }
        lehr_three_opt(chain, t);
        s.gain = s.next;
        t2 = t[5];
    }
    lehr_three_opt(chain, s.t[s.depth]);
    for (int i = 0; i <= s.depth; i++)
        for (int j = 0; j < 6; j++)
            lehr_enqueue(chain, s.t[i][j]);
    return s.next;
}

double lehr_improve_from(lehr_tour_chain *chain, int32_t a) {
    lehr_links links = lehr_sorted_links(chain->ring.nodes[a].links);
    for (int side = 0; side < 2; side++) {
        int32_t t1 = links.to[side];
        if (lehr_fixed(chain->map, t1, a))
            continue;
        double gain = search_from(chain, t1, a);
        if (gain > 0)
            return gain;
    }
    return 0;
}
