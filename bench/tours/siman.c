/* GSL's siman on a TSPLIB file, with 2-opt moves: siman FILE STEPS SEED prints length and seconds.
 *
 * It gets every help that its interface allows: lehr's candidate lists, greedy start and plain
 * temperatures, and a length kept up to date by each move. What remains is its copy per move. */
#include "models/tour/map.h"

#include <gsl/gsl_siman.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { LEVELS = 100 };

static const lehr_map *map; /* siman has no user pointer */

typedef struct tour {
    double length;
    int32_t nodes[]; /* in order, then each node's place */
} tour;

static double length_of(void *state) {
    return ((const tour *)state)->length;
}

static void two_opt(const gsl_rng *random, void *state, double step_size) {
    (void)step_size;
    tour *own = state;
    const lehr_space *space = &map->space;
    int32_t size = space->size, *order = own->nodes, *place = order + size;
    int32_t a = (int32_t)gsl_rng_uniform_int(random, size);
    int32_t c = map->near[a].node[gsl_rng_uniform_int(random, LEHR_CANDIDATES)];
    int32_t back = gsl_rng_uniform_int(random, 2) ? size - 1 : 0;
    int32_t i = (place[a] + back) % size, j = (place[c] + back) % size;
    if (i == j)
        return;
    int32_t low = (i < j ? i : j) + 1, high = i < j ? j : i, after = order[(high + 1) % size];
    own->length += lehr_distance(space, order[low - 1], order[high]) +
                   lehr_distance(space, order[low], after) -
                   lehr_distance(space, order[low - 1], order[low]) -
                   lehr_distance(space, order[high], after);
    for (; low < high; low++, high--) {
        int32_t held = order[low];
        place[order[low] = order[high]] = low;
        place[order[high] = held] = high;
    }
}

static int anneal(double steps, unsigned long seed) {
    int32_t size = map->space.size;
    size_t bytes = sizeof(tour) + 2 * (size_t)size * sizeof(int32_t);
    tour *state = malloc(bytes);
    if (!state)
        return 1;
    state->length = map->first_length;
    for (int32_t i = 0, a = 0, from = map->first_tour[0].to[0]; i < size; i++) {
        state->nodes[state->nodes[size + a] = i] = a;
        a = lehr_onward(map->first_tour[a], from);
        from = state->nodes[i];
    }
    gsl_rng *random = gsl_rng_alloc(gsl_rng_taus2);
    gsl_rng_set(random, seed);
    double hot = 0.5 * map->spacing, cold = 0.03 * map->spacing;
    gsl_siman_params_t schedule = {.iters_fixed_T = (int)(steps / LEVELS),
                                   .k = 1,
                                   .t_initial = hot,
                                   .mu_t = pow(hot / cold, 1.0 / LEVELS),
                                   .t_min = cold};
    clock_t began = clock();
    gsl_siman_solve(random, state, length_of, two_opt, NULL, NULL, NULL, NULL, NULL, bytes,
                    schedule);
    printf("%.17g %g\n", state->length, (double)(clock() - began) / CLOCKS_PER_SEC);
    gsl_rng_free(random);
    free(state);
    return 0;
}

int main(int count, char **arguments) {
    static const int never = 0;
    lehr_error error = {.message = "usage: siman FILE STEPS SEED"};
    lehr_problem *problem = count == 4 ? lehr_tsp_read(arguments[1], NULL, &error) : NULL;
    if (!problem) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    lehr_map *own =
        lehr_map_new((lehr_tour_problem *)problem, &(lehr_setup){.halt = {&never, &never}});
    map = own;
    int status = own ? anneal(strtod(arguments[2], NULL), strtoul(arguments[3], NULL, 10)) : 1;
    if (own)
        lehr_map_free(own);
    lehr_problem_free(problem);
    return status;
}
