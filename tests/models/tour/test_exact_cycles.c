/* The exact searches for a Hamiltonian cycle: alone, and as partners of a chain. */
#include "models/tour/cycle/exact.h"
#include "models/tour/problem.h"
#include "support/support.h"

#include <stdlib.h>

enum { MOST_NODES = 400, MOST_EDGES = 1000, MOST_COUNTED = 13 };

typedef struct graph {
    int32_t size;
    size_t edges;
    int32_t ends[MOST_EDGES][2];
    lehr_links fixed[MOST_NODES];
} graph;

static graph empty(int32_t size) {
    graph made = {.size = size};
    for (int32_t a = 0; a < size; a++)
        made.fixed[a] = (lehr_links){{LEHR_NO_NODE, LEHR_NO_NODE}};
    return made;
}

static void add_edge(graph *made, int32_t a, int32_t b) {
    made->ends[made->edges][0] = a;
    made->ends[made->edges++][1] = b;
}

/* Nodes pick neighbours among the next `reach`, so that cuts are small and cycles rare. */
static graph random_graph(lehr_random *random, int32_t size, int picks, uint32_t reach) {
    graph made = empty(size);
    for (int32_t a = 0; a < size; a++)
        for (int k = 0; k < picks; k++)
            add_edge(&made, a, (a + 1 + (int32_t)lehr_random_below(random, reach)) % size);
    return made;
}

/* Of the generalised Petersen graphs GP(ring, 2), just those with ring % 6 == 5 have no cycle. */
static graph petersen(int32_t ring) {
    graph made = empty(2 * ring);
    for (int32_t i = 0; i < ring; i++) {
        add_edge(&made, i, (i + 1) % ring);
        add_edge(&made, i, ring + i);
        add_edge(&made, ring + i, ring + (i + 2) % ring);
    }
    return made;
}

static lehr_problem *problem_of(const graph *given) {
    return lehr_hamilton(given->ends[0], given->edges, (size_t)given->size, NULL);
}

static bool has_edge(const graph *given, int32_t a, int32_t b) {
    for (size_t e = 0; e < given->edges; e++)
        if (given->ends[e][0] + given->ends[e][1] == a + b &&
            (given->ends[e][0] == a || given->ends[e][0] == b))
            return true;
    return false;
}

static void check_cycle(const graph *given, const lehr_links *tour) {
    int32_t from = tour[0].to[0], at = 0;
    for (int32_t visited = 1; visited <= given->size; visited++) {
        assert_true(has_edge(given, from, at) && lehr_linked(tour[at], from));
        assert_true(given->fixed[at].to[0] < 0 || lehr_linked(tour[at], given->fixed[at].to[0]));
        int32_t next = lehr_onward(tour[at], from);
        from = at;
        at = next;
        assert_int_equal(at == 0, visited == given->size);
    }
}

static lehr_finding search(const graph *given, lehr_exact_method method, uint64_t seed) {
    static const int never = 0;
    lehr_problem *problem = problem_of(given);
    lehr_exact exact = {
        .graph = &((lehr_tour_problem *)problem)->space, .fixed = given->fixed, .method = method};
    lehr_random_seed(&exact.random, seed, 0);
    assert_true(lehr_exact_advance(&exact, UINT64_MAX, (lehr_halt){&never, &never}));
    lehr_finding finding = exact.finding;
    if (finding == LEHR_CYCLE_FOUND) {
        lehr_links tour[MOST_NODES];
        lehr_exact_cycle(&exact, tour);
        check_cycle(given, tour);
    }
    lehr_exact_free(&exact);
    lehr_problem_free(problem);
    return finding;
}

/* Whether some order of the nodes that are `left` leads from `at` back to node 0. Node 0 may have a
 * fixed edge, and the search then leaves by it. */
static bool can_finish(const unsigned *neighbours, int at, unsigned left) {
    for (unsigned next = neighbours[at] & left; next; next &= next - 1)
        if (can_finish(neighbours, __builtin_ctz(next), left & ~(next & -next)))
            return true;
    return !left && neighbours[at] & 1;
}

