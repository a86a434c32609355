#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef lehr_problem *reader(const char *path, const char *format, lehr_error *error);

static lehr_problem *read_text(reader *read, const char *format, const char *text) {
    lehr_error error;
    lehr_problem *problem = read(scratch_file("input", text), format, &error);
    if (!problem)
        fail_msg("%s\n%s", error.message, text);
    return problem;
}

/* Scores a tour, and frees the problem. */
static double score(lehr_problem *problem, const double *tour, size_t length) {
    double objective = NAN;
    lehr_error error;
    if (lehr_evaluate(problem, tour, length, &objective, NULL, &error))
        fail_msg("%s", error.message);
    lehr_problem_free(problem);
    return objective;
}

static void check_refusals(reader *read, const char *const (*cases)[2], size_t count) {
    for (size_t i = 0; i < count; i++) {
        lehr_error error;
        if (read(scratch_file("bad", cases[i][0]), NULL, &error))
            fail_msg("accepted:\n%s", cases[i][0]);
        assert_contains(error.message, cases[i][1]);
    }
}

/* The distance between nodes i < j is a power of two, so a length tells which edges were read. */
TEST(all_nine_layouts_give_one_matrix) {
    const char *const layouts[][2] = {
        {"FULL_MATRIX", "9 1 2 4 1 9 8\n16 2 8 9 32 4 16 32 9"},
        {"UPPER_ROW", "1 2 4\n8 16\n32"},
        {"LOWER_ROW", "1\n2 8\n4 16 32"},
        {"UPPER_DIAG_ROW", "0 1 2 4 0 8 16 0 32 0"},
        {"LOWER_DIAG_ROW", "0 1 0 2 8 0 4 16 32 0"},
        {"UPPER_COL", "1 2 8 4 16 32"},
        {"LOWER_COL", "1 2 4 8 16 32"},
        {"UPPER_DIAG_COL", "0 1 0 2 8 0 4 16 32 0"},
        {"LOWER_DIAG_COL", "0 1 2 4 0 8 16 0 32 0"},
    };
    for (int i = 0; i < 9; i++) {
        char text[256];
        snprintf(text, sizeof text,
                 "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: %s\n"
                 "EDGE_WEIGHT_SECTION\n%s\nDISPLAY_DATA_SECTION\n1 0 0\n",
                 layouts[i][0], layouts[i][1]);
        assert_near(score(read_text(lehr_tsp_read, NULL, text), (double[]){1, 2, 4, 3}, 4), 51, 0);
        assert_near(score(read_text(lehr_tsp_read, NULL, text), (double[]){1, 3, 2, 4}, 4), 30, 0);
    }
}

TEST(an_asymmetric_matrix_is_read_by_rows) {
    const char *text = "TYPE: ATSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: EXPLICIT\n"
                       "EDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION\n"
                       "1e8 1 20\n30 1e8 2\n4 50 1e8\nEOF\n";
    assert_near(score(read_text(lehr_tsp_read, NULL, text), (double[]){1, 2, 3}, 3), 7, 0);
}

TEST(the_quirks_of_real_files_are_read) {
    const char *text = "\r\nNAME : x\r\nCOMMENT: a\r\nCOMMENT : b\r\nTYPE: TSP (someone)\r\n"
                       "dimension:3\r\nEDGE_WEIGHT_TYPE : euc_2d \r\nFIXED_EDGES :\r\n7 2\r\n-1\r\n"
                       "NODE_COORD_SECTION\r\n 0007 3e0 0\r\n2 0 0\r\n\r\n10\t3.0 4\r\n  EOF";
    assert_near(score(read_text(lehr_tsp_read, NULL, text), (double[]){2, 7, 10}, 3), 12, 0);
    text = "NODE_COORD_TYPE: TWOD_COORDS\nDIMENSION: 2\nEDGE_WEIGHT_TYPE: EUC_2D\n"
           "NODE_COORD_SECTION\n1 0 0\n2 3 4\n";
    assert_near(score(read_text(lehr_tsp_read, NULL, text), (double[]){1, 2}, 2), 10, 0);
}

