/* How the user's function is called: within the bounds, within the budget, and across pauses. */
#include "landscape.h"

#include <math.h>
#include <stdlib.h>

static const char *const MODES[] = {
    "",          "moves=plain", "schedule=linear", "chains=3",
    "moves=hop", "moves=cma",   "moves=walk",      "exchange=tempering chains=3"};
enum { MODE_COUNT = sizeof MODES / sizeof *MODES };

TEST(keeps_the_promises_in_every_form) {
    for (form way = 0; way < FORMS; way++) {
        landscape terrain = landscape_new(way % 2 == 0);
        terrain.unwatched = true;
        lehr_problem *problem = landscape_problem(&terrain, way);
        check_promises(problem, 8000, way == BY_VALUE || way == BY_WORKERS ? "" : "chains=4");
        lehr_problem_free(problem);
    }
}

TEST(opens_stored_checkpoints) {
    static const char *const names[FORMS] = {[BY_VALUE] = "function", [BY_RESIDUALS] = "fit"};
    for (form way = BY_VALUE; way <= BY_RESIDUALS; way += BY_RESIDUALS) {
        landscape terrain = landscape_new(true);
        terrain.unwatched = true;
        lehr_problem *problem = landscape_problem(&terrain, way);
        check_stored_checkpoint(problem, names[way], 20000);
        lehr_problem_free(problem);
    }
}

static landscape random_box(lehr_random *random) {
    landscape terrain = {.n = 1 + lehr_random_below(random, MOST_VARIABLES)};
    for (size_t i = 0; i < terrain.n; i++) {
        int kind = terrain.kinds[i] =
            lehr_random_below(random, 2) ? 0 : (int)lehr_random_below(random, 4);
        double lower = 20 * lehr_random_uniform(random) + (kind & LEHR_VARIABLE_LOG ? 1e-3 : -10);
        double width =
            lehr_random_below(random, 8) ? pow(10, 18 * lehr_random_uniform(random) - 15) : 0;
        if (lehr_random_below(random, 2))
            width = 5;
        terrain.lower[i] = lower;
        terrain.upper[i] = lower + width + (kind & LEHR_VARIABLE_INTEGER);
    }
    return terrain;
}

/* The landscape itself fails the test on a point that is out of bounds or fractional. */
TEST(every_call_is_in_bounds_and_counted_and_the_best_is_kept) {
    lehr_random random;
    lehr_random_seed(&random, 1, 0);
    for (int trial = 0; trial < 800; trial++) {
        landscape terrain = random_box(&random);
        form way = (form)(trial % FORMS);
        int steps = (int)(4 * pow(1000, lehr_random_uniform(&random)));
        lehr_problem *problem = landscape_problem(&terrain, way);
        lehr_result *result = solve_with(problem, "seed=%d steps=%d %s", trial, steps,
                                         MODES[trial / FORMS % MODE_COUNT]);
        assert_int_equal(result->steps, terrain.calls);
        assert_in_range(result->steps, 1, steps);
        assert_int_equal(field_of(result, "calls.gradient")->integer, terrain.gradients);
        assert_int_equal(field_of(result, "calls.change")->integer, terrain.changes);
        /* A difference by `change` is no candidate, nor is a point that breaks a constraint. */
        if (way != BY_CHANGE && way < CONSTRAINED)
            assert_near(result->objective, terrain.least, 2e-13 * terrain.least);
        assert_null(lehr_result_field(result, "warning"));
        lehr_result_free(result);
        lehr_problem_free(problem);
    }
}

static void check_pausing(form way, const char *mode, int steps, uint64_t every) {
    landscape terrain = landscape_new(way % 2 == 1);
    lehr_problem *problem = landscape_problem(&terrain, way);
    lehr_result *expected = solve_with(problem, "seed=5 history=4 steps=%d %s", steps, mode);
    terrain.calls = 0;
    terrain.pause_every = every;
    kept_checkpoint kept = {0};
    lehr_result *result = NULL;
    while (!result || result->stop == LEHR_STOP_PAUSED) {
        lehr_result_free(result);
        terrain.control.request = 0;
        lehr_options *options = options_from("seed=5 history=4 steps=%d %s", steps, mode);
        lehr_set_control(options, &terrain.control);
        result = resume_with(problem, &kept, options);
    }
    assert_true(kept.saves > 20);
    assert_int_equal(terrain.calls, expected->steps);
    assert_in_range(terrain.late_calls, 0, 1); /* the final evaluation */
    check_same_run(expected, result, "after pausing");
    lehr_result_free(expected);
    lehr_problem_free(problem);
    free(kept.bytes);
}

TEST(a_pause_after_any_call_waits_for_no_other_and_loses_none) {
    for (form way = 0; way < FORMS; way++) {
        check_pausing(way, "", 1200, 1);
        check_pausing(way, "chains=3", 6000, 97);
        check_pausing(way, "hot=5 cold=0.1", 1000, 1);
    }
}

TEST(batches_hold_many_points) {
    landscape terrain = landscape_new(false);
    lehr_problem *problem = landscape_problem(&terrain, BY_BATCH);
    lehr_result_free(solve_with(problem, "seed=1 steps=20000"));
    assert_true(terrain.calls > 30 * terrain.batches);
    lehr_problem_free(problem);
}

TEST(the_start_is_the_first_point_exactly) {
    landscape terrain = landscape_new(true);
    lehr_problem *problem = landscape_problem(&terrain, BY_VALUE);
    double start[] = {0.1, 1.5, 0.3, -7, 9, 33, -1};
    lehr_options *options = options_from("steps=2");
    lehr_set_list(options, "start", start, terrain.n, NULL);
    lehr_result *result = solve_and_free(problem, options);
    assert_memory_equal(result->solution, start, sizeof start);
    assert_memory_equal(field_of(result, "at_bound")->numbers, ((double[]){0, 0, 0, 0, 1, 0, -1}),
                        sizeof start);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

TEST(only_a_thread_safe_function_gets_threads) {
    for (int safe = 0; safe < 2; safe++) {
        landscape terrain = landscape_new(false);
        terrain.unwatched = safe;
        lehr_problem *problem = landscape_problem(&terrain, BY_VALUE);
        lehr_result *result = solve_with(problem, "steps=1000 chains=4 threads=2");
        assert_int_equal(result->threads, 1 + safe);
        lehr_result_free(result);
        lehr_problem_free(problem);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_the_promises_in_every_form),
        cmocka_unit_test(opens_stored_checkpoints),
        cmocka_unit_test(every_call_is_in_bounds_and_counted_and_the_best_is_kept),
        cmocka_unit_test(a_pause_after_any_call_waits_for_no_other_and_loses_none),
        cmocka_unit_test(batches_hold_many_points),
        cmocka_unit_test(the_start_is_the_first_point_exactly),
        cmocka_unit_test(only_a_thread_safe_function_gets_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
