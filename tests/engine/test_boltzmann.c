/* Chains and ladders against the exact Boltzmann distribution. Each chain gives one sample, so the
 * samples are independent. Every test also shows that it would notice a slightly wrong rule. */
#include "support/ring.h"
#include "support/support.h"

#include <math.h>
#include <stdlib.h>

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
    assert_near((double)field_of(result, "ladder.burn_in")->integer, 8e5, 4e6 / 32);
    assert_true(field_of(result, "ladder.equilibrium")->integer);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

static const char *const OBSERVED[] = {"first_spin", "first_pair"};

static void observe_ring(const void *state, double *values, void *user) {
    (void)user;
    const int8_t *spins = state;
    values[0] = spins[0];
    values[1] = spins[0] * spins[1];
}

static lehr_options *observing(const char *text, size_t count, const char *const *names) {
    lehr_options *options = options_from("seed=1 %s", text);
    lehr_set_observer(options, names, count, observe_ring, NULL);
    return options;
}

/* The mean of the first pair's product, and Z. */
static double exact_pair(const spin_ring *ring, double temperature, double *z) {
    double sum = 0;
    *z = 0;
    for (int s = 0; s < STATES; s++) {
        int8_t spins[SIZE];
        for (int i = 0; i < SIZE; i++)
            spins[i] = s >> i & 1 ? 1 : -1;
        double weight = exp(-ring_objective(ring, spins) / temperature);
        sum += weight * spins[0] * spins[1];
        *z += weight;
    }
    return sum / *z;
}

static void assert_within_errors(const lehr_result *result, const char *name, int rung,
                                 double exact) {
    char key[64];
    snprintf(key, sizeof key, "%s_error", name);
    double error = field_of(result, key)->numbers[rung];
    assert_true(error < 0.03);
    assert_near(field_of(result, name)->numbers[rung], exact, 4 * error + 1e-12);
}

TEST(an_observers_quantities_have_their_true_averages) {
    static const char *const runs[] = {
        "measure=on temperatures=0.4,1,2.5 sweeps=5e4",
        "measure=on temperatures=0.4,1,2.5 exchange=population chains=4096 sweeps=100"};
    spin_ring ring = {.size = SIZE, .scale = 1};
    lehr_problem *problem = ring_problem(&ring, RING_UNDO);
    for (int run = 0; run < 2; run++) {
        lehr_result *result = solve_and_free(problem, observing(runs[run], 2, OBSERVED));
        double z, hottest_z;
        exact_pair(&ring, LADDER[3], &hottest_z);
        assert_true(field_of(result, "ladder.equilibrium")->integer);
        for (int r = 0; r < 3; r++) {
            assert_within_errors(result, "ladder.first_pair", r,
                                 exact_pair(&ring, LADDER[r + 1], &z));
            if (run == 1)
                assert_within_errors(result, "ladder.log_z", r, log(z / hottest_z));
        }
        lehr_result_free(result);
    }
    lehr_problem_free(problem);
}

static double bowl(const double *x, size_t count, void *user) {
    (void)count, (void)user;
    return (x[0] * x[0] + x[1] * x[1]) / 2;
}

static void observe_square(const void *state, double *values, void *user) {
    (void)user;
    values[0] = pow(((const double *)state)[1], 2);
}

TEST(a_function_in_a_harmonic_well_shares_its_energy_evenly) {
    const double lower[] = {-20, -20}, upper[] = {20, 20};
    lehr_problem *problem = lehr_function(
        &(lehr_function_spec){.n = 2, .value = bowl, .lower = lower, .upper = upper}, NULL);
    lehr_options *options = options_from("seed=1 measure=on temperatures=0.25,0.5,1 steps=1e6");
    lehr_set_observer(options, (const char *[]){"square"}, 1, observe_square, NULL);
    lehr_result *result = solve_and_free(problem, options);
    for (int r = 0; r < 3; r++) {
        assert_within_errors(result, "ladder.energy", r, ldexp(0.25, r));
        assert_within_errors(result, "ladder.square", r, ldexp(0.25, r));
    }
    lehr_result_free(result);
    lehr_problem_free(problem);
}

TEST(an_observer_needs_a_measurement_and_names_of_its_own) {
    spin_ring ring = {.size = SIZE, .scale = 1};
    lehr_custom_problem description = ring_description(&ring, RING_COMMIT);
    lehr_problem *problem = lehr_custom(&description, NULL);
    const char *const taken[] = {"energy", "a.b", "x_error", "x", "x"};
    check_refused(problem, observing("", 2, OBSERVED), LEHR_ERROR_USAGE, "the option measure");
    for (int i = 0; i < 4; i++)
        check_refused(problem, observing("measure=on", 2, taken + i), LEHR_ERROR_USAGE, taken[i]);

    kept_checkpoint kept = {0};
    lehr_result_free(resume_with(problem, &kept, observing("measure=on sweeps=10", 2, OBSERVED)));
    lehr_options *other = options_from("measure=on");
    lehr_set_checkpoint(other, kept.bytes, kept.size, NULL, NULL);
    check_refused(problem, other, LEHR_ERROR_INPUT, "other quantities");
    free(kept.bytes);
    lehr_problem_free(problem);

    description.reversible = false;
    problem = lehr_custom(&description, NULL);
    check_refused(problem, options_from("measure=on"), LEHR_ERROR_USAGE, "reversible");
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_samples_the_distribution),
        cmocka_unit_test(every_rung_samples_the_distribution),
        cmocka_unit_test(a_ladder_that_places_itself_gives_true_averages_and_even_swaps),
        cmocka_unit_test(an_observers_quantities_have_their_true_averages),
        cmocka_unit_test(a_function_in_a_harmonic_well_shares_its_energy_evenly),
        cmocka_unit_test(an_observer_needs_a_measurement_and_names_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
