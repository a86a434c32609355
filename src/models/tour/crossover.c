/* Edge assembly crossover (Nagata and Kobayashi, 2013). The edges that only one of two tours has
 * fall into cycles that alternate between the tours. Each cycle gives a child, which replaces the
 * chain's tour if it is shorter and lowers the population's free energy: length, less temperature
 * times the entropy of the edges. So variety is given up only as the anneal cools. */
#include "models/tour/child.h"

#include "engine/metropolis.h"

#include <string.h>

/* In chain->marks. The first four bits say which of a node's edges are still to be walked: the
 * chain's to its lower and higher neighbour, then the donor's. */
enum {
    OWN = 3,
    ALL_EDGES = 15,
    ON_TRAIL = 1 << 4 /* at an even place; the next bit, at an odd one */
};

/* An edge's popularity is a running mean over donors, out of 255, which forgets at a rate that
 * spans a small population and still follows a large one quickly. */
enum { ALL_DONORS = 255, REMEMBERED_DONORS = 16, POPULARITY_PER_DONOR = 256 / REMEMBERED_DONORS };

/* Added to every popularity, so that an edge that no donor has shown is as rare as one in twenty,
 * and has a finite logarithm. */
enum { POPULARITY_PRIOR = 13 };

/* Only differences of logarithms are used, so any divisor serves that keeps a share below 1. */
static const double POPULARITY_DIVISOR = 512;

/* A cycle is heated once its edges exceed their nodes' shortest by this share of the spacing. */
static const double LONG_EDGE_EXCESS = 1.0 / 8;

/* Gains below this share of the spacing are rounding. */
static const double ROUNDING = 1e-9;

/* In a population, comparing two tours counts as a step for this many nodes. No child is begun
 * after this many generations' steps, since all the threads wait for the slowest. */
enum { COMPARED_A_STEP = 64 };
static const double LONGEST_CROSSOVER = 1.5;

/* A block begins with a cycle that shortens the tour. It is given up after this many cycles, or
 * once they lengthen it by this many spacings; and it is merged if it has this few subtours. */
enum { BLOCK_CYCLES = 8, BLOCK_SUBTOURS = 3 };
static const double BLOCK_EXCESS = 1;

/* Looking up a node's subtour is quicker than editing it. */
enum { LOOKED_UP_A_STEP = 4 * LEHR_NODES_A_STEP };

typedef enum outcome { TAKEN, TOO_LONG, DISCARDED } outcome;

typedef struct crossing {
    lehr_tour_chain *chain;
    double temperature;
    double least;        /* the smallest gain that is more than rounding */
    int32_t *kept, *end; /* the cycles, each after its size, up to the end of chain->trail */
    int32_t kept_nodes;
    uint64_t spared; /* of the chain's allowance, for later */
} crossing;

/* What it costs in entropy, give or take a constant, for one more chain to use an edge. */
static double crowding(const lehr_tour_chain *chain, int32_t a, int32_t b) {
    const lehr_candidates *near = chain->map->near;
    int from_a = 0, from_b = 0;
    for (int k = 0; k < LEHR_CANDIDATES; k++) {
        from_a |= chain->popularity[a].of[k] & -(near[a].node[k] == b);
        from_b |= chain->popularity[b].of[k] & -(near[b].node[k] == a);
    }
    int popularity = from_a > from_b ? from_a : from_b;
    return -lehr_rough_minus_log((popularity + POPULARITY_PRIOR) / POPULARITY_DIVISOR);
}

/* The weight that is left to a popularity after this many more donors. It falls in a straight line
 * where a running mean's would fall exponentially, which is near enough. */
static int remembered(int donors) {
    return donors < REMEMBERED_DONORS ? ALL_DONORS - donors * POPULARITY_PER_DONOR : 0;
}

/* The last few donors stand for the population. Those since the node's last update all agreed with
 * the chain there, so a crossover need only visit the nodes where its tours differ. */
