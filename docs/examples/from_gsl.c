/* A program written for gsl_siman_solve, ported: the lowest point of a damped wave.
 *
 *     Efunc(xp)                     evaluate(state, user)
 *     take_step(r, xp, step_size)   perturb(state, step), drawing from step->random
 *     element_size, x0_p            state_size, start
 *     t_initial, t_min              the options "hot" and "cold", or leave them to lehr
 *     iters_fixed_T, mu_t           the option "steps", for the whole run
 *     the answer in x0_p            result->state */
#include <lehr.h>
#include <math.h>
#include <stdio.h>

static double wave(const void *state, void *user) {
    (void)user;
    double x = *(const double *)state;
    return cos(9 * x) / (1 + (x - 1) * (x - 1));
}

static void take_step(void *state, lehr_step *step) {
    double step_size = *(const double *)step->user, *x = state;
    double moved = *x + step_size * (2 * lehr_random_uniform(step->random) - 1);
    step->no_move = fabs(moved) > 20;
    if (!step->no_move)
        *x = moved;
}

int main(void) {
    double start = 12, step_size = 1;
    lehr_custom_problem description = {
        .user = &step_size,
        .state_size = sizeof start,
        .start = &start,
        .evaluate = wave,
        .perturb = take_step,
    };
    lehr_options *options = lehr_options_new();
    lehr_set(options, "steps", "2e5", NULL);
    lehr_set(options, "hot", "0.5", NULL);
    lehr_set(options, "cold", "1e-5", NULL);

    lehr_error error;
    lehr_problem *problem = lehr_custom(&description, &error);
    lehr_result *result = lehr_solve(problem, options, &error);
    if (!result)
        return fprintf(stderr, "%s\n", error.message), 1;
    printf("%.3f at x = %.2f\n", result->objective, *(const double *)result->state);
    lehr_result_free(result);
    lehr_problem_free(problem);
    lehr_options_free(options);
}
