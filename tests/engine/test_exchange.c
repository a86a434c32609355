/* The plans, as pure functions. */
#include "support/support.h"

#include "engine/exchanges/exchange.h"

#include <math.h>

static lehr_plan plan_for(const double *energies, int32_t chains) {
    lehr_plan plan;
    assert_true(lehr_plan_new(&plan, chains));
    for (int32_t c = 0; c < chains; c++)
        plan.scores[c].energy = energies[c];
    lehr_plan_clear(&plan, chains);
    return plan;
}

static const lehr_anneal ANNEAL = {.selection = 1};

static void resample(lehr_plan *plan, double beta_step, lehr_random *random) {
    lehr_stage stage = {.temperature = 1 / (1 + beta_step)};
    lehr_round round = {.former_temperature = 1, .stages = &stage, .stage_count = 1};
    lehr_population_exchange.plan(
        NULL, &(lehr_review){.anneal = &ANNEAL, .round = &round, .random = random}, plan);
}

TEST(best_restarts_the_worse_half) {
    lehr_plan plan = plan_for((double[]){3, 1, INFINITY, 3, 0}, 5);
    plan.scores[4].violation = 1;
    lehr_best_exchange.plan(NULL, &(lehr_review){.anneal = &ANNEAL}, &plan);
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
        lehr_plan_clear(&plan, CHAINS);
        resample(&plan, 0.5, &random);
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
    resample(&plan, 1, &random);
    plan.scores[0].energy = 0;
    resample(&plan, INFINITY, &random);
    resample(&plan, NAN, &random);
    assert_true(plan.copies[0] == LEHR_NOBODY && plan.copies[1] == LEHR_NOBODY);
    lehr_plan_free(&plan);
}

TEST(population_weighs_penalties_and_keeps_the_least_violation) {
    lehr_plan plan = plan_for((double[]){0, 500, 1000, 2000}, 4);
    lehr_random random = {{1, 2, 3, 4}};
    plan.scores[0].penalty = 1000;
    for (int c = 0; c < 3; c++)
        plan.scores[c].violation = 1;
    resample(&plan, 1, &random);
    int32_t expected[] = {1, LEHR_NOBODY, 1, LEHR_NOBODY};
    assert_memory_equal(plan.copies, expected, sizeof expected);
    lehr_plan_free(&plan);
}

TEST(donors_form_a_ring) {
    lehr_plan plan = plan_for((double[]){7, 6, 5, 4, 3, 2, 1, 0}, 8);
    lehr_random random = {{5, 6, 7, 8}};
    lehr_plan_recombination(&plan, &random);
    int length = 1;
    for (int32_t c = plan.absorbs[0]; c != 0; c = plan.absorbs[c])
        length++;
    assert_int_equal(length, 8);
    lehr_plan_free(&plan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(best_restarts_the_worse_half),
        cmocka_unit_test(population_gives_each_chain_its_boltzmann_share),
        cmocka_unit_test(population_leaves_chains_alone_without_weights),
        cmocka_unit_test(population_weighs_penalties_and_keeps_the_least_violation),
        cmocka_unit_test(donors_form_a_ring),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
