/* Chains sample the Boltzmann distribution, which finding optima would never show. */
#include "models/spins/context.h"
#include "problems.h"

#include <math.h>
#include <stdlib.h>

enum { SITES = 5, STATES = 1 << SITES, RUNGS = 4 };

typedef struct model {
    lehr_term terms[12];
    size_t count;
    double temperature; /* a moderate one */
} model;

static const model MODELS[] = {
    /* A ring, where sweeps that take every tie never mix. */
    {{{0, 1, -1}, {1, 2, -1}, {2, 3, -1}, {3, 4, -1}, {4, 0, -1}}, 5, 1.5},
    /* Fields, and costs past the end of the table. */
    {{{0, 1, 9}, {1, 2, -3}, {2, 0, 4}, {3, 4, 2}, {3, 0, -5}, {0, 0, 2}, {4, 4, -3}}, 7, 7},
    /* Words. */
    {{{0, 1, 170}, {1, 2, 201}, {2, 0, 150}, {3, 2, -99}, {4, 3, 310}, {1, 1, 77}}, 6, 250},
    /* Rounded weights. */
    {{{0, 1, M_E}, {1, 2, M_PI}, {2, 3, -M_SQRT2}, {3, 0, 1}, {4, 1, M_LN2}, {2, 2, 0.3}}, 6, 2.5},
};
enum { MODEL_COUNT = sizeof MODELS / sizeof *MODELS };

static void boltzmann(const model *system, double temperature, double *probabilities) {
    double total = 0;
    for (int s = 0; s < STATES; s++)
        total += probabilities[s] =
            exp(-objective_of(LEHR_ISING, system->terms, system->count, (uint64_t)s) / temperature);
    for (int s = 0; s < STATES; s++)
        probabilities[s] /= total;
}

static bool fits(const double *counts, const model *system, double temperature) {
    double probabilities[STATES];
    boltzmann(system, temperature, probabilities);
    return fits_distribution(counts, probabilities, STATES);
}

/* The second line shows that the first would catch a rule whose exponent is a little off. */
static void assert_boltzmann(const double *counts, const model *system, double temperature) {
    assert_true(fits(counts, system, temperature));
    assert_false(fits(counts, system, 1.15 * temperature));
}

static lehr_result *final_states(const model *system, int chains) {
    lehr_problem *problem = problem_from_terms(LEHR_ISING, SITES, system->terms, system->count);
    lehr_result *result = solve_with(
        problem, "seed=1 threads=1 finals=on quench=off sweeps=400 chains=%d temperatures=%.17g",
        chains, system->temperature);
    lehr_problem_free(problem);
    assert_string_equal(field_of(result, "kernel")->texts[0], "lanes");
    return result;
}

static uint64_t final_state(const lehr_result *result, int chain) {
    return bits_of(LEHR_ISING, field_of(result, "samples.solutions")->numbers + SITES * chain,
                   SITES);
}

TEST(lanes_sample_the_boltzmann_distribution) {
    for (const model *system = MODELS; system < MODELS + MODEL_COUNT; system++) {
        lehr_result *result = final_states(system, 20000);
        double counts[STATES] = {0};
        for (int c = 0; c < result->chains; c++)
            counts[final_state(result, c)]++;
        assert_boltzmann(counts, system, system->temperature);
        lehr_result_free(result);
    }
}

/* Lanes that shared random numbers would fall into step. The pairs share a 16-bit word, a 32-bit
 * word, a stream, a vector, and nothing. */
TEST(lanes_are_uncorrelated) {
    for (const model *system = MODELS; system < MODELS + MODEL_COUNT; system += 3) {
        double single[STATES], joint[STATES * STATES];
        boltzmann(system, system->temperature, single);
        for (int s = 0; s < STATES * STATES; s++)
            joint[s] = single[s / STATES] * single[s % STATES];
        lehr_result *result = final_states(system, 1 << 15);
        for (int apart = 1; apart <= 32; apart *= 2) {
            double counts[STATES * STATES] = {0};
            for (int c = 0; c < result->chains; c++)
                if (!(c & apart))
                    counts[final_state(result, c) * STATES + final_state(result, c + apart)]++;
            assert_true(fits_distribution(counts, joint, (size_t)STATES * STATES));
        }
        lehr_result_free(result);
    }
}

