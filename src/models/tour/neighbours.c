#include "models/tour/neighbours.h"

#include "models/tour/tree.h"
#include "support/memory.h"

#include <stdatomic.h>
#include <stdlib.h>

/* A millisecond or two of searching. */
enum { GRAIN_POINTS = 2048, GRAIN_CELLS = 1 << 18, GRAIN_NODES = 1 << 16 };

/* The four quadrants round a point. Each has one of its two borders, and none the point itself. On
 * a sphere they lie across the axis that is nearest to the vertical. */
static void find_quadrants(const lehr_space *space, const double *at, lehr_box quadrants[4]) {
    int vertical = 2;
    for (int axis = 0; space->norm == LEHR_NORM_SPHERE && axis < 2; axis++)
        if (fabs(at[axis]) > fabs(at[vertical]))
            vertical = axis;
    int x = (vertical + 1) % 3, y = (vertical + 2) % 3;
    for (int q = 0; q < 4; q++)
        quadrants[q] =
            (lehr_box){{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}};
    quadrants[0].low[x] = nextafter(at[x], INFINITY);
    quadrants[0].low[y] = at[y];
    quadrants[1].high[x] = at[x];
    quadrants[1].low[y] = nextafter(at[y], INFINITY);
    quadrants[2].high[x] = nextafter(at[x], -INFINITY);
    quadrants[2].high[y] = at[y];
    quadrants[3].low[x] = at[x];
    quadrants[3].high[y] = nextafter(at[y], -INFINITY);
}

/* Gives each quadrant that the list misses its nearest point, in place of the farthest point that
 * is not its own quadrant's nearest. */
static void surround_point(const lehr_space *space, const lehr_tree *tree, int32_t own,
                           int32_t *near) {
    lehr_box quadrants[4];
    find_quadrants(space, tree->points[own].at, quadrants);
    bool needed[LEHR_CANDIDATES] = {false}, covered[4] = {false};
    for (int q = 0; q < 4; q++)
        for (int k = 0; k < LEHR_CANDIDATES && !covered[q]; k++)
            if (lehr_box_holds(&quadrants[q], tree->points[near[k]].at))
                needed[k] = covered[q] = true;
    for (int q = 0, spare = LEHR_CANDIDATES - 1; q < 4; q++) {
        int32_t point = covered[q] ? -1 : lehr_tree_nearest_in(tree, own, &quadrants[q]);
        if (point < 0)
            continue;
        while (needed[spare])
            spare--;
        near[spare--] = point;
    }
}

static void search_point(const lehr_neighbour_search *search, int32_t own) {
    const lehr_tree *tree = search->tree;
    lehr_candidates near;
    lehr_tree_nearest(tree, own, &near);
    if (search->surround && search->count > LEHR_CANDIDATES)
        surround_point(search->space, tree, own, near.node);
    int32_t index = tree->points[own].index;
    for (int k = 0; k < LEHR_CANDIDATES && near.node[k] >= 0; k++) {
        int32_t node = search->nodes[tree->points[near.node[k]].index];
        lehr_candidates_offer(&search->lists[index], node,
                              lehr_distance(search->space, search->nodes[index], node));
    }
}

typedef struct lehr_row_entry {
    int32_t node;
    double length;
} entry;

/* Drops the entries that lie behind `front`: nearer to it than to the row's own node. Returns the
 * nearest that is left. */
static entry look_past(const lehr_space *space, entry front, entry *row, int32_t *count) {
    int32_t from = front.node ^ (space->norm == LEHR_NORM_SPLIT), left = 0;
    entry nearest = {.length = INFINITY};
    for (int32_t i = 0; i < *count; i++) {
        entry next = row[i];
        if (next.length <= front.length || lehr_distance(space, from, next.node) < next.length)
            continue;
        row[left++] = next;
        nearest = next.length < nearest.length ? next : nearest;
    }
    *count = left;
    return nearest;
}

/* A matrix has no quadrants. In their place, the list gets the first few nodes that lie behind no
 * nearer one, as in Toussaint's relative neighbourhood graph. */
static void surround_row(const lehr_space *space, entry *row, int32_t count,
                         lehr_candidates *list) {
    enum { DIRECTIONS = 3 }; /* beside that of the nearest node */
    lehr_candidates nearest = *list;
    entry front = {list->node[0], list->length[0]}, outer[DIRECTIONS];
    int added = 0;
    bool needed[LEHR_CANDIDATES] = {true};
    for (int turn = 0; turn < DIRECTIONS; turn++) {
        front = look_past(space, front, row, &count);
        if (count == 0)
            break;
        int k = 0;
        while (k < LEHR_CANDIDATES && nearest.node[k] != front.node)
            k++;
        if (k < LEHR_CANDIDATES)
            needed[k] = true;
        else
            outer[added++] = front;
    }
    for (int k = LEHR_CANDIDATES - 1; added > 0; k--)
        if (!needed[k]) {
            nearest.node[k] = outer[--added].node;
            nearest.length[k] = outer[added].length;
        }
    lehr_candidates_clear(list, list->node[LEHR_CANDIDATES - 1]);
    for (int k = 0; k < LEHR_CANDIDATES; k++)
        lehr_candidates_offer(list, nearest.node[k], nearest.length[k]);
}

