/* Whole solves through the public interface. */
#include "problems.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *kernel_of(const lehr_problem *problem) {
    lehr_result *result = solve_with(problem, "steps=1e5");
    bool rows = strcmp(field_of(result, "kernel")->texts[0], "rows") == 0;
    lehr_result_free(result);
    return rows ? "rows" : "lanes";
}

TEST(optima_match_brute_force) {
    enum { SITES = 13 };
    for (uint64_t seed = 0; seed < 108; seed++) {
        lehr_spin_kind kind = (lehr_spin_kind)(seed / WEIGHT_KINDS % 3);
        recipe made_of = {SITES, 15 + (int32_t)(seed * 7 % 90), (weights)(seed % WEIGHT_KINDS),
                          .fields = seed % 5 < 3, .seed = seed};
        size_t count;
        lehr_term *terms = random_terms(made_of, &count);
        double sign = seed / 18 % 2 ? -1 : 1, least = INFINITY;
        for (uint64_t state = 0; state < 1 << SITES; state++)
            least = fmin(least, sign * objective_of(kind, terms, count, state));
        lehr_problem *problem = problem_from_terms(kind, SITES, terms, count);
        lehr_result *result =
            solve_with(problem, "seed=%d %s=on moves=%s", (int)seed,
                       sign > 0 ? "minimize" : "maximize", seed / 36 == 1 ? "plain" : "auto");
        double found = objective_of(kind, terms, count, bits_of(kind, result->solution, SITES));
        assert_near(result->objective, found, 1e-12 * fabs(found));
        assert_near(sign * found, least, 1e-12 * fabs(least));
        assert_null(lehr_result_field(result, "warning"));
        lehr_result_free(result);
        lehr_problem_free(problem);
        free(terms);
    }
}

TEST(promises_hold_for_every_kernel) {
    struct {
        lehr_problem *problem;
        const char *kernel;
        double steps;
    } cases[] = {
        {random_problem(LEHR_MAXCUT, (recipe){500, 1500, SIGNS, .hub = true, .seed = 1}), "lanes",
         4e6},
        {torus(24, GAUSSIAN, 2), "lanes", 3e6},
        {random_problem(LEHR_QUBO, (recipe){300, 30000, HUNDREDS, true, .seed = 3}), "rows", 4e5},
        {random_problem(LEHR_ISING, (recipe){200, 15000, GAUSSIAN, true, .seed = 4}), "rows", 3e5},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        assert_string_equal(kernel_of(cases[k].problem), cases[k].kernel);
        check_promises(cases[k].problem, cases[k].steps, "");
        lehr_problem_free(cases[k].problem);
    }
}

TEST(stored_checkpoints_still_open) {
    lehr_problem *sparse = torus(10, SIGNS, 5);
    lehr_problem *dense = random_problem(LEHR_QUBO, (recipe){100, 6000, HUNDREDS, .seed = 6});
    check_stored_checkpoint(sparse, "spins_lanes", 2e6);
    check_stored_checkpoint(dense, "spins_rows", 2e5);
    lehr_problem_free(sparse);
    lehr_problem_free(dense);
}

TEST(scale_changes_nothing) {
    size_t count;
    lehr_term *terms = random_terms((recipe){300, 1200, SIGNS, true, .seed = 7}, &count);
    double energies[3];
    for (int k = 0; k < 3; k++) {
        static const double scales[] = {1, 1e-9, 1e9};
        for (size_t t = 0; t < count; t++)
            terms[t].value = copysign(scales[k], terms[t].value);
        lehr_problem *problem = problem_from_terms(LEHR_ISING, 300, terms, count);
        lehr_result *result = solve_with(problem, "seed=1 steps=3e7");
        energies[k] = result->objective / scales[k];
        assert_near(energies[k], energies[0], 1e-6);
        lehr_result_free(result);
        lehr_problem_free(problem);
    }
    free(terms);
}

