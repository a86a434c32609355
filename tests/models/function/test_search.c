/* Each kind of move has a function here that the others could not finish within its budget. */
#include "landscape.h"

#include <math.h>

enum { SEEDS = 5 };

#define FUNCTION(name)                                                                             \
    static double name(const double *x, size_t n __attribute__((unused)),                          \
                       void *user __attribute__((unused)))

static double square(double value) {
    return value * value;
}

/* All but one seed must reach the target, since another C library gives other runs. */
static void check_reaches(lehr_problem *problem, double target, const char *options) {
    int reached = 0;
    for (int seed = 1; seed <= SEEDS; seed++) {
        lehr_result *result = solve_with(problem, "seed=%d target=%.17g %s", seed, target, options);
        reached += result->stop == LEHR_STOP_TARGET;
        lehr_result_free(result);
    }
    assert_in_range(reached, SEEDS - 1, SEEDS);
    lehr_problem_free(problem);
}

static lehr_problem *box(lehr_value_fn *value, size_t n, double lower, double upper) {
    return box_problem((lehr_function_spec){.value = value}, n, lower, upper);
}

static double ripple(double x) {
    return square(x - 1.3) + 10 - 10 * cos(2 * M_PI * (x - 1.3));
}

FUNCTION(rastrigin) {
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += ripple(x[i]);
    return sum;
}

static double rastrigin_change(const double *x, size_t n, size_t i, double value, void *user) {
    (void)n, (void)user;
    return ripple(value) - ripple(x[i]);
}

static void rastrigin_batch(const double *points, size_t count, size_t n, double *values,
                            void *user) {
    for (size_t p = 0; p < count; p++)
        values[p] = rastrigin(points + p * n, n, user);
}

TEST(the_walk_solves_a_separable_function) {
    check_reaches(box(rastrigin, 20, -5, 5), 1e-8, "steps=15000");
    check_reaches(box_problem((lehr_function_spec){.batch = rastrigin_batch}, 20, -5, 5), 1e-8,
                  "steps=15000");
    check_reaches(box_problem((lehr_function_spec){.value = rastrigin, .change = rastrigin_change},
                              500, -5, 5),
                  1e-8, "steps=4e5");
    check_reaches(box(rastrigin, 10, -5, 5), 1e-4, "steps=30000 moves=plain");
}

FUNCTION(rosenbrock) {
    double sum = 0;
    for (size_t i = 0; i + 1 < n; i++)
        sum += 100 * square(x[i + 1] - square(x[i])) + square(1 - x[i]);
    return sum;
}

TEST(the_polish_follows_a_valley) {
    check_reaches(box(rosenbrock, 8, -5, 10), 1e-12, "steps=6000");
    check_reaches(box(rosenbrock, 2, -1e7, 3e7), 1e-10, "steps=30000");
    check_reaches(box(rosenbrock, 3, -2, 2), 1e-10, "steps=20000 moves=walk hot=10 cold=0.01");
    check_reaches(box(rosenbrock, 8, -5, 10), 1e-12, "steps=6000 hot=10 cold=0.01");
}

enum { SLANTED = 10 };

/* A quadratic with random axes of unlike steepness, whose bottom lies outside the box -5:5. */
FUNCTION(slanted) {
    lehr_random random;
    lehr_random_seed(&random, *(const uint64_t *)user, 0);
    double offsets[SLANTED], sum = 0;
    for (size_t i = 0; i < n; i++)
        offsets[i] = x[i] - 7 * (2 * lehr_random_uniform(&random) - 1);
    for (size_t axis = 0; axis < n; axis++) {
        double along = 0;
        for (size_t i = 0; i < n; i++)
            along += (2 * lehr_random_uniform(&random) - 1) * offsets[i];
        sum = 2.5 * sum + square(along);
    }
    return sum;
}

TEST(the_polish_follows_a_valley_along_the_bounds) {
    for (uint64_t instance = 1; instance <= 20; instance++) {
        lehr_function_spec spec = {.value = slanted, .user = &instance};
        lehr_problem *problem = box_problem(spec, SLANTED, -5, 5);
        lehr_result *quick = solve_with(problem, "seed=1 steps=1500");
        lehr_result *thorough = solve_with(problem, "seed=2 steps=8000");
        assert_near(quick->objective, thorough->objective, 1e-5 * (1 + thorough->objective));
        lehr_result_free(quick);
        lehr_result_free(thorough);
        lehr_problem_free(problem);
    }
}

FUNCTION(rescaled) {
    const double *by = user;
    return by[0] * (rosenbrock(x, n, NULL) + rastrigin(x, n, NULL) + by[1]);
}

