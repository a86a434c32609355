/* Potentials by subgradient ascent (Held and Karp, 1971). A node that has too many edges in the
 * minimum spanning tree is made dearer, and a leaf cheaper, until the tree is nearly a path. Every
 * tour changes in length alike, but the short edges are then those that a short tour needs. */
#include "models/tour/map.h"

#include "support/maths.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

/* A node's potential moves by this share of its own scale for each edge too many, first and last.
 */
static const double FIRST_STRIDE = 0.2, LAST_STRIDE = 0.005;
/* The share of the last direction that the next keeps, which damps the zigzag. */
static const float MOMENTUM = 0.5F;
/* A node's scale is the gap between its candidates, unless that spans a forbidden edge. */
static const double WIDEST_SCALE = 100;
/* Weights are floats in units of the spacing, which huge costs must not overflow. */
static const double HEAVIEST = 1e30;

typedef struct edge {
    int32_t a, b;
    float length;
} edge;

/* An edge between two parts of the growing forest. Keys order the edges by weight, then number. */
typedef struct link {
    int32_t a, b;
    uint64_t key;
} link;

typedef struct vertex {
    float shift; /* of its potential, so far */
    float scale, direction;
    int32_t degree;
} vertex;

typedef struct ascent {
    int32_t size;
    size_t edge_count;
    edge *edges;
    link *links;
    vertex *vertices;
    int32_t *parent, *roots; /* of the forest's parts */
    uint64_t *lightest;      /* the key of each root's best link */
} ascent;

static bool lists(const lehr_candidates *list, int32_t node) {
    bool found = false;
    for (int k = 0; k < LEHR_CANDIDATES; k++)
        found |= list->node[k] == node;
    return found;
}

static void add_edge(ascent *self, const lehr_map *map, int32_t a, int32_t b) {
    double length = fmin(lehr_distance(&map->space, a, b) / map->spacing, HEAVIEST);
    if (lehr_fixed(map, a, b) || length < -HEAVIEST)
        length = -HEAVIEST;
    self->edges[self->edge_count++] = (edge){a, b, (float)length};
}

/* The candidates' edges, and the first tour's, which connect them. */
static void list_edges(ascent *self, const lehr_map *map) {
    for (int32_t a = 0; a < self->size; a++) {
        const lehr_candidates *near = &map->near[a];
        for (int k = 0; k < LEHR_CANDIDATES; k++)
            if (near->node[k] > a || !lists(&map->near[near->node[k]], a))
                add_edge(self, map, a, near->node[k]);
        for (int side = 0; side < 2; side++) {
            int32_t b = map->first_tour[a].to[side];
            if (b > a && !lists(near, b) && !lists(&map->near[b], a))
                add_edge(self, map, a, b);
        }
    }
}

static float weight_of(const ascent *self, edge e) {
    return e.length - self->vertices[e.a].shift - self->vertices[e.b].shift;
}

static uint64_t key_of(float weight, size_t number) {
    uint32_t bits;
    memcpy(&bits, &weight, sizeof bits);
    bits ^= (uint32_t)((int32_t)bits >> 31) | UINT32_C(1) << 31;
    return (uint64_t)bits << 32 | number;
}

static int32_t find_root(int32_t *parent, int32_t a) {
    while (parent[a] != a)
        a = parent[a] = parent[parent[a]];
    return a;
}

/* Joins each part to its nearest. Returns the weight of the new edges, but for fixed ones. */
static double join_parts(ascent *self, int32_t parts) {
    double weight = 0;
    for (int32_t i = 0; i < parts; i++) {
        edge *e = &self->edges[(uint32_t)self->lightest[self->roots[i]]];
        int32_t a = find_root(self->parent, e->a), b = find_root(self->parent, e->b);
        if (a == b)
            continue;
        self->parent[a > b ? a : b] = a > b ? b : a;
        self->vertices[e->a].degree++;
        self->vertices[e->b].degree++;
        weight += e->length > (float)-HEAVIEST ? e->length : 0;
    }
    return weight;
}

static inline void offer_link(uint64_t *lightest, link offered) {
    uint64_t a = lightest[offered.a], b = lightest[offered.b];
    lightest[offered.a] = offered.key < a ? offered.key : a;
    lightest[offered.b] = offered.key < b ? offered.key : b;
}

