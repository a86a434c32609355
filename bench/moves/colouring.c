/* Colour a random graph G(500, 0.5) with 50 colours, with the fewest clashing edges. A move
 * recolours one vertex. */
#include "moves.h"

#include <string.h>

enum { VERTICES = 500, COLOURS = 50 };
static int degree[VERTICES];
static uint16_t neighbours[VERTICES][VERTICES];

typedef struct painting {
    uint8_t colour[VERTICES];
    uint16_t neighbours_in[COLOURS][VERTICES];
} painting;

typedef struct move {
    int vertex, colour;
} move;

static void initialize(void *state, lehr_step *step) {
    painting *paint = state;
    memset(paint, 0, sizeof *paint);
    for (int v = 0; v < VERTICES; v++) {
        paint->colour[v] = (uint8_t)below(step->random, COLOURS);
        for (int k = 0; k < degree[v]; k++)
            paint->neighbours_in[paint->colour[v]][neighbours[v][k]]++;
    }
}

static double evaluate(const void *state, void *user) {
    (void)user;
    const painting *paint = state;
    int clashing_ends = 0;
    for (int v = 0; v < VERTICES; v++)
        for (int k = 0; k < degree[v]; k++)
            clashing_ends += paint->colour[v] == paint->colour[neighbours[v][k]];
    return clashing_ends / 2.0;
}

static double propose(void *state, lehr_step *step) {
    const painting *paint = state;
    move *next = step->scratch;
    int v = next->vertex = below(step->random, VERTICES);
    next->colour = other_than(step->random, COLOURS, paint->colour[v]);
    return paint->neighbours_in[next->colour][v] - paint->neighbours_in[paint->colour[v]][v];
}

static void commit(void *state, lehr_step *step) {
    painting *paint = state;
    const move *next = step->scratch;
    int v = next->vertex, old = paint->colour[v];
    for (int k = 0; k < degree[v]; k++) {
        paint->neighbours_in[old][neighbours[v][k]]--;
        paint->neighbours_in[next->colour][neighbours[v][k]]++;
    }
    paint->colour[v] = (uint8_t)next->colour;
}

lehr_custom_problem colouring(lehr_random *random) {
    for (int v = 0; v < VERTICES; v++)
        for (int u = 0; u < v; u++)
            if (below(random, 2)) {
                neighbours[v][degree[v]++] = (uint16_t)u;
                neighbours[u][degree[u]++] = (uint16_t)v;
            }
    return (lehr_custom_problem){.state_size = sizeof(painting),
                                 .initialize = initialize,
                                 .evaluate = evaluate,
                                 .propose = propose,
                                 .commit = commit,
                                 .scratch_size = sizeof(move),
                                 .size = VERTICES,
                                 .thread_safe = true};
}
