/* What is refused, and the smallest problems. */
#include "landscape.h"

#include <math.h>
#include <stdlib.h>

static double sum(const double *x, size_t n, void *user) {
    double total = user ? *(double *)user : 0;
    for (size_t i = 0; i < n; i++)
        total += x[i];
    return total;
}

static void check_spec_refused(lehr_function_spec spec, const char *part) {
    lehr_error error;
    assert_null(lehr_function(&spec, &error));
    assert_contains(error.message, part);
}

static void check_bounds_refused(double lower, double upper, int kind, const char *part) {
    check_spec_refused((lehr_function_spec){.n = 2,
                                            .lower = (double[]){0, lower},
                                            .upper = (double[]){1, upper},
                                            .kinds = (int[]){0, kind},
                                            .names = (const char *[]){"a", "rate"},
                                            .value = sum},
                       part);
}

TEST(refuses_bad_bounds_by_name) {
    check_bounds_refused(2, 1, 0, "2:1 of rate are in the wrong order");
    check_bounds_refused(0, INFINITY, 0, "finite");
    check_bounds_refused(NAN, 1, 0, "finite");
    check_bounds_refused(-1e308, 1e308, 0, "apart");
    check_bounds_refused(0, 1, LEHR_VARIABLE_LOG, "positive");
    check_bounds_refused(0.2, 0.8, LEHR_VARIABLE_INTEGER, "no whole number");
    check_bounds_refused(0, 1e18, LEHR_VARIABLE_INTEGER, "1e15");
    check_bounds_refused(0, 1, 8, "unknown kind");
}

TEST(refuses_an_incomplete_description) {
    double zero = 0;
    check_spec_refused((lehr_function_spec){.lower = &zero, .upper = &zero, .value = sum}, "not 0");
    check_spec_refused((lehr_function_spec){.n = 1, .value = sum}, "bounds");
    check_spec_refused((lehr_function_spec){.n = 1, .lower = &zero, .upper = &zero}, "callback");
}

static void check_start_refused(size_t i, double value, size_t length, const char *part) {
    landscape terrain = landscape_new(true);
    lehr_problem *problem = landscape_problem(&terrain, BY_VALUE);
    double start[] = {0, 1.5, 1, 0, 0, 1, 0};
    start[i] = value;
    lehr_options *options = options_from("steps=100");
    lehr_set_list(options, "start", start, length, NULL);
    check_refused(problem, options, LEHR_ERROR_INPUT, part);
    assert_int_equal(terrain.calls, 0);
    lehr_problem_free(problem);
}

TEST(refuses_a_bad_start) {
    check_start_refused(0, 10, 7, "x[0] = 10 is outside");
    check_start_refused(1, 1.4, 7, "x[1] = 1.4 is outside");
    check_start_refused(3, 0.5, 7, "not a whole number");
    check_start_refused(0, 0, 6, "6 values were given for 7");
}

TEST(refuses_the_checkpoint_of_another_function) {
    lehr_problem *first =
        box_problem((lehr_function_spec){.value = sum, .fingerprint = "v1"}, 2, 0, 1);
    lehr_problem *second =
        box_problem((lehr_function_spec){.value = sum, .fingerprint = "v2"}, 2, 0, 1);
    kept_checkpoint kept = {0};
    lehr_result_free(resume_with(first, &kept, options_from("steps=100")));
    lehr_options *options = options_from("steps=200");
    lehr_set_checkpoint(options, kept.bytes, kept.size, keep_checkpoint, &kept);
    check_refused(second, options, LEHR_ERROR_INPUT, "problem");
    free(kept.bytes);
    lehr_problem_free(first);
    lehr_problem_free(second);
}

TEST(no_value_and_the_better_infinity_are_errors) {
    double offset = NAN;
    lehr_problem *problem =
        box_problem((lehr_function_spec){.value = sum, .user = &offset}, 2, 0, 1);
    check_refused(problem, options_from("steps=3000"), LEHR_ERROR_OBJECTIVE, "finite");
    offset = -INFINITY;
    check_refused(problem, options_from("steps=3000"), LEHR_ERROR_OBJECTIVE, "no minimum");
    offset = INFINITY;
    check_refused(problem, options_from("steps=3000"), LEHR_ERROR_OBJECTIVE, "finite");
    check_refused(problem, options_from("steps=3000 maximize=on"), LEHR_ERROR_OBJECTIVE,
                  "no maximum");
    lehr_problem_free(problem);
}

static double wrong_change(const double *x, size_t n, size_t i, double value, void *user) {
    (void)n, (void)user;
    return x[i] - value;
}

TEST(check_finds_a_wrong_change) {
    lehr_problem *problem =
        box_problem((lehr_function_spec){.value = sum, .change = wrong_change}, 3, 0, 1);
    check_refused(problem, options_from("check=on"), LEHR_ERROR_OBJECTIVE, "`change` returned");
    lehr_problem_free(problem);

    landscape terrain = landscape_new(true);
    problem = landscape_problem(&terrain, BY_CHANGE);
    lehr_result *expected = solve_with(problem, "seed=1 steps=3000");
    check_same_run(expected, solve_with(problem, "seed=1 steps=3000 check=on"), "when checked");
    lehr_result_free(expected);
    lehr_problem_free(problem);
}

TEST(a_box_of_one_point_is_solved_at_once) {
    lehr_problem *problem = box_problem((lehr_function_spec){.value = sum}, 3, 2, 2);
    lehr_result *result = solve_with(problem, "time=100");
    assert_near(result->objective, 6, 0);
    assert_int_equal(result->stop, LEHR_STOP_SOLVED);
    assert_in_range(result->steps, 1, 3);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

TEST(one_call_minimises_and_lands_exactly_on_the_bounds) {
    lehr_error error;
    double lower[] = {-3, 0.1}, upper[] = {5, 0.7};
    lehr_result *result = lehr_minimize(sum, NULL, 2, lower, upper, NULL, &error);
    assert_near(result->objective, -2.9, 0);
    lehr_result_free(result);
    assert_null(lehr_minimize(sum, NULL, 2, upper, lower, NULL, &error));
    assert_contains(error.message, "wrong order");
}

TEST(maximises) {
    lehr_problem *problem =
        box_problem((lehr_function_spec){.value = sum, .maximize = true}, 1, -1, 4);
    lehr_result *result = solve_with(problem, "steps=200");
    assert_near(result->objective, 4, 0);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refuses_bad_bounds_by_name),
        cmocka_unit_test(refuses_an_incomplete_description),
        cmocka_unit_test(refuses_a_bad_start),
        cmocka_unit_test(refuses_the_checkpoint_of_another_function),
        cmocka_unit_test(no_value_and_the_better_infinity_are_errors),
        cmocka_unit_test(check_finds_a_wrong_change),
        cmocka_unit_test(a_box_of_one_point_is_solved_at_once),
        cmocka_unit_test(one_call_minimises_and_lands_exactly_on_the_bounds),
        cmocka_unit_test(maximises),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
