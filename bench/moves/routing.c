/* Serve 100 customers with 10 vehicles that are 95% full, over the least distance. The state is
 * one tour with the depot between routes, and a load above the capacity is penalised. A move
 * reverses a stretch, swaps two stops or shifts one. */
#include "moves.h"

#include <math.h>

/* Stops from CUSTOMERS on are the depot, and the tour ends at one more. */
enum { CUSTOMERS = 100, VEHICLES = 10, STOPS = CUSTOMERS + VEHICLES - 1, DEPOT = CUSTOMERS };
enum { FIELD = 1000, LARGEST_DEMAND = 30, PENALTY = 100 };
static const double FILL = 0.95;
static int distance[STOPS][STOPS], demand[STOPS], capacity;

static void initialize(void *state, lehr_step *step) {
    random_permutation(step->random, state, STOPS);
}

static int64_t excess_load(const void *state, void *user) {
    (void)user;
    const int *tour = state;
    int excess = 0, load = 0;
    for (int i = 0; i <= STOPS; i++) {
        if (i < STOPS && tour[i] < DEPOT) {
            load += demand[tour[i]];
        } else {
            excess += load > capacity ? load - capacity : 0;
            load = 0;
        }
    }
    return excess;
}

static double evaluate(const void *state, void *user) {
    const int *tour = state;
    int length = distance[DEPOT][tour[0]] + distance[tour[STOPS - 1]][DEPOT];
    for (int i = 1; i < STOPS; i++)
        length += distance[tour[i - 1]][tour[i]];
    return (double)(length + PENALTY * excess_load(state, user));
}

static void perturb(void *state, lehr_step *step) {
    int *tour = state;
    int a = below(step->random, STOPS), b = other_than(step->random, STOPS, a);
    switch (below(step->random, 3)) {
    case 0:
        swap(&tour[a], &tour[b]);
        break;
    case 1:
        reinsert(tour, a, b);
        break;
    default:
        if (a > b)
            swap(&a, &b);
        while (a < b)
            swap(&tour[a++], &tour[b--]);
    }
}

lehr_custom_problem routing(lehr_random *random) {
    int x[STOPS], y[STOPS], total = 0;
    for (int i = 0; i < CUSTOMERS; i++) {
        x[i] = below(random, FIELD);
        y[i] = below(random, FIELD);
        demand[i] = 1 + below(random, LARGEST_DEMAND);
        total += demand[i];
    }
    for (int i = DEPOT; i < STOPS; i++)
        x[i] = y[i] = FIELD / 2;
    for (int i = 0; i < STOPS; i++)
        for (int j = 0; j < STOPS; j++)
            distance[i][j] = (int)lround(hypot(x[i] - x[j], y[i] - y[j]));
    capacity = (int)ceil(total / FILL / VEHICLES);
    return (lehr_custom_problem){.state_size = STOPS * sizeof(int),
                                 .initialize = initialize,
                                 .evaluate = evaluate,
                                 .perturb = perturb,
                                 .violations = excess_load,
                                 .size = STOPS,
                                 .thread_safe = true};
}