TEST(rows_sample_the_boltzmann_distribution) {
    static const int never = 0;
    const lehr_sweeper *rows = &lehr_row_sweeper;
    for (const model *system = MODELS; system < MODELS + MODEL_COUNT; system++) {
        lehr_graph graph;
        assert_true(lehr_graph_build(&graph, LEHR_ISING, SITES, system->terms, system->count, 0));
        lehr_random tiebreak;
        lehr_random_seed(&tiebreak, 1, 0);
        lehr_setup setup = {.simd = lehr_simd_best(), .halt = {&never, &never}};
        void *layout = rows->layout_new(&graph, &setup, 1);
        void *chain = rows->chains_new(layout, 1, 0, 1, &tiebreak);
        rows->set_temperatures(chain, &system->temperature);
        double counts[STATES] = {0};
        for (int sample = 0; sample < 8000; sample++) {
            uint64_t state, flips = 0;
            rows->sweep(chain, 0, 101 * SITES, &flips);
            rows->store(chain, &state);
            counts[state]++;
        }
        assert_boltzmann(counts, system, system->temperature);
        rows->chains_free(chain);
        rows->layout_free(layout);
        lehr_graph_free(&graph);
    }
}

static double ladder[RUNGS], rung_counts[RUNGS][STATES];

/* Counts the states on each rung just before one round, straight after the swaps. */
static lehr_outcome advance_and_count(void *pack, lehr_slice *slice) {
    for (int c = 0; fabs(slice->fraction - 0.9) < 0.001 && c < 32; c++)
        for (int r = 0; r < RUNGS; r++)
            if (slice->temperature[c] == ladder[r]) {
                uint64_t state;
                lehr_spin_get(pack, c, false, &state);
                rung_counts[r][state]++;
            }
    return lehr_spin_advance(pack, slice);
}

TEST(every_rung_samples_its_own_temperature) {
    static const double shares[RUNGS] = {1.3, 0.9, 0.6, 0.42};
    lehr_model counting = lehr_spin_models[LEHR_ISING];
    counting.advance = advance_and_count;
    for (const model *system = MODELS; system < MODELS + MODEL_COUNT; system++) {
        for (int r = 0; r < RUNGS; r++)
            ladder[r] = shares[r] * system->temperature;
        memset(rung_counts, 0, sizeof rung_counts);
        lehr_problem *problem = problem_from_terms(LEHR_ISING, SITES, system->terms, system->count);
        problem->model = &counting;
        lehr_result_free(solve_with(problem,
                                    "seed=2 threads=1 exchange=tempering chains=49152 sweeps=500 "
                                    "interval=10 temperatures=%.17g,%.17g,%.17g,%.17g",
                                    ladder[0], ladder[1], ladder[2], ladder[3]));
        lehr_problem_free(problem);
        for (int r = 0; r < RUNGS; r++)
            assert_boltzmann(rung_counts[r], system, ladder[r]);
    }
}

/* The logarithm of the partition function of the ferromagnet on a torus (Kaufman, 1949). */
static double log_partition(int side, double beta) {
    double products[4] = {1, 1, 1, 1};
    for (int k = 0; k < 2 * side; k++) {
        double gamma = k ? acosh(cosh(2 * beta) / tanh(2 * beta) - cos(M_PI * k / side))
                         : 2 * beta + log(tanh(beta));
        products[k % 2] *= 2 * cosh(side * gamma / 2);
        products[2 + k % 2] *= 2 * sinh(side * gamma / 2);
    }
    return side * side / 2.0 * log(2 * sinh(2 * beta)) +
           log((products[0] + products[1] + products[2] + products[3]) / 2);
}

