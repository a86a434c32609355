#include "support/support.h"

#include <stdio.h>

typedef struct sample {
    lehr_spin_kind kind;
    const char *name, *format, *text;
} sample;

static lehr_problem *read_sample(sample file, int number, lehr_error *error) {
    return lehr_read_spins(file.kind, scratch_file(file.name, file.text), file.format, number,
                           error);
}

static void assert_reads(sample file, int number, size_t variables, const char *sense,
                         double best) {
    lehr_error error;
    lehr_problem *problem = read_sample(file, number, &error);
    if (!problem)
        fail_msg("%s", error.message);
    lehr_result *result = solve_with(problem, "seed=1");
    assert_int_equal(result->length, variables);
    assert_string_equal(field_of(result, "sense")->texts[0], sense);
    assert_near(result->objective, best, 1e-12);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

static void assert_refused(sample file, int number, const char *cause) {
    lehr_error error;
    assert_null(read_sample(file, number, &error));
    assert_contains(error.message, cause);
}

#define MARKET "%%MatrixMarket matrix "

TEST(one_triangle_in_every_graph_format) {
    static const char *const texts[] = {
        "3 3\n1 2 1\n2 3 2\n1 3 4\n",
        "\xEF\xBB\xBF# a triangle\r\n 3 3 \r\n\r\n1\t2 1.0 \r\n3 2 2. # heavier\r\n1 3 4e0",
        "3 6\n1 2 1\n2 3 2\n1 3 3\n3 1 1\n2 2 9\n1 2 0\n",
        MARKET "coordinate integer symmetric\n% note\n3 3 3\n2 1 1\n3 2 2\n3 1 4\n",
        MARKET "coordinate real general\n3 3 5\n2 1 1\n1 2 1\n3 2 2\n1 3 4\n3 1 4\n",
        MARKET "array real general\n3 3\n0\n1\n4\n1\n0\n2\n4\n2\n0\n",
        MARKET "array real symmetric\n3 3\n0\n1\n4\n0\n2\n0\n",
    };
    for (size_t k = 0; k < sizeof texts / sizeof *texts; k++)
        assert_reads((sample){LEHR_MAXCUT, "g.txt", NULL, texts[k]}, 0, 3, "max", 6);
    assert_reads((sample){LEHR_MAXCUT, "g", "coo", "0 1 1\n1 2 2\n0 2 4\n"}, 0, 3, "max", 6);
}

TEST(weights_and_edges_may_be_missing) {
    assert_reads((sample){LEHR_MAXCUT, "g", NULL, "5 3\n1 2\n2 3\n1 3\n"}, 0, 5, "max", 2);
    assert_reads((sample){LEHR_MAXCUT, "g", NULL, "4 0\n"}, 0, 4, "max", 0);
    assert_reads(
        (sample){LEHR_MAXCUT, "g", NULL, MARKET "coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n"},
        0, 3, "max", 2);
}

/* With the pair counted once the values run from -2 to 2; counted twice, from -7 to 2. */
TEST(each_qubo_format_has_its_convention) {
    const char *counted = "2 3\n1 1 1\n2 2 2\n1 2 -5\n";
    assert_reads((sample){LEHR_QUBO, "q.sparse", NULL, counted}, 0, 2, "min", -7);
    assert_reads((sample){LEHR_QUBO, "q.txt", "biqmac", counted}, 0, 2, "min", -7);
    assert_reads((sample){LEHR_QUBO, "q.sparse", "mqlib", counted}, 0, 2, "max", 2);
    assert_reads((sample){LEHR_QUBO, "q", NULL, "1\n2 2\n1 1 -1\n1 2 5\n"}, 0, 2, "max", 9);
    assert_reads(
        (sample){LEHR_QUBO, "q", NULL, "c hi\np qubo 0 4 2 1\n0 0 1\n1 1 2\nc pairs\n0 1 -5\n"}, 0,
        4, "min", -2);
    assert_reads(
        (sample){LEHR_QUBO, "q", NULL, "# vartype=BINARY\n0 0 1\n1 1 2.\n0 1 -4\n1 0 -1000e-3\n"},
        0, 2, "min", -2);
    assert_reads((sample){LEHR_QUBO, "q", NULL,
                          MARKET "coordinate real symmetric\n2 2 3\n1 1 1\n2 2 2\n2 1 -5\n"},
                 0, 2, "min", -7);
    assert_reads((sample){LEHR_QUBO, "q", NULL,
                          MARKET "coordinate real general\n2 2 4\n1 1 1\n2 2 2\n2 1 -1\n1 2 -4\n"},
                 0, 2, "min", -2);
}

TEST(ising_diagonals_are_fields) {
    assert_reads((sample){LEHR_ISING, "i", NULL, "# vartype=SPIN\n0 0 1\n1 1 0.5\n0 1 2\n"}, 0, 2,
                 "min", -2.5);
    assert_reads((sample){LEHR_ISING, "i", NULL, "0 0 1\n1 1 0.5\n0 1 2\n"}, 0, 2, "min", -2.5);
    assert_reads((sample){LEHR_ISING, "i", NULL, "2 3\n1 1 1\n2 2 0.5\n1 2 2\n"}, 0, 2, "min",
                 -2.5);
}

TEST(an_or_library_file_holds_several) {
    sample file = {LEHR_QUBO, "bqp.txt", NULL, "2\n1 1\n1 1 3\n2 1\n1 2 4\n"};
    assert_reads(file, 1, 1, "max", 3);
    assert_reads(file, 2, 2, "max", 8);
    assert_refused(file, 0, "--problem, from 1 to 2");
    assert_refused(file, 3, "--problem, from 1 to 2");
    assert_refused((sample){LEHR_QUBO, "q", NULL, "0 1 1\n"}, 2, "holds one problem");
}

TEST(bad_files_get_their_line_and_cause) {
    static const struct {
        sample file;
        const char *cause;
    } cases[] = {
        {{LEHR_MAXCUT, "g", NULL, ""}, "holds no data"},
        {{LEHR_MAXCUT, "g", NULL, "3 3\n1 2 1\n"}, "ends after 1 of the 3 entries"},
        {{LEHR_MAXCUT, "g", NULL, "3 3\n1 2 1\n2"}, "truncated"},
        {{LEHR_MAXCUT, "g", NULL, "3 2\n1 2 1\n2 3"}, "g:3: expected a weight"},
        {{LEHR_MAXCUT, "g", NULL, "3 1\n1 2 1\n2 3 1\n"}, "g:3: the file goes on"},
        {{LEHR_MAXCUT, "g", NULL, "3 2\n1 2\n2 3 5\n"}, "g:3: found \"5\""},
        {{LEHR_MAXCUT, "g", NULL, "3 1\n0 2 1\n"},
         "g:2: expected a vertex from 1 to 3, found \"0\""},
        {{LEHR_MAXCUT, "g", NULL, "1 2\n2 3\n3 1\n"}, "\"1 2\" was read as the header"},
        {{LEHR_MAXCUT, "g", NULL, "3 1\n1 2 nan\n"}, "found \"nan\""},
        {{LEHR_MAXCUT, "g", NULL, "3 1 J\n1 2 1\n"}, "g:1: found \"J\""},
        {{LEHR_MAXCUT, "g", NULL, "0 1 1\n1 2 1\n"}, "--format coo"},
        {{LEHR_MAXCUT, "g", NULL, "3,1\n1,2,1\n"}, "separated by blanks"},
        {{LEHR_MAXCUT, "g", NULL, "3 4\n1 2 1\n2 1 1\n2 3 5\n3 2 5\n"}, "both directions"},
        {{LEHR_MAXCUT, "g", NULL, "600000000 1\n1 2 1\n"}, "from 0 to 500000000"},
        {{LEHR_MAXCUT, "g", NULL, "9 9000000000000\n1 2 1\n"}, "truncated"},
        {{LEHR_MAXCUT, "g", "qbsolv", "2 1\n1 2 1\n"}, "gset, coo or mtx"},
        {{LEHR_MAXCUT, "g.sparse", NULL, "2 1\n1 2 1\n"}, "read it as qubo"},
        {{LEHR_MAXCUT, "g", NULL, MARKET "coordinate real general\n2 2 2\n1 2 1\n2 1 3\n"},
         "mirror image"},
        {{LEHR_MAXCUT, "g", NULL, MARKET "coordinate real general\n2 3 0\n"}, "not square"},
        {{LEHR_MAXCUT, "g", NULL, MARKET "coordinate complex general\n2 2 0\n"}, "\"complex\""},
        {{LEHR_MAXCUT, "g", NULL, MARKET "array real general\n2 2\n1\n2\n"}, "truncated"},
        {{LEHR_QUBO, "q.txt", NULL, "2 1\n1 2 1\n"},
         "--format biqmac to minimise, or --format mqlib"},
        {{LEHR_QUBO, "q", NULL, "# vartype=SPIN\n0 1 1\n"}, "read this file as ising"},
        {{LEHR_QUBO, "q", NULL, "p qubo 0 2 1 1\n0 0 1\n"}, "truncated"},
        {{LEHR_QUBO, "q", NULL, "p qubo 0 2 0 1\n0 2 1\n"}, "from 0 to 1"},
        {{LEHR_ISING, "i", NULL, "# vartype=INTEGER\n0 1 1\n"}, "SPIN or BINARY"},
        {{LEHR_ISING, "i", NULL, "0 1 1\n1 2\n"}, "i:2: expected a value"},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++)
        assert_refused(cases[k].file, 0, cases[k].cause);
}

TEST(public_instances_reach_their_best_values) {
    static const struct {
        lehr_spin_kind kind;
        const char *name, *options;
        double best;
    } cases[] = {
        {LEHR_MAXCUT, "maxcut/G1.mtx", "", 11624},
        {LEHR_MAXCUT, "maxcut/t2g20_5555", "", 24838942},
        {LEHR_QUBO, "qubo/bqp250-1.sparse", "", -45607},
        {LEHR_QUBO, "qubo/bqp100_1.qubo", "maximize=on", 7970},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        lehr_problem *problem =
            lehr_read_spins(cases[k].kind, data_file(cases[k].name), NULL, 0, NULL);
        assert_non_null(problem);
        lehr_result *result =
            solve_with(problem, "seed=1 steps=1e9 target=%.0f %s", cases[k].best, cases[k].options);
        assert_near(result->objective, cases[k].best, 0);
        lehr_result_free(result);
        lehr_problem_free(problem);
    }
}

TEST(damaged_downloads_are_refused) {
    static const char *const names[] = {"G1_header_J", "G58_truncated", "G59_truncated_midline"};
    for (int k = 0; k < 3; k++) {
        char name[64];
        snprintf(name, sizeof name, "maxcut/malformed/%s.txt", names[k]);
        lehr_error error;
        assert_null(lehr_read_spins(LEHR_MAXCUT, data_file(name), NULL, 0, &error));
        assert_contains(error.message, k ? "may be truncated" : "found \"J\"");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_triangle_in_every_graph_format),
        cmocka_unit_test(weights_and_edges_may_be_missing),
        cmocka_unit_test(each_qubo_format_has_its_convention),
        cmocka_unit_test(ising_diagonals_are_fields),
        cmocka_unit_test(an_or_library_file_holds_several),
        cmocka_unit_test(bad_files_get_their_line_and_cause),
        cmocka_unit_test(public_instances_reach_their_best_values),
        cmocka_unit_test(damaged_downloads_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
