/* States: to and from solutions and checkpoints. */
#include "models/tour/map.h"

#include "support/memory.h"

#include <stdlib.h>

/* A node whose fixed edge the tour lacks, or LEHR_NO_NODE; `other` gets the edge's other end. */
static int32_t find_unfixed(const lehr_map *map, const lehr_links *tour, int32_t *other) {
    for (int32_t a = 0; map->fixed && a < map->space.size; a++)
        for (int side = 0; side < 2; side++) {
            *other = map->fixed[a].to[side];
            if (*other != LEHR_NO_NODE && !lehr_linked(tour[a], *other))
                return a;
        }
    return LEHR_NO_NODE;
}

lehr_status lehr_tour_encode(const void *context, const double *solution, size_t length,
                             void *state, lehr_error *error) {
    const lehr_map *map = context;
    const lehr_tour_problem *problem = map->problem;
    lehr_error own;
    error = error ? error : &own;
    int32_t *cities = lehr_tour_cities(problem, solution, length, error);
    if (!cities)
        return error->status;
    lehr_links *tour = state;
    int32_t size = problem->space.size, split = problem->asymmetric;
    for (int32_t i = 0; i < size; i++) {
        int32_t a = map->node[cities[i]], before = map->node[cities[(i + size - 1) % size]] + split;
        int32_t after = map->node[cities[(i + 1) % size]];
        tour[a] = lehr_sorted_links((lehr_links){{before, split ? a + 1 : after}});
        if (split)
            tour[a + 1] = lehr_sorted_links((lehr_links){{a, after}});
    }
    int32_t begin = cities[0], end = cities[lehr_city_count(problem) - 1];
    free(cities);
    if (problem->open && problem->ends[0] != LEHR_NO_NODE && problem->ends[0] != begin)
        return lehr_fail(error, LEHR_ERROR_INPUT, "the start does not begin at node %d",
                         lehr_city_number(problem, problem->ends[0]));
    if (problem->open && problem->ends[1] != LEHR_NO_NODE && problem->ends[1] != end)
        return lehr_fail(error, LEHR_ERROR_INPUT, "the start does not end at node %d",
                         lehr_city_number(problem, problem->ends[1]));
    int32_t b = 0, a = find_unfixed(map, tour, &b);
    if (a != LEHR_NO_NODE)
        return lehr_fail(
            error, LEHR_ERROR_INPUT, "the start lacks the fixed edge between nodes %d and %d",
            lehr_city_number(problem, map->city[a]), lehr_city_number(problem, map->city[b]));
    return LEHR_OK;
}

/* A walk from the first city, or from a path's hub: forwards if that matters, or else towards the
 * lower neighbour. */
typedef struct walk {
    int32_t from, at;
} walk;

/* Gives the city at which the walk stands, and goes on to the next. */
static int32_t next_city(const lehr_map *map, const lehr_links *tour, walk *way) {
    int32_t city = map->city[way->at];
    for (int half = 0; half <= map->problem->asymmetric; half++)
        *way = (walk){way->at, lehr_onward(tour[way->at], way->from)};
    return city;
}

/* Whether a walk from this node goes on by its second link. */
static bool goes_backwards(const lehr_map *map, int32_t first, lehr_links links) {
    const lehr_tour_problem *problem = map->problem;
    int32_t ahead = map->city[links.to[0]], behind = map->city[links.to[1]];
    if (problem->asymmetric)
        return links.to[0] != first + 1;
    if (problem->open && problem->ends[0] != LEHR_NO_NODE)
        return ahead != problem->ends[0];
    if (problem->open && problem->ends[1] != LEHR_NO_NODE)
        return behind != problem->ends[1];
    return ahead > behind;
}

static walk begin_walk(const lehr_map *map, const lehr_links *tour) {
    const lehr_tour_problem *problem = map->problem;
    int32_t first = map->node[problem->open ? lehr_city_count(problem) : 0];
    walk way = {tour[first].to[!goes_backwards(map, first, tour[first])], first};
    if (problem->open)
        next_city(map, tour, &way);
    return way;
}

