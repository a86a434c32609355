/* The problem as the moves see it: symmetric, with candidate lists, and with its nodes numbered so
 * that near points share cache lines. A state is a tour's links, each node's in ascending order. */
#ifndef LEHR_MODELS_TOUR_MAP_H
#define LEHR_MODELS_TOUR_MAP_H

#include "models/tour/links.h"
#include "models/tour/neighbours.h"
#include "models/tour/problem.h"

typedef struct lehr_map {
    const lehr_tour_problem *problem;
    lehr_setup setup; /* its halt and helpers are for lehr_map_new alone */
    lehr_space space;
    int32_t *city;     /* of each node */
    int32_t *node;     /* at which a tour reaches each city */
    lehr_links *fixed; /* edges that no move may cut, or NULL */
    /* The city before each in the assignment problem's solution, if that is nearly a tour. */
    int32_t *assigned;
    lehr_candidates *near;
    double spacing;         /* a typical difference in length between a node's candidates */
    lehr_links *first_tour; /* by greedy matching */
    double first_length;
    double bound;  /* no tour is shorter */
    int32_t parts; /* in which its tours are improved side by side, or 0 */
    bool breeding; /* the chains are a population, which needs varied tours */
} lehr_map;

lehr_map *lehr_map_new(const lehr_tour_problem *problem, const lehr_setup *setup);
void lehr_map_free(void *context);

static inline bool lehr_seeks_cycle(const lehr_map *map) {
    return map->space.norm == LEHR_NORM_GRAPH;
}

/* Each chain of a population crosses once in this many steps, and spends the rest on large steps.
 * The shortest anneal then has some 100 generations. */
static inline double lehr_generation_steps(const lehr_map *map) {
    const double nodes_a_step = 12, least = 16;
    return map->space.size / nodes_a_step + least;
}

static inline bool lehr_fixed(const lehr_map *map, int32_t a, int32_t b) {
    return map->fixed && lehr_linked(map->fixed[a], b);
}

/* For a matrix, sets the potentials, the bound and `assigned`. False if out of memory. */
bool lehr_find_potentials(lehr_map *map);

double lehr_tour_length(const lehr_map *map, const lehr_links *tour);

/* Members of the model. */
lehr_status lehr_tour_encode(const void *context, const double *solution, size_t length,
                             void *state, lehr_error *error);
void lehr_tour_decode(const void *context, const void *state, double *solution);
lehr_status lehr_tour_evaluate(const void *context, const void *state, lehr_score *score,
                               lehr_error *error);
void lehr_tour_report(const void *context, const void *best, lehr_fields *fields);
void lehr_tour_archive_state(const void *context, void *state, lehr_archive *archive);
void *lehr_tour_prepare(const lehr_problem *problem, const lehr_setup *setup, lehr_traits *traits,
                        lehr_error *error);

#endif
