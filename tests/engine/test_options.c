#include "support/ring.h"
#include "support/support.h"

#include "engine/options.h"

#include <math.h>

TEST(values_are_read_as_people_write_them) {
    lehr_options *options = options_from("time=1.5h steps=1e9 stall=90s seed=9223372036854775807 "
                                         "pin=0,2,4-6 pause-after=15m target=-2.5e-3 finals");
    assert_true(LEHR_OPTION(options, TIME).real == 5400 && LEHR_OPTION(options, STALL).real == 90);
    assert_true(LEHR_OPTION(options, PAUSE_AFTER).real == 900 &&
                LEHR_OPTION(options, FINALS).whole);
    assert_int_equal(LEHR_OPTION(options, STEPS).whole, 1000000000);
    assert_int_equal(LEHR_OPTION(options, SEED).whole, INT64_MAX);
    assert_true(LEHR_OPTION(options, TARGET).real == -0.0025);
    assert_int_equal(LEHR_OPTION(options, PIN).count, 5);
    assert_memory_equal(LEHR_OPTION(options, PIN).list, ((double[]){0, 2, 4, 5, 6}),
                        5 * sizeof(double));
    lehr_options_free(options);
}

TEST(a_bad_value_is_quoted_and_fails_the_solve) {
    static const char *const cases[][2] = {{"steps", "0"},
                                           {"time", "0"},
                                           {"time", "-1"},
                                           {"time", "3 weeks"},
                                           {"steps", "1.5"},
                                           {"steps", "1e19"},
                                           {"chains", "0"},
                                           {"threads", "two"},
                                           {"target", "nan"},
                                           {"target", "1,5"},
                                           {"hot", "0"},
                                           {"exchange", "bes"},
                                           {"seed", "-1"},
                                           {"pin", "3-1"},
                                           {"temperatures", "1,-1"},
                                           {"checkpoint", ""},
                                           {"finals", "maybe"},
                                           {"sweeps", "0x10"},
                                           {"seed", "9223372036854775808"}};
    spin_ring ring = {.size = 5, .scale = 1};
    lehr_problem *problem = ring_problem(&ring, RING_COMMIT);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        lehr_options *options = lehr_options_new();
        lehr_error error;
        assert_int_equal(lehr_set(options, cases[i][0], cases[i][1], &error), LEHR_ERROR_USAGE);
        assert_contains(error.message, cases[i][1]);
        check_refused(problem, options, LEHR_ERROR_USAGE, cases[i][0]);
    }
    lehr_options *options = lehr_options_new();
    lehr_set_number(options, "stepz", 1, NULL);
    check_refused(problem, options, LEHR_ERROR_USAGE, "unknown option \"stepz\"");
    lehr_problem_free(problem);
}

TEST(contradictions_are_refused) {
    static const char *const cases[][2] = {
        {"steps=5 sweeps=5", "not both"},
        {"maximize minimize", "not both"},
        {"hot=1 cold=2", "at least cold"},
        {"temperatures=1 hot=2", "no room"},
        {"pause_after=1", "need a checkpoint"},
        {"exchange=tempering schedule=linear", "no schedule"},
        {"exchange=tempering temperatures=1,3,2", "order"},
        {"exchange=tempering temperatures=0,1", "zero"},
        {"exchange=tempering temperatures=1,2 chains=3", "multiple"},
        {"samples=3", "arrays"}};
    spin_ring ring = {.size = 5, .scale = 1};
    lehr_problem *problem = ring_problem(&ring, RING_COMMIT);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        check_refused(problem, options_from("%s", cases[i][0]), LEHR_ERROR_USAGE, cases[i][1]);
    lehr_problem_free(problem);
}

TEST(a_run_too_large_for_the_machine_is_refused_with_an_estimate) {
    spin_ring ring = {.size = 1000000000, .scale = 1};
    lehr_problem *problem = ring_problem(&ring, RING_COMMIT);
    check_refused(problem, options_from("chains=1e6"), LEHR_ERROR_MEMORY, "GB of memory");
    lehr_problem_free(problem);
}

TEST(a_failed_constructor_keeps_its_message_through_the_solve) {
    lehr_error error;
    assert_null(lehr_solve(lehr_custom(&(lehr_custom_problem){0}, &error), NULL, &error));
    assert_contains(error.message, "needs evaluate");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_read_as_people_write_them),
        cmocka_unit_test(a_bad_value_is_quoted_and_fails_the_solve),
        cmocka_unit_test(contradictions_are_refused),
        cmocka_unit_test(a_run_too_large_for_the_machine_is_refused_with_an_estimate),
        cmocka_unit_test(a_failed_constructor_keeps_its_message_through_the_solve),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
