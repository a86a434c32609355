/* Solves of models with constraints, against exact answers and exact distributions. */
#include "models/constrained/builder.h"
#include "models/constrained/medium_models.h"
#include "models/constrained/small_models.h"
#include "support/support.h"

#include <math.h>
#include <string.h>

/* Reals can do better than any whole point, and may be feasible where none is. */
static bool solves_small_model(uint64_t seed, bool with_reals, const char *budget,
                               const char *samples) {
    lehr_constrained *problem = small_model(seed, with_reals);
    double best = best_by_trial(problem), sign = problem->base.maximize ? -1 : 1;
    lehr_result *result = solve_with(&problem->base, "seed=1 threads=1 %s %s", budget, samples);
    lehr_verdict verdict = lehr_constrained_judge(problem, result->solution);
    assert_null(lehr_result_field(result, "warning"));
    assert_int_equal(result->feasible, verdict.violated == 0);
    assert_true(result->objective == verdict.objective);
    bool right = result->feasible && sign * (result->objective - best) < (with_reals ? 1e-2 : 1e-9);
    if (isnan(best))
        right = !result->feasible || with_reals;
    lehr_result_free(result);
    lehr_problem_free(&problem->base);
    return right;
}

/* The default budget must solve every model. To save time it is given only those that a tenth of
 * it does not, which must be few. */
static void check_small_models(int models, bool with_reals) {
    int slow = 0;
    for (int seed = 0; seed < models; seed++) {
        const char *brief = seed % 4 && !with_reals ? "steps=1e5" : "steps=2e5";
        const char *samples = seed % 4 || with_reals ? "" : "samples=2";
        if (solves_small_model(seed, with_reals, brief, samples))
            continue;
        slow++;
        if (!solves_small_model(seed, with_reals, "", samples))
            fail_msg("model %d is not solved", seed);
    }
    assert_true(slow <= models / 100);
}

TEST(small_models_match_brute_force) {
    check_small_models(2000, false);
}

TEST(small_models_with_reals_are_no_worse_than_their_whole_points) {
    check_small_models(300, true);
}

/* A one-hot group of three, a binary variable and an integer from 0 to 2, with terms of each kind.
 */
static lehr_problem *tiny_polynomial(void) {
    lehr_builder *builder = lehr_builder_new();
    lehr_builder_variables(builder, 5, NULL, (double[]){1, 1, 1, 1, 2}, NULL, NULL);
    lehr_builder_rows(builder, 1, (double[]){1}, (double[]){1}, NULL);
    lehr_builder_terms(builder, 3, 1, (int32_t[]){0, 0, 0}, (int32_t[]){0, 1, 2},
                       (double[]){1, 1, 1});
    lehr_builder_terms(builder, 3, 1, NULL, (int32_t[]){0, 3, 4}, (double[]){1, -0.5, -1});
    lehr_builder_terms(builder, 3, 2, NULL, (int32_t[]){1, 3, 4, 4, 2, 4}, (double[]){2, 0.7, -1});
    lehr_builder_terms(builder, 2, 3, NULL, (int32_t[]){LEHR_NOT(0), LEHR_NOT(1), 3, 0, 3, 4},
                       (double[]){1.5, -1});
    return lehr_builder_finish(builder, false, NULL);
}

enum { CELLS = 3 * 2 * 3 };

static int cell_of(const double *x) {
    return (int)(x[1] + 2 * x[2] + 3 * x[3] + 6 * x[4]);
}

static bool is_boltzmann(const lehr_constrained *problem, const double *counts,
                         double temperature) {
    double x[5], weights[CELLS] = {0}, total = 0;
    first_point(problem, x);
    do {
        lehr_verdict verdict = lehr_constrained_judge(problem, x);
        if (!verdict.violated)
            total += weights[cell_of(x)] = exp(-verdict.objective / temperature);
    } while (next_point(problem, x));
    for (int cell = 0; cell < CELLS; cell++)
        weights[cell] /= total;
    return fits_distribution(counts, weights, CELLS);
}

TEST(final_states_follow_the_boltzmann_distribution_if_all_rows_are_kept) {
    lehr_problem *problem = tiny_polynomial();
    lehr_result *result = solve_with(
        problem, "seed=1 threads=1 finals=on quench=off sweeps=60 chains=6000 temperatures=1");
    const double *x = field_of(result, "samples.solutions")->numbers;
    double counts[CELLS] = {0};
    for (int chain = 0; chain < result->chains; chain++, x += 5)
        counts[cell_of(x)]++;
    assert_true(is_boltzmann((lehr_constrained *)problem, counts, 1));
    assert_false(is_boltzmann((lehr_constrained *)problem, counts, 1.3));
    lehr_result_free(result);
    lehr_problem_free(problem);
}