static bool brute_force(const graph *given) {
    unsigned neighbours[MOST_COUNTED] = {0};
    for (size_t e = 0; e < given->edges; e++)
        for (int side = 0; side < 2; side++)
            neighbours[given->ends[e][side]] |= 1U << given->ends[e][!side];
    if (given->fixed[0].to[0] != LEHR_NO_NODE)
        neighbours[0] = 1U << given->fixed[0].to[0];
    return can_finish(neighbours, 0, (1U << given->size) - 2);
}

TEST(both_methods_match_brute_force) {
    int counts[2] = {0};
    lehr_random random;
    lehr_random_seed(&random, 1, 0);
    for (uint64_t trial = 0; trial < 4000; trial++) {
        int32_t size = 4 + (int32_t)lehr_random_below(&random, MOST_COUNTED - 3);
        uint32_t reach = 2 + lehr_random_below(&random, (uint32_t)size - 2);
        graph given = random_graph(&random, size, 2 + (trial % 5 == 0), reach);
        if (trial % 3 == 0) {
            given.fixed[0].to[0] = given.ends[0][1];
            given.fixed[given.ends[0][1]].to[0] = 0;
        }
        bool exists = brute_force(&given);
        lehr_finding expected = exists ? LEHR_CYCLE_FOUND : LEHR_NO_CYCLE;
        assert_int_equal(search(&given, LEHR_NARROW, trial), expected);
        assert_int_equal(search(&given, LEHR_BRANCHING, trial), expected);
        counts[exists]++;
    }
    assert_true(counts[0] > 500 && counts[1] > 500);
}

TEST(the_methods_agree_on_larger_graphs) {
    int counts[2] = {0};
    lehr_random random;
    lehr_random_seed(&random, 2, 0);
    for (uint64_t trial = 0; trial < 200; trial++) {
        graph given = random_graph(&random, 40, trial % 2 ? 3 : 2, 4);
        lehr_finding finding = search(&given, LEHR_NARROW, trial);
        assert_int_equal(search(&given, LEHR_BRANCHING, trial), finding);
        counts[finding == LEHR_CYCLE_FOUND]++;
    }
    assert_true(counts[0] > 20 && counts[1] > 20);
}

/* The last of these take enough contradictions for clauses to be forgotten. */
TEST(petersen_graphs_have_their_known_answers) {
    for (int32_t ring = 5; ring <= 47; ring++) {
        graph given = petersen(ring);
        lehr_finding expected = ring % 6 == 5 ? LEHR_NO_CYCLE : LEHR_CYCLE_FOUND;
        assert_int_equal(search(&given, LEHR_NARROW, 1), expected);
        assert_int_equal(search(&given, LEHR_BRANCHING, 1), expected);
    }
}

TEST(tables_give_a_wide_graph_up) {
    lehr_random random;
    lehr_random_seed(&random, 3, 0);
    graph given = random_graph(&random, 150, 4, 149);
    assert_int_equal(search(&given, LEHR_NARROW, 1), LEHR_GAVE_UP);
    assert_int_equal(search(&given, LEHR_BRANCHING, 1), LEHR_CYCLE_FOUND);
}

TEST(a_run_finds_one_of_three_cycles_alike_on_any_threads_and_after_pauses) {
    graph given = petersen(195);
    lehr_problem *problem = problem_of(&given);
    const char *options = "seed=1 steps=2e6 chains=3";
    lehr_result *expected = solve_with(problem, "%s threads=1", options), *result = NULL;
    assert_int_equal(expected->stop, LEHR_STOP_SOLVED);
    check_same_run(expected, solve_with(problem, "%s threads=3", options), "on three threads");
    kept_checkpoint kept = {0};
    for (int turn = 0; !result || result->stop == LEHR_STOP_PAUSED; turn++) {
        lehr_result_free(result);
        double seconds = expected->seconds / 20 * (1 + turn / 4.0);
        result = resume_with(problem, &kept,
                             options_from("%s threads=1 pause_after=%g", options, seconds));
    }
    check_same_run(expected, result, "after pauses");
    free(kept.bytes);
    lehr_result_free(expected);
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_methods_match_brute_force),
        cmocka_unit_test(the_methods_agree_on_larger_graphs),
        cmocka_unit_test(petersen_graphs_have_their_known_answers),
        cmocka_unit_test(tables_give_a_wide_graph_up),
        cmocka_unit_test(a_run_finds_one_of_three_cycles_alike_on_any_threads_and_after_pauses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
