/* The plans, as pure functions. */
#include "support/support.h"

#include "engine/exchange.h"

#include <math.h>

static lehr_plan plan_for(const double *energies, int32_t chains) {
    lehr_plan plan;
    assert_true(lehr_plan_new(&plan, chains));
    for (int32_t c = 0; c < chains; c++)
        plan.scores[c].energy = energies[c];
    lehr_plan_clear(&plan);
    return plan;
}

TEST(best_restarts_the_worse_half) {
    lehr_plan plan = plan_for((double[]){3, 1, INFINITY, 3, 0}, 5);
    plan.scores[4].violations = 1;
    lehr_plan_best(&plan);
    int32_t expected[] = {LEHR_NOBODY, LEHR_NOBODY, LEHR_THE_BEST, LEHR_NOBODY, LEHR_THE_BEST};
    assert_memory_equal(plan.copies, expected, sizeof expected);
    lehr_plan_free(&plan);
}

TEST(population_gives_each_chain_its_boltzmann_share) {
    enum { CHAINS = 6, TRIALS = 20000 };
    const double energies[CHAINS] = {1e9 + 2, 1e9, 1e9 + 5, INFINITY, 1e9 + 1, 1e9 + 3};
    double offspring[CHAINS] = {0}, total = 0;
    lehr_plan plan = plan_for(energies, CHAINS);
    lehr_random random;
    lehr_random_seed(&random, 1, 0);
    for (int trial = 0; trial < TRIALS; trial++) {
        lehr_plan_clear(&plan);
        lehr_plan_population(&plan, 0.5, &random);
        for (int c = 0; c < CHAINS; c++) {
            int32_t parent = plan.copies[c] == LEHR_NOBODY ? c : plan.copies[c];
            assert_int_equal(plan.copies[parent], LEHR_NOBODY);
            offspring[parent]++;
        }
    }
    for (int c = 0; c < CHAINS; c++)
        total += exp(-0.5 * (energies[c] - 1e9));
    for (int c = 0; c < CHAINS; c++)
        assert_near(offspring[c] / TRIALS, CHAINS * exp(-0.5 * (energies[c] - 1e9)) / total, 0.015);
    lehr_plan_free(&plan);
}

TEST(population_leaves_chains_alone_without_weights) {
    lehr_plan plan = plan_for((double[]){INFINITY, INFINITY}, 2);
    lehr_random random = {{1, 2, 3, 4}};
    lehr_plan_population(&plan, 1, &random);
    plan.scores[0].energy = 0;
    lehr_plan_population(&plan, INFINITY, &random);
    lehr_plan_population(&plan, NAN, &random);
    assert_true(plan.copies[0] == LEHR_NOBODY && plan.copies[1] == LEHR_NOBODY);
    lehr_plan_free(&plan);
}

TEST(donors_form_a_ring_or_come_from_the_elite) {
    lehr_plan plan = plan_for((double[]){7, 6, 5, 4, 3, 2, 1, 0}, 8);
    lehr_random random = {{5, 6, 7, 8}};
    lehr_plan_donors(&plan, 1, 1, 0, &random);
    int length = 1, turns[8] = {0};
    for (int32_t c = plan.absorbs[0]; c != 0; c = plan.absorbs[c])
        length++;
    assert_int_equal(length, 8);
    for (uint64_t turn = 0; turn < 4; turn++) {
        lehr_plan_donors(&plan, 0.25, 0.25, turn, &random);
        for (int c = 0; c < 6; c++) {
            assert_true(plan.absorbs[c] == LEHR_NOBODY || plan.absorbs[c] >= 6);
            turns[c] += plan.absorbs[c] != LEHR_NOBODY;
        }
    }
    for (int c = 0; c < 6; c++)
        assert_int_equal(turns[c], 1);
    lehr_plan_free(&plan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(best_restarts_the_worse_half),
        cmocka_unit_test(population_gives_each_chain_its_boltzmann_share),
        cmocka_unit_test(population_leaves_chains_alone_without_weights),
        cmocka_unit_test(donors_form_a_ring_or_come_from_the_elite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
