/* What is refused, and the smallest problems. */
#include "landscape.h"

#include <fenv.h>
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
    check_bounds_refused(1, 2, LEHR_VARIABLE_CATEGORICAL + LEHR_VARIABLE_LOG, "categorical");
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

/* A Fortran program may trap on the flag that comparing a NaN raises. */
TEST(a_nan_is_refused_without_raising_a_flag) {
    lehr_problem *problem = box_problem((lehr_function_spec){.value = sum}, 1, 0, 1);
    double objective;
    feclearexcept(FE_ALL_EXCEPT);
    check_bounds_refused(NAN, 1, LEHR_VARIABLE_LOG, "finite");
    check_bounds_refused(-INFINITY, -INFINITY, 0, "finite");
    check_bounds_refused(-1.7e308, 1.7e308, 0, "apart");
    assert_int_equal(lehr_evaluate(problem, &(double){NAN}, 1, &objective, NULL, NULL),
                     LEHR_ERROR_INPUT);
    assert_false(fetestexcept(FE_INVALID | FE_OVERFLOW));
    lehr_problem_free(problem);
}

static double listed(const double *x, size_t n, void *user) {
    (void)n, (void)user;
    static const double costs[] = {5, 9, 1, 8, 7, 0.5, 6};
    assert_true(x[0] == 0.01 || x[0] == 2.2 || x[0] == 4.7 || x[0] == 1e6);
    assert_true(x[1] == floor(x[1]));
    return fabs(x[0] - 4) + costs[(int)x[1]] + (x[2] - x[0]) * (x[2] - x[0]);
}

TEST(lists_and_categories_take_only_their_values) {
    lehr_function_spec spec = {
        .n = 3,
        .lower = (double[]){NAN, 0, -9},
        .upper = (double[]){NAN, 6, 9},
        .kinds = (int[]){0, LEHR_VARIABLE_CATEGORICAL, 0},
        .choices = (lehr_choices[]){{(double[]){4.7, 1e6, 0.01, 2.2, 4.7}, 5}, {0}, {0}},
        .value = listed};
    lehr_problem *problem = lehr_function(&spec, NULL);
    lehr_result *result = solve_with(problem, "seed=1 steps=2000");
    assert_near(result->solution[0], 4.7, 0);
    assert_near(result->solution[1], 5, 0);
    assert_near(result->objective, 1.2, 1e-10);
    check_refused(problem, options_from("start=3,0,0"), LEHR_ERROR_INPUT, "allowed values");
    lehr_result_free(result);
    lehr_problem_free(problem);
}

TEST(the_moves_are_those_asked_for) {
    static const struct {
        const char *options, *first;
        size_t count;
    } cases[] = {{"", "walk", 3},         {"hot=2 cold=1", "walk", 3}, {"moves=hop", "hop", 1},
                 {"moves=cma", "cma", 1}, {"moves=plain", "walk", 1},  {"finals=on", "walk", 1}};
    lehr_problem *problem = box_problem((lehr_function_spec){.value = sum}, 3, 0, 1);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        lehr_result *result = solve_with(problem, "steps=200 %s", cases[i].options);
        assert_int_equal(field_of(result, "moves")->count, cases[i].count);
        assert_string_equal(field_of(result, "moves")->texts[0], cases[i].first);
        lehr_result_free(result);
    }
    check_refused(problem, options_from("moves=cma hot=2"), LEHR_ERROR_USAGE, "no temperature");
    check_refused(problem, options_from("moves=hop samples=3"), LEHR_ERROR_USAGE, "only the walk");
    lehr_problem_free(problem);
}

static double tiny_optimum(const double *x, size_t n, void *user) {
    (void)n, (void)user;
    return (1e15 * x[0] - 3) * (1e15 * x[0] - 3);
}

TEST(a_tiny_optimum_keeps_its_digits_and_is_on_no_bound) {
    static const double boxes[][2] = {{0, 1e-6}, {-1e30, 1e30}};
    for (size_t i = 0; i < 2; i++) {
        lehr_problem *problem =
            box_problem((lehr_function_spec){.value = tiny_optimum}, 1, boxes[i][0], boxes[i][1]);
        lehr_result *result = solve_with(problem, "seed=1");
        assert_near(result->solution[0], 3e-15, 3e-18);
        assert_near(field_of(result, "at_bound")->numbers[0], 0, 0);
        lehr_result_free(result);
        lehr_problem_free(problem);
    }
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
        cmocka_unit_test(a_nan_is_refused_without_raising_a_flag),
        cmocka_unit_test(lists_and_categories_take_only_their_values),
        cmocka_unit_test(the_moves_are_those_asked_for),
        cmocka_unit_test(a_tiny_optimum_keeps_its_digits_and_is_on_no_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
