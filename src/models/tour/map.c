#include "models/tour/map.h"

#include "models/tour/greedy.h"
#include "models/tour/tree.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

/* Makes the hub seem farther from every point than any other is, so that the greedy tour leaves it
 * to the last, and searches do not all lead through it. False if out of memory. */
static bool set_hub_apart(lehr_space *space) {
    int32_t hub = space->size - 1;
    space->potential = lehr_alloc(space->size, sizeof *space->potential);
    for (int32_t a = 0; space->potential && a < hub; a++)
        space->potential[hub] = fmin(space->potential[hub], -2 * lehr_true_distance(space, 0, a));
    return space->potential != NULL;
}

/* Numbers the nodes in the order of a k-d tree's leaves, but leaves a hub last. `identity` lists
 * the nodes. */
static bool sort_points(lehr_map *map, const int32_t *identity) {
    lehr_space *space = &map->space;
    size_t width = space->dimensions * sizeof *space->points;
    int32_t cities = lehr_city_count(map->problem);
    lehr_tree tree;
    bool built =
        lehr_tree_build(&tree, space, identity, cities, map->setup.helpers, map->setup.halt);
    space->points = built ? lehr_alloc(space->size, width) : NULL;
    for (int32_t a = 0; space->points && a < space->size; a++) {
        const lehr_tree_point *point = &tree.points[a < cities ? a : 0];
        memcpy(space->points + (size_t)a * space->dimensions, point->at, width);
        map->city[a] = a < cities ? point->index : a;
    }
    lehr_tree_free(&tree);
    return space->points && (!space->has_hub || set_hub_apart(space));
}

/* A path is likeliest to end at the points that are hardest to leave again. */
static void list_likely_ends(lehr_map *map) {
    int32_t hub = map->space.size - 1;
    lehr_candidates *list = &map->near[hub];
    lehr_candidates_clear(list, hub);
    for (int32_t a = 0; a < hub; a++)
        lehr_candidates_offer(list, a, -map->near[a].length[1]);
    for (int k = 0; k < LEHR_CANDIDATES && list->node[k] != hub; k++)
        list->length[k] = lehr_distance(&map->space, hub, list->node[k]);
}

static void fix(lehr_links *fixed, int32_t a, int32_t b) {
    fixed[a].to[fixed[a].to[0] != LEHR_NO_NODE] = b;
    fixed[b].to[fixed[b].to[0] != LEHR_NO_NODE] = a;
}

static bool fix_edges(lehr_map *map) {
    const lehr_tour_problem *problem = map->problem;
    if (!problem->asymmetric && problem->fixed_count == 0)
        return true;
    map->fixed = lehr_alloc(map->space.size, sizeof *map->fixed);
    if (!map->fixed)
        return false;
    for (int32_t a = 0; a < map->space.size; a++)
        map->fixed[a] = (lehr_links){{problem->asymmetric ? a ^ 1 : LEHR_NO_NODE, LEHR_NO_NODE}};
    for (size_t i = 0; i < problem->fixed_count; i++)
        fix(map->fixed, map->node[problem->fixed[2 * i]] + problem->asymmetric,
            map->node[problem->fixed[2 * i + 1]]);
    return true;
}

static int compare_lengths(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* The median gap between a node's first and fifth candidates, which among uniform points is about
 * a tour's mean edge. It ignores a constant added to all lengths, and a few huge ones. */
static double measure_spacing(const lehr_map *map) {
    enum { SAMPLES = 1000 };
    double gaps[SAMPLES];
    size_t count = 0;
    for (int32_t a = 0; a < map->space.size; a += map->space.size / SAMPLES + 1) {
        const double *length = map->near[a].length;
        double gap = 0;
        for (int k = 1; k < LEHR_CANDIDATES && isfinite(length[k]) && (k < 5 || gap == 0); k++)
            gap = length[k] - length[0];
        if (gap > 0)
            gaps[count++] = gap;
    }
    qsort(gaps, count, sizeof *gaps, compare_lengths);
    return count ? gaps[count / 2] : 1;
}

/* Where the assignment is nearly a tour there are no clusters to keep connected. A halt leaves some
 * lists empty. */
static bool find_candidates(lehr_map *map, const int32_t *identity) {
    lehr_neighbour_search search = {.space = &map->space,
                                    .nodes = identity,
                                    .count = map->space.size,
                                    .surround = !map->assigned,
                                    .helpers = map->setup.helpers,
                                    .lists = map->near};
    bool sound = lehr_neighbours_find(&search, map->setup.halt);
    lehr_neighbours_free(&search);
    return sound;
}

static bool survey(lehr_map *map, int32_t *identity) {
    int32_t size = map->space.size;
    for (int32_t a = 0; a < size; a++) {
        identity[a] = a;
        map->city[a] = map->problem->asymmetric ? a / 2 : a;
    }
    if (map->space.points && !sort_points(map, identity))
        return false;
    for (int32_t a = size - 1; a >= 0; a--)
        map->node[map->city[a]] = a;
    if (!fix_edges(map) || (map->space.matrix && size > 1 && !lehr_find_potentials(map)) ||
        !find_candidates(map, identity))
        return false;
    if (map->space.has_hub)
        list_likely_ends(map);
    map->spacing = measure_spacing(map);
    map->first_tour = lehr_alloc(size, sizeof *map->first_tour);
    if (!map->first_tour || !lehr_greedy_tour(map, map->setup.halt, map->first_tour))
        return false;
    map->first_length = lehr_tour_length(map, map->first_tour);
    return true;
}

lehr_map *lehr_map_new(const lehr_tour_problem *problem, const lehr_setup *setup) {
    lehr_map *map = lehr_alloc(1, sizeof *map);
    if (!map)
        return NULL;
    *map = (lehr_map){
        .problem = problem, .setup = *setup, .space = problem->space, .bound = -INFINITY};
    if (problem->asymmetric) {
        map->space.norm = LEHR_NORM_SPLIT;
        map->space.size *= 2;
    }
    map->city = lehr_alloc(map->space.size, sizeof *map->city);
    map->node = lehr_alloc(problem->space.size, sizeof *map->node);
    map->near = lehr_alloc(map->space.size, sizeof *map->near);
    int32_t *identity = lehr_alloc(map->space.size, sizeof *identity);
    bool ready = map->city && map->node && map->near && identity && survey(map, identity);
    free(identity);
    if (ready)
        return map;
    lehr_map_free(map);
    return NULL;
}

void lehr_map_free(void *context) {
    lehr_map *map = context;
    if (map->space.points != map->problem->space.points)
        free(map->space.points);
    free(map->space.potential);
    free(map->city);
    free(map->node);
    free(map->fixed);
    free(map->assigned);
    free(map->near);
    free(map->first_tour);
    free(map);
}
