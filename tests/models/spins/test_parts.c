/* Large graphs, whose parts threads sweep side by side. */
#include "models/spins/lanes.h"
#include "problems.h"

#include <stdlib.h>

enum { SITES = 70000, SIDE = 260 };

static const recipe GRAPHS[] = {
    {.sites = SITES, .pairs = 2 * SITES, .weights = GAUSSIAN, .fields = true, .seed = 1},
    {.sites = SITES, .pairs = 2 * SITES, .weights = SIGNS, .hub = true, .seed = 2},
    {.sites = SITES, .pairs = 3 * SITES, .weights = HUNDREDS, .distinct = true, .seed = 3},
};
enum { GRAPH_COUNT = sizeof GRAPHS / sizeof *GRAPHS };

/* Gives each site its part, and checks that none is visited twice. */
static void find_parts(const lehr_lane_layout *layout, int *part_of) {
    for (int p = 0; p < layout->part_count; p++)
        for (size_t g = layout->parts[p].first_group; g < layout->parts[p + 1].first_group; g++) {
            const lehr_lane_group *group = &layout->groups[g];
            const lehr_lane_edge *header = layout->edges + group->first_edge;
            for (int32_t k = 0; k < group->count; k++, header += group->degree + 1) {
                int32_t site = layout->site_at[header->offset / (layout->kernel->site_bytes / 8)];
                assert_int_equal(part_of[site], -1);
                part_of[site] = p;
            }
        }
}

static void check_parts(int threads) {
    static const int never = 0;
    static int part_of[SITES];
    for (int g = 0; g < GRAPH_COUNT; g++) {
        size_t count;
        lehr_term *terms = random_terms(GRAPHS[g], &count);
        lehr_graph graph;
        assert_true(lehr_graph_build(&graph, LEHR_ISING, SITES, terms, count, 0));
        lehr_setup setup = {.simd = LEHR_SIMD_BASELINE, .halt = {&never, &never}};
        lehr_lane_layout *layout = lehr_lane_sweeper.layout_new(&graph, &setup, threads);
        assert_true(layout->useful_threads >= 2);
        assert_int_equal(layout->parts[layout->part_count].position, SITES);
        memset(part_of, -1, sizeof part_of);
        find_parts(layout, part_of);
        for (int32_t site = 0; site < SITES; site++)
            for (size_t e = graph.first[site]; e < graph.first[site + 1]; e++) {
                int32_t other = graph.neighbour[e];
                if (other < SITES && part_of[other] != part_of[site])
                    assert_int_not_equal(layout->parts[part_of[other]].phase_end,
                                         layout->parts[part_of[site]].phase_end);
            }
        lehr_lane_sweeper.layout_free(layout);
        lehr_graph_free(&graph);
        free(terms);
    }
}

TEST(the_parts_of_a_phase_share_no_edge) {
    check_parts(1);
    check_parts(16); /* in smaller blocks */
}

static void check_same_on_any_threads(lehr_problem *problem, const char *options) {
    lehr_result *alone = solve_with(problem, "seed=1 %s threads=1", options);
    assert_null(lehr_result_field(alone, "warning")); /* the running energy was right */
    lehr_result *shared = solve_with(problem, "seed=1 %s threads=3 simd=baseline", options);
    assert_true(shared->threads >= 2);
    check_same_run(alone, shared, "on threads");

    kept_checkpoint kept = {0};
    lehr_result_free(resume_with(problem, &kept,
                                 options_from("seed=1 %s threads=2 pause_after=0.001", options)));
    check_same_run(alone, resume_with(problem, &kept, options_from("threads=2")), "after a pause");
    free(kept.bytes);
    lehr_result_free(alone);
    lehr_problem_free(problem);
}

TEST(threads_change_no_result) {
    for (int g = 0; g < GRAPH_COUNT; g++)
        check_same_on_any_threads(random_problem(LEHR_ISING, GRAPHS[g]),
                                  "chains=11 sweeps=6 hot=2 cold=0.5 moves=plain");
}

TEST(nor_do_they_when_they_lay_the_graph_out) {
    recipe sparse = {.sites = SITES, .pairs = 8 * SITES, .weights = SPREAD, .seed = 4};
    recipe dense = {
        .sites = 1200, .pairs = 650000, .weights = GAUSSIAN, .distinct = true, .seed = 5};
    const char *options = "chains=65 sweeps=3 hot=2 cold=0.5 moves=plain";
    check_same_on_any_threads(random_problem(LEHR_ISING, sparse), options);
    check_same_on_any_threads(random_problem(LEHR_ISING, dense), options);
}

TEST(nor_do_they_when_chains_merge) {
    check_same_on_any_threads(torus(SIDE, SIGNS, 1), "chains=4 sweeps=100 hot=2 cold=0.5");
}

TEST(many_threads_share_a_small_lattice_that_has_a_target) {
    lehr_problem *problem = torus(72, SIGNS, 0);
    lehr_result *result = solve_with(problem, "seed=1 time=1h target=%d threads=8", -2 * 72 * 72);
    assert_int_equal(result->stop, LEHR_STOP_TARGET);
    assert_null(lehr_result_field(result, "warning"));
    assert_int_equal(result->threads, 8);
    assert_true(result->chains <= 4 * 64);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

/* Onsager's energy of the square lattice, at T = 3. */
TEST(a_divided_lattice_has_its_exact_energy) {
    lehr_problem *problem = torus(SIDE, SIGNS, 0);
    lehr_result *result = solve_with(
        problem, "seed=1 chains=16 sweeps=80 hot=3 cold=3 quench=off finals=on threads=2");
    const lehr_field *finals = field_of(result, "samples.objectives");
    double mean = 0;
    for (size_t c = 0; c < finals->count; c++)
        mean += finals->numbers[c] / (double)finals->count / (SIDE * SIDE);
    assert_near(mean, -0.8173, 0.008);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_parts_of_a_phase_share_no_edge),
        cmocka_unit_test(threads_change_no_result),
        cmocka_unit_test(nor_do_they_when_they_lay_the_graph_out),
        cmocka_unit_test(nor_do_they_when_chains_merge),
        cmocka_unit_test(many_threads_share_a_small_lattice_that_has_a_target),
        cmocka_unit_test(a_divided_lattice_has_its_exact_energy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