static double torus_energy(int side, double temperature) {
    double beta = 1 / temperature, step = 1e-4;
    return (log_partition(side, beta - step) - log_partition(side, beta + step)) / (2 * step);
}

static double torus_heat_capacity(int side, double temperature) {
    double beta = 1 / temperature, step = 1e-4;
    double below = log_partition(side, beta - step), above = log_partition(side, beta + step);
    return beta * beta * (below - 2 * log_partition(side, beta) + above) / step / step;
}

static double ladder_value(const lehr_result *result, const char *name, size_t rung) {
    char key[64];
    snprintf(key, sizeof key, "ladder.%s", name);
    return field_of(result, key)->numbers[rung];
}

/* Returns the mean error of the energy, and frees the result. */
static double check_torus(int side, lehr_result *result) {
    size_t rungs = field_of(result, "ladder.temperature")->count;
    double errors = 0;
    assert_true(field_of(result, "ladder.equilibrium")->integer);
    for (size_t r = 0; r < rungs; r++) {
        double temperature = ladder_value(result, "temperature", r);
        double energy = torus_energy(side, temperature),
               error = ladder_value(result, "energy_error", r);
        assert_near(ladder_value(result, "energy", r), energy, 4.5 * error);
        assert_true(error < 0.01 * -energy);
        errors += error;
        assert_near(ladder_value(result, "heat_capacity", r),
                    torus_heat_capacity(side, temperature),
                    4.5 * ladder_value(result, "heat_capacity_error", r));
        if (lehr_result_field(result, "ladder.log_z"))
            assert_near(ladder_value(result, "log_z", r), log_partition(side, 1 / temperature),
                        4.5 * ladder_value(result, "log_z_error", r));
    }
    lehr_result_free(result);
    return errors / (double)rungs;
}

TEST(every_way_of_measuring_matches_the_exact_torus) {
    static const char *const ways[] = {
        "exchange=tempering hot=3.5 cold=1.6 chains=32 sweeps=60000",
        "measure=on hot=3.5 cold=1.6 sweeps=8000",
        "measure=on moves=plain temperatures=2.269 sweeps=8000",
        "measure=on exchange=population temperatures=3,2.269,2 sweeps=200",
    };
    lehr_problem *problem = torus(16, SIGNS, 0);
    for (size_t way = 0; way < sizeof ways / sizeof *ways; way++)
        check_torus(16, solve_with(problem, "seed=3 %s", ways[way]));
    lehr_problem_free(problem);
}

TEST(copies_shrink_the_errors) {
    lehr_problem *problem = torus(8, SIGNS, 0);
    const char *format = "seed=3 exchange=tempering temperatures=2,2.3,2.6,3 sweeps=3000 chains=%d";
    double few = check_torus(8, solve_with(problem, format, 32));
    double many = check_torus(8, solve_with(problem, format, 16 * 32));
    assert_near(few / many, 4, 1.5);
    lehr_problem_free(problem);
}

TEST(idle_workers_get_copies_of_a_ladder_and_not_more_rungs) {
    lehr_problem *problem = torus(16, SIGNS, 0);
    for (int measure = 0; measure < 2; measure++) {
        lehr_result *result = solve_with(problem, "hot=3 cold=2 time=0.01 threads=128 %s",
                                         measure ? "measure=on" : "exchange=tempering");
        size_t rungs = field_of(result, "ladder.temperature")->count;
        assert_in_range(rungs, 16, 32);
        assert_true(result->chains >= 128 * 32);
        assert_int_equal(field_of(result, "ladder.copies")->integer * rungs, result->chains);
        lehr_result_free(result);
    }
    lehr_problem_free(problem);
}