#define THREE_CITIES "DIMENSION: 3\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 3 0\n"

TEST(bad_tsplib_is_refused) {
    const char *const cases[][2] = {
        {THREE_CITIES, "DIMENSION is 3, but NODE_COORD_SECTION has 2"},
        {THREE_CITIES "3 3", "bad:6: expected a node's number and 2 coordinates"},
        {THREE_CITIES "3 3 x\n", "bad:6: expected a coordinate, found \"x\""},
        {THREE_CITIES "2 3 4\n", "two nodes have the number 2"},
        {THREE_CITIES "3 3 4\nFIXED_EDGES_SECTION\n1 4\n-1\n", "no node 4"},
        {THREE_CITIES "3 3 4\nDEMAND_SECTION\n", "DEMAND_SECTION is not supported"},
        {THREE_CITIES "3 3 4\nEDGE_WEIGHT_TYPE: XRAY1\n", "XRAY1 is not supported"},
        {THREE_CITIES "3 3 4\nEDGE_WEIGHT_TYPE: EUC_3D\n", "takes 3 coordinates"},
        {THREE_CITIES "3 3 4\nEDGE_WEIGHT_SECTION\n1 2 3\n", "make that EXPLICIT"},
        {"TYPE: CVRP\n", "TYPE is CVRP"},
        {"NAME: x\nDIMENSION: 3\n", "no EDGE_WEIGHT_TYPE"},
        {"DIMENSION: 2000000000\n", "from 1 to 100000000"},
        {"DIMENSION: 90000000\nEDGE_WEIGHT_SECTION\n1\n", "GB"},
        {"DIMENSION: 3\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: UPPER_ROW\n"
         "EDGE_WEIGHT_SECTION\n1 2\n",
         "has 3 distances, but the file has 2"},
    };
    check_refusals(lehr_tsp_read, cases, sizeof cases / sizeof *cases);
}

TEST(graphs_are_read_in_every_form) {
    const char *const square[][2] = {
        {NULL, "TYPE: HCP\nDIMENSION: 4\nEDGE_DATA_SECTION\n1 2\n2 3\n3 4\n4 1\n-1\nEOF\n"},
        {NULL, "DIMENSION: 4\nEDGE_DATA_FORMAT: ADJ_LIST\nEDGE_DATA_SECTION\n"
               "1 2 4 -1\n2 -1\n3 2\n4 -1\n-1\n"},
        {NULL, "# a square\n1 2\n\n2 3 # a side\n3 4\n4 1\n2 1\n"},
#ifdef LEHR_HAVE_CSV
        {NULL, "source,target\r\n1,2\r\n2,3\r\n3,4\r\n4,1"},
        {NULL, "nodes edges\n4 4\n1 2\n2 3\n3 4\n4 1\n"},
        {NULL, "a b\nb c\nc d\nd a\n"},
        {NULL, "0 1 0 1\n1 0 1 0\n0 1 0 1\n1 0 1 0\n"},
        {NULL, "0,5,inf,1\n2,0,1,inf\ninf,1,0,1\n1,inf,1,0\n"},
#endif
        {NULL, "(1, 2)\n(2, 3)\n(3, 4)\n(4, 1)\n"},
        {NULL, "%%MatrixMarket matrix coordinate real symmetric\n4 4 5\n2 1 1\n3 2 1\n4 3 1\n"
               "1 4 1\n3 1 0\n"},
        {"edges", "# Directed graph\n1 2\n2 3\n3 4\n4 1\n"},
        {NULL, "1 2 {}\n2 3 {'weight': 2}\n3 4 {}\n4 1 {}\n"},
        {NULL, "4 4\n1 2 1\n2 3 1\n3 4 1\n4 1 1\n"},
        {NULL, "c a square\np edge 4 4\ne 1 2\ne 2 3\ne 3 4\ne 4 1\n"},
        {"edges", "4 3\n3 2\n2 1\n1 4\n"},
    };
    for (size_t i = 0; i < sizeof square / sizeof *square; i++)
        for (int crossed = 0; crossed < 2; crossed++)
            assert_near(score(read_text(lehr_hamilton_read, square[i][0], square[i][1]),
                              (double[]){1, 2 + crossed, 3 - crossed, 4}, 4),
                        2 * crossed, 0);
    const char *sparse = "0 50\n50 700\n700 0\n";
    assert_near(score(read_text(lehr_hamilton_read, NULL, sparse), (double[]){700, 0, 50}, 3), 0,
                0);
}

