/* Checkpoints in files and in memory. That pauses change no result is among check_promises. */
#include "support/ring.h"
#include "support/support.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static spin_ring small = {.size = 40, .scale = 1};

static kept_checkpoint finished(const lehr_problem *problem, const char *options) {
    kept_checkpoint kept = {0};
    lehr_result_free(resume_with(problem, &kept, options_from("%s", options)));
    return kept;
}

static void check_unfit(const lehr_problem *problem, kept_checkpoint kept, const char *text,
                        const char *part) {
    lehr_options *options = options_from("%s", text);
    kept_checkpoint output = {0};
    lehr_set_checkpoint(options, kept.bytes, kept.size, keep_checkpoint, &output);
    check_refused(problem, options, LEHR_ERROR_INPUT, part);
    assert_int_equal(output.saves, 0);
}

TEST(what_is_left_out_comes_from_the_checkpoint) {
    lehr_problem *problem = ring_problem(&small, RING_COMMIT);
    kept_checkpoint kept = {0};
    lehr_result *paused = resume_with(
        problem, &kept, options_from("steps=3e6 chains=5 exchange=best pause_after=1ms"));
    assert_int_equal(paused->stop, LEHR_STOP_PAUSED);
    lehr_result *expected = solve_with(problem, "steps=3e6 chains=5 exchange=best seed=%llu",
                                       (unsigned long long)paused->seed);
    check_same_run(expected, resume_with(problem, &kept, lehr_options_new()), "with no options");
    lehr_result_free(expected);
    lehr_result_free(paused);
    free(kept.bytes);
    lehr_problem_free(problem);
}

TEST(a_finished_run_repeats_its_result_until_the_budget_grows) {
    lehr_problem *problem = ring_problem(&small, RING_SIMPLE);
    const char *const budgets[][2] = {
        {"steps=1e4", "steps=5e4"}, {"time=0.02", "time=0.3"}, {"sweeps=50", "sweeps=500"}};
    for (int i = 0; i < 3; i++) {
        kept_checkpoint kept = {0};
        lehr_result *first = resume_with(problem, &kept, options_from("%s", budgets[i][0]));
        lehr_result *again = resume_with(problem, &kept, options_from("%s", budgets[i][0]));
        assert_true(again->seconds == first->seconds && kept.saves == 1);
        check_same_run(first, again, "when run again");
        lehr_result *longer = resume_with(problem, &kept, options_from("%s", budgets[i][1]));
        assert_true(longer->steps > first->steps && longer->objective <= first->objective);
        assert_true(longer->seconds > first->seconds && longer->stop == first->stop);
        assert_true(field_of(longer, "anneals")->integer > field_of(first, "anneals")->integer);
        lehr_result_free(first);
        lehr_result_free(longer);
        free(kept.bytes);
    }
    lehr_problem_free(problem);
}

TEST(saves_are_periodic_and_change_nothing) {
    lehr_problem *problem = ring_problem(&small, RING_COMMIT);
    kept_checkpoint kept = {0};
    lehr_result *result =
        resume_with(problem, &kept, options_from("seed=1 steps=1e7 checkpoint_every=2ms"));
    assert_true(kept.saves > 2);
    check_same_run(result, solve_with(problem, "seed=1 steps=1e7"), "without saves");
    lehr_result_free(result);
    free(kept.bytes);
    lehr_problem_free(problem);
}

TEST(any_damage_is_refused) {
    lehr_problem *problem = ring_problem(&small, RING_COMMIT);
    kept_checkpoint kept = finished(problem, "seed=1 steps=2000 history=4");
    for (size_t at = 0; at < kept.size; at += at < 24 ? 1 : 13) {
        kept.bytes[at] ^= 0x40;
        check_unfit(problem, kept, "", at < 8 ? "not a lehr checkpoint" : "damaged");
        kept.bytes[at] ^= 0x40;
        if (at >= 8)
            check_unfit(problem, (kept_checkpoint){kept.bytes, at, 0}, "", "damaged");
    }
    free(kept.bytes);
    lehr_problem_free(problem);
}

TEST(another_problem_or_other_options_are_refused) {
    lehr_problem *problem = ring_problem(&small, RING_COMMIT);
    kept_checkpoint kept = finished(problem, "seed=1 steps=2000 temperatures=2,1");
    check_unfit(problem, kept, "seed=2 temperatures=2,1", "another value of seed");
    check_unfit(problem, kept, "temperatures=2,1.5", "another value of temperatures");
    check_unfit(problem, kept, "", "also needs the option temperatures");
    check_unfit(problem, kept, "temperatures=2,1 chains=7", "chains");
    check_unfit(problem, kept, "temperatures=2,1 maximize", "maximize");
    lehr_problem_free(problem);

    lehr_custom_problem description = ring_description(&small, RING_COMMIT);
    description.fingerprint = "another ring";
    problem = lehr_custom(&description, NULL);
    check_unfit(problem, kept, "temperatures=2,1", "another problem");
    lehr_problem_free(problem);
    description.fingerprint = NULL;
    problem = lehr_custom(&description, NULL);
    check_refused(problem, options_from("checkpoint=%s", scratch_file("run.lehr", NULL)),
                  LEHR_ERROR_USAGE, "fingerprint");
    lehr_problem_free(problem);
    free(kept.bytes);
}

