/* Ask and tell. */
#include "support/support.h"

#include <math.h>
#include <stdlib.h>

enum { N = 3, MOST_VALUES = 4096 };
static const double LOWER[N] = {-2, -2, -2}, UPPER[N] = {2, 2, 2};
static const lehr_function_spec BOX = {.n = N, .lower = LOWER, .upper = UPPER, .workers = 8};

static void bowl(const double *points, size_t count, size_t n, double *values, void *user) {
    (void)user;
    for (size_t p = 0; p < count; p++) {
        const double *x = points + p * n;
        values[p] = pow(x[0] - 1, 2) + pow(x[1] - x[0], 2) + pow(x[2] + 0.5, 2);
    }
}

/* The sum of the variables, and their squared length as a constraint. */
static void slope(const double *points, size_t count, size_t n, double *values, void *user) {
    (void)user;
    for (size_t p = 0; p < count; p++) {
        const double *x = points + p * n;
        values[2 * p] = x[0] + x[1] + x[2];
        values[2 * p + 1] = x[0] * x[0] + x[1] * x[1] + x[2] * x[2];
    }
}

static void misfits(const double *points, size_t count, size_t n, double *values, void *user) {
    (void)user;
    for (size_t i = 0; i < count * n; i++)
        values[i] = exp(points[i]) - 2;
}

/* Serves up to `batches`, and returns how many points those held. */
static size_t serve(lehr_optimizer *optimizer, lehr_batch_fn *function, size_t batches) {
    const double *points;
    size_t served = 0;
    for (size_t count; batches-- > 0 && (count = lehr_optimizer_ask(optimizer, &points));) {
        double values[MOST_VALUES];
        assert_true(count * N <= MOST_VALUES);
        function(points, count, N, values, NULL);
        assert_int_equal(lehr_optimizer_tell(optimizer, values, count, NULL), LEHR_OK);
        served += count;
    }
    return served;
}

/* Frees the options. */
static lehr_result *drive(const lehr_function_spec *spec, lehr_options *options,
                          lehr_batch_fn *function, size_t batches) {
    lehr_error error = {0};
    lehr_optimizer *optimizer = lehr_optimizer_new(spec, options, &error);
    assert_string_equal(error.message, "");
    serve(optimizer, function, batches);
    lehr_result *result = lehr_optimizer_finish(optimizer, &error);
    assert_string_equal(error.message, "");
    lehr_optimizer_free(optimizer);
    lehr_options_free(options);
    return result;
}

TEST(takes_the_course_of_a_batch_callback) {
    lehr_function_spec spec = BOX;
    spec.batch = bowl;
    spec.expensive = true;
    lehr_problem *problem = lehr_function(&spec, NULL);
    lehr_result *expected = solve_with(problem, "seed=1 steps=400");
    assert_near(expected->objective, 0, 1e-10);
    check_same_run(expected, drive(&BOX, options_from("seed=1 steps=400"), bowl, SIZE_MAX), "told");
    lehr_result_free(expected);
    lehr_problem_free(problem);
}

TEST(is_told_constraints_and_residuals) {
    lehr_function_spec spec = BOX;
    spec.constraint_count = 1;
    spec.constraint_upper = (double[]){3};
    lehr_result *result = drive(&spec, options_from("seed=1 steps=600"), slope, SIZE_MAX);
    assert_true(result->feasible);
    assert_near(result->objective, -3, 1e-5);
    lehr_result_free(result);

    spec = BOX;
    spec.residual_count = N;
    result = drive(&spec, options_from("seed=1 steps=300"), misfits, SIZE_MAX);
    assert_near(result->solution[2], log(2), 1e-7);
    lehr_result_free(result);
}

TEST(an_early_end_gives_the_best_that_was_told) {
    for (int untold = 0; untold <= 1; untold++) {
        lehr_optimizer *optimizer = lehr_optimizer_new(&BOX, NULL, NULL);
        double best = INFINITY, values[MOST_VALUES];
        const double *points;
        for (int batch = 0; batch < 3; batch++) {
            size_t count = lehr_optimizer_ask(optimizer, &points);
            bowl(points, count, N, values, NULL);
            for (size_t p = 0; p < count; p++)
                best = fmin(best, values[p]);
            lehr_optimizer_tell(optimizer, values, count, NULL);
        }
        if (untold)
            assert_true(lehr_optimizer_ask(optimizer, &points) > 0);
        lehr_result *result = lehr_optimizer_finish(optimizer, NULL);
        assert_near(result->objective, best, 0);
        assert_int_equal(result->stop, LEHR_STOP_CANCELLED);
        assert_null(lehr_result_field(result, "warning"));
        assert_int_equal(field_of(result, "calls.failed")->integer > 0, untold);
        assert_int_equal(lehr_optimizer_ask(optimizer, &points), 0);
        lehr_result_free(result);
        lehr_optimizer_free(optimizer);
    }
}

TEST(a_checkpoint_carries_the_search_to_another_optimizer) {
    lehr_result *straight = drive(&BOX, options_from("seed=2 steps=300"), bowl, SIZE_MAX);
    const char *path = scratch_file("told.lehr", NULL);
    lehr_result *paused =
        drive(&BOX, options_from("seed=2 steps=300 checkpoint=%s", path), bowl, 6);
    assert_int_equal(paused->stop, LEHR_STOP_PAUSED);
    check_same_run(straight, drive(&BOX, options_from("checkpoint=%s", path), bowl, SIZE_MAX),
                   "resumed");
    lehr_result_free(paused);
    lehr_result_free(straight);
}

TEST(heeds_the_control_in_its_options) {
    lehr_control control = {0};
    lehr_options *options = options_from("steps=1e6");
    lehr_set_control(options, &control);
    lehr_optimizer *optimizer = lehr_optimizer_new(&BOX, options, NULL);
    serve(optimizer, bowl, 2);
    lehr_cancel(&control);
    assert_int_equal(serve(optimizer, bowl, 100), 0);
    lehr_optimizer_free(optimizer);
    lehr_options_free(options);
}

TEST(refuses_misuse) {
    lehr_error error;
    lehr_function_spec spec = BOX;
    spec.batch = bowl;
    assert_null(lehr_optimizer_new(&spec, NULL, &error));
    assert_contains(error.message, "takes no callback");
    lehr_options *options = lehr_options_new();
    lehr_set(options, "stepz", "1", NULL);
    assert_null(lehr_optimizer_new(&BOX, options, &error));
    assert_contains(error.message, "stepz");
    lehr_options_free(options);

    lehr_optimizer *optimizer = lehr_optimizer_new(&BOX, NULL, NULL);
    const double *points, *again;
    size_t count = lehr_optimizer_ask(optimizer, &points);
    double first = points[0];
    assert_int_equal(lehr_optimizer_ask(optimizer, &again), count);
    assert_near(again[0], first, 0);
    assert_int_equal(lehr_optimizer_tell(optimizer, points, count + 1, &error), LEHR_ERROR_USAGE);
    lehr_result_free(lehr_optimizer_finish(optimizer, NULL));
    assert_null(lehr_optimizer_finish(optimizer, &error));
    assert_contains(error.message, "already");
    lehr_optimizer_free(optimizer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_the_course_of_a_batch_callback),
        cmocka_unit_test(is_told_constraints_and_residuals),
        cmocka_unit_test(an_early_end_gives_the_best_that_was_told),
        cmocka_unit_test(a_checkpoint_carries_the_search_to_another_optimizer),
        cmocka_unit_test(heeds_the_control_in_its_options),
        cmocka_unit_test(refuses_misuse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
