/* Open depots in 90 of 900 towns, with the least sum of demand times distance to the nearest depot
 * (the p-median problem; Hakimi, 1964). A move takes one depot to a town that has none. */
#include "moves.h"

#include <limits.h>
#include <math.h>

enum { TOWNS = 900, DEPOTS = 90, SIDE = 1000, MOST_DEMAND = 20 };
static int cost[TOWNS][TOWNS]; /* from a depot's town to the town that it serves */

/* Knowing each town's two nearest depots prices a move in one pass (Whitaker, 1983). */
typedef struct network {
    int site[TOWNS]; /* the first DEPOTS are open */
    int cheapest[TOWNS], second[TOWNS];
} network;

typedef struct move {
    int closing, opening;
} move;

static int lesser(int a, int b) {
    return a < b ? a : b;
}

static void serve(network *plan, int town) {
    int cheapest = INT_MAX, second = INT_MAX;
    for (int depot = 0; depot < DEPOTS; depot++) {
        int offer = cost[plan->site[depot]][town];
        second = offer < cheapest ? cheapest : lesser(second, offer);
        cheapest = lesser(cheapest, offer);
    }
    plan->cheapest[town] = cheapest;
    plan->second[town] = second;
}

static void initialize(void *state, lehr_step *step) {
    network *plan = state;
    random_permutation(step->random, plan->site, TOWNS);
    for (int town = 0; town < TOWNS; town++)
        serve(plan, town);
}

static double evaluate(const void *state, void *user) {
    (void)user;
    const network *plan = state;
    int total = 0;
    for (int town = 0; town < TOWNS; town++) {
        int cheapest = INT_MAX;
        for (int depot = 0; depot < DEPOTS; depot++)
            cheapest = lesser(cheapest, cost[plan->site[depot]][town]);
        total += cheapest;
    }
    return total;
}

static double propose(void *state, lehr_step *step) {
    const network *plan = state;
    move *next = step->scratch;
    next->closing = below(step->random, DEPOTS);
    next->opening = DEPOTS + below(step->random, TOWNS - DEPOTS);
    const int *lost = cost[plan->site[next->closing]], *gained = cost[plan->site[next->opening]];
    int change = 0;
    for (int town = 0; town < TOWNS; town++) {
        int cheapest = plan->cheapest[town], second = plan->second[town];
        int remaining = lost[town] == cheapest ? second : cheapest;
        change += lesser(remaining, gained[town]) - cheapest;
    }
    return change;
}

static void commit(void *state, lehr_step *step) {
    network *plan = state;
    const move *next = step->scratch;
    const int *lost = cost[plan->site[next->closing]], *gained = cost[plan->site[next->opening]];
    swap(&plan->site[next->closing], &plan->site[next->opening]);
    for (int town = 0; town < TOWNS; town++)
        if (lesser(lost[town], gained[town]) <= plan->second[town])
            serve(plan, town);
}

lehr_custom_problem medians(lehr_random *random) {
    int x[TOWNS], y[TOWNS];
    for (int town = 0; town < TOWNS; town++) {
        x[town] = below(random, SIDE);
        y[town] = below(random, SIDE);
    }
    for (int town = 0; town < TOWNS; town++) {
        int demand = 1 + below(random, MOST_DEMAND);
        for (int site = 0; site < TOWNS; site++)
            cost[site][town] = (int)lround(demand * hypot(x[site] - x[town], y[site] - y[town]));
    }
    return (lehr_custom_problem){.state_size = sizeof(network),
                                 .initialize = initialize,
                                 .evaluate = evaluate,
                                 .propose = propose,
                                 .commit = commit,
                                 .scratch_size = sizeof(move),
                                 .size = DEPOTS,
                                 .thread_safe = true};
}
