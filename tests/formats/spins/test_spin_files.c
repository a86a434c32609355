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
        fail_msg("%s\n%s", error.message, file.text);
    lehr_result *result = solve_with(problem, "seed=1");
    assert_int_equal(result->length, variables);
    assert_string_equal(field_of(result, "sense")->texts[0], sense);
    assert_near(result->objective, best, 1e-12);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

static void assert_refused(sample file, int number, const char *cause) {
    lehr_error error;
    if (read_sample(file, number, &error))
        fail_msg("accepted:\n%s", file.text);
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
        MARKET "coordinate unsigned-integer symmetric\n3 3 3\n2 1 1\n3 2 2\n3 1 4\n",
        "3 3\n0 1 1\n1 2 2\n0 2 4\n",
        "3,3\n1,2,1\n,,\n2,3,2\n1,3,4\n",
        "3\n0 1 4\n1 0 2\n4 2 0\n",
        "c arcs\np sp 3 6\na 1 2 1\na 2 1 1\na 2 3 2\na 3 2 2\na 1 3 4\na 3 1 4\n",
        "p edge 3 3\nn 1 9\ne 1 2 1\ne 2 1 1\ne 2 3 2\ne 3 2 2\ne 1 3 4\ne 3 1 4\n",
        "% sym weighted\n10 2000000000 1\n2000000000 7 2\n10 7 4\n",
        "9876543210 5 1\n5 6 2\n9876543210 6 4\n",
        "(0, 0) (0, 1) {}\n(0, 1) (1, 1) {'weight': 2}\n(0, 0) (1, 1) {'weight': 4.0}\n",
        "New York,Rio,{}\nRio,Oslo,{\"weight\": 2}\nOslo,New York,{'weight': 4}\n",
        "[[1, 2, 1],\n [2, 3, 2],\n [1, 3, 4]]\n",
#ifdef LEHR_HAVE_CSV
        ",a,b,c\na,0,1,4\nb,1,0,2\nc,4,2,0\n",
        ",a,b,c\na,,,\nb,1,,\nc,4,2,\n",
        "a,b,c\n0,1,4\n1,0,2\n4,2,0\n",
        "1\t2\t1,0\n2\t3\t2,0\n1\t3\t4,0\n",
        "id,node1,node2,cost\n1,7,8,1\n2,8,9,2\n3,7,9,4\n",
#endif
    };
    for (size_t k = 0; k < sizeof texts / sizeof *texts; k++)
        assert_reads((sample){LEHR_MAXCUT, "g.txt", NULL, texts[k]}, 0, 3, "max", 6);
    assert_reads((sample){LEHR_MAXCUT, "g", "coo", "0 1 1\n1 2 2\n0 2 4\n"}, 0, 3, "max", 6);
}

