/* Plain annealing: one 2-opt or Or-opt move that joins a node to one of its candidates. */
#include "models/tour/chain.h"

#include "engine/metropolis.h"

/* When states are sampled, this share of moves joins to any node, so that each can be reversed. */
static const double FAR_SHARE = 0.125;

static int32_t propose(lehr_tour_chain *chain, int32_t a, uint64_t bits) {
    if (chain->map->setup.sampling && lehr_random_uniform(&chain->random) < FAR_SHARE)
        return lehr_random_node(chain);
    return chain->map->near[a].node[bits % LEHR_CANDIDATES];
}

static double proposal_chance(const lehr_map *map, int32_t a, int32_t b) {
    double chance = FAR_SHARE / map->space.size;
    for (int k = 0; k < LEHR_CANDIDATES; k++)
        chance += map->near[a].node[k] == b ? (1 - FAR_SHARE) / LEHR_CANDIDATES : 0;
    return chance;
}

/* Judges a move that joins node a to `joined` in place of `left`. Its reverse joins a to `left`, so
 * Hastings' correction is the ratio of those two chances. */
static bool judge(lehr_tour_chain *chain, double delta, double temperature, int32_t a, int32_t left,
                  int32_t joined) {
    const lehr_map *map = chain->map;
    double bias = 0;
    if (map->setup.sampling)
        bias = lehr_log(proposal_chance(map, a, joined) / proposal_chance(map, a, left));
    if (!lehr_accept(&chain->random, delta + temperature * bias, temperature))
        return false;
    chain->length += delta;
    return true;
}

static bool two_opt(lehr_tour_chain *chain, int32_t a, int32_t c, bool backwards,
                    double temperature) {
    const lehr_map *map = chain->map;
    const lehr_space *space = &map->space;
    int32_t b = lehr_ring_step(&chain->ring, a, backwards);
    int32_t d = lehr_ring_step(&chain->ring, c, backwards);
    if (c == b || d == a || lehr_fixed(map, a, b) || lehr_fixed(map, c, d))
        return false;
    double delta = lehr_distance(space, a, c) + lehr_distance(space, b, d) -
                   lehr_distance(space, a, b) - lehr_distance(space, c, d);
    if (!judge(chain, delta, temperature, a, b, c))
        return false;
    lehr_ring_flip(&chain->ring, a, b, c, d);
    return true;
}

/* Moves the path of `nodes` nodes from a to between c and its neighbour d, with a next to c. */
static bool or_opt(lehr_tour_chain *chain, int32_t a, int nodes, bool backwards, int32_t c,
                   int32_t d, double temperature) {
    const lehr_map *map = chain->map;
    const lehr_space *space = &map->space;
    int32_t before = lehr_ring_step(&chain->ring, a, !backwards), last = a, after = a;
    for (int i = 0; i < nodes; i++) {
        if (after == c || after == d)
            return false;
        last = after;
        after = lehr_ring_step(&chain->ring, last, backwards);
    }
    if (lehr_fixed(map, before, a) || lehr_fixed(map, last, after) || lehr_fixed(map, c, d))
        return false;
    double delta = lehr_distance(space, a, c) + lehr_distance(space, last, d) +
                   lehr_distance(space, before, after) - lehr_distance(space, before, a) -
                   lehr_distance(space, last, after) - lehr_distance(space, c, d);
    if (!judge(chain, delta, temperature, a, before, c))
        return false;
    bool along = lehr_ring_step(&chain->ring, c, backwards) == d;
    int32_t u = along ? c : d, v = along ? d : c;
    lehr_ring_flip(&chain->ring, before, a, u, v);
    lehr_ring_flip(&chain->ring, before, u, after, last);
    if (along)
        lehr_ring_flip(&chain->ring, u, last, a, v);
    return true;
}

bool lehr_plain_step(lehr_tour_chain *chain, double temperature) {
    uint64_t bits = lehr_random_bits(&chain->random);
    int32_t a = lehr_random_node(chain), c = propose(chain, a, bits >> 8);
    if (c == a)
        return false;
    bool backwards = bits & 1, side = bits >> 1 & 1;
    int cities = (int)(bits >> 2 & 3) + 1;
    if (chain->map->problem->asymmetric) { /* the cuts can only fall between cities */
        backwards = lehr_ring_next(&chain->ring, a) != (a ^ 1);
        int32_t d = lehr_onward(chain->ring.nodes[c].links, c ^ 1);
        return or_opt(chain, a, 2 * cities, backwards, c, d, temperature);
    }
    if (cities == 4 || bits >> 4 & 1)
        return two_opt(chain, a, c, backwards, temperature);
    return or_opt(chain, a, cities, backwards, c, lehr_ring_step(&chain->ring, c, side),
                  temperature);
}
