/* The first tour: greedy matching, without a sort. From any path end, following each end's best
 * edge leads to one that no edge beside it beats, which the greedy order would take too. */
#include "models/tour/greedy.h"

#include "support/memory.h"

#include <stdlib.h>

enum { MOST_PASSES = 40 };

/* A pass over a matrix reads a row for each end. Where all ends want the same few partners they
 * hardly dwindle, so the passes stop at this many readings of the whole matrix. */
static const double MOST_READINGS = 2;

struct lehr_matching {
    const lehr_map *map;
    lehr_paths paths;
    double noise;
    uint64_t salt;
    int32_t *ends, count;         /* the nodes that ended a path when the pass began */
    int32_t *row;                 /* each one's place among them */
    const lehr_candidates *lists; /* in that order */
    int32_t *trail;

    /* Where the work stands. A pass finds candidates among the ends, and then matches them. */
    int pass;
    int32_t matched;
    lehr_neighbour_search search;
    lehr_candidates *own_lists;
    double readings;
    bool resumable; /* or else the first halt ends the work */
};

/* Between -1/2 and 1/2, and the same from both ends of an edge. */
static double blur(uint64_t salt, int32_t a, int32_t b) {
    uint64_t bits = (salt + (uint64_t)(a + 1) * (uint64_t)(b + 1) + a + b) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
    return (double)(int64_t)bits * 0x1p-64;
}

/* The weight of a's best edge to the end of another path, or infinity. */
static double best_edge(const lehr_matching *match, int32_t a, int32_t *partner) {
    const lehr_candidates *list = &match->lists[match->row[a]];
    double best = INFINITY;
    for (int k = 0; lehr_path_end(match->paths, a) && k < LEHR_CANDIDATES; k++) {
        int32_t b = list->node[k];
        if (!lehr_path_end(match->paths, b) || match->paths.far_end[a] == b)
            continue;
        double spread = match->map->space.points ? lehr_true_distance(&match->map->space, a, b)
                                                 : match->map->spacing;
        double weight = list->length[k] + match->noise * spread * blur(match->salt, a, b);
        if (weight < best) {
            best = weight;
            *partner = b;
        }
    }
    return best;
}

static void match_from(lehr_matching *match, int32_t start) {
    match->trail[0] = start;
    for (int32_t depth = 0; depth >= 0;) {
        int32_t a = match->trail[depth], b = a, beyond;
        double weight = best_edge(match, a, &b);
        if (b == a)
            depth--;
        else if (best_edge(match, b, &beyond) < weight && depth + 1 < match->count)
            match->trail[++depth] = b;
        else
            lehr_paths_join(match->paths, a, b);
    }
}

static void list_ends(lehr_matching *match) {
    int32_t count = 0;
    for (int32_t i = 0; i < match->count; i++)
        if (lehr_path_end(match->paths, match->ends[i])) {
            match->row[match->ends[i]] = count;
            match->ends[count++] = match->ends[i];
        }
    match->count = count;
}

/* Strings together whatever paths are left. A split city's path is entered at its even end. */
static void close_tour(lehr_matching *match) {
    int32_t first = LEHR_NO_NODE;
    for (int32_t i = 0; i < match->count; i++) {
        int32_t a = match->ends[i];
        if (!lehr_path_end(match->paths, a) || (match->map->problem->asymmetric && a % 2))
            continue;
        if (first == LEHR_NO_NODE)
            first = a;
        else if (a != match->paths.far_end[first])
            lehr_paths_join(match->paths, match->paths.far_end[first], a);
    }
    if (first != LEHR_NO_NODE)
        lehr_paths_join(match->paths, match->paths.far_end[first], first);
}

/* Joins the assignment's edges, but for a random share as large as the noise, and for any that
 * would close a cycle. */
