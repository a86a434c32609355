/* Least squares, against the closed form for a straight line. */
#include "landscape.h"

#include <math.h>

enum { ROWS = 5 };
static const double X[ROWS] = {1, 2, 3, 4, 5}, Y[ROWS] = {2.1, 3.9, 6.2, 7.8, 10.1};
static const double SQUARES = 0.107;

/* y = b0 + b1 x, where any third variable also adds to the slope. */
static void line(const double *b, size_t n, double *residuals, size_t m, void *user) {
    (void)user;
    for (size_t i = 0; i < m; i++)
        residuals[i] = Y[i] - b[0] - (b[1] + (n > 2 ? b[2] : 0)) * X[i];
}

typedef struct fitted {
    double solution[3], errors[3], squares;
    int64_t freedom;
} fitted;

static fitted fit_line(size_t n, size_t rows, double least_intercept) {
    lehr_function_spec spec = {.n = n,
                               .lower = (double[]){least_intercept, -10, -10},
                               .upper = (double[]){10, 10, 10},
                               .residuals = line,
                               .residual_count = rows};
    lehr_problem *problem = lehr_function(&spec, NULL);
    lehr_result *result = solve_with(problem, "seed=1 steps=100");
    fitted fit = {.squares = result->objective};
    for (size_t i = 0; i < n; i++)
        fit.solution[i] = result->solution[i];
    assert_int_equal(lehr_standard_errors(problem, fit.solution, fit.errors, &fit.freedom, NULL),
                     LEHR_OK);
    lehr_result_free(result);
    lehr_problem_free(problem);
    return fit;
}

TEST(a_line_and_its_standard_errors) {
    fitted fit = fit_line(2, ROWS, -10);
    assert_near(fit.solution[0], 0.05, 1e-7);
    assert_near(fit.solution[1], 1.99, 1e-7);
    assert_near(fit.squares, SQUARES, 1e-13);
    assert_int_equal(fit.freedom, 3);
    assert_near(fit.errors[0], sqrt(SQUARES / 3 * (1.0 / 5 + 9.0 / 10)), 1e-8);
    assert_near(fit.errors[1], sqrt(SQUARES / 3 / 10), 1e-8);
}

TEST(a_parameter_on_a_bound_is_held_still) {
    fitted fit = fit_line(2, ROWS, 1);
    assert_near(fit.solution[0], 1, 0);
    assert_near(fit.solution[1], (110.2 - 15) / 55, 1e-7);
    assert_true(isnan(fit.errors[0]));
    assert_int_equal(fit.freedom, 4);
    assert_near(fit.errors[1], sqrt(fit.squares / 4 / 55), 1e-8);
}

TEST(parameters_that_stand_in_for_each_other_have_no_errors) {
    fitted fit = fit_line(3, ROWS, -10);
    assert_near(fit.squares, SQUARES, 1e-12);
    assert_true(isnan(fit.errors[1]) && isnan(fit.errors[2]));
    assert_near(fit.errors[0], sqrt(SQUARES / 3 * 1.1), 1e-7);
}

TEST(no_spare_rows_give_no_errors) {
    fitted fit = fit_line(2, 2, -10);
    assert_near(fit.squares, 0, 1e-25);
    assert_int_equal(fit.freedom, 0);
    assert_true(isnan(fit.errors[0]) && isnan(fit.errors[1]));
}

static void decays(const double *b, size_t n, double *residuals, size_t m, void *user) {
    (void)n, (void)user;
    for (size_t i = 0; i < m; i++) {
        double t = 40.0 * (double)i;
        residuals[i] = b[0] * exp(-b[1] * t) + b[2] * exp(-b[3] * t) - 3 * exp(-0.002 * t) -
                       0.5 * exp(-0.01 * t);
    }
}

/* Over nearly all of this box the exponentials vanish, and the sum of squares is flat. */
TEST(finds_parameters_far_smaller_than_their_bounds) {
    lehr_problem *problem =
        box_problem((lehr_function_spec){.residuals = decays, .residual_count = 30}, 4, 0, 1000);
    for (int seed = 1; seed <= 5; seed++) {
        lehr_result *result = solve_with(problem, "seed=%d steps=30000 target=1e-22", seed);
        assert_int_equal(result->stop, LEHR_STOP_TARGET);
        lehr_result_free(result);
    }
    lehr_problem_free(problem);
}

