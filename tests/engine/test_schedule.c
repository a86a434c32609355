/* The temperatures that a chain really sees. */
#include "support/ring.h"
#include "support/support.h"

#include <math.h>

enum { SIZE = 100, STEPS = 10000 };

static double seen[STEPS];

static void record(spin_ring *ring, const int8_t *spins, const lehr_step *step, int64_t number) {
    (void)ring, (void)spins;
    if (number < STEPS)
        seen[number] = step->temperature;
}

static void run_with(lehr_options *options) {
    spin_ring ring = {SIZE, 1, 0, record, NULL};
    lehr_problem *problem = ring_problem(&ring, RING_COMMIT);
    lehr_set(options, "chains", "1", NULL);
    lehr_set_number(options, "steps", STEPS, NULL);
    lehr_result *result = solve_and_free(problem, options);
    assert_int_equal(result->steps, STEPS);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

TEST(named_schedules_follow_their_curves) {
    const char *const names[] = {"geometric", "linear", "logarithmic"};
    for (int curve = 0; curve < 3; curve++) {
        run_with(options_from("hot=8 cold=0.5 quench=off schedule=%s", names[curve]));
        for (int step = 0; step < STEPS; step++) {
            int sweep = step / SIZE;
            double f = sweep / 99.0;
            double expected[] = {8 * pow(1 / 16.0, f), 8 - 7.5 * f,
                                 1 / (0.125 + 1.875 * log1p(999 * f) / log(1000))};
            assert_near(seen[step], expected[curve], 1e-12);
        }
    }
}

TEST(a_list_shares_the_steps_evenly_whatever_the_interval) {
    run_with(options_from("temperatures=inf,3,0,1 quench=off interval=7.3"));
    for (int step = 0; step < STEPS; step++)
        assert_true(seen[step] == ((double[]){1e300, 3, 0, 1})[step / 2500]);
}

TEST(every_anneal_ends_in_a_quench) {
    run_with(options_from("hot=8 cold=0.5 anneals=2"));
    for (int end = STEPS / 2; end <= STEPS; end += STEPS / 2) {
        assert_true(seen[end - STEPS / 2] == 8 && seen[end - SIZE] == 0 && seen[end - 1] == 0);
        assert_near(seen[end - SIZE - 1], 0.5, 1e-12);
    }
}

static double parabola(double fraction, double hot, double cold, void *sign) {
    return *(double *)sign * (cold + (hot - cold) * (1 - fraction) * (1 - fraction));
}

TEST(a_callback_is_followed_and_checked) {
    double sign = 1;
    lehr_options *options = options_from("hot=5 cold=1 quench=off");
    lehr_set_schedule(options, parabola, &sign);
    run_with(options);
    assert_near(seen[33 * SIZE], 1 + 4 * 4 / 9.0, 1e-12);

    sign = -1;
    spin_ring ring = {.size = SIZE, .scale = 1};
    lehr_problem *problem = ring_problem(&ring, RING_COMMIT);
    options = options_from("hot=5 cold=1");
    lehr_set_schedule(options, parabola, &sign);
    check_refused(problem, options, LEHR_ERROR_OBJECTIVE, "temperature -5");
    lehr_problem_free(problem);
}

TEST(under_time_alone_the_schedule_follows_the_clock) {
    spin_ring ring = {.size = SIZE, .scale = 1};
    lehr_problem *problem = ring_problem(&ring, RING_COMMIT);
    lehr_result *result = solve_with(problem, "time=0.5 hot=100 cold=0.01 chains=1");
    const lehr_field *temperatures = field_of(result, "history.temperature");
    const double *seconds = field_of(result, "history.seconds")->numbers;
    size_t near_the_curve = 0;
    for (size_t i = 0; i < temperatures->count; i++)
        near_the_curve += fabs(log10(temperatures->numbers[i]) - (2 - 8 * seconds[i])) < 1;
    assert_true(near_the_curve > temperatures->count * 3 / 4);
    assert_int_equal(field_of(result, "anneals")->integer, 1);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

TEST(defaults_do_not_depend_on_scale_or_offset) {
    const double scales[] = {1, 1e-9, 1e9, 1e-40, 1}, offsets[] = {0, 0, 0, 0, 1e9};
    for (int i = 0; i < 5; i++) {
        spin_ring ring = {.size = 60, .scale = scales[i], .offset = offsets[i]};
        lehr_problem *problem = ring_problem(&ring, RING_COMMIT);
        lehr_result *result = solve_with(problem, "seed=1");
        assert_near(result->objective, ring_minimum(&ring), 1e-6 * scales[i]);
        assert_null(lehr_result_field(result, "warning"));
        double hot = field_of(result, "hot")->numbers[0] / scales[i];
        assert_true(hot > 0.2 && hot < 5);
        lehr_result_free(result);
        lehr_problem_free(problem);
    }
}

TEST(history_is_bounded_and_spans_the_run) {
    spin_ring ring = {.size = 20, .scale = 1};
    lehr_problem *problem = ring_problem(&ring, RING_COMMIT);
    lehr_result *result = solve_with(problem, "seed=1 steps=1e6 interval=1 history=50");
    const lehr_field *steps = field_of(result, "history.steps"),
                     *best = field_of(result, "history.best");
    assert_in_range(steps->count, 25, 50);
    for (size_t i = 1; i < steps->count; i++) {
        assert_in_range(steps->numbers[i] - steps->numbers[i - 1], 1, 1e5);
        assert_true(best->numbers[i] <= best->numbers[i - 1]);
    }
    assert_int_equal(steps->numbers[steps->count - 1], result->steps);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(named_schedules_follow_their_curves),
        cmocka_unit_test(a_list_shares_the_steps_evenly_whatever_the_interval),
        cmocka_unit_test(every_anneal_ends_in_a_quench),
        cmocka_unit_test(a_callback_is_followed_and_checked),
        cmocka_unit_test(under_time_alone_the_schedule_follows_the_clock),
        cmocka_unit_test(defaults_do_not_depend_on_scale_or_offset),
        cmocka_unit_test(history_is_bounded_and_spans_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