TEST(bad_graphs_are_refused) {
    const char *const cases[][2] = {
        {"", "no data"},
        {"1 2\n2 three\n", "bad:2: expected a node's number, found \"three\""},
#ifdef LEHR_HAVE_CSV
        {"from,to\nn/a,2\n2,3\n", "bad:2: expected a node's number, found \"n/a\""},
        {"a -> b\nb -> c\nc -> a\n", "--columns FROM,TO"},
        {"1: 2 3\n2: 1 3\n3: 1 2\n4: 1 2\n", "found \"1:\""},
        {"1 2 3 4\n2 3 4 5\n", "--columns FROM,TO"},
        {"0 1 0 0\n0 0 1 0\n0 0 0 1\n1 0 0 0\n", "an arc from 1 to 2 but none back"},
#endif
        {"# Directed graph\n1 2\n2 3\n3 1\n", "give --format edges"},
        {"%%MatrixMarket matrix coordinate pattern general\n3 3 3\n1 2\n2 3\n3 1\n", "directed"},
        {"# Nodes: 4 Edges: 3\n1 2\n2 3\n3 1\n", "states 4 nodes"},
        {"4 3\n3 2\n2 1\n1 4\n", "--format edges or --format counted"},
        {"4 9\n1 2\n2 3\n", "--format edges or --format counted"},
        {"p edge 4 9\ne 1 2\n", "states 9 edges, but has 1"},
        {"DIMENSION: 3\nEDGE_DATA_SECTION\n1 2\n2 3\n", "truncated"},
        {"DIMENSION: 3\nEDGE_DATA_SECTION\n1 2\n2 4\n-1\n", "edge 2 has node 4"},
        {"DIMENSION: 99999999\nEDGE_DATA_SECTION\n1 2\n-1\n", "cannot be right"},
        {"TYPE: TSP\n", "needs HCP"},
    };
    check_refusals(lehr_hamilton_read, cases, sizeof cases / sizeof *cases);
}

TEST(tours_are_written_and_read) {
    const char *const forms[] = {"TOUR_SECTION\n3 1 2 -1\n",
                                 "TYPE: TOUR\nTOUR_SECTION\n3\n1\n2\nEOF\n", "[3, 1,\n2]", ""};
    for (int i = 0; i < 4; i++) {
        const char *path = scratch_file("a.tour", forms[i]);
        if (!*forms[i])
            assert_int_equal(lehr_tour_write(path, (double[]){3, 1, 2}, 3, NULL), LEHR_OK);
        double *nodes;
        size_t count;
        assert_int_equal(lehr_tour_read(path, &nodes, &count, NULL), LEHR_OK);
        assert_int_equal(count, 3);
        assert_memory_equal(nodes, ((double[]){3, 1, 2}), 3 * sizeof *nodes);
        free(nodes);
    }
    const char *const bad[] = {"TOUR_SECTION\n1 2 -1\n2 1 -1\n",
                               "DIMENSION: 3\nTOUR_SECTION\n1 2 -1\n", ""};
    for (int i = 0; i < 3; i++) {
        double *nodes;
        size_t count;
        assert_int_equal(lehr_tour_read(scratch_file("a.tour", bad[i]), &nodes, &count, NULL),
                         LEHR_ERROR_INPUT);
    }
}

