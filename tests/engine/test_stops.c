/* Budgets, stops and progress. */
#include "support/ring.h"
#include "support/support.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static spin_ring large = {.size = 2000, .scale = 1};
static lehr_control control;

static void check_stop(lehr_result *result, lehr_stop stop, const char *name) {
    assert_int_equal(result->stop, stop);
    assert_string_equal(field_of(result, "stop")->texts[0], name);
    assert_near(result->objective, ring_objective(&large, result->state), 0);
    lehr_result_free(result);
}

TEST(each_stop_fires_alone) {
    lehr_problem *problem = ring_problem(&large, RING_COMMIT);
    check_stop(solve_with(problem, "steps=1e5 time=1h stall=1e9 target=-1e9"), LEHR_STOP_STEPS,
               "steps");
    check_stop(solve_with(problem, "steps=1e17 time=30ms stall=1e16 target=-1e9"), LEHR_STOP_TIME,
               "time");
    check_stop(solve_with(problem, "steps=1e17 time=1h stall=1e16 target=-900"), LEHR_STOP_TARGET,
               "target");
    check_stop(solve_with(problem, "steps=1e17 time=1h stall=1e5 target=-1e9"), LEHR_STOP_STALL,
               "stall");
    check_stop(solve_with(problem, "time=1h stall=20ms"), LEHR_STOP_STALL, "stall");
    lehr_problem_free(problem);
}

TEST(a_target_is_met_in_the_users_sense) {
    lehr_problem *problem = ring_problem(&large, RING_COMMIT);
    lehr_result *result = solve_with(problem, "seed=1 maximize target=900");
    assert_true(result->objective >= 900 && result->objective < 1000);
    assert_string_equal(field_of(result, "sense")->texts[0], "max");
    check_stop(result, LEHR_STOP_TARGET, "target");
    lehr_problem_free(problem);
}

static atomic_long evaluations;

static double counted(const void *state, void *user) {
    evaluations++;
    return ring_objective(user, state);
}

TEST(evaluations_never_exceed_the_budget) {
    spin_ring small = {.size = 30, .scale = 1};
    lehr_custom_problem description = ring_description(&small, RING_SIMPLE);
    description.evaluate = counted;
    lehr_problem *problem = lehr_custom(&description, NULL);
    const char *const extras[] = {"", "exchange=tempering", "exchange=best target=-20", "time=1h"};
    for (long steps = 1; steps < 5000; steps += 1 + steps / 2)
        for (int i = 0; i < 4; i++) {
            evaluations = 0;
            lehr_result *result =
                solve_with(problem, "seed=%ld steps=%ld %s", steps, steps, extras[i]);
            assert_in_range(evaluations, 1, steps);
            assert_int_equal(result->steps, evaluations);
            assert_true(result->stop == LEHR_STOP_TARGET ||
                        (long)result->steps > steps - result->chains);
            lehr_result_free(result);
        }
    check_refused(problem, options_from("steps=8 chains=8"), LEHR_ERROR_USAGE,
                  "too few for 8 chains");
    lehr_problem_free(problem);
}

static double fails_at_last(const void *state, void *user) {
    return ++evaluations == 1000 ? NAN : ring_objective(user, state);
}

TEST(a_failed_last_evaluation_leaves_the_value_that_the_state_had) {
    spin_ring small = {.size = 30, .scale = 1};
    lehr_custom_problem description = ring_description(&small, RING_SIMPLE);
    description.evaluate = fails_at_last;
    lehr_problem *problem = lehr_custom(&description, NULL);
    evaluations = 0;
    lehr_result *result = solve_with(problem, "seed=1 steps=1000 chains=1");
    assert_near(result->objective, ring_objective(&small, result->state), 0);
    assert_contains(field_of(result, "warning")->texts[0], "no finite value");
    lehr_result_free(result);
    lehr_problem_free(problem);
}

static double square(const double *x, size_t n, void *user) {
    (void)n, (void)user;
    return x[0] * x[0];
}

TEST(final_states_have_values_even_if_the_start_meets_the_target) {
    lehr_options *options = options_from("seed=1 chains=4 finals start=0.5 target=1");
    lehr_result *result =
        lehr_minimize(square, NULL, 1, &(double){-1}, &(double){1}, options, NULL);
    const double *objectives = field_of(result, "samples.objectives")->numbers;
    const double *solutions = field_of(result, "samples.solutions")->numbers;
    for (int c = 0; c < 4; c++)
        assert_near(objectives[c], solutions[c] * solutions[c], 0);
    lehr_result_free(result);
    lehr_options_free(options);
}

static void count_start(void *state, lehr_step *step) {
    (void)state, (void)step;
    evaluations++;
}