static void follow_assignment(lehr_matching *match) {
    const lehr_map *map = match->map;
    for (int32_t city = 0; city < map->problem->space.size; city++) {
        int32_t a = 2 * map->assigned[city] + 1, b = 2 * city;
        if (blur(match->salt, a, b) + 0.5 >= match->noise && lehr_path_end(match->paths, a) &&
            lehr_path_end(match->paths, b) && match->paths.far_end[a] != b)
            lehr_paths_join(match->paths, a, b);
    }
}

lehr_matching *lehr_matching_new(const lehr_map *map, double noise, uint64_t salt,
                                 lehr_links *tour) {
    int32_t size = map->space.size, *scratch = lehr_alloc(size, 4 * sizeof *scratch);
    lehr_matching *match = scratch ? malloc(sizeof *match) : NULL;
    if (!match) {
        free(scratch);
        return NULL;
    }
    *match = (lehr_matching){
        .map = map,
        .paths = {tour, scratch},
        .noise = noise,
        .salt = salt,
        .resumable = true,
        .ends = scratch + size,
        .count = size,
        .row = scratch + 2 * (size_t)size,
        .lists = map->near,
        .trail = scratch + 3 * (size_t)size,
    };
    lehr_paths_clear(match->paths, size);
    for (int32_t a = 0; a < size; a++) {
        match->ends[a] = match->row[a] = a;
        for (int side = 0; map->fixed && side < 2; side++)
            if (map->fixed[a].to[side] > a)
                lehr_paths_join(match->paths, a, map->fixed[a].to[side]);
    }
    if (map->assigned)
        follow_assignment(match);
    return match;
}

void lehr_matching_free(lehr_matching *match) {
    if (!match)
        return;
    lehr_neighbours_free(&match->search);
    free(match->paths.far_end);
    free(match->own_lists);
    free(match);
}

static bool worth_another_pass(lehr_matching *match) {
    const lehr_space *space = &match->map->space;
    double share = (double)match->count / space->size;
    if (space->matrix)
        match->readings += share * share;
    return match->count > 2 && !space->adjacent && ++match->pass < MOST_PASSES &&
           match->readings <= MOST_READINGS;
}

/* The first pass uses the map's candidates, and each later one finds new ones among the ends. */
static bool begin_pass(lehr_matching *match, lehr_halt halt) {
    if (!match->own_lists)
        match->own_lists = lehr_alloc(match->count, sizeof *match->own_lists);
    match->lists = match->own_lists;
    match->matched = 0;
    lehr_neighbours_free(&match->search);
    match->search = (lehr_neighbour_search){.space = &match->map->space,
                                            .nodes = match->ends,
                                            .count = match->count,
                                            .lists = match->own_lists};
    if (!match->own_lists)
        return false;
    if (match->resumable)
        return lehr_neighbours_begin(&match->search);
    match->search.helpers = match->map->setup.helpers;
    return lehr_neighbours_find(&match->search, halt);
}

lehr_outcome lehr_matching_advance(lehr_matching *match, lehr_halt halt) {
    for (;;) {
        if (!lehr_neighbours_advance(&match->search, halt))
            return LEHR_HALTED;
        while (match->matched < match->count) {
            match_from(match, match->ends[match->matched++]);
            if (lehr_halted(halt))
                return LEHR_HALTED;
        }
        list_ends(match);
        if (!worth_another_pass(match)) {
            close_tour(match);
            return LEHR_DONE;
        }
        if (!begin_pass(match, halt))
            return LEHR_FAILED;
    }
}

bool lehr_greedy_tour(const lehr_map *map, lehr_halt halt, lehr_links *tour) {
    lehr_matching *match = lehr_matching_new(map, 0, 0, tour);
    if (!match)
        return false;
    match->resumable = false;
    lehr_outcome outcome = lehr_matching_advance(match, halt);
    if (outcome == LEHR_HALTED)
        close_tour(match);
    lehr_matching_free(match);
    return outcome != LEHR_FAILED;
}
