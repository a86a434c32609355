/* Simulated bifurcation, through whole solves. */
#include "problems.h"

#include <math.h>
#include <stdlib.h>

enum { SPARSE_SITES = 1501, DENSE_SITES = 1003 };

static bool bifurcates(const lehr_problem *problem, const char *options) {
    lehr_result *result = solve_with(problem, "%s", options);
    bool used = field_of(result, "bifurcation")->numbers[0] != 0;
    lehr_result_free(result);
    return used;
}

static double objective(const lehr_problem *problem, const char *options) {
    lehr_result *result = solve_with(problem, "seed=1 anneals=1 %s", options);
    double value = result->objective;
    assert_null(lehr_result_field(result, "warning"));
    lehr_result_free(result);
    return value;
}

static lehr_problem *sparse_glass(weights kind, bool fields) {
    return random_problem(LEHR_ISING,
                          (recipe){SPARSE_SITES, 4 * SPARSE_SITES, kind, fields, .seed = 1});
}

/* Every pair has a random weight, and that of a low rank matrix times `structure`. */
static lehr_problem *dense_glass(weights kind, double structure) {
    lehr_term *terms = test_calloc(DENSE_SITES * (DENSE_SITES + 1) / 2, sizeof *terms);
    lehr_random random = {{1, 2, 3, 4}};
    size_t count = 0;
    for (int32_t i = 0; i < DENSE_SITES; i++)
        for (int32_t j = 0; j <= i; j++) {
            double pattern = i % 3 == j % 3 ? structure : 0;
            terms[count++] = (lehr_term){i, j, random_weight(kind, &random) + pattern};
        }
    lehr_problem *problem = problem_from_terms(LEHR_ISING, DENSE_SITES, terms, count);
    test_free(terms);
    return problem;
}

TEST(promises_hold_on_a_sparse_glass) {
    lehr_problem *problem = sparse_glass(GAUSSIAN, true);
    assert_true(bifurcates(problem, "steps=1e4"));
    check_promises(problem, 1e7, "chains=101");
    lehr_problem_free(problem);
}

/* The budget holds a first generation, a second, and some thermal cycles. */
TEST(promises_hold_on_a_dense_glass) {
    lehr_problem *problem = dense_glass(GAUSSIAN, 0);
    assert_true(bifurcates(problem, "steps=1e4"));
    check_promises(problem, 3.4e6, "chains=2");
    lehr_problem_free(problem);
}

/* Naming the exchange that flips would have leaves them alone. */
TEST(it_beats_as_many_flips_on_sparse_glasses_in_either_sense) {
    const weights kinds[] = {SIGNS, GAUSSIAN, MILLIONS};
    for (int k = 0; k < 3; k++) {
        lehr_problem *problem = sparse_glass(kinds[k], k == 1);
        double flips = objective(problem, "steps=3e6 exchange=population");
        assert_true(objective(problem, "steps=3e6") < 1.005 * flips);
        flips = objective(problem, "steps=3e6 exchange=population maximize=on");
        assert_true(objective(problem, "steps=3e6 maximize=on") > 1.005 * flips);
        lehr_problem_free(problem);
    }
}

/* The ground state of a large glass of couplings with variance 1 is near -0.763 N^1.5 (Parisi), and
 * 1% higher at this size. A quench from a random state is 12% higher. */
TEST(a_dense_glass_comes_near_its_ground_state_in_either_sense) {
    lehr_problem *problem = dense_glass(GAUSSIAN, 0);
    double scale = pow(DENSE_SITES, 1.5);
    assert_near(objective(problem, "steps=4e6 chains=1") / scale, -0.756, 0.007);
    assert_near(objective(problem, "steps=4e6 chains=1 maximize=on") / scale, 0.756, 0.007);
    lehr_problem_free(problem);
}

TEST(options_that_speak_of_flips_turn_it_off) {
    static const char *const options[] = {"steps=1e4 moves=plain", "steps=1e4 exchange=none",
                                          "steps=1e4 finals=on",   "steps=1e4 samples=2",
                                          "steps=1e4 hot=2",       "sweeps=1"};
    lehr_problem *problem = sparse_glass(SIGNS, false);
    for (size_t k = 0; k < sizeof options / sizeof *options; k++)
        assert_false(bifurcates(problem, options[k]));
    lehr_problem_free(problem);
}

TEST(structured_or_cached_graphs_keep_to_flips) {
    lehr_problem *problems[] = {
        torus(40, SIGNS, 1), sparse_glass(SPREAD, false), dense_glass(GAUSSIAN, 1),
        dense_glass(SIGNS, 0),
        random_problem(LEHR_QUBO, (recipe){SPARSE_SITES, 12 * SPARSE_SITES, GAUSSIAN, .seed = 2})};
    for (size_t k = 0; k < sizeof problems / sizeof(lehr_problem *); k++) {
        assert_false(bifurcates(problems[k], "steps=1e4"));
        lehr_problem_free(problems[k]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(promises_hold_on_a_sparse_glass),
        cmocka_unit_test(promises_hold_on_a_dense_glass),
        cmocka_unit_test(it_beats_as_many_flips_on_sparse_glasses_in_either_sense),
        cmocka_unit_test(a_dense_glass_comes_near_its_ground_state_in_either_sense),
        cmocka_unit_test(options_that_speak_of_flips_turn_it_off),
        cmocka_unit_test(structured_or_cached_graphs_keep_to_flips),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
