/* Line up the 1,000 vertices of a graph with hubs (Barabasi and Albert, 1999), with the least total
 * length of edges. A move swaps the places of two vertices, and is undone if it is refused. */
#include "moves.h"

#include <stdlib.h>

enum { VERTICES = 1000, EDGES_EACH = 2, MOST_ENDS = 2 * EDGES_EACH * VERTICES };
static int degree[VERTICES];
static uint16_t neighbours[VERTICES][EDGES_EACH * VERTICES];

typedef struct move {
    int a, b;
} move;

static void initialize(void *state, lehr_step *step) {
    random_permutation(step->random, state, VERTICES);
}

static int length_at(const int *place, int v) {
    int length = 0;
    for (int k = 0; k < degree[v]; k++)
        length += abs(place[v] - place[neighbours[v][k]]);
    return length;
}

static double evaluate(const void *state, void *user) {
    (void)user;
    int from_both_ends = 0;
    for (int v = 0; v < VERTICES; v++)
        from_both_ends += length_at(state, v);
    return from_both_ends / 2.0;
}

static double propose(void *state, lehr_step *step) {
    int *place = state;
    move *last = step->scratch;
    int a = last->a = below(step->random, VERTICES);
    int b = last->b = other_than(step->random, VERTICES, a);
    int before = length_at(place, a) + length_at(place, b);
    swap(&place[a], &place[b]);
    return length_at(place, a) + length_at(place, b) - before;
}

static void undo(void *state, lehr_step *step) {
    int *place = state;
    const move *last = step->scratch;
    swap(&place[last->a], &place[last->b]);
}

lehr_custom_problem arrangement(lehr_random *random) {
    /* Drawing among the ends of earlier edges picks a vertex in proportion to its degree. */
    int ends[MOST_ENDS] = {0}, count = 1;
    for (int v = 1; v < VERTICES; v++) {
        int earlier = count;
        for (int edge = 0; edge < EDGES_EACH; edge++) {
            int u = ends[below(random, earlier)];
            neighbours[v][degree[v]++] = (uint16_t)u;
            neighbours[u][degree[u]++] = (uint16_t)v;
            ends[count++] = u;
            ends[count++] = v;
        }
    }
    return (lehr_custom_problem){.state_size = VERTICES * sizeof(int),
                                 .initialize = initialize,
                                 .evaluate = evaluate,
                                 .propose = propose,
                                 .undo = undo,
                                 .scratch_size = sizeof(move),
                                 .size = VERTICES,
                                 .thread_safe = true};
}
