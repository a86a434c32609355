/* A tour problem as the user gave it: a travelling salesman's, or a search for a cycle. */
#ifndef LEHR_MODELS_TOUR_PROBLEM_H
#define LEHR_MODELS_TOUR_PROBLEM_H

#include "engine/model.h"
#include "models/tour/links.h"
#include "models/tour/space.h"

#include <lehr/tour.h>

/* A huge cost that marks forbidden edges, and what the matrix holds in its place. */
typedef struct lehr_marker {
    double cost, stand_in;
} lehr_marker;

enum { LEHR_MOST_MARKERS = 6 };

typedef struct lehr_tour_problem {
    lehr_problem base;
    lehr_space space; /* its nodes are the cities; a matrix has a diagonal of zeros */
    /* An open path is a tour through one more city, the hub, which comes last in the space. Its
     * given ends, or else LEHR_NO_NODE, are fixed to the hub. */
    bool open;
    int32_t ends[2];
    bool asymmetric;
    bool integral;
    lehr_marker markers[LEHR_MOST_MARKERS]; /* from the highest down */
    int marker_count;
    double barrier;   /* the highest marker's cost, or 0 */
    bool impossible;  /* the graph was proved to have no cycle */
    int32_t *numbers; /* the user's for each city, ascending; NULL if they count from 0 */
    int32_t *fixed;   /* two cities for each edge that every tour must use */
    size_t fixed_count;
    lehr_fields names; /* empty, or one field with a text for each city */
} lehr_tour_problem;

extern const lehr_model lehr_tsp_model, lehr_hamilton_model;

/* A problem whose space has only its size. */
lehr_tour_problem *lehr_tour_problem_new(const lehr_model *model, size_t cities, lehr_error *error);
/* Ends a constructor: gives the problem, or frees it if `status` or its fields tell of failure. */
lehr_problem *lehr_tour_problem_finish(lehr_tour_problem *problem, lehr_status status,
                                       lehr_error *error);

/* For readers. As lehr_tsp_matrix, but takes the matrix over, even on failure. */
lehr_problem *lehr_tsp_adopt_matrix(double *distances, size_t cities, lehr_error *error);

/* What the user calls the nodes. */
typedef struct lehr_node_labels {
    int32_t first;            /* the first one's number, unless ... */
    const int32_t *numbers;   /* ... they have these, ascending */
    const char *const *names; /* or NULL */
} lehr_node_labels;

/* Gives the cities a copy of their labels. */
lehr_status lehr_tour_label(lehr_problem *problem, const lehr_node_labels *labels,
                            lehr_error *error);
/* As lehr_hamilton, with labels that its proofs then use. */
lehr_problem *lehr_labelled_hamilton(const int32_t *ends, size_t edges, size_t nodes,
                                     const lehr_node_labels *labels, lehr_error *error);

/* Those that the user gave. */
static inline int32_t lehr_city_count(const lehr_tour_problem *problem) {
    return problem->space.size - problem->open;
}

static inline int32_t lehr_city_number(const lehr_tour_problem *problem, int32_t city) {
    return problem->numbers ? problem->numbers[city] : city;
}

/* The place of `number` in an ascending list, or -1. */
int32_t lehr_find_number(const int32_t *numbers, int32_t count, double number);

/* The city of this number, or -1 with an error. */
int32_t lehr_find_city(const lehr_tour_problem *problem, double number, lehr_error *error);

/* Fixes a path's given ends, and then these edges between the user's numbers. */
lehr_status lehr_fix_edges(lehr_tour_problem *problem, const int32_t *ends, size_t edges,
                           lehr_error *error);

/* Checks that a solution lists every city once, and returns its cities, and then any hub, for the
 * caller to free. */
int32_t *lehr_tour_cities(const lehr_tour_problem *problem, const double *solution, size_t length,
                          lehr_error *error);

/* Replaces the markers in a new matrix by stand-ins; or refuses those that it cannot replace. */
lehr_status lehr_lower_markers(lehr_tour_problem *problem, lehr_error *error);

/* The score of a tour that has this length in the space, and leaves out `unfixed` fixed edges. */
lehr_score lehr_tour_rate(const lehr_tour_problem *problem, double length, int64_t unfixed);

/* Sets the field "impossible" if a simple argument shows that the graph has no cycle. */
lehr_status lehr_seek_obstacle(lehr_tour_problem *problem, lehr_error *error);

/* Members of the model. */
void lehr_tour_destroy(lehr_problem *problem);
void lehr_tour_fingerprint(const lehr_problem *problem, lehr_archive *archive);
lehr_status lehr_tour_score(const lehr_problem *problem, const double *solution, size_t length,
                            lehr_score *score, lehr_error *error);

#endif
