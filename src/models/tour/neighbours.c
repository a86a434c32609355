#include "models/tour/neighbours.h"

#include "models/tour/tree.h"
#include "support/memory.h"

#include <stdlib.h>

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

static bool search_points(const lehr_space *space, const int32_t *nodes, int32_t count,
                          bool surround, lehr_halt halt, lehr_candidates *lists) {
    lehr_tree tree;
    bool built = lehr_tree_build(&tree, space, nodes, count, halt);
    for (int32_t own = 0; built && own < count && !lehr_halted(halt); own++) {
        lehr_candidates near;
        lehr_tree_nearest(&tree, own, &near);
        if (surround && count > LEHR_CANDIDATES)
            surround_point(space, &tree, own, near.node);
        int32_t index = tree.points[own].index;
        for (int k = 0; k < LEHR_CANDIDATES && near.node[k] >= 0; k++) {
            int32_t node = nodes[tree.points[near.node[k]].index];
            lehr_candidates_offer(&lists[index], node, lehr_distance(space, nodes[index], node));
        }
    }
    lehr_tree_free(&tree);
    return built;
}

typedef struct entry {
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
static bool search_matrix(const lehr_space *space, const int32_t *nodes, int32_t count,
                          bool surround, lehr_halt halt, lehr_candidates *lists) {
    entry *row = lehr_alloc(count, sizeof *row);
    for (int32_t i = 0; row && i < count && !lehr_halted(halt); i++) {
        int32_t length = 0;
        for (int32_t step = 1; step < count; step++) {
            int32_t a = nodes[i], b = nodes[i + step - (i + step < count ? 0 : count)];
            if (space->norm == LEHR_NORM_SPLIT && (a / 2 == b / 2 || a % 2 == b % 2))
                continue;
            row[length] = (entry){b, lehr_distance(space, a, b)};
            lehr_candidates_offer(&lists[i], b, row[length++].length);
        }
        if (surround && length > LEHR_CANDIDATES)
            surround_row(space, row, length, &lists[i]);
    }
    free(row);
    return row != NULL;
}

/* Neighbours of low degree have the fewest other ways into a cycle. */
static void search_graph(const lehr_space *space, const int32_t *nodes, int32_t count,
                         lehr_candidates *lists) {
    for (int32_t i = 0; i < count; i++) {
        for (size_t at = space->first[nodes[i]]; at < space->first[nodes[i] + 1]; at++) {
            int32_t b = space->adjacent[at];
            lehr_candidates_offer(&lists[i], b, (double)(space->first[b + 1] - space->first[b]));
        }
        for (int k = 0; k < LEHR_CANDIDATES && lists[i].node[k] != nodes[i]; k++)
            lists[i].length[k] = 0;
    }
}

bool lehr_find_candidates(const lehr_space *space, const int32_t *nodes, int32_t count,
                          bool surround, lehr_halt halt, lehr_candidates *lists) {
    for (int32_t i = 0; i < count; i++)
        lehr_candidates_clear(&lists[i], nodes[i]);
    if (space->dimensions > 0)
        return search_points(space, nodes, count, surround, halt, lists);
    if (space->matrix)
        return search_matrix(space, nodes, count, surround, halt, lists);
    search_graph(space, nodes, count, lists);
    return true;
}