/* The flows are the distances' opposites, shuffled, so undoing the shuffle is best. */
TEST(a_permutation_is_recognised_and_solved) {
    enum { N = 9 };
    double flow[N * N], distance[N * N];
    for (int i = 0; i < N * N; i++)
        distance[i] = (i * i * 31 + i * 7) % 97;
    for (int i = 0; i < N * N; i++)
        flow[i] = -distance[i / N * 5 % N * N + i % N * 5 % N];
    lehr_problem *problem = permutation_model(N, flow, distance);
    lehr_result *result = solve_with(problem, "seed=1 threads=1 steps=5e6");
    for (int i = 0; i < N; i++)
        assert_true(result->solution[i * N + i * 5 % N] == 1);
    assert_int_equal(field_of(result, "structure.one_hot")->integer, N);
    assert_int_equal(field_of(result, "structure.permutations")->integer, 1);
    assert_int_equal(field_of(result, "structure.weighted_rows")->integer, N);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

TEST(only_a_run_without_a_budget_ends_once_it_has_long_found_nothing) {
    lehr_problem *problem = agents_model(60, 4);
    lehr_result *unlimited = solve_with(problem, "seed=1 threads=1");
    assert_int_equal(unlimited->stop, LEHR_STOP_STALL);
    lehr_result *limited =
        solve_with(problem, "seed=1 threads=1 steps=%g", 1.1 * (double)unlimited->steps);
    assert_int_equal(limited->stop, LEHR_STOP_STEPS);
    lehr_result_free(unlimited);
    lehr_result_free(limited);
    lehr_problem_free(problem);
}

TEST(samples_are_distinct_and_feasible) {
    enum { LENGTH = 30 * 4, SAMPLES = 5 };
    lehr_problem *problem = agents_model(30, 4);
    lehr_result *result = solve_with(problem, "seed=1 threads=1 steps=3e6 samples=%d", SAMPLES);
    const lehr_field *samples = field_of(result, "samples.solutions");
    assert_int_equal(samples->count, SAMPLES * LENGTH);
    for (int s = 0; s < SAMPLES; s++) {
        const double *x = samples->numbers + s * LENGTH;
        assert_int_equal(lehr_constrained_judge((lehr_constrained *)problem, x).violated, 0);
        for (const double *other = samples->numbers; other < x; other += LENGTH)
            assert_memory_not_equal(x, other, LENGTH * sizeof *x);
    }
    lehr_result_free(result);
    lehr_problem_free(problem);
}

/* Three or four of four variables. */
TEST(a_small_model_gives_all_its_feasible_states) {
    lehr_builder *builder = lehr_builder_new();
    int32_t variables[] = {0, 1, 2, 3};
    lehr_builder_variables(builder, 4, NULL, NULL, NULL, NULL);
    lehr_builder_rows(builder, 1, (double[]){3}, NULL, NULL);
    lehr_builder_terms(builder, 4, 1, (int32_t[4]){0}, variables, (double[]){1, 1, 1, 1});
    lehr_builder_terms(builder, 4, 1, NULL, variables, (double[]){1, 2, 4, 8});
    lehr_problem *problem = lehr_builder_finish(builder, false, NULL);
    lehr_result *result = solve_with(problem, "seed=1 threads=1 samples=8");
    const lehr_field *objectives = field_of(result, "samples.objectives");
    assert_int_equal(objectives->count, 5);
    assert_memory_equal(objectives->numbers, ((double[]){7, 11, 13, 14, 15}), 5 * sizeof(double));
    lehr_result_free(result);
    lehr_problem_free(problem);
}

TEST(a_colouring_is_recognised_and_solved) {
    enum { COLOURS = 5 };
    lehr_problem *problem = colouring_model(100, COLOURS, COLOURS);
    lehr_result *result = solve_with(problem, "seed=1 threads=1");
    assert_true(result->objective == 0);
    assert_int_equal(result->stop, LEHR_STOP_SOLVED);
    assert_int_equal(field_of(result, "structure.colours")->integer, COLOURS);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

/* The least autocorrelation of 16 bits, as in Mertens (1996). */
TEST(a_quartic_reaches_its_known_optimum) {
    lehr_problem *problem = autocorrelation_model(16);
    lehr_result *result = solve_with(problem, "seed=1 threads=1 steps=1e7");
    assert_true(result->objective == 24);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

TEST(a_start_may_be_partial_or_infeasible) {
    enum { AGENTS = 4, LENGTH = 30 * AGENTS };
    lehr_problem *problem = agents_model(30, AGENTS);
    double start[LENGTH];
    for (int v = 0; v < LENGTH; v++)
        start[v] = v < LENGTH / 2 ? 1 : NAN;
    start[0] = 0;
    for (int steps = 1; steps <= 1000000; steps += 999999) {
        lehr_options *options = options_from("seed=1 threads=1 steps=%d", steps);
        lehr_set_list(options, "start", start, LENGTH, NULL);
        lehr_result *result = solve_and_free(problem, options);
        assert_true(steps == 1 ? result->solution[1] == 1 : result->feasible);
        lehr_result_free(result);
    }
    lehr_problem_free(problem);
}

/* 3 a + 5 b + 9 c = 7 has no binary solution, and a + b misses it least. */
TEST(an_impossible_model_gives_the_least_violation) {
    lehr_builder *builder = lehr_builder_new();
    lehr_builder_variables(builder, 3, NULL, NULL, NULL, NULL);
    lehr_builder_rows(builder, 1, (double[]){7}, (double[]){7}, (const char *[]){"seven"});
    lehr_builder_terms(builder, 3, 1, (int32_t[]){0, 0, 0}, (int32_t[]){0, 1, 2},
                       (double[]){3, 5, 9});
    lehr_problem *problem = lehr_builder_finish(builder, false, NULL);
    lehr_result *result = solve_with(problem, "seed=1 threads=1");
    assert_false(result->feasible);
    assert_string_equal(field_of(result, "violated")->texts[0], "seven");
    assert_near(field_of(result, "violation")->numbers[0], 1, 1e-12);
    assert_int_equal(field_of(result, "violations")->integer, 1);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

/* Two whole numbers with no upper bound, whose sum is to be least or most. */
static lehr_result *solve_product_row(bool maximize) {
    lehr_builder *builder = lehr_builder_new();
    lehr_builder_variables(builder, 2, NULL, (double[]){INFINITY, INFINITY}, NULL, NULL);
    lehr_builder_rows(builder, 1, (double[]){1e6}, NULL, NULL);
    lehr_builder_terms(builder, 1, 2, (int32_t[]){0}, (int32_t[]){0, 1}, (double[]){1});
    lehr_builder_terms(builder, 2, 1, NULL, (int32_t[]){0, 1}, (double[]){1, 1});
    lehr_problem *problem = lehr_builder_finish(builder, maximize, NULL);
    lehr_result *result = solve_with(problem, "seed=1 threads=1");
    lehr_problem_free(problem);
    assert_true(result->feasible);
    return result;
}

TEST(variables_without_bounds_find_their_scale) {
    lehr_result *result = solve_product_row(false);
    assert_true(result->objective == 2000);
    lehr_result_free(result);
    result = solve_product_row(true);
    assert_contains(field_of(result, "warning")->texts[0], "unbounded");
    lehr_result_free(result);
}

TEST(a_halt_during_set_up_gives_a_true_answer) {
    lehr_problem *problem = agents_model(30, 4);
    lehr_control control = {0};
    lehr_cancel(&control);
    lehr_options *options = options_from("seed=1 samples=2");
    lehr_set_control(options, &control);
    lehr_result *result = solve_and_free(problem, options);
    lehr_verdict verdict = lehr_constrained_judge((lehr_constrained *)problem, result->solution);
    assert_int_equal(result->stop, LEHR_STOP_CANCELLED);
    assert_true(verdict.violated > 0 && !result->feasible);
    assert_true(result->objective == verdict.objective);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

/* One model for each partner. */
TEST(it_keeps_the_promises) {
    lehr_problem *problem = agents_model(40, 5);
    check_promises(problem, 1.5e6, "");
    lehr_problem_free(problem);
    problem = colouring_model(40, 4, 8);
    check_promises(problem, 5e5, "");
    lehr_problem_free(problem);
    problem = autocorrelation_model(14);
    check_promises(problem, 5e5, "");
    lehr_problem_free(problem);
    problem = &motley_model(1)->base;
    check_promises(problem, 1e6, "");
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_models_match_brute_force),
        cmocka_unit_test(small_models_with_reals_are_no_worse_than_their_whole_points),
        cmocka_unit_test(final_states_follow_the_boltzmann_distribution_if_all_rows_are_kept),
        cmocka_unit_test(a_permutation_is_recognised_and_solved),
        cmocka_unit_test(only_a_run_without_a_budget_ends_once_it_has_long_found_nothing),
        cmocka_unit_test(samples_are_distinct_and_feasible),
        cmocka_unit_test(a_small_model_gives_all_its_feasible_states),
        cmocka_unit_test(a_colouring_is_recognised_and_solved),
        cmocka_unit_test(a_quartic_reaches_its_known_optimum),
        cmocka_unit_test(a_start_may_be_partial_or_infeasible),
        cmocka_unit_test(an_impossible_model_gives_the_least_violation),
        cmocka_unit_test(variables_without_bounds_find_their_scale),
        cmocka_unit_test(a_halt_during_set_up_gives_a_true_answer),
        cmocka_unit_test(it_keeps_the_promises),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
