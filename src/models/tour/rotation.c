/* The search for a Hamiltonian cycle. A gap is an edge of the tour that the graph lacks. A step
 * cuts one, and rejoins the tour by two or three edges of which only the last can be missing:
 * Posa's rotation, and its 3-opt kin. So gaps wander until they close. */
#include "models/tour/chain.h"

#include "engine/metropolis.h"

static inline int32_t step(lehr_tour_chain *chain, int32_t a, bool backwards) {
    return lehr_pieces_step(&chain->pieces, a, backwards);
}

static inline void flip(lehr_tour_chain *chain, int32_t a, int32_t b, int32_t c, int32_t d) {
    lehr_pieces_flip(&chain->pieces, a, b, c, d);
}

/* Whether a walk from `from` meets node a before node b. */
static bool meets_first(lehr_tour_chain *chain, int32_t from, int32_t a, int32_t b,
                        bool backwards) {
    int32_t origin = lehr_pieces_rank(&chain->pieces, from), way = backwards ? -1 : 1;
    int32_t to_a = way * (lehr_pieces_rank(&chain->pieces, a) - origin);
    int32_t to_b = way * (lehr_pieces_rank(&chain->pieces, b) - origin);
    /* A negative distance wraps round, past all the others. */
    return (uint32_t)to_a < (uint32_t)to_b;
}

/* A random neighbour in the graph that is not one in the tour, or LEHR_NO_NODE. */
static int32_t pick_chord(lehr_tour_chain *chain, int32_t a) {
    const lehr_space *graph = &chain->map->space;
    const int32_t *list = graph->adjacent + graph->first[a];
    uint32_t degree = (uint32_t)(graph->first[a + 1] - graph->first[a]);
    uint32_t at = lehr_random_below(&chain->random, degree);
    for (uint32_t tried = 0; tried < degree; tried++, at = at + 1 == degree ? 0 : at + 1)
        if (!lehr_linked(chain->ring.nodes[a].links, list[at]))
            return list[at];
    return LEHR_NO_NODE;
}

/* Finds the next gap in the queue, which holds the ends of all gaps; or now and then any edge. */
static void pick_edge(lehr_tour_chain *chain, int32_t *t, uint64_t bits) {
    while (chain->waiting > 0 && bits >> 8 & 3) {
        t[1] = lehr_dequeue(chain);
        for (int side = 0; side < 2; side++) {
            t[0] = step(chain, t[1], side ^ (bits & 1));
            if (lehr_distance(&chain->map->space, t[0], t[1]) > 0) {
                lehr_enqueue(chain, t[1]);
                return;
            }
        }
    }
    t[1] = lehr_random_node(chain);
    t[0] = step(chain, t[1], bits & 1);
}

/* Chooses t3 to t6, as in lehr_three_opt, and says whether they give a tour. */
static bool pick_move(lehr_tour_chain *chain, int32_t *t, uint64_t bits) {
    bool backwards = step(chain, t[1], true) != t[0], beyond = bits >> 1 & 1;
    t[2] = pick_chord(chain, t[1]);
    if (t[2] == LEHR_NO_NODE)
        return false;
    if (beyond) {
        t[3] = step(chain, t[2], backwards);
        t[4] = pick_chord(chain, t[3]);
        if (t[4] != LEHR_NO_NODE && meets_first(chain, t[1], t[4], t[2], backwards)) {
            t[5] = step(chain, t[4], backwards ^ (t[4] != t[1] && bits >> 2 & 1));
            return !lehr_fixed(chain->map, t[2], t[3]) && !lehr_fixed(chain->map, t[4], t[5]);
        }
    }
    t[3] = t[5] = step(chain, t[2], !backwards);
    t[4] = t[0];
    return !lehr_fixed(chain->map, t[2], t[3]);
}

bool lehr_rotation_step(lehr_tour_chain *chain, double temperature) {
    const lehr_space *graph = &chain->map->space;
    uint64_t bits = lehr_random_bits(&chain->random);
    int32_t t[6];
    if (!chain->pieces.loaded)
        lehr_pieces_load(&chain->pieces);
    pick_edge(chain, t, bits);
    if (lehr_fixed(chain->map, t[0], t[1]) || !pick_move(chain, t, bits))
        return false;
    double gap = lehr_distance(graph, t[0], t[5]);
    double delta = gap - lehr_distance(graph, t[0], t[1]) - lehr_distance(graph, t[2], t[3]);
    if (t[4] != t[0])
        delta -= lehr_distance(graph, t[4], t[5]);
    if (!lehr_accept(&chain->random, delta, temperature))
        return false;
    lehr_three_opt_by(step, flip, chain, t);
    chain->length += delta;
    if (gap > 0) {
        lehr_enqueue(chain, t[0]);
        lehr_enqueue(chain, t[5]);
    }
    return true;
}