/* Each scan starts just after its own node, so that ties do not all go to the same few. */
static void search_row(const lehr_neighbour_search *search, int32_t i, entry *row) {
    const lehr_space *space = search->space;
    int32_t a = search->nodes[i], count = search->count, length = 0;
    for (int32_t step = 1; step < count; step++) {
        int32_t b = search->nodes[i + step - (i + step < count ? 0 : count)];
        if (space->norm == LEHR_NORM_SPLIT && (a / 2 == b / 2 || a % 2 == b % 2))
            continue;
        row[length] = (entry){b, lehr_distance(space, a, b)};
        lehr_candidates_offer(&search->lists[i], b, row[length++].length);
    }
    if (search->surround && length > LEHR_CANDIDATES)
        surround_row(space, row, length, &search->lists[i]);
}

/* Neighbours of low degree have the fewest other ways into a cycle. */
static void search_edges(const lehr_space *graph, int32_t a, lehr_candidates *list) {
    for (size_t at = graph->first[a]; at < graph->first[a + 1]; at++) {
        int32_t b = graph->adjacent[at];
        lehr_candidates_offer(list, b, (double)(graph->first[b + 1] - graph->first[b]));
    }
    for (int k = 0; k < LEHR_CANDIDATES && list->node[k] != a; k++)
        list->length[k] = 0;
}

/* `row` is scratch for a matrix, and otherwise NULL. */
static void search_node(const lehr_neighbour_search *search, int32_t i, entry *row) {
    if (search->tree)
        search_point(search, i);
    else if (row)
        search_row(search, i, row);
    else
        search_edges(search->space, search->nodes[i], &search->lists[i]);
}

static bool reads_rows(const lehr_neighbour_search *search) {
    return search->space->dimensions == 0 && search->space->matrix;
}

/* Empties the lists, and sorts any points into a tree. */
static bool make_ready(lehr_neighbour_search *search, lehr_halt halt) {
    for (int32_t i = 0; i < search->count; i++)
        lehr_candidates_clear(&search->lists[i], search->nodes[i]);
    if (search->space->dimensions == 0)
        return true;
    search->tree = malloc(sizeof *search->tree);
    return search->tree && lehr_tree_build(search->tree, search->space, search->nodes,
                                           search->count, search->helpers, halt);
}

typedef struct shared_search {
    const lehr_neighbour_search *search;
    lehr_halt halt;
    atomic_bool starved;
} shared_search;

static void search_range(void *argument, size_t first, size_t end) {
    shared_search *shared = argument;
    const lehr_neighbour_search *search = shared->search;
    entry *row = NULL;
    if (reads_rows(search) && !(row = lehr_alloc(search->count, sizeof *row))) {
        shared->starved = true;
        return;
    }
    for (size_t i = first; i < end && !lehr_halted(shared->halt); i++)
        search_node(search, (int32_t)i, row);
    free(row);
}

static size_t grain_of(const lehr_neighbour_search *search) {
    if (reads_rows(search))
        return GRAIN_CELLS / (size_t)search->count + 1;
    return search->tree ? GRAIN_POINTS : GRAIN_NODES;
}

bool lehr_neighbours_find(lehr_neighbour_search *search, lehr_halt halt) {
    if (!make_ready(search, halt))
        return false;
    shared_search shared = {search, halt, false};
    lehr_share_loop(search->helpers, search->count, grain_of(search), search_range, &shared);
    search->done = search->count;
    return !shared.starved;
}

bool lehr_neighbours_begin(lehr_neighbour_search *search) {
    static const int never = 0;
    if (reads_rows(search) && !(search->row = lehr_alloc(search->count, sizeof *search->row)))
        return false;
    return make_ready(search, (lehr_halt){&never, &never});
}

bool lehr_neighbours_advance(lehr_neighbour_search *search, lehr_halt halt) {
    while (search->done < search->count) {
        search_node(search, search->done++, search->row);
        if (lehr_halted(halt))
            return false;
    }
    return true;
}

void lehr_neighbours_free(lehr_neighbour_search *search) {
    if (search->tree)
        lehr_tree_free(search->tree);
    free(search->tree);
    free(search->row);
}
