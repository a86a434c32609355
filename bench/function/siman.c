/* GSL's siman, used as well as it can be: one coordinate a move, steps on every scale, and a
 * schedule that spans the function's range within the budget. */
#include "suite.h"

#include <gsl/gsl_siman.h>
#include <math.h>
#include <setjmp.h>

enum { STAGES = 300, MOST = 30 };

/* siman has no user pointer, and no way to stop. */
static struct {
    suite_function *function;
    size_t n;
    double lower, upper;
    jmp_buf arrived;
} run;

static double energy(void *state) {
    double value = suite_value(state, run.n, run.function);
    if (run.function->reached != 0)
        longjmp(run.arrived, 1);
    return value;
}

static void step(const gsl_rng *random, void *state, double size) {
    double *x = (double *)state + gsl_rng_uniform_int(random, run.n);
    double length = size * pow(1e-7, gsl_rng_uniform(random));
    double moved = *x + length * (2 * gsl_rng_uniform(random) - 1);
    if (moved >= run.lower && moved <= run.upper)
        *x = moved;
}

static void anneal(const gsl_rng *random, double *x, int steps) {
    double hot = suite_value(x, run.n, run.function) / (double)run.n, cold = 1e-9;
    gsl_siman_params_t schedule = {.iters_fixed_T = steps / STAGES,
                                   .step_size = run.upper - run.lower,
                                   .k = 1,
                                   .t_initial = hot,
                                   .mu_t = pow(hot / cold, 1 / (STAGES - 0.5)),
                                   .t_min = cold};
    if (setjmp(run.arrived) == 0)
        gsl_siman_solve(random, x, energy, step, NULL, NULL, NULL, NULL, NULL, run.n * sizeof *x,
                        schedule);
}

void suite_siman(suite_function *function, size_t n, double lower, double upper, int steps,
                 int seed) {
    gsl_rng *random = n <= MOST ? gsl_rng_alloc(gsl_rng_taus2) : NULL;
    if (!random)
        return;
    gsl_rng_set(random, (unsigned long)seed);
    run.function = function;
    run.n = n;
    run.lower = lower;
    run.upper = upper;
    double x[MOST];
    for (size_t i = 0; i < n; i++)
        x[i] = lower + (upper - lower) * gsl_rng_uniform(random);
    anneal(random, x, steps);
    gsl_rng_free(random);
}
