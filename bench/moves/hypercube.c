/* A maximin Latin hypercube of 100 points in the unit cube of 6 dimensions, by the sum of d^-16
 * over pairs (Morris and Mitchell, 1995). A move swaps two points' levels along one axis. */
#include "moves.h"

enum { POINTS = 100, AXES = 6 };

typedef struct design {
    int level[AXES][POINTS];
} design;

typedef struct move {
    int axis, a, b;
} move;

static int square(int x) {
    return x * x;
}

static int squared_distance(const design *points, int a, int b) {
    int sum = 0;
    for (int axis = 0; axis < AXES; axis++)
        sum += square(points->level[axis][a] - points->level[axis][b]);
    return sum;
}

static double repulsion(int squared) {
    double power2 = (double)square(POINTS - 1) / squared;
    double power4 = power2 * power2;
    double power8 = power4 * power4;
    return power8 * power8;
}

static void initialize(void *state, lehr_step *step) {
    design *points = state;
    for (int axis = 0; axis < AXES; axis++)
        random_permutation(step->random, points->level[axis], POINTS);
}

static double evaluate(const void *state, void *user) {
    (void)user;
    double sum = 0;
    for (int a = 0; a < POINTS; a++)
        for (int b = 0; b < a; b++)
            sum += repulsion(squared_distance(state, a, b));
    return sum;
}

static double propose(void *state, lehr_step *step) {
    const design *points = state;
    move *next = step->scratch;
    next->axis = below(step->random, AXES);
    int a = next->a = below(step->random, POINTS);
    int b = next->b = other_than(step->random, POINTS, a);
    const int *level = points->level[next->axis];
    double change = 0;
    for (int c = 0; c < POINTS; c++) {
        if (c == a || c == b)
            continue;
        int shift = square(level[b] - level[c]) - square(level[a] - level[c]);
        int to_a = squared_distance(points, a, c), to_b = squared_distance(points, b, c);
        change += repulsion(to_a + shift) - repulsion(to_a);
        change += repulsion(to_b - shift) - repulsion(to_b);
    }
    return change;
}

static void commit(void *state, lehr_step *step) {
    const move *next = step->scratch;
    int *level = ((design *)state)->level[next->axis];
    swap(&level[next->a], &level[next->b]);
}

lehr_custom_problem hypercube(lehr_random *random) {
    (void)random;
    return (lehr_custom_problem){.state_size = sizeof(design),
                                 .initialize = initialize,
                                 .evaluate = evaluate,
                                 .propose = propose,
                                 .commit = commit,
                                 .scratch_size = sizeof(move),
                                 .size = (size_t)POINTS * AXES,
                                 .thread_safe = true};
}