static void learn_donor(lehr_tour_chain *chain, int32_t a) {
    const int32_t *near = chain->map->near[a].node;
    lehr_links own = chain->ring.nodes[a].links, donor = chain->donor[a];
    lehr_popularity seen = chain->popularity[a];
    int kept = remembered((uint8_t)(chain->donors - seen.as_of) + 1);
    int agreed = ALL_DONORS - POPULARITY_PER_DONOR - kept;
#pragma omp simd
    for (int k = 0; k < LEHR_CANDIDATES; k++)
        seen.of[k] =
            (uint8_t)(seen.of[k] * kept / (ALL_DONORS + 1) + (agreed & -lehr_linked(own, near[k])) +
                      (POPULARITY_PER_DONOR & -lehr_linked(donor, near[k])));
    seen.as_of = chain->donors + 1;
    chain->popularity[a] = seen;
}

/* The change in length from swapping a cycle's edges, of which the first is the chain's. */
static double cycle_delta(const lehr_space *space, const int32_t *cycle, int size) {
    double delta = 0;
    for (int i = 0; i < size; i += 2)
        delta += lehr_distance(space, cycle[i + 1], cycle[i + 2 < size ? i + 2 : 0]) -
                 lehr_distance(space, cycle[i], cycle[i + 1]);
    return delta;
}

/* How much hotter a cycle is for its long edges. At one temperature, sparse regions and the links
 * between clusters would lose their variety in the first few rounds. */
static double cycle_heat(const lehr_map *map, const int32_t *cycle, int size) {
    double excess = 0;
    for (int i = 0; i < size; i += 2)
        excess += 2 * lehr_distance(&map->space, cycle[i], cycle[i + 1]) -
                  map->near[cycle[i]].length[0] - map->near[cycle[i + 1]].length[0];
    return fmax(1, excess / (LONG_EDGE_EXCESS * size * map->spacing));
}

/* The change in length below which the cycle's child is taken. */
static double cycle_limit(const crossing *cross, const int32_t *cycle, int size) {
    double crowd = 0;
    for (int i = 0; cross->temperature > 0 && i < size; i += 2)
        crowd += crowding(cross->chain, cycle[i + 1], cycle[i + 2 < size ? i + 2 : 0]) -
                 crowding(cross->chain, cycle[i], cycle[i + 1]);
    if (crowd <= 0)
        return crowd < 0 ? cross->least : -cross->least;
    return -cross->temperature * cycle_heat(cross->chain->map, cycle, size) * crowd - cross->least;
}

static inline lehr_links own_links(const lehr_tour_chain *chain, int32_t a) {
    return lehr_sorted_links(chain->ring.nodes[a].links);
}

/* Lists the nodes at which the two tours differ, and returns their number. */
static int32_t list_differences(lehr_tour_chain *chain) {
    const lehr_ring_node *nodes = chain->ring.nodes;
    const lehr_links *donor = chain->donor;
    int32_t *differing = chain->differing, count = 0;
    for (int32_t a = 0, size = chain->ring.size; a < size; a++) {
        uint64_t own, other;
        memcpy(&own, &nodes[a].links, sizeof own);
        memcpy(&other, &donor[a], sizeof other);
        differing[count] = a;
        count += (own != other) & ((own << 32 | own >> 32) != other);
    }
    return count;
}

static void mark_difference(lehr_tour_chain *chain, int32_t a) {
    lehr_links own = own_links(chain, a), donor = chain->donor[a];
    int shared = lehr_linked(donor, own.to[0]) + 2 * lehr_linked(donor, own.to[1]) +
                 4 * lehr_linked(own, donor.to[0]) + 8 * lehr_linked(own, donor.to[1]);
    chain->marks[a] = (uint8_t)(ALL_EDGES - shared);
}

