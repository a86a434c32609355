/* The sites where two states agree, and those where they differ, fall into connected components.
 * Flipping whole components reaches either state, their mirror images and every mixture, and is
 * itself a small spin problem (Houdayer and Martin's renormalisation, 1999). In a planar graph the
 * components nest like a tree, which is solved exactly by peeling leaves; what remains is solved
 * greedily. Weak edges may be left out of the components, though never out of the energy. */
#include "models/spins/merge.h"

#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

/* Component 0 stands for the sites outside the window, and never flips. */
typedef struct component {
    double border;  /* while labelling, the energy shared with the component being explored */
    double gain;    /* the energy of its remaining borders: flipping it saves twice that */
    int32_t seen;   /* the last component that bordered on it */
    int32_t degree; /* borders that remain */
    uint32_t link;  /* the xor of their numbers, which for a leaf is its one border */
    bool differs, flip;
} component;

typedef struct lehr_merger {
    const lehr_graph *graph;
    double weak;
    int32_t *label, *queue;
    component *components;
    lehr_term *borders;
    size_t component_capacity, border_capacity;

    /* The merge under way. */
    const uint64_t *state, *donor;
    double lightest; /* edge that holds a component together */
    int32_t from, sites, count;
    uint32_t border_count;
} lehr_merger;

#define LOPSIDED 0.75

/* An edge from a site into a component that was labelled earlier. */
typedef struct crossing {
    size_t edge;
    int32_t site, component;
} crossing;

/* The labels of sites that are in no component yet. */
enum { AGREEING = -1, DIFFERING = -2 };
enum { CROSSINGS = 256 };

lehr_merger *lehr_merger_new(const lehr_graph *graph, double weak) {
    lehr_merger *merger = calloc(1, sizeof *merger);
    if (!merger)
        return NULL;
    size_t window = graph->sites < LEHR_MERGE_WINDOW ? (size_t)graph->sites + 1 : LEHR_MERGE_WINDOW;
    merger->graph = graph;
    merger->weak = weak;
    merger->label = calloc(window + 1, sizeof *merger->label);
    merger->queue = calloc(window + 1, sizeof *merger->queue);
    if (merger->label && merger->queue)
        return merger;
    lehr_merger_free(merger);
    return NULL;
}

void lehr_merger_free(lehr_merger *merger) {
    if (!merger)
        return;
    free(merger->label);
    free(merger->queue);
    free(merger->components);
    free(merger->borders);
    free(merger);
}

static bool add_component(lehr_merger *merger, bool differing) {
    if (!LEHR_RESERVE(merger->components, merger->component_capacity, (size_t)merger->count + 1))
        return false;
    merger->components[merger->count++] = (component){.differs = differing};
    return true;
}

/* Adds edges that leave the latest component to its borders with earlier ones. */
static bool add_crossings(lehr_merger *merger, const crossing *crossings, int count) {
    const lehr_graph *graph = merger->graph;
    int32_t own = merger->count - 1;
    if (!LEHR_RESERVE(merger->borders, merger->border_capacity,
                      merger->border_count + (size_t)count))
        return false;
    for (const crossing *at = crossings; at < crossings + count; at++) {
        component *earlier = &merger->components[at->component];
        bool unlike = lehr_bit(merger->state, at->site) !=
                      lehr_bit(merger->state, graph->neighbour[at->edge]);
        merger->borders[merger->border_count] = (lehr_term){own, at->component, 0};
        merger->border_count += earlier->seen != own;
        earlier->seen = own;
        earlier->border += lehr_negate_if(graph->weight[at->edge], unlike != (graph->scale < 0));
    }
    return true;
}

/* Labels the component of `seed` breadth first. Sites count from the window's start, and all
 * outside it share the label after its last. The inner loop writes whether or not it keeps, since
 * its branches could not be predicted. */
static inline __attribute__((always_inline)) bool explore(lehr_merger *merger, int32_t seed,
                                                          bool parting) {
    const size_t *first = merger->graph->first;
    const int32_t *neighbour = merger->graph->neighbour;
    int32_t *label = merger->label, *queue = merger->queue;
    int32_t own = merger->count, side = label[seed], from = merger->from, queued = 1;
    uint32_t sites = (uint32_t)merger->sites;
    crossing crossings[CROSSINGS];
    int crossed = 0;
    if (!add_component(merger, side == DIFFERING))
        return false;
    label[seed] = own;
    queue[0] = seed;
    for (int32_t head = 0; head < queued; head++) {
        int32_t i = from + queue[head];
        for (size_t e = first[i], end = first[i + 1]; e < end; e++) {
            uint32_t local = (uint32_t)(neighbour[e] - from);
            local = local < sites ? local : sites;
            int32_t other = label[local], joins = other == side;
            if (parting)
                joins &= fabs(merger->graph->weight[e]) >= merger->lightest;
            label[local] = other + (-joins & (own - side));
            queue[queued] = (int32_t)local;
            queued += joins;
            crossings[crossed] = (crossing){e, i, other};
            crossed += (uint32_t)other < (uint32_t)own;
            if (crossed == CROSSINGS) {
                if (!add_crossings(merger, crossings, crossed))
                    return false;
                crossed = 0;
            }
        }
    }
    return add_crossings(merger, crossings, crossed);
}

