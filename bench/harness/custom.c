/* One model through lehr and through GSL's siman, with the same move and schedule.
 *
 *     custom lehr|gsl SIZE STEPS SEED    prints steps a second and the final value
 *     custom tiny                        prints the seconds that a tiny solve takes
 *
 * The state is SIZE doubles, each in a tilted double well, and a move shifts one of them. GSL gets
 * its fastest generator, and the energy cached in the state, so that its move is O(1) too. */
#include <gsl/gsl_siman.h>
#include <lehr.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LEVELS = 100 };
static const double HOT = 1, COLD = 0.001, REACH = 0.5;
static uint32_t size;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double well(double x) {
    return (x * x - 1) * (x * x - 1) + 0.1 * x;
}

static double evaluate(const void *state, void *user) {
    (void)user;
    double sum = 0;
    for (uint32_t i = 0; i < size; i++)
        sum += well(((const double *)state)[i]);
    return sum;
}

typedef struct move {
    uint32_t index;
    double value;
} move;

static double propose(void *state, lehr_step *step) {
    move *next = step->scratch;
    next->index = lehr_random_below(step->random, size);
    double x = ((double *)state)[next->index];
    next->value = x + REACH * (2 * lehr_random_uniform(step->random) - 1);
    return well(next->value) - well(x);
}

static void commit(void *state, lehr_step *step) {
    const move *next = step->scratch;
    ((double *)state)[next->index] = next->value;
}

static double cached_energy(void *state) {
    return ((double *)state)[size];
}

static void gsl_move(const gsl_rng *random, void *state, double reach) {
    double *x = state;
    uint32_t index = (uint32_t)(gsl_rng_get(random) * size >> 32);
    double value = x[index] + reach * (2 * gsl_rng_uniform(random) - 1);
    x[size] += well(value) - well(x[index]);
    x[index] = value;
}

static double with_gsl(double *x, double steps, unsigned long seed) {
    double factor = pow(HOT / COLD, 1.0 / (LEVELS - 1));
    gsl_siman_params_t schedule = {1,      (int)(steps / LEVELS), REACH, 1, HOT,
                                   factor, COLD / sqrt(factor)};
    gsl_rng *random = gsl_rng_alloc(gsl_rng_gfsr4);
    gsl_rng_set(random, seed);
    x[size] = evaluate(x, NULL);
    gsl_siman_solve(random, x, cached_energy, gsl_move, NULL, NULL, NULL, NULL, NULL,
                    (size + 1) * sizeof *x, schedule);
    gsl_rng_free(random);
    return evaluate(x, NULL);
}

static double with_lehr(const double *x, double steps, unsigned long seed, bool defaults) {
    double temperatures[LEVELS];
    lehr_options *options = lehr_options_new();
    lehr_set_number(options, "steps", steps, NULL);
    lehr_set_number(options, "seed", (double)seed, NULL);
    if (!defaults) {
        for (int level = 0; level < LEVELS; level++)
            temperatures[level] = HOT * pow(COLD / HOT, level / (LEVELS - 1.0));
        lehr_set_list(options, "temperatures", temperatures, LEVELS, NULL);
        lehr_set(options, "quench", "off", NULL);
    }
    lehr_error error;
    lehr_problem *problem = lehr_custom(&(lehr_custom_problem){.state_size = size * sizeof *x,
                                                               .start = x,
                                                               .evaluate = evaluate,
                                                               .propose = propose,
                                                               .commit = commit,
                                                               .scratch_size = sizeof(move),
                                                               .size = size,
                                                               .thread_safe = defaults},
                                        &error);
    lehr_result *result = lehr_solve(problem, options, &error);
    if (!result) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
    double value = result->objective;
    lehr_result_free(result);
    lehr_problem_free(problem);
    lehr_options_free(options);
    return value;
}

int main(int argc, char **argv) {
    if (argc != 5) {
        enum { SOLVES = 500 };
        double x[4] = {0}, began = now();
        size = 4;
        for (unsigned long seed = 0; seed < SOLVES; seed++)
            with_lehr(x, 1000, seed, true);
        printf("%g\n", (now() - began) / SOLVES);
        return 0;
    }
    size = (uint32_t)strtoul(argv[2], NULL, 10);
    double steps = strtod(argv[3], NULL), *x = calloc(size + 1, sizeof *x), began = now();
    unsigned long seed = strtoul(argv[4], NULL, 10);
    if (!x)
        return 1;
    double value =
        strcmp(argv[1], "gsl") == 0 ? with_gsl(x, steps, seed) : with_lehr(x, steps, seed, false);
    printf("%g %.17g\n", steps / (now() - began), value);
    free(x);
    return 0;
}
