/* The large step (Martin, Otto and Felten, 1991): a double bridge between nodes a short random walk
 * apart, then a descent from the nodes that it touched, accepted or undone as one move. */
#include "models/tour/chain.h"

#include "engine/metropolis.h"

enum { TRIES = 12, WALK = 24 };

/* An edge of the tour to be cut. */
typedef struct cut {
    int32_t from, to, rank;
} cut;

static int32_t wander(lehr_tour_chain *chain, int32_t a) {
    uint64_t bits = 0;
    for (int step = 0; step < WALK; step++, bits /= LEHR_CANDIDATES) {
        if (step % 16 == 0)
            bits = lehr_random_bits(&chain->random);
        a = chain->map->near[a].node[bits % LEHR_CANDIDATES] ^ chain->map->problem->asymmetric;
    }
    return a;
}

/* Picks four free edges near each other, or failing that anywhere, in the tour's order. */
static bool pick_cuts(lehr_tour_chain *chain, cut cuts[4]) {
    const lehr_ring *ring = &chain->ring;
    /* Sites drift through the nodes' numbers, so each step finds most of its data in the cache. */
    chain->site = (chain->site + 1 + (int32_t)lehr_random_below(&chain->random, 16)) % ring->size;
    int count = 0;
    for (int32_t a = chain->site, tries = 0; count < 4 && tries < 2 * TRIES; tries++) {
        cut edge = {a, lehr_ring_next(ring, a), 0};
        if (lehr_fixed(chain->map, edge.from, edge.to))
            edge = (cut){lehr_ring_step(ring, a, true), a, 0};
        edge.rank = lehr_ring_rank(ring, edge.from);
        bool usable = !lehr_fixed(chain->map, edge.from, edge.to);
        for (int i = 0; i < count; i++)
            usable &= cuts[i].from != edge.from;
        if (usable) {
            int at = count++;
            for (; at > 0 && cuts[at - 1].rank > edge.rank; at--)
                cuts[at] = cuts[at - 1];
            cuts[at] = edge;
        }
        a = tries < TRIES ? wander(chain, a) : lehr_random_node(chain);
    }
    return count == 4;
}

/* Turns the paths A B C D into A D C B, each in its old direction. Returns the change in length. */
static double double_bridge(lehr_tour_chain *chain, const cut cuts[4]) {
    cut a = cuts[0], b = cuts[1], c = cuts[2], d = cuts[3];
    lehr_flip(chain, a.from, a.to, d.from, d.to);
    lehr_flip(chain, a.from, d.from, c.to, c.from);
    lehr_flip(chain, d.from, c.from, b.to, b.from);
    lehr_flip(chain, c.from, b.from, a.to, d.to);
    const lehr_space *space = &chain->map->space;
    double delta = 0;
    for (int i = 0; i < 4; i++) {
        delta += lehr_distance(space, cuts[i].from, cuts[(i + 2) % 4].to) -
                 lehr_distance(space, cuts[i].from, cuts[i].to);
        lehr_enqueue(chain, cuts[i].from);
        lehr_enqueue(chain, cuts[i].to);
    }
    return delta;
}

/* Finding the long edges takes a pass over the tour, so the larger it is the rarer that kick. */
static bool kick(lehr_tour_chain *chain, double *delta) {
    if (lehr_random_uniform(&chain->random) < fmin(0.2, 600.0 / chain->ring.size) &&
        lehr_swap_long_edges(chain, delta))
        return true;
    cut cuts[4];
    if (!pick_cuts(chain, cuts))
        return false;
    *delta = double_bridge(chain, cuts);
    return true;
}

double lehr_descend_from_queue(lehr_tour_chain *chain, double delta) {
    for (bool searching = true; chain->waiting > 0;) {
        int32_t a = lehr_dequeue(chain);
        if (!searching || chain->flips + LEHR_DESCENT_FLIPS > LEHR_JOURNAL)
            continue;
        double gain = lehr_improve_from(chain, a);
        delta -= gain;
        /* Back at the old length, the descent has most likely just undone the kick. */
        searching = gain == 0 || fabs(delta) > 1e-9 * chain->map->spacing;
    }
    return delta;
}

bool lehr_large_step(lehr_tour_chain *chain, double temperature) {
    double delta;
    chain->flips = 0;
    if (!kick(chain, &delta))
        return false;
    delta = lehr_descend_from_queue(chain, delta);
    if (!lehr_accept(&chain->random, delta, temperature)) {
        lehr_undo_flips(chain, 0);
        return false;
    }
    chain->length += delta;
    return true;
}
