#include "support/support.h"

#include <stdlib.h>

/* The permutation 2 3 1 costs 212, and its inverse 174. */
#define MATRICES "0 1 2\n3 4 5\n6 7 9\n\n9 1 8\n2 7 3\n6 4 5\n"
static const double SOLUTION[] = {2, 3, 1};

static lehr_problem *problem_of(const char *text) {
    lehr_error error;
    lehr_problem *problem = lehr_qap_read(scratch_file("a.dat", text), &error);
    if (!problem)
        fail_msg("%s\n%s", error.message, text);
    return problem;
}

TEST(every_spelling_gives_the_same_problem) {
    static const char *const spellings[] = {
        "3\n\n" MATRICES,
        "\n  3 212\n" MATRICES "\n\n",
        "\xef\xbb\xbf"
        "3\r\n0\t1\t2\r\n3 4 5\r\n6 7 9\r\n9 1 8\r\n2 7 3\r\n6 4 5",
        "3 0 1 2 3 4\n5 6 7 9 9 1 8 2 7\n3 6 4 5\n",
        "3\n0.0 1e0 2. 3 4 5 6 7 9 9 1 8 2 7 3 6 4 +5\n",
    };
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        lehr_problem *problem = problem_of(spellings[i]);
        double cost;
        assert_int_equal(lehr_evaluate(problem, SOLUTION, 3, &cost, NULL, NULL), LEHR_OK);
        assert_int_equal(cost, 212);
        lehr_problem_free(problem);
    }
}

TEST(faults_name_their_line_and_value) {
    static const char *const cases[][2] = {
        {"", "the file is empty"},
        {"0\n", "the number of facilities"},
        {"20001\n1 2\n", "20000"},
        {"20000\n1 2\n", "ends after 2 of the 800000000 numbers"},
        {"2\n1 2\n3 4\n5 6\n7\n", "ends after 7 of the 8"},
        {"2 99\n1 2\n3 4\n5 6\n7\n", "ends after 7 of the 8"},
        {"2\n1 2\n3 4\n5 6\n7 8\n9\n", "a.dat:6: found \"9\" after"},
        {"2\n1 2\n3 4\n5 x\n7 8\n", "a.dat:4:"},
        {"2\n1 nan\n3 4\n5 6\n7 8\n", "a.dat:2:"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        lehr_error error;
        assert_null(lehr_qap_read(scratch_file("a.dat", cases[i][0]), &error));
        assert_contains(error.message, cases[i][1]);
        assert_int_equal(error.status, LEHR_ERROR_INPUT);
    }
}

TEST(solutions_are_read_as_their_stated_cost_shows) {
    static const char *const cases[][2] = {
        {"2 3 1\n", NULL},
        {"3 212\n2,3,\n1\n", NULL},
        {"3 212\n1 2 0\n", "from 0"},
        {"3 212\n3 1 2\n", "each location's facility"},
        {"3 1\n2 3 1\n", "neither"},
    };
    lehr_problem *problem = problem_of("3\n" MATRICES);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        double *locations;
        size_t count;
        const char *remark, *path = scratch_file("a.sln", cases[i][0]);
        assert_int_equal(lehr_qap_read_solution(problem, path, &locations, &count, &remark, NULL),
                         LEHR_OK);
        assert_int_equal(count, 3);
        assert_memory_equal(locations, SOLUTION, sizeof SOLUTION);
        if (cases[i][1])
            assert_contains(remark, cases[i][1]);
        else
            assert_null(remark);
        free(locations);
    }
    lehr_problem_free(problem);
}

TEST(a_solution_must_be_a_permutation) {
    static const char *const cases[][2] = {
        {"1 2\n", "there are 2 numbers"}, {"1 1 2\n", "location 1 twice"}, {"1 2 4\n", "is 4"}};
    lehr_problem *problem = problem_of("3\n" MATRICES);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        lehr_error error;
        const char *path = scratch_file("a.sln", cases[i][0]);
        assert_int_equal(
            lehr_qap_read_solution(problem, path, &(double *){0}, &(size_t){0}, NULL, &error),
            LEHR_ERROR_INPUT);
        assert_contains(error.message, cases[i][1]);
    }
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_the_same_problem),
        cmocka_unit_test(faults_name_their_line_and_value),
        cmocka_unit_test(solutions_are_read_as_their_stated_cost_shows),
        cmocka_unit_test(a_solution_must_be_a_permutation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
