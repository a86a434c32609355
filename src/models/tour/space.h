/* Distances between nodes. */
#ifndef LEHR_MODELS_TOUR_SPACE_H
#define LEHR_MODELS_TOUR_SPACE_H

#include <lehr/core.h>
#include <math.h>

typedef enum lehr_norm {
    LEHR_NORM_PLANE,     /* Euclidean in two dimensions */
    LEHR_NORM_SOLID,     /* and in three */
    LEHR_NORM_ATT,       /* Euclidean over the root of 10 */
    LEHR_NORM_MANHATTAN, /* these two in either */
    LEHR_NORM_MAXIMUM,
    LEHR_NORM_SPHERE, /* arcs between unit vectors */
    LEHR_NORM_MATRIX,
    /* An asymmetric matrix made symmetric (Jonker and Volgenant, 1983): a tour reaches city i at
     * node 2i and leaves it from node 2i + 1. */
    LEHR_NORM_SPLIT,
    LEHR_NORM_GRAPH, /* 0 along an edge, otherwise 1 */
} lehr_norm;

typedef enum lehr_rounding {
    LEHR_ROUND_NONE,
    LEHR_ROUND_NEAREST,
    LEHR_ROUND_UP,
    LEHR_ROUND_ABOVE, /* to the next greater whole number, even from a whole one */
} lehr_rounding;

typedef struct lehr_space {
    lehr_norm norm;
    lehr_rounding rounding;
    int32_t size; /* nodes */
    /* The last point is a hub at no distance from any other, which closes an open path. */
    bool has_hub;
    int dimensions; /* of `points`, or 0 if there are none */
    double *points;
    double radius;
    double *matrix;
    double *potential; /* per node, or NULL: taken off each of its distances */
    /* In a graph, a's neighbours ascend from adjacent[first[a]] to before adjacent[first[a + 1]].
     */
    size_t *first;
    int32_t *adjacent;
} lehr_space;

/* Sets up a space of points, which it owns, for one of lehr_tsp_coordinates' metrics. */
lehr_status lehr_space_of_points(lehr_space *space, const double *coordinates, int32_t size,
                                 size_t dimensions, const char *metric, lehr_error *error);

/* How many coordinates a metric takes: 0 for either 2 or 3, and -1 if there is no such metric. */
int lehr_metric_dimensions(const char *metric);

/* Gives a point's coordinates as the user gave them, but on a sphere in plain degrees. */
void lehr_locate(const lehr_space *space, int32_t a, double *coordinates);

double lehr_rare_distance(const lehr_space *space, int32_t a, int32_t b);

static inline double lehr_round_distance(double distance, lehr_rounding rounding) {
    if (rounding == LEHR_ROUND_NEAREST)
        return (double)(int64_t)(distance + 0.5);
    if (rounding == LEHR_ROUND_NONE)
        return distance;
    int64_t below = (int64_t)distance;
    return (double)(below + ((rounding == LEHR_ROUND_ABOVE) | ((double)below < distance)));
}

/* Without the potentials. */
static inline double lehr_true_distance(const lehr_space *space, int32_t a, int32_t b) {
    if (space->has_hub && (a > b ? a : b) == space->size - 1)
        return 0;
    if (space->norm == LEHR_NORM_PLANE) {
        const double *p = space->points + 2 * (size_t)a, *q = space->points + 2 * (size_t)b;
        double x = p[0] - q[0], y = p[1] - q[1];
        return lehr_round_distance(sqrt(x * x + y * y), space->rounding);
    }
    if (space->norm == LEHR_NORM_SPLIT) {
        size_t from = (uint32_t)(a & 1 ? a : b) / 2, to = (uint32_t)(a & 1 ? b : a) / 2;
        return (a ^ b) & 1 ? space->matrix[from * ((uint32_t)space->size / 2) + to] : INFINITY;
    }
    return lehr_rare_distance(space, a, b);
}

static inline double lehr_distance(const lehr_space *space, int32_t a, int32_t b) {
    double distance = lehr_true_distance(space, a, b);
    return space->potential ? distance - (space->potential[a] + space->potential[b]) : distance;
}

#endif
