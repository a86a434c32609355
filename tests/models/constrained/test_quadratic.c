#include "models/constrained/small_models.h"
#include "support/support.h"

static lehr_problem *random_qubo(uint64_t seed, int32_t variables) {
    lehr_random random;
    lehr_random_seed(&random, seed, 0);
    lehr_builder *builder = lehr_builder_new();
    lehr_builder_variables(builder, (size_t)variables, NULL, NULL, NULL, NULL);
    for (int term = 0; term < 8 * variables; term++) {
        int32_t pair[2];
        for (int f = 0; f < 2; f++)
            pair[f] = (int32_t)lehr_random_below(&random, 2 * (uint32_t)variables) - variables;
        double coefficient = (double)lehr_random_below(&random, 19) - 9;
        lehr_builder_terms(builder, 1, 2, NULL, pair, &coefficient);
    }
    return lehr_builder_finish(builder, seed % 2, NULL);
}

TEST(the_spin_kernels_find_the_optimum_and_report_as_for_any_model) {
    for (uint64_t seed = 0; seed < 20; seed++) {
        lehr_problem *problem = random_qubo(seed, SMALL_VARIABLES);
        lehr_result *result = solve_with(problem, "seed=1 threads=1");
        assert_near(result->objective, best_by_trial(lehr_as_constrained(problem)), 0);
        assert_non_null(field_of(result, "kernel"));
        assert_string_equal(field_of(result, "model")->texts[0], "constrained");
        assert_int_equal(field_of(result, "names")->count, SMALL_VARIABLES);
        assert_int_equal(field_of(result, "violated")->count, 0);
        lehr_result_free(result);
        lehr_problem_free(problem);
    }
}

TEST(it_keeps_the_promises) {
    lehr_problem *problem = random_qubo(2, 300);
    check_promises(problem, 1e6, "");
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_spin_kernels_find_the_optimum_and_report_as_for_any_model),
        cmocka_unit_test(it_keeps_the_promises),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