#ifdef LEHR_HAVE_CSV
TEST(tables_of_cities_are_read_by_their_headings) {
    const char *const triangles[] = {
        "0,0\n0.3,0\n0.3,0.4\n",
        "0 0\n0.3 0\n0.3 0.4\n",
        "1,0,0\n2,0.3,0\n3,0.3,0.4\n",
        "A,0,0\nB,0.3,0\nC,0.3,0.4\n",
        "Y;demand;X\n0;5;0\n0;6;0,3\n0,4;7;0,3\n",
        "id,x (km),y (km)\n3,0,0\n1,0.3,0\n2,0.3,0.4\n",
        "name,x,y\nA,0,0\nB,0,0.4\nTotal Garage,0.3,0.4\n",
        "V1,V2\n0,0\n0.3,0\n0.3,0.4\n",
        "x,y,z score\n0,0,5\n0.3,0,1\n0.3,0.4,2\n",
        "0,0.3,0.5\n0.3,0,0.4\n0.5,0.4,0\n",
        ",A,B,C\nA,,0.3,0.5\nB,,,0.4\nC,,,\n",
        "-,0.3,0.5\n0.3,-,0.4\n0.5,0.4,-\n",
        ",0.3,0.5\n0.3,,0.4\n0.5,0.4,\n",
        "x,y,z\n0,0,0\n0.3,0,0\n0.3,0.4,0\n",
        "3\n0 0\n0.3 0\n0.3 0.4\n",
        "3\n0 0.3 0.5\n0.3 0 0.4\n0.5 0.4 0\n",
        "A,B,0.3\nB,C,0.4\nA,C,0.5\n",
        "from,to,km\n3,1,0.5\n1,2,0.3\n2,3,0.4\n1,3,9\n2,1,9\n3,2,inf\n",
        "x,y,z\n0,0,0\n0,0.3,0\n0,0.3,0.4\n",
    };
    for (size_t i = 0; i < sizeof triangles / sizeof *triangles; i++)
        assert_near(score(read_text(lehr_tsp_read, NULL, triangles[i]), (double[]){1, 2, 3}, 3),
                    1.2, 1e-12);
    /* Over the pole, these places are a sixth of the way round the globe apart. */
    const char *const places[][2] = {
        {NULL, "name,Longitude,Latitude\nA,0,60\nB,180,60\n"},
        {"latlon", "60,0\n60,180\n"},
        {"latlon", "x,y\n0,60\n180,60\n"},
    };
    for (int i = 0; i < 3; i++)
        assert_near(
            score(read_text(lehr_tsp_read, places[i][0], places[i][1]), (double[]){1, 2}, 2),
            6371.0088 * 2 * M_PI / 3, 1e-6);
}

TEST(legs_serve_both_ways_unless_they_are_arcs) {
    const char *text = "A,B,3\nB,A,4\nB,C,5\nC,A,6\n";
    for (int arcs = 0; arcs < 2; arcs++) {
        lehr_problem *problem = read_text(lehr_tsp_read, arcs ? "arcs" : "legs", text);
        double length;
        bool feasible;
        lehr_evaluate(problem, (double[]){1, 3, 2}, 3, &length, &feasible, NULL);
        assert_int_equal(feasible, !arcs);
        assert_near(length, arcs ? 4 : 15, 0);
        assert_near(score(problem, (double[]){1, 2, 3}, 3), 14, 0);
    }
}