TEST(scale_and_offset_do_not_matter) {
    double by[] = {1, 0};
    lehr_function_spec spec = {.value = rescaled, .user = by};
    lehr_problem *problem = box_problem(spec, 4, -5, 5);
    lehr_result *plain = solve_with(problem, "seed=1 steps=1e5");
    static const double cases[][2] = {{1e-9, 0}, {1e9, 0}, {1e-100, 0}, {1e100, 0}, {1, 1e6}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        by[0] = cases[i][0];
        by[1] = cases[i][1];
        check_reaches(box_problem(spec, 4, -5, 5), by[0] * (plain->objective + by[1] + 1e-6),
                      "steps=20000");
    }
    lehr_result_free(plain);
    lehr_problem_free(problem);
}

/* Terraces on a narrow, slanted valley: no slope, and no way along the axes. */
FUNCTION(terraces) {
    double sum = 0, along = 0;
    for (size_t i = 0; i < n; i++) {
        along += x[i] - 0.7;
        sum += pow(4, (double)i) * square(round(10 * (i % 2 ? along : along - 2 * (x[i] - 0.7))));
    }
    return sum;
}

TEST(the_covariance_descends_plateaus) {
    check_reaches(box(terraces, 8, -50, 50), 0, "steps=40000");
}

/* Nesterov's valley, which winds 2^n times from (-1, 1, ..., 1). It starts at the value 1. */
FUNCTION(winding) {
    double sum = 0.25 * square(x[0] - 1);
    for (size_t i = 1; i < n; i++)
        sum += square(x[i] - 2 * square(x[i - 1]) + 1);
    return sum;
}

TEST(a_creeping_polish_does_not_take_the_whole_budget) {
    lehr_problem *problem = box(winding, 10, -2, 2);
    check_promises(problem, 8000, "start=-1,1,1,1,1,1,1,1,1,1");
    check_reaches(problem, 0.5, "steps=8000 start=-1,1,1,1,1,1,1,1,1,1");
}

static double cluster(const double *x, size_t n, double *slopes, void *user) {
    (void)user;
    double energy = 0;
    for (size_t i = 0; i < n; i++)
        slopes[i] = 0;
    for (size_t i = 0; i < n; i += 3)
        for (size_t j = 0; j < i; j += 3) {
            double apart =
                square(x[i] - x[j]) + square(x[i + 1] - x[j + 1]) + square(x[i + 2] - x[j + 2]);
            double sixth = 1 / (apart * apart * apart);
            energy += 4 * sixth * (sixth - 1);
            for (size_t k = 0; k < 3; k++) {
                double force = 24 * sixth * (1 - 2 * sixth) / apart * (x[i + k] - x[j + k]);
                slopes[i + k] += force;
                slopes[j + k] -= force;
            }
        }
    return energy;
}

/* The least energy of 19 Lennard-Jones atoms is -72.659782 (Wales and Doye 1997). */
TEST(hops_find_a_cluster) {
    check_reaches(box_problem((lehr_function_spec){.gradient = cluster}, 57, -3, 3), -72.659782,
                  "steps=60000");
}

FUNCTION(mostly_undefined) {
    return x[0] > 0.9 && x[1] < 0.1 ? sqrt(x[0] - 0.9) + square(x[1] - 0.05) + square(x[2] - x[1])
                                    : NAN;
}

TEST(finds_the_edge_of_a_small_region_with_values) {
    check_reaches(box(mostly_undefined, 3, 0, 1), 1e-5, "steps=20000");
}

FUNCTION(six_digits) {
    return round(1e5 * (1 + rosenbrock(x, n, NULL))) / 1e5;
}

TEST(polishes_a_function_with_few_digits) {
    check_reaches(box(six_digits, 8, -2, 2), 1.001, "steps=6000");
    check_reaches(box(six_digits, 2, -2, 2), 1.0002, "steps=1500");
}

FUNCTION(jittery) {
    return rosenbrock(x, n, NULL) + 1e-6 * sin(1e13 * rastrigin(x, n, NULL));
}

TEST(the_polish_sees_through_numerical_noise) {
    check_reaches(box(jittery, 10, -5, 5), 1e-4, "steps=10000");
}

FUNCTION(badly_scaled) {
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum = 1.07 * sum + square(x[i] - 1);
    return sum;
}

static double badly_scaled_gradient(const double *x, size_t n, double *slopes, void *user) {
    for (size_t i = 0; i < n; i++)
        slopes[i] = 2 * pow(1.07, (double)(n - 1 - i)) * (x[i] - 1);
    return badly_scaled(x, n, user);
}

TEST(the_polish_learns_each_variables_scale) {
    lehr_function_spec spec = {.value = badly_scaled, .gradient = badly_scaled_gradient};
    check_reaches(box_problem(spec, 250, -5, 5), 1e-12, "steps=2000");
}

FUNCTION(noisy) {
    return square(x[0] - 1) + square(x[1] - x[0]) + square(x[2] - x[1]) +
           (user ? 0.1 * lehr_random_normal(user) : 0);
}