/* Boruvka's method. Sets the degrees, and returns the tree's length without the shifts. */
static double span(ascent *self) {
    int32_t parts = self->size, *parent = self->parent;
    size_t count = self->edge_count;
    for (int32_t a = 0; a < parts; a++) {
        parent[a] = self->roots[a] = a;
        self->lightest[a] = UINT64_MAX;
        self->vertices[a].degree = 0;
    }
    for (size_t i = 0; i < count; i++) {
        edge e = self->edges[i];
        self->links[i] = (link){e.a, e.b, key_of(weight_of(self, e), i)};
    }
    double length = 0;
    while (parts > 1) {
        for (size_t i = 0; i < count; i++)
            offer_link(self->lightest, self->links[i]);
        length += join_parts(self, parts);
        int32_t left = 0;
        for (int32_t i = 0; i < parts; i++) { /* a parent precedes its children */
            int32_t a = self->roots[i];
            parent[a] = parent[parent[a]];
            self->lightest[a] = UINT64_MAX;
            self->roots[left] = a;
            left += parent[a] == a;
        }
        parts = left;
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            link next = {parent[self->links[i].a], parent[self->links[i].b], self->links[i].key};
            self->links[kept] = next;
            kept += next.a != next.b;
        }
        count = kept;
    }
    return length;
}

/* The bound that the present tree gives, up to a constant. A tree has an edge fewer than a tour,
 * which is made good at the mean shift. */
static double bound_of(ascent *self) {
    double bound = span(self), due = 2 - 2.0 / self->size;
    for (int32_t a = 0; a < self->size; a++)
        bound += self->vertices[a].shift * (due - self->vertices[a].degree);
    return bound;
}

static void shift_potentials(ascent *self, float stride) {
    for (int32_t a = 0; a < self->size; a++) {
        vertex *v = &self->vertices[a];
        v->direction = MOMENTUM * v->direction + (float)(2 - v->degree);
        v->shift += stride * v->scale * v->direction;
    }
}

/* False if it was halted, or if the potentials that it began with were better. */
static bool climb(ascent *self, const lehr_map *map, int trees) {
    list_edges(self, map);
    for (int32_t a = 0; a < self->size; a++) {
        double gap = lehr_candidate_gap(&map->near[a]) / map->spacing;
        self->vertices[a].scale = (float)fmin(gap, WIDEST_SCALE);
    }
    double first = bound_of(self);
    for (int tree = 1; tree < trees; tree++) {
        if (lehr_halted(map->setup.halt))
            return false;
        shift_potentials(self,
                         (float)lehr_geometric(FIRST_STRIDE, LAST_STRIDE, 1.0 * tree / trees));
        span(self);
    }
    return bound_of(self) > first;
}

/* Shifts are multiples of a power of two, so that sums of whole lengths stay exact. */
static void apply_shifts(const ascent *self, lehr_map *map) {
    double grain = ldexp(1, ilogb(fmax(0x1p-12 * map->spacing, 0x1p-48 * fabs(map->first_length))));
    for (int32_t a = 0; a < self->size; a++)
        map->space.potential[a] += grain * round(self->vertices[a].shift * map->spacing / grain);
    for (int32_t a = 0; a < self->size; a++) {
        lehr_candidates old = map->near[a];
        lehr_candidates_clear(&map->near[a], a);
        for (int k = 0; k < LEHR_CANDIDATES && old.node[k] != a; k++)
            lehr_candidates_offer(&map->near[a], old.node[k],
                                  lehr_distance(&map->space, a, old.node[k]));
    }
}

bool lehr_ascend(lehr_map *map, int trees) {
    int32_t size = map->space.size;
    size_t most_edges = (size_t)size * (LEHR_CANDIDATES + 1);
    ascent self = {.size = size,
                   .edges = malloc(most_edges * sizeof *self.edges),
                   .links = malloc(most_edges * sizeof *self.links),
                   .vertices = lehr_alloc(size, sizeof *self.vertices),
                   .parent = lehr_alloc(size, sizeof *self.parent),
                   .roots = lehr_alloc(size, sizeof *self.roots),
                   .lightest = lehr_alloc(size, sizeof *self.lightest)};
    if (!map->space.potential)
        map->space.potential = lehr_alloc(size, sizeof *map->space.potential);
    bool sound = self.edges && self.links && self.vertices && self.parent && self.roots &&
                 self.lightest && map->space.potential;
    if (sound && climb(&self, map, trees))
        apply_shifts(&self, map);
    else if (sound && map->space.matrix && !lehr_halted(map->setup.halt))
        sound = lehr_trust_assignment(map);
    free(self.edges);
    free(self.links);
    free(self.vertices);
    free(self.parent);
    free(self.roots);
    free(self.lightest);
    return sound;
}
