/* The order of clusters is decided by the few long edges between them, which candidate lists seldom
 * hold and random kicks seldom meet. So one kind of kick is a cheap 3-opt move among those alone.
 */
#include "models/tour/chain.h"

typedef struct choice {
    lehr_tour_chain *chain;
    const int32_t *tails; /* the nodes from which a long edge leads forwards */
    int32_t count;
    int32_t t[6]; /* as in lehr_three_opt */
} choice;

/* An edge is long if it reaches far past a node's four nearest. */
static int32_t list_long_edges(const lehr_tour_chain *chain, int32_t *tails) {
    const lehr_map *map = chain->map;
    int32_t count = 0;
    for (int32_t a = 0; a < chain->ring.size; a++) {
        int32_t b = lehr_ring_next(&chain->ring, a);
        const double *near = map->near[a].length;
        if (!lehr_fixed(map, a, b) &&
            lehr_distance(&map->space, a, b) - near[0] > 3 * (near[3] - near[0]))
            tails[count++] = a;
    }
    return count;
}

/* Gives long edge i / 2, in the direction i % 2, unless it touches the first `used` nodes of t. */
static bool free_edge(const choice *pick, int32_t i, int used, int32_t *from, int32_t *to) {
    int32_t tail = pick->tails[i / 2], head = lehr_ring_next(&pick->chain->ring, tail);
    *from = i % 2 ? head : tail;
    *to = i % 2 ? tail : head;
    bool apart = true;
    for (int k = 0; k < used; k++)
        apart &= pick->t[k] != tail && pick->t[k] != head;
    return apart;
}

/* The best of a random third of the edges, so that one refusal does not repeat for ever. */
static double second_cut(choice *pick) {
    const lehr_space *space = &pick->chain->map->space;
    double best = INFINITY;
    for (int32_t i = 0, t3, t4; i < 2 * pick->count; i++) {
        if (lehr_random_below(&pick->chain->random, 3) || !free_edge(pick, i, 2, &t3, &t4))
            continue;
        double delta = lehr_distance(space, pick->t[1], t3) - lehr_distance(space, t3, t4);
        if (delta < best) {
            best = delta;
            pick->t[2] = t3;
            pick->t[3] = t4;
        }
    }
    return best;
}

/* The cheapest way to close the tour, with a third cut or without. */
static double third_cut(choice *pick) {
    const lehr_space *space = &pick->chain->map->space;
    const lehr_ring *ring = &pick->chain->ring;
    int32_t *t = pick->t, from = lehr_ring_rank(ring, t[1]);
    bool backwards = lehr_ring_next(ring, t[0]) != t[1];
    bool beyond = lehr_ring_step(ring, t[2], backwards) == t[3];
    int32_t reach = lehr_ring_span(ring, from, t[2], backwards);
    double best = beyond ? INFINITY : lehr_distance(space, t[3], t[0]);
    t[4] = t[0];
    t[5] = t[3];
    for (int32_t i = 0, t5, t6; i < 2 * pick->count; i++) {
        if (!free_edge(pick, i, 4, &t5, &t6))
            continue;
        bool inside = lehr_ring_span(ring, from, t5, backwards) < reach;
        if (beyond ? !inside : t6 != lehr_ring_step(ring, t5, backwards ^ !inside))
            continue;
        double delta = lehr_distance(space, t[3], t5) - lehr_distance(space, t5, t6) +
                       lehr_distance(space, t6, t[0]);
        if (delta < best) {
            best = delta;
            t[4] = t5;
            t[5] = t6;
        }
    }
    return best;
}

bool lehr_swap_long_edges(lehr_tour_chain *chain, double *delta) {
    choice pick = {chain, chain->trail, list_long_edges(chain, chain->trail), {0}};
    if (pick.count < 2)
        return false;
    free_edge(&pick, (int32_t)lehr_random_below(&chain->random, 2 * pick.count), 0, &pick.t[0],
              &pick.t[1]);
    *delta = second_cut(&pick) - lehr_distance(&chain->map->space, pick.t[0], pick.t[1]);
    if (*delta == INFINITY || (*delta += third_cut(&pick)) == INFINITY)
        return false;
    lehr_three_opt(chain, pick.t);
    for (int i = 0; i < 6; i++)
        lehr_enqueue(chain, pick.t[i]);
    return true;
}