TEST(chains_whose_turn_never_comes_cost_nothing) {
    lehr_custom_problem description = ring_description(&large, RING_COMMIT);
    description.initialize = count_start;
    lehr_problem *problem = lehr_custom(&description, NULL);
    lehr_control cancelled = {0};
    lehr_options *options = options_from("chains=20000 hot=1 cold=1 steps=1e12");
    lehr_cancel(&cancelled);
    lehr_set_control(options, &cancelled);
    evaluations = 0;
    lehr_result_free(solve_and_free(problem, options));
    assert_int_equal(evaluations, 1);
    lehr_problem_free(problem);
}

static void turn_slow(spin_ring *ring, const int8_t *spins, const lehr_step *step, int64_t number) {
    (void)spins, (void)step;
    if (number >= *(int *)ring->data) {
        evaluations++;
        usleep(10000);
    }
}

/* Slow calls are counted, not timed: no more can begin than fit in the budget. */
TEST(a_slow_callback_cannot_overrun_the_time) {
    for (int from = 0; from <= 5000; from += 5000) {
        spin_ring slow = {30, 1, 0, turn_slow, &from};
        lehr_problem *problem = ring_problem(&slow, RING_SIMPLE);
        evaluations = 0;
        lehr_result *result = solve_with(problem, "time=0.2 threads=1");
        assert_int_equal(result->stop, LEHR_STOP_TIME);
        assert_in_range(evaluations, 0, 30);
        lehr_result_free(result);
        lehr_problem_free(problem);
    }
}

static void cancel_on_signal(int number) {
    (void)number;
    lehr_cancel(&control); // NOLINT(bugprone-signal-handler)
}

static void *cancel_soon(void *by_signal) {
    usleep(20000);
    if (by_signal)
        kill(getpid(), SIGUSR2);
    else
        lehr_cancel(&control);
    return NULL;
}

TEST(another_thread_or_a_signal_handler_can_cancel) {
    lehr_problem *problem = ring_problem(&large, RING_COMMIT);
    signal(SIGUSR2, cancel_on_signal);
    for (int by_signal = 0; by_signal < 2; by_signal++) {
        pthread_t thread;
        lehr_options *options = options_from("steps=1e17 threads=2");
        control = (lehr_control){0};
        lehr_set_control(options, &control);
        pthread_create(&thread, NULL, cancel_soon, by_signal ? &control : NULL);
        check_stop(solve_and_free(problem, options), LEHR_STOP_CANCELLED, "cancelled");
        pthread_join(thread, NULL);
    }
    lehr_problem_free(problem);
}

typedef struct observer {
    pthread_t thread;
    lehr_progress last;
    int calls, patience;
} observer;

static bool observe(const lehr_progress *progress, void *user) {
    observer *own = user;
    assert_true(pthread_equal(own->thread, pthread_self()));
    assert_true(progress->steps >= own->last.steps && progress->seconds >= own->last.seconds);
    own->last = *progress;
    return ++own->calls == own->patience;
}

TEST(progress_changes_nothing_unless_it_cancels) {
    lehr_problem *problem = ring_problem(&large, RING_COMMIT);
    observer watcher = {.thread = pthread_self()};
    lehr_options *options = options_from("seed=1 steps=2e7");
    lehr_set_progress(options, observe, &watcher);
    lehr_result *result = solve_and_free(problem, options);
    assert_true(watcher.last.best == result->objective && watcher.last.fraction > 0.999);
    check_same_run(result, solve_with(problem, "seed=1 steps=2e7"), "without progress");
    lehr_result_free(result);

    watcher = (observer){.thread = pthread_self(), .patience = 1};
    options = options_from("steps=1e17");
    lehr_set_progress(options, observe, &watcher);
    check_stop(solve_and_free(problem, options), LEHR_STOP_CANCELLED, "cancelled");
    lehr_problem_free(problem);
}

TEST(a_fresh_seed_is_drawn_and_repeats_the_run) {
    lehr_problem *problem = ring_problem(&large, RING_COMMIT);
    lehr_result *first = solve_with(problem, "steps=1e4"),
                *second = solve_with(problem, "steps=1e4");
    assert_int_not_equal(first->seed, second->seed);
    assert_true(first->seed < UINT64_C(1) << 53);
    check_same_run(first,
                   solve_with(problem, "steps=1e4 seed=%llu", (unsigned long long)first->seed),
                   "again");
    lehr_result_free(first);
    lehr_result_free(second);
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_stop_fires_alone),
        cmocka_unit_test(a_target_is_met_in_the_users_sense),
        cmocka_unit_test(evaluations_never_exceed_the_budget),
        cmocka_unit_test(a_failed_last_evaluation_leaves_the_value_that_the_state_had),
        cmocka_unit_test(final_states_have_values_even_if_the_start_meets_the_target),
        cmocka_unit_test(chains_whose_turn_never_comes_cost_nothing),
        cmocka_unit_test(a_slow_callback_cannot_overrun_the_time),
        cmocka_unit_test(another_thread_or_a_signal_handler_can_cancel),
        cmocka_unit_test(progress_changes_nothing_unless_it_cancels),
        cmocka_unit_test(a_fresh_seed_is_drawn_and_repeats_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
