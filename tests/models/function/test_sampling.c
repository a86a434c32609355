/* At a fixed temperature, the lone walk must sample Boltzmann's distribution. */
#include "landscape.h"

#include <math.h>

enum { CHAINS = 6000, BINS = 8, CELLS = 24 };
static const double TEMPERATURE = 0.8;

static lehr_result *sample(lehr_function_spec spec) {
    lehr_problem *problem = lehr_function(&spec, NULL);
    lehr_result *result =
        solve_with(problem, "seed=1 chains=%d sweeps=80 temperatures=%g quench=off finals=on",
                   CHAINS, TEMPERATURE);
    lehr_problem_free(problem);
    return result;
}

static void check_counts(const double *counts, double *weights, size_t cells) {
    double total = 0;
    for (size_t cell = 0; cell < cells; cell++)
        total += weights[cell];
    for (size_t cell = 0; cell < cells; cell++)
        weights[cell] /= total;
    assert_true(fits_distribution(counts, weights, cells));
}

static double coupled(const double *x, size_t n, void *user) {
    (void)n, (void)user;
    return cos(2 * x[0]) + 0.15 * x[0] * x[1];
}

static double coupled_change(const double *x, size_t n, size_t i, double value, void *user) {
    double moved[] = {i == 0 ? value : x[0], i == 1 ? value : x[1]};
    return coupled(moved, n, user) - coupled(x, n, user);
}

TEST(integers_by_value_and_by_change) {
    for (int by_change = 0; by_change < 2; by_change++) {
        lehr_result *result = sample(
            (lehr_function_spec){.n = 2,
                                 .lower = (double[]){-2, 0},
                                 .upper = (double[]){3, 3},
                                 .kinds = (int[]){LEHR_VARIABLE_INTEGER, LEHR_VARIABLE_INTEGER},
                                 .value = coupled,
                                 .change = by_change ? coupled_change : NULL});
        const double *x = field_of(result, "samples.solutions")->numbers;
        double counts[CELLS] = {0}, weights[CELLS];
        for (int chain = 0; chain < CHAINS; chain++, x += 2)
            counts[(int)(4 * (x[0] + 2) + x[1])]++;
        for (int cell = 0; cell < CELLS; cell++)
            weights[cell] =
                exp(-coupled((double[]){(cell >> 2) - 2, cell & 3}, 2, NULL) / TEMPERATURE);
        check_counts(counts, weights, CELLS);
        lehr_result_free(result);
    }
}

static double slope(const double *x, size_t n, void *user) {
    (void)n, (void)user;
    return 2 * x[0] + 2 * log(x[1]);
}

/* A slope piles the samples against a bound, where a careless reflection would show. A log-scaled
 * variable is sampled in its logarithm. */
TEST(reals_on_either_scale) {
    lehr_result *result = sample((lehr_function_spec){.n = 2,
                                                      .lower = (double[]){0, 1},
                                                      .upper = (double[]){1, M_E},
                                                      .kinds = (int[]){0, LEHR_VARIABLE_LOG},
                                                      .value = slope});
    const double *x = field_of(result, "samples.solutions")->numbers;
    for (int i = 0; i < 2; i++) {
        double counts[BINS] = {0}, weights[BINS];
        for (int chain = 0; chain < CHAINS; chain++)
            counts[(int)fmin(BINS - 1, BINS * (i ? log(x[2 * chain + 1]) : x[2 * chain]))]++;
        for (int bin = 0; bin < BINS; bin++)
            weights[bin] = exp(-2.0 * bin / BINS / TEMPERATURE);
        check_counts(counts, weights, BINS);
    }
    lehr_result_free(result);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_by_value_and_by_change),
        cmocka_unit_test(reals_on_either_scale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