TEST(noise_is_reported_and_the_point_is_still_good) {
    lehr_random random;
    lehr_random_seed(&random, 1, 0);
    lehr_problem *problem =
        box_problem((lehr_function_spec){.value = noisy, .user = &random}, 3, -20, 20);
    for (int seed = 1; seed <= SEEDS; seed++) {
        lehr_result *result = solve_with(problem, "seed=%d steps=5000", seed);
        assert_true(noisy(result->solution, 3, NULL) < 0.2);
        assert_contains(field_of(result, "warning")->texts[0], "nois");
        lehr_result_free(result);
    }
    lehr_problem_free(problem);
}

FUNCTION(mixed) {
    return square(log10(x[0]) + 7) + square(x[1] - 3 * x[2]) + square(x[2] - 41.2) +
           fabs(x[3] - 77);
}

TEST(integer_and_log_scaled_variables) {
    int whole = LEHR_VARIABLE_INTEGER;
    lehr_function_spec spec = {.n = 4,
                               .lower = (double[]){1e-12, -500, -100, 1},
                               .upper = (double[]){1e3, 500, 100, 1e6},
                               .kinds =
                                   (int[]){LEHR_VARIABLE_LOG, 0, whole, whole + LEHR_VARIABLE_LOG},
                               .value = mixed};
    check_reaches(lehr_function(&spec, NULL), 0.04 + 1e-10, "steps=10000");
}

/* A running sum of changes would end far below zero, or stall far above it. */
FUNCTION(steep) {
    return pow(x[0] - 1, 12) + square(x[1] - 2) + square(x[0] - 1);
}

static double steep_change(const double *x, size_t n, size_t i, double value, void *user) {
    return steep((double[]){i == 0 ? value : x[0], i == 1 ? value : x[1]}, n, user) -
           steep(x, n, user);
}

TEST(summed_changes_do_not_drift) {
    lehr_function_spec spec = {.value = steep, .change = steep_change};
    check_reaches(box_problem(spec, 2, -100, 100), 1e-12, "steps=3000");
    check_reaches(box_problem(spec, 2, -100, 100), 1e-12, "steps=20000 moves=plain");
}

/* Ripples along no axis, which only a search that averages over them can cross. */
FUNCTION(coupled_ackley) {
    double squares = 0, ripples = 0;
    for (size_t i = 0; i < n; i++) {
        double z = 0.6 * (x[i] - 3) + (i % 2 ? -0.8 : 0.8) * (x[i ^ 1] - 3);
        squares += z * z / (double)n;
        ripples += cos(2 * M_PI * z) / (double)n;
    }
    return 20 + M_E - 20 * exp(-0.2 * sqrt(squares)) - exp(ripples);
}

TEST(cmaes_works_past_200_variables) {
    lehr_problem *problem = box(coupled_ackley, 210, -30, 30);
    lehr_result *result = solve_with(problem, "seed=1 steps=70000 target=0.01");
    assert_int_equal(result->stop, LEHR_STOP_TARGET);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

/* A valley along the diagonal, a hundred times as long as it is wide. */
FUNCTION(cigar) {
    double mean = 0, sum = 0;
    for (size_t i = 0; i < n; i++)
        mean += x[i] / (double)n;
    for (size_t i = 0; i < n; i++)
        sum += 1e4 * square(x[i] - mean);
    return sum + (double)n * square(mean - 2);
}

TEST(a_long_run_of_cmaes_goes_on_to_the_whole_covariance) {
    lehr_problem *problem = box(cigar, 66, -5, 5);
    lehr_result *result = solve_with(problem, "seed=1 moves=cma steps=60000 target=1e-6");
    assert_int_equal(result->stop, LEHR_STOP_TARGET);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_walk_solves_a_separable_function),
        cmocka_unit_test(the_polish_follows_a_valley),
        cmocka_unit_test(the_polish_follows_a_valley_along_the_bounds),
        cmocka_unit_test(scale_and_offset_do_not_matter),
        cmocka_unit_test(the_covariance_descends_plateaus),
        cmocka_unit_test(a_creeping_polish_does_not_take_the_whole_budget),
        cmocka_unit_test(hops_find_a_cluster),
        cmocka_unit_test(finds_the_edge_of_a_small_region_with_values),
        cmocka_unit_test(polishes_a_function_with_few_digits),
        cmocka_unit_test(the_polish_sees_through_numerical_noise),
        cmocka_unit_test(the_polish_learns_each_variables_scale),
        cmocka_unit_test(noise_is_reported_and_the_point_is_still_good),
        cmocka_unit_test(integer_and_log_scaled_variables),
        cmocka_unit_test(summed_changes_do_not_drift),
        cmocka_unit_test(cmaes_works_past_200_variables),
        cmocka_unit_test(a_long_run_of_cmaes_goes_on_to_the_whole_covariance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
