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
        void *layout = rows->layout_new(&graph, lehr_simd_best(), (lehr_halt){&never, &never});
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

TEST(tempering_matches_the_exact_torus) {
    lehr_problem *problem = torus(16, SIGNS, 0);
    lehr_result *result =
        solve_with(problem, "seed=3 exchange=tempering hot=3.5 cold=1.6 chains=32 sweeps=60000");
    const lehr_field *temperatures = field_of(result, "ladder.temperature");
    assert_int_equal(temperatures->count, 32);
    for (size_t r = 0; r < temperatures->count; r++) {
        double beta = 1 / temperatures->numbers[r], step = 1e-4;
        double below = log_partition(16, beta - step), above = log_partition(16, beta + step);
        double energy = (below - above) / (2 * step);
        double capacity = beta * beta * (below - 2 * log_partition(16, beta) + above) / step / step;
        double energy_error = field_of(result, "ladder.energy_error")->numbers[r];
        double capacity_error = field_of(result, "ladder.heat_capacity_error")->numbers[r];
        assert_near(field_of(result, "ladder.energy")->numbers[r], energy, 5 * energy_error);
        assert_near(field_of(result, "ladder.heat_capacity")->numbers[r], capacity,
                    5 * capacity_error);
        assert_true(energy_error < 0.005 * -energy && capacity_error < 0.06 * capacity);
    }
    lehr_result_free(result);
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lanes_sample_the_boltzmann_distribution),
        cmocka_unit_test(lanes_are_uncorrelated),
        cmocka_unit_test(rows_sample_the_boltzmann_distribution),
        cmocka_unit_test(every_rung_samples_its_own_temperature),
        cmocka_unit_test(tempering_matches_the_exact_torus),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