TEST(weights_and_edges_may_be_missing) {
    assert_reads((sample){LEHR_MAXCUT, "g", NULL, "5 3\n1 2\n2 3\n1 3\n"}, 0, 5, "max", 2);
    assert_reads((sample){LEHR_MAXCUT, "g", NULL, "1 2\n2 3\n3 1\n"}, 0, 3, "max", 2);
    assert_reads((sample){LEHR_MAXCUT, "g", NULL, "0,1\n1,2\n0,2\n"}, 0, 3, "max", 2);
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

TEST(a_qubo_may_be_dense_and_keeps_its_constants) {
    static const char *const texts[] = {
        "[[ 1 -5]\n [ 0  2]]\n",
        "2\n1 -2.5\n-2.5 2\n",
        "c scale : 0.5\nc offset : -2\np qubo 0 2 2 1\n0 0 1\n1 1 2\n0 1 -5\n",
        "# vartype=BINARY\n0 1 1\n1 1 1\n1 1 -3\n",
        "0 0 1\n1 1 2\n0 1 -6\n# offset = 1\n",
#ifdef LEHR_HAVE_CSV
        "1 -5\n0 2\n",
        ",b,a\na,-5,1\nb,2,0\n",
        ",i,j,q\n0,0,0,1\n1,1,1,2\n2,0,1,-4\n3,1,0,-1\n",
        ",0,1\n0,1,-5\n1,0,2\n",
        "i,j,q\na,a,1\nb,b,2\na,b,-2.5\nb,a,-2.5\n",
#endif
    };
    for (size_t k = 0; k < sizeof texts / sizeof *texts; k++)
        assert_reads((sample){LEHR_QUBO, "q", NULL, texts[k]}, 0, 2, "min", -2);
    const char *nested = "[[-5, 2, 4, 0],\n [2, -3, 1, 0],\n [4, 1, -8, 5],\n [0, 0, 5, -6]]\n";
    assert_reads((sample){LEHR_QUBO, "q", NULL, nested}, 0, 4, "min", -11);
}

TEST(a_large_list_is_refused_only_if_most_of_it_is_mirrored) {
    enum { NODES = 20000 };
    for (int every = 1; every <= 4; every += 3) {
        const char *path = scratch_file("ring", NULL);
        FILE *file = fopen(path, "w");
        for (int node = 0; node < NODES; node++) {
            fprintf(file, "%d %d 1\n", node, (node + 1) % NODES);
            if (node % every == 0 && node % 10 != 0)
                fprintf(file, "%d %d 1\n", (node + 1) % NODES, node);
        }
        fclose(file);
        lehr_problem *problem = lehr_read_spins(LEHR_MAXCUT, path, "coo", 0, NULL);
        assert_int_equal(problem != NULL, every > 1);
        lehr_problem_free(problem);
    }
}

TEST(a_table_in_memory_is_read_by_its_labels) {
    const lehr_column columns[] = {{"", .texts = (const char *[]){"a", "b"}},
                                   {"b", .numbers = (double[]){-5, 2}},
                                   {"a", .numbers = (double[]){1, 0}}};
    lehr_table *table = lehr_table_new("frame", columns, 3, 2, NULL);
    lehr_problem *problem = lehr_spins_table(LEHR_QUBO, table, NULL, NULL);
    double objective;
    assert_int_equal(lehr_evaluate(problem, (double[]){1, 0}, 2, &objective, NULL, NULL), LEHR_OK);
    assert_near(objective, 1, 0);
    lehr_problem_free(problem);
    lehr_table_free(table);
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
        {{LEHR_MAXCUT, "g", NULL, "3 1\n1 4 1\n"}, "g:2: expected a vertex from 0 to 3"},
        {{LEHR_MAXCUT, "g", NULL, "3 1\n0 3 1\n"}, "has node 3, but the nodes run from 0 to 2"},
        {{LEHR_MAXCUT, "g", NULL, "9 8\n1 2\n2 8\n3 1\n"}, "truncated"},
        {{LEHR_MAXCUT, "g", NULL, "# Nodes: 3 Edges: 4\n0 1\n1 2\n0 2\n"}, "truncated"},
        {{LEHR_MAXCUT, "g", NULL, "% bip unweighted\n1 1\n1 2\n2 1\n"}, "bipartite"},
        {{LEHR_MAXCUT, "g", NULL, "4 4 2\n2 1 1\n4 3 1\n"}, "banner"},
        {{LEHR_MAXCUT, "g", NULL, "0 1 1\n1 0 1\n1 1 0\n"}, "--format matrix or --format edges"},
        {{LEHR_MAXCUT, "g", NULL, "0,1\n1,2\n2,3\n3,1\n"}, "--header"},
        {{LEHR_MAXCUT, "g", NULL, "1 2\n2 3\n1 2\n"}, "--format edges if each pair is one edge"},
        {{LEHR_MAXCUT, "g", NULL, "1 2 1\n2 1 3\n"}, "--format coo to add them up"},
        {{LEHR_MAXCUT, "g", NULL, "1 2 {'cost': 3}\n"}, "--columns weight=cost"},
        {{LEHR_MAXCUT, "g", NULL, "0.5 2\n1 2\n3 1\n"}, "found \"0.5\""},
        {{LEHR_MAXCUT, "g", NULL, "4\n1 2\n2 3\n3 4\n4 1\n"}, "announces a matrix"},
        {{LEHR_MAXCUT, "g", NULL, "p cnf 2 1\n1 -2 0\n"}, "lehr solve"},
#ifdef LEHR_HAVE_CSV
        {{LEHR_MAXCUT, "g", NULL, "a,b,year\n1,2,1999\n"}, "--columns FROM,TO,WEIGHT"},
        {{LEHR_MAXCUT, "g", NULL, "1 2 1 1999\n2 3 1 2001\n"}, "--columns FROM,TO,WEIGHT"},
        {{LEHR_MAXCUT, "g", NULL, "Wer,Wen\nAda,Bo\nBo,Cy\n"}, "--header yes"},
        {{LEHR_MAXCUT, "g", NULL, "a,b,1\nb,M\xFCller,2\n"}, "--encoding"},
        {{LEHR_MAXCUT, "g", NULL, "Ash,Elm,1\nElm,Oak,2\nOak,ash,2\n"}, "only in letter case"},
        {{LEHR_MAXCUT, "g", NULL, "from,to\na,b\nfrom,to\nb,c\n"}, "g:3: this row repeats"},
        {{LEHR_MAXCUT, "g", NULL, "#N/A,1,7\n1,2,3\n2,3,4\n3,4,1\n"}, "found \"#N/A\""},
        {{LEHR_MAXCUT, "g", NULL, "0,,7\n1,2,3\n2,3,4\n3,4,1\n"}, "g:1: column 2 is empty"},
        {{LEHR_QUBO, "q", NULL, "n/a,2,4,0\n2,-3,1,0\n4,1,-8,5\n0,0,5,-6\n"}, "holds \"n/a\""},
        {{LEHR_QUBO, "q", NULL, "x1,x2,x3\n1,2,3\n2,1,1\n3,1,-7\n"}, "--format matrix"},
        {{LEHR_QUBO, "q", NULL, ",a,b\na,1,2\nb,,3\n"}, "one triangle of the matrix is empty"},
#endif
        {{LEHR_MAXCUT, "g", NULL, "3 1\n1 2 nan\n"}, "found \"nan\""},
        {{LEHR_MAXCUT, "g", NULL, "3 1 J\n1 2 1\n"}, "g:1: expected a weight, found \"J\""},
        {{LEHR_MAXCUT, "g", NULL, "3 4\n1 2 1\n2 1 1\n2 3 5\n3 2 5\n"}, "both directions"},
        {{LEHR_MAXCUT, "g", NULL, "600000000 1\n1 2 1\n"}, "from 0 to 500000000"},
        {{LEHR_MAXCUT, "g", NULL, "9 9000000000000\n1 2 1\n"}, "truncated"},
        {{LEHR_MAXCUT, "g", "qbsolv", "2 1\n1 2 1\n"}, "one of gset, qubist, dimacs"},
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
        cmocka_unit_test(a_qubo_may_be_dense_and_keeps_its_constants),
        cmocka_unit_test(a_large_list_is_refused_only_if_most_of_it_is_mirrored),
        cmocka_unit_test(a_table_in_memory_is_read_by_its_labels),
        cmocka_unit_test(ising_diagonals_are_fields),
        cmocka_unit_test(an_or_library_file_holds_several),
        cmocka_unit_test(bad_files_get_their_line_and_cause),
        cmocka_unit_test(public_instances_reach_their_best_values),
        cmocka_unit_test(damaged_downloads_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
