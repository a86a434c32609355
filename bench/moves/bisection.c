/* Halve a random geometric graph of 2,000 vertices and mean degree 10, cutting the fewest edges
 * (Johnson, Aragon, McGeoch and Schevon, 1989). A move swaps two vertices across the cut. */
#include "moves.h"

#include <math.h>

enum { VERTICES = 2000, HALF = VERTICES / 2, MEAN_DEGREE = 10, MOST_NEIGHBOURS = 32 };
static int degree[VERTICES], neighbours[VERTICES][MOST_NEIGHBOURS];

typedef struct halves {
    int vertex[VERTICES]; /* the left half, then the right */
    bool right[VERTICES];
} halves;

typedef struct move {
    int left_place, right_place;
} move;

static void initialize(void *state, lehr_step *step) {
    halves *split = state;
    random_permutation(step->random, split->vertex, VERTICES);
    for (int place = 0; place < VERTICES; place++)
        split->right[split->vertex[place]] = place >= HALF;
}

static double evaluate(const void *state, void *user) {
    (void)user;
    const halves *split = state;
    int cut_ends = 0;
    for (int v = 0; v < VERTICES; v++)
        for (int k = 0; k < degree[v]; k++)
            cut_ends += split->right[v] != split->right[neighbours[v][k]];
    return cut_ends / 2.0;
}

/* An edge to the partner is cut both before and after. */
static int crossing_cost(const halves *split, int v, int partner) {
    int cost = 0;
    for (int k = 0; k < degree[v]; k++)
        if (neighbours[v][k] != partner)
            cost += split->right[v] == split->right[neighbours[v][k]] ? 1 : -1;
    return cost;
}

static double propose(void *state, lehr_step *step) {
    const halves *split = state;
    move *next = step->scratch;
    next->left_place = below(step->random, HALF);
    next->right_place = HALF + below(step->random, HALF);
    int a = split->vertex[next->left_place], b = split->vertex[next->right_place];
    return crossing_cost(split, a, b) + crossing_cost(split, b, a);
}

static void commit(void *state, lehr_step *step) {
    halves *split = state;
    const move *next = step->scratch;
    split->right[split->vertex[next->left_place]] = true;
    split->right[split->vertex[next->right_place]] = false;
    swap(&split->vertex[next->left_place], &split->vertex[next->right_place]);
}

lehr_custom_problem bisection(lehr_random *random) {
    double x[VERTICES], y[VERTICES], reach_squared = MEAN_DEGREE / (M_PI * VERTICES);
    for (int v = 0; v < VERTICES; v++) {
        x[v] = lehr_random_uniform(random);
        y[v] = lehr_random_uniform(random);
        for (int u = 0; u < v; u++) {
            double dx = x[u] - x[v], dy = y[u] - y[v];
            bool room = degree[u] < MOST_NEIGHBOURS && degree[v] < MOST_NEIGHBOURS;
            if (dx * dx + dy * dy < reach_squared && room) {
                neighbours[v][degree[v]++] = u;
                neighbours[u][degree[u]++] = v;
            }
        }
    }
    return (lehr_custom_problem){.state_size = sizeof(halves),
                                 .initialize = initialize,
                                 .evaluate = evaluate,
                                 .propose = propose,
                                 .commit = commit,
                                 .scratch_size = sizeof(move),
                                 .size = VERTICES,
                                 .thread_safe = true};
}
