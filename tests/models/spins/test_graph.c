/* The graph, elimination and merging, each against enumeration. */
#include "models/spins/merge.h"
#include "models/spins/problem.h"
#include "models/spins/reduce.h"
#include "models/spins/shape.h"
#include "problems.h"

#include <math.h>
#include <stdlib.h>

static const int never = 0;

static recipe small_recipe(uint64_t seed) {
    return (recipe){.sites = 11,
                    .pairs = 6 + (int32_t)(seed % 29),
                    .weights = (weights)(seed % WEIGHT_KINDS),
                    .fields = seed % 5 < 2,
                    .seed = seed};
}

static const lehr_graph *graph_of(const lehr_problem *problem) {
    return &((const lehr_spin_problem *)problem)->graph;
}

static double rounding(const lehr_graph *graph) {
    return 1e-12 * fabs(graph->scale) * graph->total;
}

static double least_energy(const lehr_graph *graph) {
    double least = INFINITY;
    for (uint64_t state = 0; state < UINT64_C(1) << graph->sites; state++)
        least = fmin(least, lehr_graph_energy(graph, &state));
    return least;
}

TEST(the_graph_has_the_problems_objective) {
    for (uint64_t seed = 0; seed < 90; seed++) {
        lehr_spin_kind kind = (lehr_spin_kind)(seed / 30);
        size_t count;
        lehr_term *terms = random_terms(small_recipe(seed), &count);
        lehr_graph graph;
        assert_true(lehr_graph_build(&graph, kind, 11, terms, count, 2.5));
        if (seed % WEIGHT_KINDS == SIGNS || (seed % WEIGHT_KINDS == TENTHS && kind == LEHR_MAXCUT))
            assert_true(graph.integral);
        for (uint64_t state = 0; state < 2048; state += 13)
            assert_near(lehr_graph_energy(&graph, &state),
                        2.5 + objective_of(kind, terms, count, state), rounding(&graph));
        lehr_graph_free(&graph);
        free(terms);
    }
}

TEST(elimination_keeps_every_energy_and_the_least) {
    int32_t removed = 0;
    for (uint64_t seed = 0; seed < 400; seed++) {
        lehr_problem *problem = random_problem(LEHR_ISING, small_recipe(seed));
        lehr_reduction reduction = lehr_reduction_of(graph_of(problem), seed % 7 < 3 ? -1 : 1);
        lehr_graph whole = reduction.core;
        assert_true(lehr_reduce_graph(&reduction, (lehr_halt){&never, &never}));
        removed += whole.sites - reduction.core.sites;
        assert_near(least_energy(&reduction.core), least_energy(&whole), rounding(&whole));
        for (uint64_t core = 0; core < UINT64_C(1) << reduction.core.sites; core++) {
            uint64_t state, again;
            lehr_expand(&reduction, &core, &state);
            lehr_restrict(&reduction, &state, &again);
            assert_int_equal(again, core);
            assert_near(lehr_graph_energy(&whole, &state),
                        lehr_graph_energy(&reduction.core, &core), rounding(&whole));
        }
        lehr_reduction_free(&reduction);
        lehr_problem_free(problem);
    }
    assert_in_range(removed, 2000, 4300);
}

TEST(a_merge_is_no_worse_than_either_state) {
    lehr_random random;
    lehr_random_seed(&random, 1, 0);
    int better = 0;
    for (uint64_t seed = 0; seed < 600; seed++) {
        recipe made_of = small_recipe(seed);
        made_of.sites *= 5;
        made_of.pairs *= 4;
        lehr_problem *problem = random_problem(LEHR_ISING, made_of);
        lehr_graph graph = lehr_reduction_of(graph_of(problem), seed % 7 < 3 ? -1 : 1).core;
        lehr_merger *merger = lehr_merger_new(&graph, 0);
        uint64_t state, donor;
        lehr_random_state(&graph, &random, &state);
        lehr_random_state(&graph, &random, &donor);
        double before = fmin(lehr_graph_energy(&graph, &state), lehr_graph_energy(&graph, &donor));
        assert_true(lehr_merge(merger, &state, &donor, 0, &random));
        assert_int_equal(state >> graph.sites, 0);
        assert_true(lehr_graph_energy(&graph, &state) <= before + rounding(&graph));
        better += lehr_graph_energy(&graph, &state) < before - rounding(&graph);
        lehr_merger_free(merger);
        lehr_problem_free(problem);
    }
    assert_true(better > 500);
}

