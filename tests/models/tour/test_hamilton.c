#include "instances.h"

#include <string.h>

/* The generalised Petersen graph with two rings of `ring` nodes. It has no cycle if `ring` is 5
 * more than a multiple of 6, and only three if it is 3 more. */
static lehr_problem *petersen(int ring) {
    int32_t ends[100][6];
    for (int i = 0; i < ring; i++)
        memcpy(ends[i],
               (int32_t[]){i, (i + 1) % ring, i, ring + i, ring + i, ring + (i + 2) % ring},
               sizeof ends[i]);
    return lehr_hamilton(ends[0], 3 * ring, 2 * ring, NULL);
}

TEST(small_graphs_match_brute_force_and_no_proof_is_false) {
    int cycles = 0, proofs = 0;
    for (int size = 1; size <= 8; size++)
        for (uint64_t seed = 0; seed < 25; seed++) {
            lehr_random random;
            lehr_random_seed(&random, seed, size);
            int32_t ends[64];
            size_t edges = size + lehr_random_below(&random, 3 * size);
            for (size_t i = 0; i < 2 * edges; i++)
                ends[i] = (int32_t)lehr_random_below(&random, size);
            lehr_problem *problem = lehr_hamilton(ends, edges, size, NULL);
            lehr_result *result = solve_with(problem, "seed=1 threads=1");
            double missing = brute_force(problem, size);
            bool proved = lehr_result_field(result, "impossible");
            assert_near(result->objective, missing, 0);
            assert_int_equal(result->feasible, missing == 0);
            assert_int_equal(result->stop, missing == 0 ? LEHR_STOP_SOLVED : LEHR_STOP_STEPS);
            assert_false(missing == 0 && (proved || size < 3));
            cycles += missing == 0;
            proofs += proved;
            lehr_result_free(result);
            lehr_problem_free(problem);
        }
    assert_true(cycles > 20 && proofs > 20);
}

TEST(each_proof_names_its_cause) {
    const struct {
        size_t nodes, edges;
        int32_t ends[24];
        const char *proof;
    } cases[] = {
        {3, 0, {0}, "node 0 has degree 0"},
        {4, 6, {0, 1, 1, 2, 2, 0, 2, 3, 3, 2, 3, 3}, "node 3 has degree 1"},
        {5, 6, {0, 2, 0, 3, 0, 4, 1, 2, 1, 3, 1, 4}, "node 0 has 3 neighbours of degree 2"},
        {6, 6, {0, 1, 1, 2, 2, 0, 3, 4, 4, 5, 5, 3}, "disconnected"},
        {6, 7, {0, 1, 1, 2, 2, 0, 3, 4, 4, 5, 5, 3, 2, 3}, "removing node"},
        {7,
         12,
         {0, 3, 0, 4, 0, 5, 0, 6, 1, 3, 1, 4, 1, 5, 1, 6, 2, 3, 2, 4, 2, 5, 2, 6},
         "3 and 4"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        lehr_problem *problem = lehr_hamilton(cases[i].ends, cases[i].edges, cases[i].nodes, NULL);
        lehr_result *result = solve_with(problem, "seed=1");
        assert_false(result->feasible);
        assert_contains(field_of(result, "impossible")->texts[0], cases[i].proof);
        lehr_result_free(result);
        lehr_problem_free(problem);
    }
}

TEST(nothing_is_claimed_until_a_search_has_proved_it) {
    lehr_problem *problem = petersen(5);
    lehr_result *result = solve_with(problem, "seed=1 steps=1000");
    assert_near(result->objective, 1, 0);
    assert_null(lehr_result_field(result, "impossible"));
    lehr_result_free(result);
    result = solve_with(problem, "seed=1");
    assert_contains(field_of(result, "impossible")->texts[0], "exhaustive");
    lehr_result_free(result);
    lehr_problem_free(problem);
}

TEST(a_rare_cycle_is_found_and_keeps_its_fixed_edges) {
    lehr_problem *problem = petersen(21);
    lehr_error error;
    assert_int_equal(lehr_tour_fix_edges(problem, (int32_t[]){0, 2}, 1, &error), LEHR_ERROR_INPUT);
    assert_contains(error.message, "not in the graph");
    assert_int_equal(lehr_tour_fix_edges(problem, (int32_t[]){0, 1, 0, 20}, 2, NULL), LEHR_OK);
    lehr_result *result = solve_with(problem, "seed=1");
    assert_int_equal(result->stop, LEHR_STOP_SOLVED);
    assert_near(result->solution[1], 1, 0);
    assert_near(result->solution[41], 20, 0);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

TEST(an_edge_must_end_at_a_node) {
    lehr_error error;
    assert_null(lehr_hamilton((int32_t[]){0, 1, 1, 3}, 2, 3, &error));
    assert_contains(error.message, "edge 1 ends at node 3");
}

TEST(promises_hold) {
    lehr_problem *problems[] = {random_problem(GRAPH, 100, 1), petersen(11)};
    for (int i = 0; i < 2; i++) {
        check_promises(problems[i], 4e4, "");
        lehr_problem_free(problems[i]);
    }
}

TEST(a_stored_checkpoint_resumes) {
    lehr_problem *problem = petersen(11);
    check_stored_checkpoint(problem, "hamilton", 5e4);
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_graphs_match_brute_force_and_no_proof_is_false),
        cmocka_unit_test(each_proof_names_its_cause),
        cmocka_unit_test(nothing_is_claimed_until_a_search_has_proved_it),
        cmocka_unit_test(a_rare_cycle_is_found_and_keeps_its_fixed_edges),
        cmocka_unit_test(an_edge_must_end_at_a_node),
        cmocka_unit_test(promises_hold),
        cmocka_unit_test(a_stored_checkpoint_resumes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