void lehr_tour_decode(const void *context, const void *state, double *solution) {
    const lehr_map *map = context;
    walk way = begin_walk(map, state);
    for (int32_t i = 0; i < lehr_city_count(map->problem); i++)
        solution[i] = lehr_city_number(map->problem, next_city(map, state, &way));
}

static void report_route(const lehr_map *map, const lehr_links *best, lehr_fields *fields) {
    const lehr_space *space = &map->problem->space;
    size_t size = lehr_city_count(map->problem),
           width = space->norm == LEHR_NORM_SPHERE ? 2 : space->dimensions;
    double *route = lehr_add_list(fields, "route", LEHR_REAL, NULL, size * width, width);
    walk way = begin_walk(map, best);
    for (size_t i = 0; route && i < size; i++)
        lehr_locate(space, next_city(map, best, &way), route + i * width);
}

static void report_names(const lehr_map *map, const lehr_links *best, lehr_fields *fields) {
    const lehr_field *names = &map->problem->names.items[0];
    const char **route = lehr_alloc(names->count, sizeof *route);
    if (!route) {
        fields->failed = true;
        return;
    }
    walk way = begin_walk(map, best);
    for (size_t i = 0; i < names->count; i++)
        route[i] = names->texts[next_city(map, best, &way)];
    lehr_add_texts(fields, "names", route, names->count);
    free(route);
}

void lehr_tour_report(const void *context, const void *best, lehr_fields *fields) {
    enum { MOST_DRAWN = 200000 };
    const lehr_map *map = context;
    if (map->problem->names.count > 0)
        report_names(map, best, fields);
    if (map->space.points && map->space.size <= MOST_DRAWN)
        report_route(map, best, fields);
}

/* In the solution's own order, so that the sum is lehr_evaluate's to the last bit. */
double lehr_tour_length(const lehr_map *map, const lehr_links *tour) {
    bool tabulated = map->space.norm == LEHR_NORM_SPLIT || map->space.matrix;
    const lehr_space *space = tabulated ? &map->problem->space : &map->space;
    int split = map->problem->asymmetric;
    walk way = begin_walk(map, tour);
    double length = 0;
    for (int32_t i = 0; i < space->size; i++) {
        int32_t from = way.at;
        next_city(map, tour, &way);
        length += lehr_true_distance(space, from >> split, way.at >> split);
    }
    return length;
}

lehr_status lehr_tour_evaluate(const void *context, const void *state, lehr_score *score,
                               lehr_error *error) {
    (void)error;
    const lehr_map *map = context;
    *score = lehr_tour_rate(map->problem, lehr_tour_length(map, state), 0);
    return LEHR_OK;
}

static bool is_tour(const lehr_map *map, const lehr_links *tour) {
    int32_t size = map->space.size, other;
    for (int32_t a = 0; a < size; a++)
        for (int side = 0; side < 2; side++) {
            int32_t b = tour[a].to[side];
            if (b < 0 || b >= size || !lehr_linked(tour[b], a) || (size > 1 && b == a) ||
                tour[a].to[0] + (size > 2) > tour[a].to[1] ||
                (map->problem->asymmetric && (a ^ b) % 2 == 0))
                return false;
        }
    int32_t visited = 0;
    walk way = {tour[0].to[0], 0};
    do {
        way = (walk){way.at, lehr_onward(tour[way.at], way.from)};
        visited++;
    } while (way.at != 0);
    return visited == size && find_unfixed(map, tour, &other) == LEHR_NO_NODE;
}

void lehr_tour_archive_state(const void *context, void *state, lehr_archive *archive) {
    const lehr_map *map = context;
    lehr_archive_words(archive, state, 2 * (size_t)map->space.size, sizeof(int32_t));
    if (lehr_loading(archive))
        lehr_archive_require(archive, is_tour(map, state));
}
