/* Chains and ladders against the exact Boltzmann distribution. Each chain gives one sample, so the
 * samples are independent. Every test also shows that it would notice a slightly wrong rule. */
#include "support/ring.h"
#include "support/support.h"

#include <math.h>

enum { SIZE = 5, STATES = 1 << SIZE, RUNGS = 4, STEPS = 300, SAMPLES = 12000 };

/* The coldest rung cannot leave a local minimum by itself within these steps. */
static const double LADDER[RUNGS] = {0.1, 0.4, 1, 2.5};

static void count_last_state(spin_ring *ring, const int8_t *spins, const lehr_step *step,
                             int64_t number) {
    double(*counts)[STATES] = ring->data;
    for (int r = 0; r < RUNGS && number == STEPS - 2; r++)
        counts[r][ring_number(ring, spins)] += step->temperature == LADDER[r];
}

static bool fits(const spin_ring *ring, const double *counts, double temperature) {
    double probabilities[STATES];
    ring_boltzmann(ring, temperature, probabilities);
    return fits_distribution(counts, probabilities, STATES);
}

TEST(every_form_samples_the_distribution) {
    for (ring_form form = RING_COMMIT; form <= RING_SIMPLE; form++) {
        double counts[RUNGS][STATES] = {{0}};
        spin_ring ring = {SIZE, 1, 0, count_last_state, counts};
        lehr_problem *problem = ring_problem(&ring, form);
        lehr_result_free(solve_with(problem,
                                    "seed=1 threads=1 exchange=none quench=off temperatures=1 "
                                    "interval=1e9 chains=%d sweeps=%d",
                                    SAMPLES, STEPS / SIZE));
        assert_true(fits(&ring, counts[2], 1));
        assert_false(fits(&ring, counts[2], 1.1));
        lehr_problem_free(problem);
    }
}

TEST(every_rung_samples_the_distribution) {
    double counts[RUNGS][STATES] = {{0}}, alone[RUNGS][STATES] = {{0}};
    spin_ring ring = {SIZE, 1, 0, count_last_state, counts};
    lehr_problem *problem = ring_problem(&ring, RING_COMMIT);
    lehr_result_free(solve_with(problem,
                                "seed=2 threads=1 exchange=tempering quench=off interval=0.6 "
                                "temperatures=0.1,0.4,1,2.5 chains=%d sweeps=%d",
                                RUNGS * SAMPLES, STEPS / SIZE));
    for (int r = 0; r < RUNGS; r++) {
        assert_true(fits(&ring, counts[r], LADDER[r]));
        assert_false(fits(&ring, counts[r], 1.25 * LADDER[r]));
    }
    ring.data = alone;
    lehr_result_free(solve_with(problem,
                                "seed=2 threads=1 exchange=none quench=off temperatures=0.1 "
                                "interval=1e9 chains=2000 sweeps=%d",
                                STEPS / SIZE));
    assert_false(fits(&ring, alone[0], LADDER[0]));
    lehr_problem_free(problem);
}

static void exact_moments(const spin_ring *ring, double temperature, double *mean,
                          double *capacity) {
    double probabilities[1 << 10], square = 0;
    ring_boltzmann(ring, temperature, probabilities);
    *mean = 0;
    for (size_t s = 0; s < (size_t)1 << ring->size; s++)
        *mean += probabilities[s] * ring_objective_of(ring, s);
    for (size_t s = 0; s < (size_t)1 << ring->size; s++)
        square += probabilities[s] * pow(ring_objective_of(ring, s) - *mean, 2);
    *capacity = square / temperature / temperature;
}

TEST(a_ladder_that_places_itself_gives_true_averages_and_even_swaps) {
    spin_ring ring = {.size = 10, .scale = 1, .offset = 1e9};
    lehr_problem *problem = ring_problem(&ring, RING_COMMIT);
    lehr_result *result = solve_with(
        problem, "seed=3 exchange=tempering chains=6 hot=20 cold=0.3 interval=2 steps=4e6");
    const double *swaps = field_of(result, "ladder.swap_rate")->numbers;
    for (int r = 0; r < 6; r++) {
        double mean, capacity, error = field_of(result, "ladder.energy_error")->numbers[r];
        exact_moments(&ring, field_of(result, "ladder.temperature")->numbers[r], &mean, &capacity);
        assert_true(error > 1e-4 && error < 0.05);
        assert_near(field_of(result, "ladder.energy")->numbers[r], mean, 4.5 * error);
        error = field_of(result, "ladder.heat_capacity_error")->numbers[r];
        assert_true(error < 0.05 * capacity);
        assert_near(field_of(result, "ladder.heat_capacity")->numbers[r], capacity, 4.5 * error);
        if (r < 5)
            assert_near(swaps[r], swaps[0], 0.08);
    }
    assert_true(swaps[4] < 0.9);
    assert_true(field_of(result, "ladder.round_trips")->integer > 100);
    assert_near((double)field_of(result, "ladder.burn_in")->integer, 8e5, 1e4);
    assert_true(field_of(result, "ladder.equilibrium")->integer);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_samples_the_distribution),
        cmocka_unit_test(every_rung_samples_the_distribution),
        cmocka_unit_test(a_ladder_that_places_itself_gives_true_averages_and_even_swaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
