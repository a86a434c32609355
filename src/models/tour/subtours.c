/* Each part of a tour changes as if the others did not, so together they may split it in several.
 */
#include "models/tour/parts.h"

#include "support/memory.h"

#include <stdlib.h>

/* Among this many edges into other subtours, the cheapest way to merge costs next to nothing. */
enum { ENOUGH_BRIDGES = 2000 };

typedef struct subtour {
    int32_t node, size;
    int32_t into; /* the subtour that it has become a piece of, or else itself */
} subtour;

typedef struct merging {
    const lehr_map *map;
    lehr_links *tour;
    int32_t *labels;
    subtour *subtours;
    size_t count, capacity;
} merging;

/* Edges ab and cd are to become ac and bd. */
typedef struct bridge {
    int32_t a, b, c, d;
    double delta;
} bridge;

/* False if out of memory. */
static bool label_subtours(merging *self) {
    int32_t size = self->map->space.size;
    for (int32_t a = 0; a < size; a++)
        self->labels[a] = -1;
    for (int32_t first = 0; first < size; first++) {
        if (self->labels[first] >= 0)
            continue;
        if (!LEHR_RESERVE(self->subtours, self->capacity, self->count + 1))
            return false;
        subtour found = {.node = first, .into = (int32_t)self->count};
        for (int32_t a = first, from = self->tour[a].to[0]; self->labels[a] < 0; found.size++) {
            int32_t next = lehr_onward(self->tour[a], from);
            self->labels[a] = found.into;
            from = a;
            a = next;
        }
        self->subtours[self->count++] = found;
    }
    return true;
}

static int32_t subtour_of(const merging *self, int32_t a) {
    int32_t label = self->labels[a];
    while (self->subtours[label].into != label)
        label = self->subtours[label].into;
    return label;
}

static void weigh_bridges(const merging *self, int32_t a, int32_t c, bridge *best) {
    const lehr_space *space = &self->map->space;
    for (int sides = 0; sides < 4; sides++) {
        int32_t b = self->tour[a].to[sides / 2], d = self->tour[c].to[sides % 2];
        if (lehr_fixed(self->map, a, b) || lehr_fixed(self->map, c, d))
            continue;
        double delta = lehr_distance(space, a, c) + lehr_distance(space, b, d) -
                       lehr_distance(space, a, b) - lehr_distance(space, c, d);
        if (delta < best->delta)
            *best = (bridge){a, b, c, d, delta};
    }
}

static bridge find_bridge(const merging *self, int32_t label) {
    bridge best = {.delta = INFINITY};
    int32_t first = self->subtours[label].node, a = first, from = self->tour[a].to[0], seen = 0;
    do {
        for (int k = 0; k < LEHR_CANDIDATES; k++) {
            int32_t c = self->map->near[a].node[k];
            if (subtour_of(self, c) == label)
                continue;
            weigh_bridges(self, a, c, &best);
            seen++;
        }
        int32_t next = lehr_onward(self->tour[a], from);
        from = a;
        a = next;
    } while (a != first && seen < ENOUGH_BRIDGES);
    return best;
}

static void relink(lehr_links *links, int32_t was, int32_t now) {
    links->to[links->to[1] == was] = now;
}

/* Merges each subtour but the largest into another. */
static bool merge_all(merging *self, double *delta) {
    size_t largest = 0;
    for (size_t i = 1; i < self->count; i++)
        if (self->subtours[i].size > self->subtours[largest].size)
            largest = i;
    for (size_t i = 0; i < self->count; i++) {
        if (i == largest)
            continue;
        bridge best = find_bridge(self, (int32_t)i);
        if (best.delta == INFINITY)
            return false;
        relink(&self->tour[best.a], best.b, best.c);
        relink(&self->tour[best.b], best.a, best.d);
        relink(&self->tour[best.c], best.d, best.a);
        relink(&self->tour[best.d], best.c, best.b);
        self->subtours[i].into = subtour_of(self, best.c);
        *delta += best.delta;
    }
    return true;
}

lehr_outcome lehr_merge_subtours(const lehr_map *map, lehr_links *tour, int32_t *labels,
                                 double *delta) {
    merging self = {.map = map, .tour = tour, .labels = labels};
    lehr_outcome outcome = LEHR_FAILED;
    if (label_subtours(&self))
        outcome = merge_all(&self, delta) ? LEHR_DONE : LEHR_CONVERGED;
    free(self.subtours);
    return outcome;
}
