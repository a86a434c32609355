/* The log of evaluations. tests/cli/test_function_log.py reads it as CSV. */
#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 2, FORMS = 5, MOST_CALLS = 2000 };

/* Every point at which a callback was called. */
typedef struct calls {
    double points[MOST_CALLS][N];
    size_t count, repeats;
} calls;

static double value(const double *x, size_t n, void *user) {
    calls *made = user;
    bool seen = false;
    for (size_t i = 0; i < made->count; i++)
        seen |= made->points[i][0] == x[0] && made->points[i][1] == x[1];
    made->repeats += seen;
    assert_true(made->count < MOST_CALLS);
    memcpy(made->points[made->count++], x, n * sizeof *x);
    return pow(x[0] - 1, 2) + pow(x[1] - x[0] / 3, 2);
}

static void batch(const double *points, size_t count, size_t n, double *values, void *user) {
    for (size_t p = 0; p < count; p++)
        values[p] = value(points + p * n, n, user);
}

static double constrained(const double *x, size_t n, double *constraints, size_t m, void *user) {
    (void)m;
    constraints[0] = x[0] + x[1] - 1;
    return value(x, n, user);
}

static void residuals(const double *x, size_t n, double *values, size_t m, void *user) {
    (void)m;
    value(x, n, user);
    values[0] = x[0] - 1;
    values[1] = x[1] - x[0] / 3;
}

static double gradient(const double *x, size_t n, double *slopes, void *user) {
    slopes[1] = 2 * (x[1] - x[0] / 3);
    slopes[0] = 2 * (x[0] - 1) - slopes[1] / 3;
    return value(x, n, user);
}

static size_t lines_in(const char *path) {
    FILE *file = fopen(path, "r");
    size_t lines = 0;
    for (int byte; (byte = fgetc(file)) != EOF;)
        lines += byte == '\n';
    fclose(file);
    return lines;
}

static double solve(lehr_function_spec spec, double bound, calls *made, const char *options) {
    spec.n = N;
    spec.lower = (double[N]){-bound, -bound};
    spec.upper = (double[N]){bound, bound};
    spec.user = made;
    lehr_error error = {0};
    lehr_problem *problem = lehr_function(&spec, &error);
    assert_string_equal(error.message, "");
    lehr_result *result = solve_with(problem, "%s", options);
    double objective = result->objective;
    assert_true(fabs(result->solution[0]) <= bound);
    lehr_result_free(result);
    lehr_problem_free(problem);
    return objective;
}

TEST(keeps_every_evaluation_and_repeats_none_in_any_form) {
    const lehr_function_spec *forms[FORMS] = {
        &(lehr_function_spec){.value = value},
        &(lehr_function_spec){.batch = batch},
        &(lehr_function_spec){.constrained = constrained, .constraint_count = 1},
        &(lehr_function_spec){.residuals = residuals, .residual_count = 2},
        &(lehr_function_spec){.value = value, .gradient = gradient},
    };
    for (size_t i = 0; i < FORMS; i++) {
        lehr_function_spec spec = *forms[i];
        spec.log_file = scratch_file("log.csv", "");
        calls made = {0};
        double first = solve(spec, 4, &made, "seed=1 steps=200 chains=2");
        solve(spec, 0.5, &made, "seed=1 steps=100");
        solve(spec, 4, &made, "seed=1 steps=200 chains=2");
        assert_true(solve(spec, 9, &made, "seed=2 steps=3") <= first);
        assert_int_equal(lines_in(spec.log_file), 1 + made.count - made.repeats);
        /* The log has no derivatives, so those are asked for again. */
        if (!spec.gradient)
            assert_int_equal(made.repeats, 0);
    }
}

TEST(problems_that_share_a_log_learn_from_each_other) {
    calls made = {0};
    lehr_function_spec spec = {.n = N, .lower = (double[N]){0, 0}, .upper = (double[N]){2, 2}};
    spec.value = value;
    spec.user = &made;
    spec.log_file = scratch_file("log.csv", "");
    lehr_problem *problems[] = {lehr_function(&spec, NULL), lehr_function(&spec, NULL)};
    for (int turn = 0; turn < 4; turn++)
        lehr_result_free(solve_with(problems[turn % 2], "seed=%d steps=40", turn / 2));
    assert_int_equal(made.repeats, 0);
    assert_int_equal(lines_in(spec.log_file), 1 + made.count);
    lehr_problem_free(problems[0]);
    lehr_problem_free(problems[1]);
}

static void check_is_refused(const lehr_function_spec *spec, const char *message) {
    lehr_error error;
    size_t lines = lines_in(spec->log_file);
    assert_null(lehr_function(spec, &error));
    assert_contains(error.message, message);
    assert_int_equal(lines_in(spec->log_file), lines);
}

TEST(is_refused_for_another_function) {
    lehr_function_spec spec = {.value = value, .log_file = scratch_file("log.csv", "")};
    solve(spec, 4, &(calls){0}, "steps=5");
    spec.n = N;
    spec.lower = (double[N]){0, 0};
    spec.upper = (double[N]){1, 1};
    lehr_function_spec other = spec;
    other.fingerprint = "another";
    check_is_refused(&other, ":2: this evaluation is of another");
    other = spec;
    other.revision = 2;
    check_is_refused(&other, ":2: this evaluation is of another");
    other = spec;
    other.n = 1;
    check_is_refused(&other, "is no log of this function");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_every_evaluation_and_repeats_none_in_any_form),
        cmocka_unit_test(problems_that_share_a_log_learn_from_each_other),
        cmocka_unit_test(is_refused_for_another_function),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
