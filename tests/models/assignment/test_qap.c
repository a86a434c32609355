#include "instances.h"

#include <math.h>

static double solution_cost(const instance *matrices, const double *solution) {
    int32_t location[LARGEST];
    for (int32_t i = 0; i < matrices->n; i++)
        location[i] = (int32_t)solution[i];
    return cost_of(matrices, location);
}

TEST(small_instances_match_brute_force) {
    for (int kind = 0; kind < KINDS; kind++)
        for (int32_t n = 1, count = 1; n <= 7; count *= ++n) {
            instance matrices;
            lehr_problem *problem = random_instance(&matrices, n, kind);
            double sign = (kind + n) % 3 ? 1 : -1, best = INFINITY;
            for (int rank = 0; rank < count; rank++) {
                int32_t location[LARGEST];
                permutation_at(location, n, rank);
                best = fmin(best, sign * cost_of(&matrices, location));
            }
            lehr_result *result =
                solve_with(problem, "seed=1 threads=1 steps=3e4 chains=2 maximize=%s",
                           sign < 0 ? "on" : "off");
            assert_near(result->objective, sign * best, 1e-12 * fabs(best));
            assert_near(solution_cost(&matrices, result->solution), sign * best,
                        1e-12 * fabs(best));
            lehr_result_free(result);
            lehr_problem_free(problem);
        }
}

/* Permutations of four are numbered in base 4. */
static bool is_boltzmann(const instance *matrices, const double *counts, double temperature) {
    double weights[256] = {0}, total = 0;
    for (int rank = 0; rank < 24; rank++) {
        int32_t p[4];
        permutation_at(p, 4, rank);
        total += weights[p[0] + 4 * p[1] + 16 * p[2] + 64 * p[3]] =
            exp(-cost_of(matrices, p) / temperature);
    }
    for (int code = 0; code < 256; code++)
        weights[code] /= total;
    return fits_distribution(counts, weights, 256);
}

TEST(final_states_follow_the_boltzmann_distribution) {
    for (int kind = 0; kind <= REAL; kind += REAL) {
        instance matrices;
        lehr_problem *problem = random_instance(&matrices, 4, kind);
        lehr_result *result = solve_with(
            problem,
            "seed=1 threads=1 finals=on quench=off sweeps=30 chains=20000 temperatures=30");
        const double *p = field_of(result, "samples.solutions")->numbers;
        double counts[256] = {0};
        for (int chain = 0; chain < result->chains; chain++, p += 4)
            counts[(int)(p[0] + 4 * p[1] + 16 * p[2] + 64 * p[3])]++;
        assert_true(is_boltzmann(&matrices, counts, 30));
        assert_false(is_boltzmann(&matrices, counts, 36));
        lehr_result_free(result);
        lehr_problem_free(problem);
    }
}

/* The flows are the distances' opposites, shuffled, so by the Cauchy-Schwarz inequality undoing the
 * shuffle is best. An offset in the distances adds a constant to every cost. */
TEST(a_planted_optimum_is_found_at_any_scale) {
    enum { N = 23 };
    static const double units[][2] = {{1, 0}, {1e-9, 0}, {1e9, 0}, {1, 1e6}, {1e-150, 0}};
    for (size_t k = 0; k < sizeof units / sizeof *units; k++) {
        instance matrices;
        lehr_problem_free(random_instance(&matrices, N, 0));
        for (int i = 0; i < N * N; i++)
            matrices.flow[i] = -units[k][0] * matrices.distance[i / N * 5 % N * N + i % N * 5 % N];
        for (int i = 0; i < N * N; i++)
            matrices.distance[i] += units[k][1];
        lehr_problem *problem = lehr_qap(matrices.flow, matrices.distance, N, NULL);
        lehr_result *result = solve_with(problem, "seed=1 threads=1 steps=2e6");
        for (int i = 0; i < N; i++)
            assert_int_equal(result->solution[i], i * 5 % N);
        lehr_result_free(result);
        lehr_problem_free(problem);
    }
}

TEST(a_cost_beyond_a_double_is_also_given_exactly) {
    lehr_problem *problem = lehr_qap((double[]){1000000001}, (double[]){1000000003}, 1, NULL);
    lehr_result *result = solve_with(problem, "seed=1");
    assert_true(field_of(result, "exact_cost")->integer == INT64_C(1000000004000000003));
    lehr_result_free(result);
    lehr_problem_free(problem);
}

TEST(bad_matrices_are_refused) {
    const double ones[] = {1, 1, 1, 1}, huge[] = {1e200, 1, 1, 1};
    lehr_error error;
    assert_null(lehr_qap(ones, ones, 0, NULL));
    assert_null(lehr_qap(ones, ones, LEHR_MAX_FACILITIES + 1, NULL));
    assert_null(lehr_qap(ones, NULL, 2, NULL));
    assert_null(lehr_qap(ones, (double[]){1, 1, NAN, 1}, 2, &error));
    assert_contains(error.message, "distance[1][0] is nan");
    assert_null(lehr_qap(huge, huge, 2, &error));
    assert_contains(error.message, "overflow");
}

TEST(it_keeps_the_promises) {
    for (int kind = SPARSE; kind <= REAL; kind += REAL - SPARSE) {
        instance matrices;
        lehr_problem *problem = random_instance(&matrices, 21, kind);
        check_promises(problem, 1.5e5, "");
        lehr_problem_free(problem);
    }
}

TEST(a_stored_checkpoint_opens) {
    instance matrices;
    lehr_problem *problem = random_instance(&matrices, 7, REAL);
    check_stored_checkpoint(problem, "qap", 2e5);
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_instances_match_brute_force),
        cmocka_unit_test(final_states_follow_the_boltzmann_distribution),
        cmocka_unit_test(a_planted_optimum_is_found_at_any_scale),
        cmocka_unit_test(a_cost_beyond_a_double_is_also_given_exactly),
        cmocka_unit_test(bad_matrices_are_refused),
        cmocka_unit_test(it_keeps_the_promises),
        cmocka_unit_test(a_stored_checkpoint_opens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