/* Walks from node a along an edge of the donor, or of the chain, that is still to be walked. */
static inline int32_t walk_edge(lehr_tour_chain *chain, bool donors, int32_t a, bool coin) {
    int shift = 2 * donors, open = chain->marks[a] >> shift & 3;
    int side = open >> 1 & (coin | !(open & 1));
    int32_t b = (donors ? chain->donor[a] : own_links(chain, a)).to[side];
    chain->marks[a] &= ~(1 << (shift + side));
    side = (donors ? chain->donor[b] : own_links(chain, b)).to[1] == a;
    chain->marks[b] &= ~(1 << (shift + side));
    return b;
}

/* Walks the two tours' edges in turn, and keeps each cycle as the trail closes it. */
static void walk_from(crossing *cross, int32_t start) {
    lehr_tour_chain *chain = cross->chain;
    int32_t *trail = chain->trail;
    uint64_t coins = lehr_random_bits(&chain->random);
    trail[0] = start;
    chain->marks[start] |= ON_TRAIL;
    for (int32_t end = 0; end > 0 || chain->marks[start] & OWN; coins = coins >> 1 | coins << 63) {
        int32_t a = walk_edge(chain, end & 1, trail[end], coins & 1);
        trail[++end] = a;
        if (!(chain->marks[a] & ON_TRAIL << (end & 1))) {
            chain->marks[a] |= ON_TRAIL << (end & 1);
            continue;
        }
        int32_t begin = end - 1;
        for (; trail[begin] != a || (end - begin) & 1; begin--)
            chain->marks[trail[begin]] &= ~(ON_TRAIL << (begin & 1));
        const int32_t *cycle = trail + begin + (begin & 1);
        int32_t size = end - begin;
        if (size <= LEHR_LONGEST_CYCLE) {
            cross->kept -= size + 1;
            memmove(cross->kept + 1, cycle, size * sizeof *cycle);
            cross->kept[0] = size;
            cross->kept_nodes += size;
        }
        end = begin;
    }
    chain->marks[start] &= ~ON_TRAIL;
}

static void find_cycles(crossing *cross) {
    lehr_tour_chain *chain = cross->chain;
    int32_t count = list_differences(chain);
    for (int32_t i = 0; i < count; i++)
        mark_difference(chain, chain->differing[i]);
    for (int32_t i = 0; chain->map->breeding && cross->temperature > 0 && i < count; i++)
        learn_donor(chain, chain->differing[i]);
    chain->donors++;
    int32_t at = (int32_t)lehr_random_below(&chain->random, count);
    for (int32_t left = count; left > 0; left--, at = at + 1 == count ? 0 : at + 1)
        if (chain->marks[chain->differing[at]] & OWN)
            walk_from(cross, chain->differing[at]);
}

/* Descends from a tentative child's bridges, whose edits follow those of its cycle. Returns the
 * change in length of the whole. */
static double mend_child(lehr_child *child, int cycle_size) {
    for (int i = cycle_size; i < child->edit_count; i++)
        lehr_enqueue(child->chain, child->edits[i].node);
    child->chain->flips = 0;
    lehr_adopt_child(child);
    return lehr_descend_from_queue(child->chain, child->delta);
}

/* Merges the child's subtours, and takes it if it is short enough. If not, leaves it as it was. */
static outcome finish_child(const crossing *cross, lehr_child *child, double limit) {
    int edits = child->edit_count;
    double delta = child->delta;
    if (!lehr_merge_child(child, limit)) {
        lehr_undo_edits(child, edits);
        child->delta = delta;
        return TOO_LONG;
    }
    if (!child->tentative) {
        lehr_adopt_child(child);
    } else if ((child->delta = mend_child(child, edits)) >= fmin(limit, -cross->least)) {
        lehr_undo_flips(cross->chain, 0);
        return DISCARDED;
    }
    cross->chain->length += child->delta;
    return TAKEN;
}