TEST(cities_in_memory_count_from_zero) {
    const lehr_column columns[] = {{"id", .numbers = (double[]){30, 10, 20}},
                                   {"y", .numbers = (double[]){0, 0, 4}},
                                   {"x", .numbers = (double[]){0, 3, 3}}};
    lehr_table *table = lehr_table_new("frame", columns, 3, 3, NULL);
    lehr_problem *problem = lehr_tsp_table(table, NULL, NULL);
    lehr_result *result = solve_with(problem, "seed=1");
    assert_string_equal(field_of(result, "names")->texts[0], "30");
    size_t count;
    assert_string_equal(lehr_tour_names(problem, &count)[2], "20");
    assert_int_equal(count, 3);
    assert_near(score(problem, (double[]){0, 1, 2}, 3), 12, 0);
    lehr_result_free(result);
    lehr_table_free(table);
}

TEST(unclear_tables_are_refused) {
    const char *const cases[][2] = {
        {"5,0,0\n7,3,0\n", "3 columns hold numbers"},
        {"x,y,lat,lon\n1,2,3,4\n", "--format latlon"},
        {"lat,height\n1,2\n", "only one of"},
        {"from_lat,to_lat,lon\n1,2,3\n", "could each be latitude"},
        {"lat,lon\n1,2\n120,3\n", "bad:3: 120 is not a latitude"},
        {"id,x,y\n1,1,2\n2,3,5\nTotal,4,7\n", "bad:4: this row holds the totals"},
        {"A,48.8N,2.3E\nB,41.9,12.5\nC,59.9,10.7\nD,38.7,-9.1\n", "48.8N"},
        {"Rome,41.9,12.5\nOslo,59.9,10.7\nBern,46.9,7.4\n", "--format latlon"},
        {"Lat (deg) Lon (deg)\n41.9 12.5\n59.9 10.7\n46.9 7.4\n", "--format latlon"},
        {"Breite,Laenge\n41.9,12.5\n59.9,10.7\n", "--columns lat=A,lon=B"},
        {"x,y,z\n0,1,2\n1,0,3\n2,3,0\n", "--format xy or --format matrix"},
        {"A,B,3\nB,A,4\nB,C,5\nC,A,6\n", "bad:3: other legs are listed both ways"},
        {"A,B,3\nB,C,4\nC,A,5\nC,b,6\n", "bad:4: column 2 holds \"b\", which no other leg has"},
        {"4\n0 0\n3 0\n3 4\n", "there are 4 rows, but 3 follow"},
        {"0 1 0 3\n1 0 4 0\n0 4 0 6\n3 0 6 0\n", "trips that cost 0"},
        {"0 1 -1 3\n1 0 4 7\n-1 4 0 6\n3 7 6 0\n", "trips that cost -1"},
        {"A,B,3\nA,B,4\nB,C,5\nC,A,6\n", "bad:2: column 3 holds \"4\", but an earlier row"},
        {",A,B,C\nA,0,1,\nB,1,0,2\nC,3,2,0\n", "or inf where there is no way"},
        {",A,B,C\nA,0,1,3\nB,1,0,2\nD,3,2,0\n", "no column of the matrix has that heading"},
        {"x,y\n1,2\n3,\n4,5\n", "bad:3"},
    };
    check_refusals(lehr_tsp_read, cases, sizeof cases / sizeof *cases);
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_nine_layouts_give_one_matrix),
        cmocka_unit_test(an_asymmetric_matrix_is_read_by_rows),
        cmocka_unit_test(the_quirks_of_real_files_are_read),
        cmocka_unit_test(bad_tsplib_is_refused),
        cmocka_unit_test(graphs_are_read_in_every_form),
        cmocka_unit_test(bad_graphs_are_refused),
        cmocka_unit_test(tours_are_written_and_read),
#ifdef LEHR_HAVE_CSV
        cmocka_unit_test(tables_of_cities_are_read_by_their_headings),
        cmocka_unit_test(legs_serve_both_ways_unless_they_are_arcs),
        cmocka_unit_test(cities_in_memory_count_from_zero),
        cmocka_unit_test(unclear_tables_are_refused),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