static size_t read_file(const char *path, char *bytes, size_t capacity) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t size = fread(bytes, 1, capacity, file);
    fclose(file);
    return size;
}

TEST(a_file_that_is_no_checkpoint_is_left_untouched) {
    lehr_problem *problem = ring_problem(&small, RING_COMMIT);
    const char *path = scratch_file("notes.txt", "a week of notes\n");
    char text[32] = "";
    check_refused(problem, options_from("checkpoint=%s", path), LEHR_ERROR_INPUT,
                  "not a lehr checkpoint");
    read_file(path, text, sizeof text);
    assert_string_equal(text, "a week of notes\n");
    check_refused(problem, options_from("steps=1e17 checkpoint=%s/run.lehr", path),
                  LEHR_ERROR_USAGE, "cannot write");
    lehr_problem_free(problem);
}

TEST(a_failed_save_keeps_the_previous_one_and_the_result) {
    static char before[1 << 16], after[1 << 16];
    lehr_problem *problem = ring_problem(&small, RING_COMMIT);
    const char *path = scratch_file("run.lehr", NULL);
    lehr_result_free(solve_with(problem, "steps=1e4 checkpoint=%s", path));
    size_t size = read_file(path, before, sizeof before);
    lehr_options *options = options_from("steps=2e4 checkpoint=%s", path);
    lehr_error error;
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){500, usual.rlim_max});
    lehr_result *result = lehr_solve(problem, options, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_int_equal(result->stop, LEHR_STOP_FAILED);
    assert_near(result->objective, ring_objective(&small, result->state), 0);
    assert_int_equal(error.status, LEHR_ERROR_SYSTEM);
    assert_string_equal(field_of(result, "failure")->texts[0], error.message);
    lehr_result_free(result);
    assert_int_equal(read_file(path, after, sizeof after), size);
    assert_memory_equal(before, after, size);
    lehr_result_free(solve_and_free(problem, options));
    lehr_problem_free(problem);
}

static bool start_a_rival(const lehr_progress *progress, void *path) {
    (void)progress;
    lehr_problem *problem = ring_problem(&small, RING_COMMIT);
    check_refused(problem, options_from("checkpoint=%s", (char *)path), LEHR_ERROR_USAGE, "in use");
    lehr_problem_free(problem);
    return true;
}

TEST(two_runs_cannot_share_a_file) {
    lehr_problem *problem = ring_problem(&small, RING_COMMIT);
    const char *path = scratch_file("run.lehr", NULL);
    lehr_options *options = options_from("steps=1e17 threads=1 checkpoint=%s", path);
    lehr_set_progress(options, start_a_rival, (void *)path);
    lehr_result *result = solve_and_free(problem, options);
    assert_int_equal(result->stop, LEHR_STOP_CANCELLED);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

TEST(a_pause_during_set_up_keeps_the_seed) {
    lehr_problem *problem = ring_problem(&small, RING_SIMPLE);
    kept_checkpoint kept = {0};
    lehr_control control = {0};
    lehr_options *options = options_from("steps=1e4");
    lehr_set_control(options, &control);
    lehr_pause(&control);
    lehr_result *paused = resume_with(problem, &kept, options);
    assert_int_equal(paused->stop, LEHR_STOP_PAUSED);
    lehr_result *expected =
        solve_with(problem, "steps=1e4 seed=%llu", (unsigned long long)paused->seed);
    check_same_run(expected, resume_with(problem, &kept, options_from("steps=1e4")),
                   "after an early pause");
    lehr_result_free(expected);
    lehr_result_free(paused);
    free(kept.bytes);
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_left_out_comes_from_the_checkpoint),
        cmocka_unit_test(a_finished_run_repeats_its_result_until_the_budget_grows),
        cmocka_unit_test(saves_are_periodic_and_change_nothing),
        cmocka_unit_test(any_damage_is_refused),
        cmocka_unit_test(another_problem_or_other_options_are_refused),
        cmocka_unit_test(a_file_that_is_no_checkpoint_is_left_untouched),
        cmocka_unit_test(a_failed_save_keeps_the_previous_one_and_the_result),
        cmocka_unit_test(two_runs_cannot_share_a_file),
        cmocka_unit_test(a_pause_during_set_up_keeps_the_seed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
