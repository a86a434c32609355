/* Slow evaluations: one search on many workers, and no point evaluated twice. */
#include "landscape.h"

#include <math.h>
#include <stdlib.h>

typedef struct tally {
    size_t rounds, points, largest;
} tally;

/* A valley that runs along no axis. */
static double valley(const double *x, size_t n, void *user) {
    (void)user;
    double sum = 0, along = 0;
    for (size_t i = 0; i < n; i++) {
        along += x[i] - 1;
        sum += along * along;
    }
    return sum;
}

static void valleys(const double *points, size_t count, size_t n, double *values, void *user) {
    tally *calls = user;
    calls->rounds++;
    calls->points += count;
    calls->largest = count > calls->largest ? count : calls->largest;
    for (size_t p = 0; p < count; p++)
        values[p] = valley(points + p * n, n, NULL);
}

static tally reach_valley(size_t workers) {
    tally calls = {0};
    lehr_function_spec spec = {
        .batch = valleys, .user = &calls, .expensive = true, .workers = workers};
    lehr_problem *problem = box_problem(spec, 20, -5, 5);
    for (int seed = 1; seed <= 5; seed++) {
        lehr_result *result = solve_with(problem, "seed=%d target=1e-6", seed);
        assert_int_equal(result->stop, LEHR_STOP_TARGET);
        assert_int_equal(field_of(result, "workers")->integer, workers);
        lehr_result_free(result);
    }
    lehr_problem_free(problem);
    return calls;
}

TEST(more_workers_take_fewer_rounds_and_are_kept_busy) {
    tally one = reach_valley(1), eight = reach_valley(8), many = reach_valley(32);
    assert_true(one.rounds > 5 * eight.rounds);
    assert_true(one.rounds > 12 * many.rounds);
    assert_int_equal(one.largest, 1);
    assert_int_equal(eight.largest, 8);
    assert_int_equal(many.largest, 32);
    assert_true(many.points > 29 * many.rounds);
}

TEST(threads_share_one_search_and_change_nothing) {
    lehr_function_spec spec = {.value = valley, .expensive = true, .thread_safe = true};
    lehr_problem *problem = box_problem(spec, 6, -5, 5);
    lehr_result *expected = solve_with(problem, "seed=1 steps=600 threads=1");
    lehr_result *result = solve_with(problem, "seed=1 steps=600 threads=3");
    assert_int_equal(result->chains, 1);
    assert_int_equal(result->threads, 3);
    check_same_run(expected, result, "on three threads");
    lehr_result_free(expected);
    lehr_problem_free(problem);
}

enum { SIDE = 5, CELLS = SIDE * SIDE * SIDE };

static double grid(const double *x, size_t n, void *user) {
    (void)n;
    int cell = (int)(x[0] + SIDE * (x[1] + SIDE * x[2]));
    ((int *)user)[cell]++;
    return (cell * 37 + 11) % CELLS;
}

static lehr_problem *grid_problem(lehr_function_spec spec) {
    spec.kinds = (int[]){LEHR_VARIABLE_INTEGER, LEHR_VARIABLE_INTEGER, LEHR_VARIABLE_INTEGER};
    spec.value = grid;
    spec.expensive = true;
    return box_problem(spec, 3, 0, SIDE - 1);
}

/* The answer is evaluated once more at the end. */
static void check_visits(const int *visits, int first_unknown) {
    for (int cell = 0; cell < CELLS; cell++)
        assert_int_equal(visits[cell], (cell >= first_unknown) + ((cell * 37 + 11) % CELLS == 0));
}

TEST(a_small_grid_is_covered_once_and_then_the_run_ends) {
    for (size_t workers = 1; workers < 20; workers *= 4) {
        int visits[CELLS] = {0};
        lehr_problem *problem =
            grid_problem((lehr_function_spec){.user = visits, .workers = workers});
        lehr_result *result = solve_with(problem, "seed=1 steps=200");
        assert_int_equal(result->stop, LEHR_STOP_STALL);
        assert_int_equal(result->steps, CELLS + 1);
        check_visits(visits, 0);
        lehr_result_free(result);
        lehr_problem_free(problem);
    }
}

TEST(known_points_are_not_evaluated_and_those_outside_do_not_count) {
    enum { KNOWN = 100 };
    int visits[CELLS] = {0};
    double rows[KNOWN + 1][4] = {[KNOWN] = {9, 0, 0, -1}};
    for (int cell = 0; cell < KNOWN; cell++) {
        for (int i = 0, rest = cell; i < 3; i++, rest /= SIDE)
            rows[cell][i] = rest % SIDE;
        rows[cell][3] = grid(rows[cell], 3, (int[CELLS]){0});
    }
    lehr_problem *problem = grid_problem(
        (lehr_function_spec){.user = visits, .known = *rows, .known_count = KNOWN + 1});
    lehr_result *result = solve_with(problem, "seed=1 steps=200");
    assert_near(result->objective, 0, 0);
    check_visits(visits, KNOWN);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

TEST(a_run_resumes_with_other_workers_and_repeats_nothing) {
    int visits[CELLS] = {0};
    lehr_problem *first = grid_problem((lehr_function_spec){.user = visits, .workers = 2});
    lehr_problem *second = grid_problem((lehr_function_spec){.user = visits, .workers = 9});
    kept_checkpoint kept = {0};
    lehr_result *result = resume_with(first, &kept, options_from("seed=1 steps=40"));
    const double *x = result->solution;
    visits[(int)(x[0] + SIDE * (x[1] + SIDE * x[2]))] -= result->objective > 0;
    lehr_result_free(result);
    result = resume_with(second, &kept, options_from("steps=200"));
    assert_int_equal(field_of(result, "workers")->integer, 9);
    check_visits(visits, 0);
    lehr_result_free(result);
    free(kept.bytes);
    lehr_problem_free(first);
    lehr_problem_free(second);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(more_workers_take_fewer_rounds_and_are_kept_busy),
        cmocka_unit_test(threads_share_one_search_and_change_nothing),
        cmocka_unit_test(a_small_grid_is_covered_once_and_then_the_run_ends),
        cmocka_unit_test(known_points_are_not_evaluated_and_those_outside_do_not_count),
        cmocka_unit_test(a_run_resumes_with_other_workers_and_repeats_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
