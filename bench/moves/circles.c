/* Pack 50 unequal circles into a round box that is a little too small, with the least sum of
 * squared overlaps. A move shifts one circle, by a length drawn evenly on a logarithmic scale. */
#include "moves.h"

#include <math.h>

enum { CIRCLES = 50 };
static const double DENSITY = 0.88, SHORTEST_SHIFT = 1e-3;
static double radius[CIRCLES], box_radius;

typedef struct point {
    double x, y;
} point;

typedef struct move {
    int circle;
    point centre;
} move;

static double wall_overlap(int circle, point centre) {
    double depth = sqrt(centre.x * centre.x + centre.y * centre.y) + radius[circle] - box_radius;
    return depth > 0 ? depth * depth : 0;
}

/* With the other circles among the first `count`, and with the wall. */
static double overlaps(const point *centres, int count, int circle, point centre) {
    double sum = wall_overlap(circle, centre);
    for (int other = 0; other < count; other++) {
        double dx = centre.x - centres[other].x, dy = centre.y - centres[other].y;
        double squared = dx * dx + dy * dy, reach = radius[circle] + radius[other];
        if (squared < reach * reach && other != circle) {
            double depth = reach - sqrt(squared);
            sum += depth * depth;
        }
    }
    return sum;
}

static point shifted(point from, double reach, lehr_random *random) {
    from.x += reach * (2 * lehr_random_uniform(random) - 1);
    from.y += reach * (2 * lehr_random_uniform(random) - 1);
    return from;
}

static void initialize(void *state, lehr_step *step) {
    point *centres = state;
    for (int circle = 0; circle < CIRCLES; circle++)
        centres[circle] = shifted((point){0, 0}, box_radius, step->random);
}

static double evaluate(const void *state, void *user) {
    (void)user;
    const point *centres = state;
    double sum = 0;
    for (int circle = 0; circle < CIRCLES; circle++)
        sum += overlaps(centres, circle, circle, centres[circle]);
    return sum;
}

static double propose(void *state, lehr_step *step) {
    const point *centres = state;
    move *next = step->scratch;
    int circle = next->circle = below(step->random, CIRCLES);
    double reach = box_radius * pow(SHORTEST_SHIFT, lehr_random_uniform(step->random));
    next->centre = shifted(centres[circle], reach, step->random);
    return overlaps(centres, CIRCLES, circle, next->centre) -
           overlaps(centres, CIRCLES, circle, centres[circle]);
}

static void commit(void *state, lehr_step *step) {
    const move *next = step->scratch;
    ((point *)state)[next->circle] = next->centre;
}

lehr_custom_problem circles(lehr_random *random) {
    double squares = 0;
    for (int circle = 0; circle < CIRCLES; circle++) {
        radius[circle] = 0.5 + lehr_random_uniform(random);
        squares += radius[circle] * radius[circle];
    }
    box_radius = sqrt(squares / DENSITY);
    return (lehr_custom_problem){.state_size = CIRCLES * sizeof(point),
                                 .initialize = initialize,
                                 .evaluate = evaluate,
                                 .propose = propose,
                                 .commit = commit,
                                 .scratch_size = sizeof(move),
                                 .size = CIRCLES,
                                 .thread_safe = true};
}