static void narrow_curve(const double *b, size_t n, double *residuals, size_t m, void *user) {
    (void)n, (void)m, (void)user;
    residuals[0] = 1e4 * (b[1] - b[0] * b[0]);
    residuals[1] = 1 - b[0];
}

/* Straight steps would take about 3,000 evaluations. */
TEST(steps_bend_along_a_narrow_valley) {
    lehr_function_spec spec = {.residuals = narrow_curve, .residual_count = 2};
    lehr_problem *problem = box_problem(spec, 2, -5, 5);
    lehr_result *result = solve_with(problem, "seed=1 steps=800 target=1e-20 start=-1.2,1.44");
    assert_int_equal(result->stop, LEHR_STOP_TARGET);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

TEST(standard_errors_need_residuals) {
    landscape terrain = landscape_new(false);
    lehr_problem *problem = landscape_problem(&terrain, BY_VALUE);
    double values[MOST_VARIABLES] = {0};
    assert_int_equal(lehr_standard_errors(problem, values, values, NULL, NULL), LEHR_ERROR_USAGE);
    lehr_problem_free(problem);
}

static lehr_function_spec line_spec(size_t n) {
    static const double lower[] = {-10, -10, -10}, upper[] = {10, 10, 10};
    return (lehr_function_spec){
        .n = n, .lower = lower, .upper = upper, .residuals = line, .residual_count = ROWS};
}

static void line_jacobian(const double *b, size_t n, double *residuals, double *jacobian, size_t m,
                          void *user) {
    line(b, n, residuals, m, user);
    for (size_t i = 0; i < m; i++) {
        jacobian[i] = -1;
        jacobian[m + i] = -X[i];
    }
}

TEST(the_covariance_of_a_line_with_and_without_its_jacobian) {
    for (int exact = 0; exact < 2; exact++) {
        lehr_function_spec spec = line_spec(2);
        spec.jacobian = exact ? line_jacobian : NULL;
        lehr_problem *problem = lehr_function(&spec, NULL);
        lehr_result *result = solve_with(problem, "seed=1 steps=100");
        assert_int_equal(field_of(result, "calls.gradient")->integer > 0, exact);
        double covariance[4], expected[] = {1.1, -0.3, -0.3, 0.1};
        assert_int_equal(lehr_fit_covariance(problem, result->solution, covariance, NULL, NULL),
                         LEHR_OK);
        for (size_t i = 0; i < 4; i++)
            assert_near(covariance[i], SQUARES / 3 * expected[i], 1e-10);
        lehr_result_free(result);
        lehr_problem_free(problem);
    }
}

static void slopes_differ(const double *b, size_t n, double *values, size_t m, void *user) {
    (void)n, (void)m, (void)user;
    values[0] = b[1] - b[2];
    values[1] = b[0];
}

/* The equality splits the slope evenly, and the inequality does not bind. */
TEST(a_constraint_can_determine_what_the_data_do_not) {
    lehr_function_spec spec = line_spec(3);
    spec.constraints = slopes_differ;
    spec.constraint_count = 2;
    spec.constraint_lower = (double[]){0, -INFINITY};
    spec.constraint_upper = (double[]){0, 5};
    lehr_problem *problem = lehr_function(&spec, NULL);
    lehr_result *result = solve_with(problem, "seed=1 steps=1000");
    double errors[3];
    int64_t freedom;
    assert_int_equal(lehr_standard_errors(problem, result->solution, errors, &freedom, NULL),
                     LEHR_OK);
    assert_int_equal(freedom, 3);
    assert_near(errors[0], sqrt(SQUARES / 3 * 1.1), 1e-7);
    for (size_t i = 1; i < 3; i++) {
        assert_near(result->solution[i], 1.99 / 2, 1e-6);
        assert_near(errors[i], sqrt(SQUARES / 3 / 10) / 2, 1e-7);
    }
    lehr_result_free(result);
    lehr_problem_free(problem);
}

enum { SAMPLE = 7 };
static const double WITH_OUTLIER[SAMPLE] = {0.8, 0.9, 1, 1.1, 1.2, 1, 50};

static void location(const double *b, size_t n, double *residuals, size_t m, void *user) {
    (void)n, (void)user;
    for (size_t i = 0; i < m; i++)
        residuals[i] = WITH_OUTLIER[i] - b[0];
}

static void location_jacobian(const double *b, size_t n, double *residuals, double *jacobian,
                              size_t m, void *user) {
    location(b, n, residuals, m, user);
    for (size_t i = 0; i < m; i++)
        jacobian[i] = -1;
}

static double loss_of(lehr_loss loss, double z) {
    double values[] = {z, 2 * (sqrt(1 + z) - 1), z <= 1 ? z : 2 * sqrt(z) - 1, log(1 + z), atan(z)};
    return values[loss];
}

static double total_loss(lehr_loss loss, double centre) {
    double sum = 0;
    for (size_t i = 0; i < SAMPLE; i++)
        sum += 0.25 * loss_of(loss, pow((WITH_OUTLIER[i] - centre) / 0.5, 2));
    return sum;
}

TEST(robust_losses_are_minimised_as_defined) {
    for (int trial = 0; trial < 8; trial++) {
        lehr_loss loss = LEHR_LOSS_SOFT_L1 + trial / 2;
        lehr_function_spec spec = {.residuals = location,
                                   .jacobian = trial % 2 ? location_jacobian : NULL,
                                   .residual_count = SAMPLE,
                                   .loss = loss,
                                   .loss_scale = 0.5};
        lehr_problem *problem = box_problem(spec, 1, -100, 100);
        lehr_result *result = solve_with(problem, "seed=1 moves=hop steps=300");
        double centre = result->solution[0], error;
        assert_near(centre, 1, 0.1);
        assert_near(result->objective, total_loss(loss, centre), 1e-12);
        assert_near(total_loss(loss, centre + 1e-4), total_loss(loss, centre - 1e-4), 1e-9);
        assert_int_equal(lehr_standard_errors(problem, &centre, &error, NULL, NULL), LEHR_OK);
        /* Under Huber's loss the outlier pulls with 0.5, and six of the seven slopes are 1. */
        double influences = 0.1 + 6 * pow(0.5 / 6, 2) + 0.25, correction = 1 + 1.0 / 7 / 6;
        if (loss == LEHR_LOSS_HUBER)
            assert_near(error, correction * sqrt(influences / 6 / 7) * 7 / 6, 1e-7);
        assert_near(error, 0.08, 0.06);
        lehr_result_free(result);
        lehr_problem_free(problem);
    }
}

TEST(a_robust_loss_needs_its_scale) {
    lehr_function_spec spec = line_spec(2);
    spec.loss = LEHR_LOSS_HUBER;
    lehr_error error;
    assert_null(lehr_function(&spec, &error));
    assert_contains(error.message, "loss_scale");
}

TEST(without_a_budget_a_fit_ends_once_it_is_confirmed) {
    lehr_function_spec spec = line_spec(2);
    lehr_problem *problem = lehr_function(&spec, NULL);
    lehr_result *result = solve_with(problem, "seed=1");
    assert_int_equal(result->stop, LEHR_STOP_STALL);
    assert_in_range(result->steps, 100, 4000);
    assert_near(result->objective, SQUARES, 1e-13);
    lehr_result_free(result);
    result = solve_with(problem, "seed=1 steps=10000");
    assert_int_equal(result->stop, LEHR_STOP_STEPS);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_and_its_standard_errors),
        cmocka_unit_test(a_parameter_on_a_bound_is_held_still),
        cmocka_unit_test(parameters_that_stand_in_for_each_other_have_no_errors),
        cmocka_unit_test(no_spare_rows_give_no_errors),
        cmocka_unit_test(finds_parameters_far_smaller_than_their_bounds),
        cmocka_unit_test(steps_bend_along_a_narrow_valley),
        cmocka_unit_test(standard_errors_need_residuals),
        cmocka_unit_test(the_covariance_of_a_line_with_and_without_its_jacobian),
        cmocka_unit_test(a_constraint_can_determine_what_the_data_do_not),
        cmocka_unit_test(robust_losses_are_minimised_as_defined),
        cmocka_unit_test(a_robust_loss_needs_its_scale),
        cmocka_unit_test(without_a_budget_a_fit_ends_once_it_is_confirmed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