static void assert_optimum(lehr_problem *problem, const char *options, double expected) {
    lehr_result *result = solve_with(problem, "seed=1 %s", options);
    assert_near(result->objective, expected, 0);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

TEST(empty_single_and_flat_problems) {
    static const char *const modes[] = {"", "moves=plain", "finals=on", "exchange=tempering"};
    for (int m = 0; m < 4; m++) {
        assert_optimum(lehr_maxcut(0, 0, NULL, NULL, NULL, NULL), modes[m], 0);
        assert_optimum(lehr_maxcut(9, 0, NULL, NULL, NULL, NULL), modes[m], 0);
        assert_optimum(lehr_ising(1, (double[]){2}, 0, NULL, NULL, NULL, 0.5, NULL), modes[m],
                       -1.5);
        assert_optimum(
            lehr_qubo(2, NULL, 1, (int32_t[]){0}, (int32_t[]){1}, (double[]){0}, 7, NULL), modes[m],
            7);
    }
}

TEST(extreme_coefficients_are_kept) {
    for (int m = 0; m < 2; m++) {
        const char *mode = m ? "moves=plain" : "";
        lehr_problem *problem = lehr_ising(2, (double[]){1, -1e-40}, 0, NULL, NULL, NULL, 1, NULL);
        assert_optimum(problem, mode, -1e-40);
        const int32_t from[] = {0, 1, 2}, to[] = {1, 2, 0};
        problem = lehr_maxcut(3, 3, from, to, (double[]){1e15, 1e15 + 1, 1e15 + 2}, NULL);
        assert_optimum(problem, mode, 2e15 + 3);
    }
}

/* Its degree is past what words can sum. */
TEST(a_giant_hub_is_exact) {
    enum { SITES = 40000 };
    lehr_term *terms = test_calloc(SITES, sizeof *terms);
    for (int32_t i = 1; i < SITES; i++)
        terms[i] = (lehr_term){0, i, 1};
    assert_optimum(problem_from_terms(LEHR_MAXCUT, SITES, terms, SITES), "moves=plain sweeps=20",
                   SITES - 1);
    test_free(terms);
}

TEST(merging_beats_independent_chains_on_a_lattice) {
    lehr_problem *problem = torus(70, SIGNS, 8);
    lehr_result *merged = solve_with(problem, "seed=1 steps=2e8");
    lehr_result *apart = solve_with(problem, "seed=1 steps=2e8 exchange=none");
    assert_true(merged->objective < apart->objective - 20);
    lehr_result_free(merged);
    lehr_result_free(apart);
    lehr_problem_free(problem);
}

TEST(a_small_population_merges_on_two_threads_on_every_target) {
    lehr_problem *problem = torus(70, SIGNS, 8);
    const char *options = "seed=1 steps=2e8 chains=64 threads=2";
    lehr_result *widest = solve_with(problem, "%s", options);
    lehr_result *baseline = solve_with(problem, "%s simd=baseline", options);
    assert_int_equal(widest->threads, 2);
    check_same_run(baseline, widest, "on the widest target");
    lehr_result_free(baseline);
    lehr_problem_free(problem);
}

/* The graph is complete, so only its weak edges can part two states' differences. */
TEST(merging_beats_independent_chains_on_a_long_range_chain) {
    enum { SITES = 150 };
    lehr_term *terms = test_calloc(SITES * SITES / 2, sizeof *terms);
    lehr_random random = {{1, 2, 3, 4}};
    size_t count = 0;
    for (int32_t i = 0; i < SITES; i++)
        for (int32_t j = 0; j < i; j++)
            terms[count++] = (lehr_term){i, j, lehr_random_normal(&random) / pow(i - j, 3)};
    lehr_problem *problem = problem_from_terms(LEHR_ISING, SITES, terms, count);
    lehr_result *merged = solve_with(problem, "seed=1 steps=1e7");
    lehr_result *apart = solve_with(problem, "seed=1 steps=1e7 exchange=none");
    assert_true(merged->objective < apart->objective - 0.3);
    lehr_result_free(merged);
    lehr_result_free(apart);
    lehr_problem_free(problem);
    test_free(terms);
}

TEST(a_population_grows_while_its_target_is_not_met) {
    lehr_problem *problem = random_problem(LEHR_ISING, (recipe){100, 400, SIGNS, .seed = 10});
    lehr_result *missed = solve_with(problem, "seed=1 steps=3e8 target=-1e9");
    lehr_result *met = solve_with(problem, "seed=1 steps=3e8 target=%g", missed->objective);
    assert_true(missed->chains >= 256);
    assert_int_equal(met->chains, 64);
    lehr_result_free(missed);
    lehr_result_free(met);
    lehr_problem_free(problem);
}

/* Grown by preferential attachment. Naming the exchange keeps all sites at one temperature. */
static lehr_problem *glass_with_hubs(int32_t sites) {
    enum { LINKS = 5 };
    size_t count = (size_t)LINKS * (size_t)(sites - 1);
    lehr_term *terms = test_calloc(count, sizeof *terms);
    lehr_random random = {{1, 2, 3, 4}};
    for (size_t t = 0; t < count; t++) {
        uint32_t earlier = (uint32_t)(t - t % LINKS);
        lehr_term copied = terms[earlier ? lehr_random_below(&random, earlier) : 0];
        int32_t other = lehr_random_below(&random, 4) ? copied.j : copied.i;
        terms[t] = (lehr_term){(int32_t)(1 + t / LINKS), earlier ? other : 0,
                               random_weight(SIGNS, &random)};
    }
    lehr_problem *problem = problem_from_terms(LEHR_ISING, sites, terms, count);
    test_free(terms);
    return problem;
}

TEST(warm_hubs_beat_one_temperature_on_every_target) {
    lehr_problem *problem = glass_with_hubs(3000);
    const char *options = "seed=1 anneals=1 steps=8e7";
    lehr_result *warm = solve_with(problem, "%s", options);
    lehr_result *baseline = solve_with(problem, "%s simd=baseline", options);
    lehr_result *even = solve_with(problem, "%s exchange=population", options);
    assert_true(warm->objective < even->objective - 20);
    check_same_run(baseline, warm, "on the widest target");
    lehr_result_free(baseline);
    lehr_result_free(even);
    lehr_problem_free(problem);
}

TEST(samples_are_the_lowest_distinct_states) {
    enum { SITES = 8, WANTED = 5 };
    size_t count;
    lehr_term *terms = random_terms((recipe){SITES, 12, GAUSSIAN, true, .seed = 9}, &count);
    lehr_problem *problem = problem_from_terms(LEHR_QUBO, SITES, terms, count);
    lehr_result *result = solve_with(problem, "seed=1 samples=%d", WANTED);
    assert_int_equal(field_of(result, "samples.objectives")->count, WANTED);
    for (int k = 0; k < WANTED; k++) {
        const double *solution = field_of(result, "samples.solutions")->numbers + SITES * k;
        double energy = objective_of(LEHR_QUBO, terms, count, bits_of(LEHR_QUBO, solution, SITES));
        assert_near(field_of(result, "samples.objectives")->numbers[k], energy, 1e-12);
        int lower = 0;
        for (uint64_t state = 0; state < 1 << SITES; state++)
            lower += objective_of(LEHR_QUBO, terms, count, state) < energy;
        assert_int_equal(lower, k);
    }
    lehr_result_free(result);
    lehr_problem_free(problem);
    free(terms);
}

TEST(bad_arrays_are_named) {
    const int32_t rows[] = {0, 1}, columns[] = {1, 1};
    lehr_error error;
    assert_null(lehr_maxcut(1, 2, rows, columns, NULL, &error));
    assert_contains(error.message, "entry 0 joins 0 and 1");
    assert_null(lehr_ising(2, NULL, 2, rows, columns, (double[]){1, 1}, 0, &error));
    assert_contains(error.message, "spin 1 to itself");
    assert_null(lehr_qubo(2, NULL, 2, rows, columns, (double[]){1, NAN}, 0, &error));
    assert_contains(error.message, "entry 1 is nan");
    assert_null(lehr_qubo(2, (double[]){INFINITY, 0}, 0, NULL, NULL, NULL, 0, &error));
    assert_contains(error.message, "variable 0 is inf");
    assert_null(lehr_qubo(2, NULL, 2, rows, columns, (double[]){1e308, 1e308}, 0, &error));
    assert_contains(error.message, "scale them down");
    assert_null(lehr_qubo(2, NULL, 2, rows, columns, NULL, 0, &error));
    assert_int_equal(error.status, LEHR_ERROR_USAGE);
    assert_null(lehr_maxcut(LEHR_MOST_SPINS + 1UL, 0, NULL, NULL, NULL, &error));
    assert_contains(error.message, "limit");
}

TEST(bad_solutions_are_named) {
    lehr_problem *problem = torus(2, SIGNS, 0);
    lehr_error error;
    double energy;
    assert_int_equal(lehr_evaluate(problem, (double[]){1, 1, 0, 1}, 4, &energy, NULL, &error),
                     LEHR_ERROR_INPUT);
    assert_contains(error.message, "value 3 of the solution is 0, but must be -1 or 1");
    assert_int_equal(lehr_evaluate(problem, (double[]){1}, 1, &energy, NULL, &error),
                     LEHR_ERROR_INPUT);
    assert_contains(error.message, "has 4 variables");
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(optima_match_brute_force),
        cmocka_unit_test(promises_hold_for_every_kernel),
        cmocka_unit_test(stored_checkpoints_still_open),
        cmocka_unit_test(scale_changes_nothing),
        cmocka_unit_test(empty_single_and_flat_problems),
        cmocka_unit_test(extreme_coefficients_are_kept),
        cmocka_unit_test(a_giant_hub_is_exact),
        cmocka_unit_test(merging_beats_independent_chains_on_a_lattice),
        cmocka_unit_test(a_small_population_merges_on_two_threads_on_every_target),
        cmocka_unit_test(merging_beats_independent_chains_on_a_long_range_chain),
        cmocka_unit_test(a_population_grows_while_its_target_is_not_met),
        cmocka_unit_test(warm_hubs_beat_one_temperature_on_every_target),
        cmocka_unit_test(samples_are_the_lowest_distinct_states),
        cmocka_unit_test(bad_arrays_are_named),
        cmocka_unit_test(bad_solutions_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