TEST(a_ladder_without_round_trips_or_changes_claims_nothing) {
    lehr_problem *problem = torus(16, SIGNS, 0);
    lehr_result *result =
        solve_with(problem, "seed=1 exchange=tempering temperatures=0.2,4 sweeps=5000");
    assert_int_equal(field_of(result, "ladder.round_trips")->integer, 0);
    assert_false(field_of(result, "ladder.equilibrium")->integer);
    assert_contains(field_of(result, "ladder.verdict")->texts[0], "round trips");
    assert_true(isnan(ladder_value(result, "energy_error", 0)));
    assert_true(ladder_value(result, "energy_error", 1) > 0);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

static double mean_final(const lehr_result *result, double temperature) {
    const lehr_field *energies = field_of(result, "samples.objectives");
    const lehr_field *temperatures = lehr_result_field(result, "samples.temperatures");
    double sum = 0, count = 0;
    for (size_t c = 0; c < energies->count; c++)
        if (!temperatures || temperatures->numbers[c] == temperature) {
            sum += energies->numbers[c];
            count++;
        }
    return sum / count;
}

/* A state's energy has a standard deviation of 46, and relatives in a population add a little. */
TEST(a_populations_final_states_are_samples) {
    const char *const schedules[] = {"hot=10 cold=2.3", "hot=10 cold=2.3 interval=3",
                                     "temperatures=10,5,4,3.2,2.9,2.7,2.55,2.4,2.3"};
    lehr_problem *problem = torus(16, SIGNS, 0);
    for (int s = 0; s < 3; s++) {
        lehr_result *result = solve_with(
            problem, "seed=1 exchange=population quench=off finals=on chains=4096 sweeps=300 %s",
            schedules[s]);
        assert_string_equal(field_of(result, "exchange")->texts[0], "population");
        assert_null(lehr_result_field(result, "recombination"));
        assert_near(mean_final(result, 2.3), torus_energy(16, 2.3), 4.5);
        lehr_result_free(result);
    }
    lehr_problem_free(problem);
}

TEST(a_ladders_final_states_come_with_their_temperatures) {
    lehr_problem *problem = torus(8, SIGNS, 0);
    for (int measure = 0; measure < 2; measure++) {
        lehr_result *result =
            solve_with(problem, "seed=1 finals=on temperatures=2.5,3 chains=2048 sweeps=200 %s",
                       measure ? "measure=on" : "exchange=tempering");
        assert_near(mean_final(result, 2.5), torus_energy(8, 2.5), 2.5);
        assert_near(mean_final(result, 3), torus_energy(8, 3), 2.5);
        lehr_result_free(result);
    }
    lehr_problem_free(problem);
}

TEST(sweeps_at_given_temperatures_go_on_past_a_ground_state) {
    lehr_problem *problem = torus(8, SIGNS, 0);
    lehr_result *result =
        solve_with(problem, "seed=1 temperatures=1 quench=off sweeps=500 chains=4");
    assert_true(result->objective == -128);
    assert_int_equal(result->stop, LEHR_STOP_STEPS);
    assert_int_equal(result->steps, 4 * 500 * 64);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lanes_sample_the_boltzmann_distribution),
        cmocka_unit_test(lanes_are_uncorrelated),
        cmocka_unit_test(rows_sample_the_boltzmann_distribution),
        cmocka_unit_test(every_rung_samples_its_own_temperature),
        cmocka_unit_test(every_way_of_measuring_matches_the_exact_torus),
        cmocka_unit_test(copies_shrink_the_errors),
        cmocka_unit_test(idle_workers_get_copies_of_a_ladder_and_not_more_rungs),
        cmocka_unit_test(a_ladder_without_round_trips_or_changes_claims_nothing),
        cmocka_unit_test(a_populations_final_states_are_samples),
        cmocka_unit_test(a_ladders_final_states_come_with_their_temperatures),
        cmocka_unit_test(sweeps_at_given_temperatures_go_on_past_a_ground_state),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
