#include "models/tour/neighbours.h"

#include "models/tour/tree.h"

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

/* Each scan starts just after its own node, so that ties do not all go to the same few. */
static void search_matrix(const lehr_space *space, const int32_t *nodes, int32_t count,
                          lehr_halt halt, lehr_candidates *lists) {
    for (int32_t i = 0; i < count && !lehr_halted(halt); i++)
        for (int32_t step = 1; step < count; step++) {
            int32_t a = nodes[i], b = nodes[i + step - (i + step < count ? 0 : count)];
            if (space->norm != LEHR_NORM_SPLIT || a / 2 != b / 2)
                lehr_candidates_offer(&lists[i], b, lehr_distance(space, a, b));
        }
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
    if (space->points)
        return search_points(space, nodes, count, surround, halt, lists);
    if (space->matrix)
        search_matrix(space, nodes, count, halt, lists);
    else
        search_graph(space, nodes, count, lists);
    return true;
}
