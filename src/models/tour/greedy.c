/* The first tour: greedy matching, without a sort. From any path end, following each end's best
 * edge leads to one that no edge beside it beats, which the greedy order would take too. */
#include "models/tour/map.h"

#include "support/memory.h"

#include <stdlib.h>

enum { MOST_PASSES = 40 };

typedef struct matching {
    const lehr_map *map;
    lehr_paths paths;
    double noise;
    uint64_t salt;
    lehr_halt halt;
    int32_t *ends, count;         /* the nodes that ended a path when the pass began */
    int32_t *row;                 /* each one's place among them */
    const lehr_candidates *lists; /* in that order */
    int32_t *trail;
} matching;

/* Between -1/2 and 1/2, and the same from both ends of an edge. */
static double blur(uint64_t salt, int32_t a, int32_t b) {
    uint64_t bits = (salt + (uint64_t)(a + 1) * (uint64_t)(b + 1) + a + b) * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
    return (double)(int64_t)bits * 0x1p-64;
}

/* The weight of a's best edge to the end of another path, or infinity. */
static double best_edge(const matching *match, int32_t a, int32_t *partner) {
    const lehr_candidates *list = &match->lists[match->row[a]];
    double best = INFINITY;
    for (int k = 0; lehr_path_end(match->paths, a) && k < LEHR_CANDIDATES; k++) {
        int32_t b = list->node[k];
        if (!lehr_path_end(match->paths, b) || match->paths.far_end[a] == b)
            continue;
        double spread = match->map->space.points ? list->length[k] : match->map->spacing;
        double weight = list->length[k] + match->noise * spread * blur(match->salt, a, b);
        if (weight < best) {
            best = weight;
            *partner = b;
        }
    }
    return best;
}

static void match_from(matching *match, int32_t start) {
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

static void list_ends(matching *match) {
    int32_t count = 0;
    for (int32_t i = 0; i < match->count; i++)
        if (lehr_path_end(match->paths, match->ends[i])) {
            match->row[match->ends[i]] = count;
            match->ends[count++] = match->ends[i];
        }
    match->count = count;
}

/* The first pass uses the map's candidates, and each later one finds new ones among the ends. */
static bool match_ends(matching *match) {
    const lehr_map *map = match->map;
    lehr_candidates *lists = NULL;
    bool sound = true;
    for (int pass = 0; sound && pass < MOST_PASSES; pass++) {
        for (int32_t i = 0; i < match->count && !lehr_halted(match->halt); i++)
            match_from(match, match->ends[i]);
        list_ends(match);
        if (match->count <= 2 || map->space.adjacent || lehr_halted(match->halt))
            break;
        match->lists = lists = lists ? lists : lehr_alloc(match->count, sizeof *lists);
        sound = lists && lehr_find_candidates(&map->space, match->ends, match->count, false,
                                              match->halt, lists);
    }
    free(lists);
    return sound;
}

/* Strings together whatever paths are left. A split city's path is entered at its even end. */
static void close_tour(matching *match) {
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

bool lehr_greedy_tour(const lehr_map *map, double noise, uint64_t salt, lehr_halt halt,
                      lehr_links *tour) {
    int32_t size = map->space.size, *scratch = lehr_alloc(size, 4 * sizeof *scratch);
    if (!scratch)
        return false;
    matching match = {
        .map = map,
        .paths = {tour, scratch},
        .noise = noise,
        .salt = salt,
        .halt = halt,
        .ends = scratch + size,
        .count = size,
        .row = scratch + 2 * (size_t)size,
        .lists = map->near,
        .trail = scratch + 3 * (size_t)size,
    };
    lehr_paths_clear(match.paths, size);
    for (int32_t a = 0; a < size; a++) {
        match.ends[a] = match.row[a] = a;
        for (int side = 0; map->fixed && side < 2; side++)
            if (map->fixed[a].to[side] > a)
                lehr_paths_join(match.paths, a, map->fixed[a].to[side]);
    }
    bool sound = match_ends(&match);
    close_tour(&match);
    free(scratch);
    return sound;
}
