/* NLopt's local methods, as candidates for the polish. */
#include "suite.h"

#include <math.h>
#include <nlopt.h>
#include <string.h>

/* The gradient is by forward differences, as in lehr's own polish. */
static double objective(unsigned n, const double *x, double *gradient, void *function) {
    double value = suite_value(x, n, function), moved[SUITE_MOST];
    memcpy(moved, x, n * sizeof *x);
    for (unsigned i = 0; gradient && i < n; i++) {
        moved[i] += 1e-8 * fmax(1, fabs(x[i]));
        gradient[i] = (suite_value(moved, n, function) - value) / (moved[i] - x[i]);
        moved[i] = x[i];
    }
    return value;
}

void suite_nlopt(suite_function *function, size_t n, double lower, double upper, int steps,
                 int seed, const char *method) {
    nlopt_opt solver = nlopt_create(nlopt_algorithm_from_string(method), (unsigned)n);
    if (!solver)
        return;
    nlopt_set_lower_bounds1(solver, lower);
    nlopt_set_upper_bounds1(solver, upper);
    nlopt_set_min_objective(solver, objective, function);
    nlopt_set_stopval(solver, function->target);
    nlopt_set_ftol_rel(solver, 1e-12);
    nlopt_set_maxeval(solver, steps / (int)(n + 1));
    lehr_random random;
    lehr_random_seed(&random, (uint64_t)seed, 0);
    while (function->reached == 0 && function->calls < steps) {
        double x[SUITE_MOST], value;
        for (size_t i = 0; i < n; i++)
            x[i] = lower + (upper - lower) * lehr_random_uniform(&random);
        nlopt_optimize(solver, x, &value);
    }
    nlopt_destroy(solver);
}