/* Takes the child of one cycle, if it is short enough. */
static bool try_cycle(const crossing *cross, lehr_child *child, const int32_t *cycle, int size) {
    child->delta = cycle_delta(&cross->chain->map->space, cycle, size);
    if (child->delta >= cross->least)
        return false;
    double limit = cycle_limit(cross, cycle, size);
    if (child->delta >= limit)
        return false;
    lehr_charge(cross->chain, 1 + size / LEHR_NODES_A_STEP);
    bool taken = lehr_add_cycle(child, cycle, size) && lehr_find_subtours(child) &&
                 finish_child(cross, child, limit) == TAKEN;
    lehr_undo_edits(child, 0);
    return taken;
}

/* The cheapest cycle that the child lacks and that opens its smallest subtour, or NULL. */
static const int32_t *find_opener(const crossing *cross, const lehr_child *child) {
    const int32_t *best = NULL;
    double least = INFINITY;
    lehr_charge(cross->chain, cross->kept_nodes / LOOKED_UP_A_STEP);
    for (const int32_t *at = cross->kept; at < cross->end; at += *at + 1) {
        if (!lehr_linked(cross->chain->ring.nodes[at[1]].links, at[2]) ||
            child->edit_count + *at > LEHR_LONGEST_CYCLE || !lehr_opens_subtour(child, at + 1, *at))
            continue;
        double delta = cycle_delta(&cross->chain->map->space, at + 1, *at);
        if (delta < least) {
            least = delta;
            best = at;
        }
    }
    return best;
}

/* The donor is a tour, so its other cycles can mend the subtours that one of them leaves. A block
 * grows by such cycles, much as in Nagata's block strategy, and is tried when few are left. */
static bool try_block(const crossing *cross, lehr_child *child, const int32_t *first) {
    const lehr_map *map = cross->chain->map;
    double limit = 0;
    child->delta = 0;
    outcome result = TOO_LONG;
    const int32_t *at = first;
    for (int cycles = 1; at && cycles <= BLOCK_CYCLES && result == TOO_LONG; cycles++) {
        child->delta += cycle_delta(&map->space, at + 1, *at);
        double excess = cycles > 1 ? BLOCK_EXCESS * map->spacing : 0;
        if (child->delta >= excess || !lehr_add_cycle(child, at + 1, *at))
            break;
        limit += fmin(cycle_limit(cross, at + 1, *at), -cross->least);
        lehr_charge(cross->chain, 1 + child->edit_count / LEHR_NODES_A_STEP);
        int subtours = lehr_find_subtours(child);
        at = subtours > 1 ? find_opener(cross, child) : NULL;
        if (cycles > 1 && subtours <= BLOCK_SUBTOURS && child->delta < limit)
            result = finish_child(cross, child, limit);
    }
    lehr_undo_edits(child, 0);
    return result == TAKEN;
}

static bool may_go_on(const crossing *cross, const int32_t *at) {
    return at < cross->end && cross->chain->allowance > cross->spared;
}

bool lehr_cross_over(lehr_tour_chain *chain, double temperature) {
    const lehr_map *map = chain->map;
    int32_t *end = chain->trail + lehr_trail_size(map);
    crossing cross = {chain, temperature, ROUNDING * map->spacing, .kept = end, .end = end};
    lehr_settle_ring(chain);
    find_cycles(&cross);
    if (map->breeding) {
        lehr_charge(chain, chain->ring.size / COMPARED_A_STEP);
        uint64_t most = (uint64_t)(LONGEST_CROSSOVER * lehr_generation_steps(map));
        cross.spared = chain->allowance > most ? chain->allowance - most : 0;
    }
    double length = chain->length;
    bool changed = false;
    lehr_child child;
    child.chain = chain;
    child.edit_count = 0;
    for (const int32_t *at = cross.kept; may_go_on(&cross, at); at += *at + 1)
        changed |= try_cycle(&cross, &child, at + 1, *at);
    /* Blocks cost more, so they wait until single cycles gain nothing. */
    if (!map->breeding || chain->length < length - cross.least)
        return changed;
    for (const int32_t *at = cross.kept; may_go_on(&cross, at); at += *at + 1)
        changed |= try_block(&cross, &child, at);
    return changed;
}