TEST(a_merge_that_parts_at_weak_edges_never_raises_the_energy) {
    lehr_random random;
    lehr_random_seed(&random, 2, 0);
    for (uint64_t seed = 0; seed < 200; seed++) {
        recipe made_of = {40, 60 + 3 * (int32_t)seed, GAUSSIAN, seed % 2, .seed = seed};
        lehr_problem *problem = random_problem(LEHR_ISING, made_of);
        const lehr_graph *graph = graph_of(problem);
        lehr_merger *merger = lehr_merger_new(graph, 2 * graph->heaviest);
        uint64_t state, donor;
        lehr_random_state(graph, &random, &state);
        for (int round = 0; round < 30; round++) {
            double before = lehr_graph_energy(graph, &state);
            lehr_random_state(graph, &random, &donor);
            assert_true(lehr_merge(merger, &state, &donor, 0, &random));
            assert_true(lehr_graph_energy(graph, &state) <= before + rounding(graph));
        }
        lehr_merger_free(merger);
        lehr_problem_free(problem);
    }
}

/* The donor's domain costs more than the state's, but it runs round it. The two differ in half of
 * all sites, so that both sides are explored. */
TEST(a_merge_undoes_nested_domains_in_every_window) {
    enum { SIDE = 400 };
    lehr_problem *problem = torus(SIDE, SIGNS, 0);
    const lehr_graph *graph = graph_of(problem);
    uint64_t *state = test_calloc(lehr_state_words(graph), sizeof *state);
    uint64_t *donor = test_calloc(lehr_state_words(graph), sizeof *donor);
    for (int32_t i = 0; i < graph->sites; i++) {
        int ring = (int)fmax(abs(i / SIDE % 350 - 20), abs(i % SIDE - 20));
        lehr_toggle(state, i, ring < 3);
        lehr_toggle(donor, i, ring < 9 || i % SIDE >= SIDE / 2);
    }
    lehr_random random = {{1, 2, 3, 4}};
    lehr_merger *merger = lehr_merger_new(graph, 0);
    for (int32_t from = 0; from < graph->sites; from += LEHR_MERGE_WINDOW) {
        assert_true(lehr_graph_energy(graph, state) > -2.0 * graph->sites);
        assert_true(lehr_merge(merger, state, donor, from, &random));
    }
    assert_near(lehr_graph_energy(graph, state), -2.0 * graph->sites, 0);
    lehr_merger_free(merger);
    test_free(state);
    test_free(donor);
    lehr_problem_free(problem);
}

TEST(lattices_are_local_and_random_graphs_are_not) {
    lehr_problem *problems[] = {torus(40, SIGNS, 1),
                                random_problem(LEHR_ISING, (recipe){.sites = 1600, .pairs = 4800})};
    for (int k = 0; k < 2; k++) {
        double locality;
        assert_true(lehr_locality(graph_of(problems[k]), &locality));
        assert_true(k == 0 ? locality > 0.7 : locality < 0.3);
        lehr_problem_free(problems[k]);
    }
}

TEST(an_even_ring_has_its_fields_share_and_no_weak_edges) {
    const int32_t rows[] = {0, 1, 2, 3}, columns[] = {1, 2, 3, 0};
    lehr_problem *ring =
        lehr_ising(4, (double[]){2, 2, -2, 2}, 4, rows, columns, (double[]){1, -1, 1, 1}, 0, NULL);
    assert_near(lehr_field_share(graph_of(ring)), 4.0 / 6, 1e-12);
    assert_near(lehr_weak_weight(graph_of(ring)), 0, 0);
    lehr_problem_free(ring);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_graph_has_the_problems_objective),
        cmocka_unit_test(elimination_keeps_every_energy_and_the_least),
        cmocka_unit_test(a_merge_is_no_worse_than_either_state),
        cmocka_unit_test(a_merge_that_parts_at_weak_edges_never_raises_the_energy),
        cmocka_unit_test(a_merge_undoes_nested_domains_in_every_window),
        cmocka_unit_test(lattices_are_local_and_random_graphs_are_not),
        cmocka_unit_test(an_even_ring_has_its_fields_share_and_no_weak_edges),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