static void join(component *end, uint32_t border, double energy, int change) {
    end->degree += change;
    end->link ^= border;
    end->gain += change * energy;
}

/* Where one side is much the larger it is nearly all one component, not worth exploring. */
static void label_sides(lehr_merger *merger) {
    const uint64_t *state = merger->state + merger->from / 64,
                   *donor = merger->donor + merger->from / 64;
    int32_t *label = merger->label, sites = merger->sites, differing = 0;
    for (int32_t i = 0; i < sites; i += 64)
        differing += __builtin_popcountll(state[i / 64] ^ donor[i / 64]);
    int32_t labels[2] = {sites - differing > LOPSIDED * sites ? 0 : AGREEING,
                         differing > LOPSIDED * sites ? 0 : DIFFERING};
    for (int32_t i = 0; i < sites; i += 64) {
        uint64_t unlike = state[i / 64] ^ donor[i / 64];
        for (int32_t k = i; k < i + 64 && k < sites; k++, unlike >>= 1)
            label[k] = labels[unlike & 1];
    }
    label[sites] = 0;
}

static bool find_components(lehr_merger *merger) {
    const int32_t *label = merger->label, sites = merger->sites;
    label_sides(merger);
    if (!add_component(merger, false))
        return false;
    for (int32_t seed = 0; seed < sites; seed++) {
        if (label[seed] >= 0)
            continue;
        uint32_t first = merger->border_count;
        if (!(merger->lightest > 0 ? explore(merger, seed, true) : explore(merger, seed, false)))
            return false;
        for (uint32_t b = first; b < merger->border_count; b++) {
            lehr_term *border = &merger->borders[b];
            border->value = merger->components[border->j].border;
            merger->components[border->j].border = 0;
            join(&merger->components[border->i], b, border->value, 1);
            join(&merger->components[border->j], b, border->value, 1);
        }
    }
    return true;
}

/* Whether to reverse edges of this energy. Ties are taken at random, to keep states varied. */
static bool worth_reversing(double energy, lehr_random *random) {
    return energy != 0 ? energy > 0 : lehr_random_bits(random) >> 63;
}

/* Peels leaves into the queue, and returns how many. Each keeps its last border in `link`. */
static int32_t peel_leaves(lehr_merger *merger) {
    component *components = merger->components;
    int32_t peeled = 0;
    for (int32_t c = 1; c < merger->count; c++)
        for (int32_t leaf = c; leaf > 0 && components[leaf].degree == 1;) {
            const lehr_term *border = &merger->borders[components[leaf].link];
            int32_t parent = border->i ^ border->j ^ leaf;
            components[leaf].degree = 0;
            join(&components[parent], components[leaf].link, border->value, -1);
            merger->queue[peeled++] = leaf;
            leaf = parent;
        }
    return peeled;
}

/* Each component of a side decides in turn. They share borders only along weak edges. */
static void flip_side(lehr_merger *merger, bool side, lehr_random *random) {
    component *components = merger->components;
    const lehr_term *borders = merger->borders;
    uint32_t end = 0;
    for (int32_t c = 1; c < merger->count; c++) {
        component *own = &components[c];
        uint32_t first = end;
        while (end < merger->border_count && borders[end].i == c)
            end++;
        if (own->degree == 0 || own->differs != side)
            continue;
        for (uint32_t b = first; b < end; b++)
            own->gain -= 2 * borders[b].value * components[borders[b].j].flip;
        own->flip = worth_reversing(own->gain, random);
        for (uint32_t b = first; own->flip && b < end; b++)
            components[borders[b].j].gain -= 2 * borders[b].value;
    }
}

bool lehr_merge(lehr_merger *merger, uint64_t *state, const uint64_t *donor, int32_t from,
                lehr_random *random) {
    /* The ghost is merged like any site, so that a donor's mirror image counts too. */
    int32_t ghost = merger->graph->sites;
    merger->state = state;
    merger->donor = donor;
    merger->lightest = merger->weak > 0 ? merger->weak * lehr_random_uniform(random) : 0;
    merger->from = from;
    merger->sites = ghost < LEHR_MERGE_WINDOW          ? ghost + 1
                    : ghost - from < LEHR_MERGE_WINDOW ? ghost - from
                                                       : LEHR_MERGE_WINDOW;
    merger->count = 0;
    merger->border_count = 0;
    if (!find_components(merger))
        return false;

    component *components = merger->components;
    int32_t peeled = peel_leaves(merger);
    flip_side(merger, true, random);
    flip_side(merger, false, random);
    while (peeled-- > 0) {
        int32_t leaf = merger->queue[peeled];
        const lehr_term *border = &merger->borders[components[leaf].link];
        bool parent_flips = components[border->i ^ border->j ^ leaf].flip;
        components[leaf].flip = parent_flips != worth_reversing(border->value, random);
    }
    bool mirror = ghost < LEHR_MERGE_WINDOW && components[merger->label[ghost]].flip;
    for (int32_t i = 0; i < merger->sites; i += 64) {
        uint64_t flips = 0;
        for (int32_t k = merger->sites - i < 64 ? merger->sites - i : 64; k-- > 0;)
            flips = 2 * flips + (components[merger->label[i + k]].flip != mirror);
        state[(from + i) / 64] ^= flips;
    }
    return true;
}
