#include "models/tour/tree.h"

#include "support/memory.h"

#include <stdlib.h>

enum { LEAF = 12 };
/* A box of no more points is left to one thread, with all the boxes in it. */
enum { LARGEST_BRANCH = 16384 };

/* Hoare's selection. Scattered pivots keep sorted and regular inputs linear. */
static void select_median(lehr_tree_point *points, int32_t count, int axis) {
    int32_t low = 0, high = count - 1;
    for (uint32_t scatter = 1; low < high;) {
        scatter = scatter * 1664525 + 1013904223;
        double pivot = points[low + ((uint64_t)scatter * (high - low + 1) >> 32)].at[axis];
        int32_t i = low, j = high;
        while (i <= j) {
            while (points[i].at[axis] < pivot)
                i++;
            while (points[j].at[axis] > pivot)
                j--;
            if (i <= j) {
                lehr_tree_point held = points[i];
                points[i++] = points[j];
                points[j--] = held;
            }
        }
        if (j < count / 2)
            low = i;
        if (i > count / 2)
            high = j;
    }
}

/* Bounds a box and parts its points into halves. False for a leaf, or after a halt. */
static bool halve(lehr_tree *tree, size_t box, int32_t from, int32_t count, lehr_halt halt) {
    lehr_tree_point *points = tree->points + from;
    lehr_box bounds = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (int32_t i = 0; i < count; i++)
        for (int axis = 0; axis < 3; axis++) {
            double at = points[i].at[axis];
            bounds.low[axis] = at < bounds.low[axis] ? at : bounds.low[axis];
            bounds.high[axis] = at > bounds.high[axis] ? at : bounds.high[axis];
        }
    tree->boxes[box] = bounds;
    if (count <= LEAF || lehr_halted(halt))
        return false;
    int widest = 0;
    for (int axis = 1; axis < 3; axis++)
        if (bounds.high[axis] - bounds.low[axis] > bounds.high[widest] - bounds.low[widest])
            widest = axis;
    select_median(points, count, widest);
    return true;
}

static void divide(lehr_tree *tree, size_t box, int32_t from, int32_t count, lehr_halt halt) {
    if (!halve(tree, box, from, count, halt))
        return;
    divide(tree, 2 * box, from, count / 2, halt);
    divide(tree, 2 * box + 1, from + count / 2, count - count / 2, halt);
}

typedef struct span {
    int32_t from, count;
} span;

static span points_of(const lehr_tree *tree, size_t box) {
    if (box == 1)
        return (span){0, tree->count};
    span parent = points_of(tree, box / 2);
    int32_t half = parent.count / 2;
    return box % 2 ? (span){parent.from + half, parent.count - half} : (span){parent.from, half};
}

/* The boxes at one depth, which are numbered from `boxes` on. */
typedef struct tier {
    lehr_tree *tree;
    lehr_halt halt;
    size_t boxes;
    bool last;
} tier;

static void divide_tier(void *argument, size_t first, size_t end) {
    const tier *own = argument;
    for (size_t box = own->boxes + first; box < own->boxes + end; box++) {
        span points = points_of(own->tree, box);
        if (own->last)
            divide(own->tree, box, points.from, points.count, own->halt);
        else
            halve(own->tree, box, points.from, points.count, own->halt);
    }
}

bool lehr_tree_build(lehr_tree *tree, const lehr_space *space, const int32_t *nodes, int32_t count,
                     lehr_helpers helpers, lehr_halt halt) {
    size_t leaves = 1;
    while (leaves * LEAF < (size_t)count)
        leaves *= 2;
    tree->count = count;
    tree->points = lehr_alloc(count, sizeof *tree->points);
    tree->boxes = lehr_alloc(2 * leaves, sizeof *tree->boxes);
    if (!tree->points || !tree->boxes)
        return false;
    for (int32_t i = 0; i < count; i++) {
        tree->points[i].index = i;
        for (int axis = 0; axis < space->dimensions; axis++)
            tree->points[i].at[axis] = space->points[(size_t)nodes[i] * space->dimensions + axis];
    }
    for (tier next = {tree, halt, .boxes = 1}; !next.last; next.boxes *= 2) {
        next.last = (size_t)count / next.boxes <= LARGEST_BRANCH || lehr_halted(halt);
        lehr_share_loop(helpers, next.boxes, 1, divide_tier, &next);
    }
    return true;
}

void lehr_tree_free(lehr_tree *tree) {
    free(tree->points);
    free(tree->boxes);
}

typedef struct query {
    const lehr_tree *tree;
    int32_t own;
    const double *at;
    const lehr_box *region; /* if set, only the nearest point inside it is wanted */
    lehr_candidates *list;
    double reach; /* the squared distance within which points still matter */
} query;

static inline double square_to_box(const query *search, const lehr_box *box) {
    double square = 0;
    for (int axis = 0; axis < 3; axis++) {
        double low = box->low[axis], high = box->high[axis], at = search->at[axis];
        if (search->region) {
            low = low > search->region->low[axis] ? low : search->region->low[axis];
            high = high < search->region->high[axis] ? high : search->region->high[axis];
            if (low > high)
                return INFINITY;
        }
        double above = at > low ? at : low, nearest = above < high ? above : high;
        square += (nearest - at) * (nearest - at);
    }
    return square;
}

static void search_leaf(query *search, int32_t from, int32_t count) {
    for (int32_t i = from; i < from + count; i++) {
        const double *at = search->tree->points[i].at;
        double x = at[0] - search->at[0], y = at[1] - search->at[1], z = at[2] - search->at[2];
        double square = x * x + y * y + z * z;
        if (square >= search->reach || i == search->own ||
            (search->region && !lehr_box_holds(search->region, at)))
            continue;
        lehr_candidates_offer(search->list, i, square);
        search->reach = search->list->length[search->region ? 0 : LEHR_CANDIDATES - 1];
    }
}

/* The half on the point's own side goes first, so coincident points pick those beside them in the
 * tree, and not all the same few. */
static void search_box(query *search, size_t box, int32_t from, int32_t count) {
    if (count <= LEAF) {
        search_leaf(search, from, count);
        return;
    }
    int32_t half = count / 2;
    bool upper = search->own >= from + half;
    const lehr_box *halves = &search->tree->boxes[2 * box];
    double square[2] = {square_to_box(search, &halves[0]), square_to_box(search, &halves[1])};
    if (square[!upper] < square[upper])
        upper = !upper;
    for (int turn = 0; turn < 2; turn++, upper = !upper)
        if (square[upper] < search->reach)
            search_box(search, 2 * box + upper, upper ? from + half : from,
                       upper ? count - half : half);
}

static void search_tree(const lehr_tree *tree, int32_t own, const lehr_box *region,
                        lehr_candidates *list) {
    lehr_candidates_clear(list, -1);
    query search = {tree, own, tree->points[own].at, region, list, INFINITY};
    search_box(&search, 1, 0, tree->count);
}

void lehr_tree_nearest(const lehr_tree *tree, int32_t own, lehr_candidates *list) {
    search_tree(tree, own, NULL, list);
}

int32_t lehr_tree_nearest_in(const lehr_tree *tree, int32_t own, const lehr_box *region) {
    lehr_candidates list;
    search_tree(tree, own, region, &list);
    return list.node[0];
}
