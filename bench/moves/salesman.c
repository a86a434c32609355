/* The shortest tour of 600 cities that lie in 12 regions of unequal widths. A move reverses a
 * random stretch of the tour (2-opt; Croes, 1958). */
#include "moves.h"

#include <math.h>

enum { CITIES = 600, REGIONS = 12 };
static const double SIDE = 10000, NARROWEST = 300, WIDEST = 3000;
static double x[CITIES], y[CITIES];

typedef struct move {
    int first, last;
} move;

static double distance(int a, int b) {
    double dx = x[a] - x[b], dy = y[a] - y[b];
    return sqrt(dx * dx + dy * dy);
}

static void initialize(void *state, lehr_step *step) {
    random_permutation(step->random, state, CITIES);
}

static double evaluate(const void *state, void *user) {
    (void)user;
    const int *tour = state;
    double length = 0;
    for (int i = 0; i < CITIES; i++)
        length += distance(tour[i], tour[(i + 1) % CITIES]);
    return length;
}

static double propose(void *state, lehr_step *step) {
    const int *tour = state;
    int i = below(step->random, CITIES), j = other_than(step->random, CITIES, i);
    if (i > j)
        swap(&i, &j);
    *(move *)step->scratch = (move){i + 1, j};
    int a = tour[i], b = tour[i + 1], c = tour[j], d = tour[(j + 1) % CITIES];
    return distance(a, c) + distance(b, d) - distance(a, b) - distance(c, d);
}

static void commit(void *state, lehr_step *step) {
    int *tour = state;
    const move *next = step->scratch;
    for (int i = next->first, j = next->last; i < j; i++, j--)
        swap(&tour[i], &tour[j]);
}

lehr_custom_problem salesman(lehr_random *random) {
    for (int region = 0; region < REGIONS; region++) {
        double west = SIDE * lehr_random_uniform(random);
        double south = SIDE * lehr_random_uniform(random);
        double width = NARROWEST + (WIDEST - NARROWEST) * lehr_random_uniform(random);
        for (int city = region; city < CITIES; city += REGIONS) {
            x[city] = west + width * lehr_random_uniform(random);
            y[city] = south + width * lehr_random_uniform(random);
        }
    }
    return (lehr_custom_problem){.state_size = CITIES * sizeof(int),
                                 .initialize = initialize,
                                 .evaluate = evaluate,
                                 .propose = propose,
                                 .commit = commit,
                                 .scratch_size = sizeof(move),
                                 .size = CITIES,
                                 .thread_safe = true};
}
