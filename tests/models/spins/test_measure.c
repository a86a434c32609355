/* Measurements of spins against sums over all states, and the promises that they keep. */
#include "engine/model.h"
#include "problems.h"

#include <math.h>
#include <stdlib.h>

enum { SIDE = 3, SITES = 2 * SIDE, STATES = 1 << SITES, MOST_TERMS = 16 };

typedef struct spin_system {
    lehr_spin_kind kind;
    const char *kernel, *clusters;
    size_t count;
    lehr_term terms[MOST_TERMS];
} spin_system;

// clang-format off
static const spin_system SYSTEMS[] = {
    /* Frustrated, with degrees from 1 to 5. */
    {LEHR_ISING, "planes", NULL, 9, {{0, 1, 1}, {0, 2, 1}, {0, 3, -1}, {0, 4, 1}, {0, 5, 1},
                                     {1, 2, 1}, {2, 3, -1}, {3, 4, 1}, {1, 3, -1}}},
    /* A ferromagnet with a field at one site, and a site that is free. */
    {LEHR_ISING, "planes", "wolff", 7, {{0, 1, -2}, {1, 2, -2}, {2, 0, -2}, {2, 3, -2},
                                        {3, 4, -2}, {4, 0, -2}, {1, 1, -2}}},
    /* Maximised, and an antiferromagnet. */
    {LEHR_MAXCUT, "planes", "wolff", 7, {{0, 1, 2}, {1, 2, 2}, {2, 3, 2}, {3, 4, 2}, {4, 5, 2},
                                         {5, 0, 2}, {0, 3, 2}}},
    /* Weights of many sizes, and fields. */
    {LEHR_QUBO, "lanes", NULL, 9, {{0, 1, M_PI}, {1, 2, -M_E}, {2, 3, 0.01}, {3, 4, -5.5},
                                   {4, 5, 2.2}, {0, 5, -1.3}, {0, 0, -0.7}, {3, 3, 3}, {4, 4, 1}}},
    /* The same without frustration. */
    {LEHR_ISING, "lanes", "wolff", 8, {{0, 1, -M_PI}, {1, 2, 0.4}, {2, 3, -1.7}, {3, 0, M_E},
                                       {3, 4, -0.9}, {4, 5, -2.2}, {2, 5, -0.1}, {4, 4, 0.6}}},
};
// clang-format on
enum { SYSTEM_COUNT = sizeof SYSTEMS / sizeof *SYSTEMS };

/* Two rows of three, so that the longest wave runs along a row. */
#define COORDINATES "coordinates=0,0,1,0,2,0,0,1,1,1,2,1"

enum { ENERGY, HEAT, M, M_ABS, M2, M4, M2_K, Q2, Q4, Q2_K, LINK, Q_BINDER, LOG_Z, QUANTITIES };
static const char *const NAMES[QUANTITIES] = {
    "energy", "heat_capacity", "m",        "m_abs", "m2", "m4", "m2_k", "q2", "q4",
    "q2_k",   "link_overlap",  "q_binder", "log_z"};

static double spin(int state, int site) {
    return 1 - 2 * (state >> site & 1);
}

static double mean_spin(int state) {
    return 1 - 2.0 * __builtin_popcount((unsigned)state) / SITES;
}

static double wave_power(int state) {
    double real = 0, imaginary = 0;
    for (int site = 0; site < SITES; site++) {
        real += spin(state, site) * cos(2 * M_PI * site / SIDE) / SITES;
        imaginary += spin(state, site) * sin(2 * M_PI * site / SIDE) / SITES;
    }
    return real * real + imaginary * imaginary;
}

static double mean_link(const spin_system *system, int state) {
    double sum = 0, links = 0;
    for (const lehr_term *term = system->terms; term < system->terms + system->count; term++)
        if (term->i != term->j) {
            sum += spin(state, term->i) * spin(state, term->j);
            links++;
        }
    return sum / links;
}

static double objective(const spin_system *system, int state) {
    return objective_of(system->kind, system->terms, system->count, (uint64_t)state);
}

/* Returns ln Z. */
static double boltzmann(const spin_system *system, double temperature, double *chances) {
    double z = 0, sign = system->kind == LEHR_MAXCUT ? -1 : 1;
    for (int s = 0; s < STATES; s++)
        z += chances[s] = exp(-sign * objective(system, s) / temperature);
    for (int s = 0; s < STATES; s++)
        chances[s] /= z;
    return log(z);
}

static void enumerate(const spin_system *system, double temperature, double *exact) {
    double chances[STATES], square = 0;
    memset(exact, 0, QUANTITIES * sizeof *exact);
    exact[LOG_Z] = boltzmann(system, temperature, chances);
    for (int s = 0; s < STATES; s++) {
        double m = mean_spin(s), both = 0; /* the chance that two states' product is this one */
        for (int other = 0; other < STATES; other++)
            both += chances[other] * chances[other ^ s];
        exact[ENERGY] += chances[s] * objective(system, s);
        square += chances[s] * pow(objective(system, s), 2);
        exact[M] += chances[s] * (system->kind == LEHR_ISING ? m : -m);
        exact[M_ABS] += chances[s] * fabs(m);
        exact[M2] += chances[s] * m * m;
        exact[M4] += chances[s] * pow(m, 4);
        exact[M2_K] += chances[s] * wave_power(s);
        exact[Q2] += both * m * m;
        exact[Q4] += both * pow(m, 4);
        exact[Q2_K] += both * wave_power(s);
        exact[LINK] += both * mean_link(system, s);
    }
    exact[HEAT] = (square - pow(exact[ENERGY], 2)) / pow(temperature, 2);
    exact[Q_BINDER] = exact[Q4] / pow(exact[Q2], 2);
}

static lehr_problem *problem_of(const spin_system *system) {
    return problem_from_terms(system->kind, SITES, system->terms, system->count);
}

/* NULL if the result has none. */
static const double *column(const lehr_result *result, const char *name, const char *suffix) {
    char key[64];
    snprintf(key, sizeof key, "ladder.%s%s", name, suffix);
    const lehr_field *field = lehr_result_field(result, key);
    return field ? field->numbers : NULL;
}

typedef struct tally {
    double within[QUANTITIES], all[QUANTITIES];
} tally;

static void count_within_two_errors(tally *sums, const spin_system *system,
                                    const lehr_result *result, double warming) {
    const lehr_field *temperatures = field_of(result, "ladder.temperature");
    for (size_t r = 0; r < temperatures->count; r++) {
        double exact[QUANTITIES];
        enumerate(system, warming * temperatures->numbers[r], exact);
        for (int q = 0; q < QUANTITIES && column(result, NAMES[q], ""); q++) {
            double off = column(result, NAMES[q], "")[r] - exact[q];
            sums->within[q] += fabs(off) <= 2 * column(result, NAMES[q], "_error")[r];
            sums->all[q]++;
        }
    }
}

/* The second tally shows that the first would catch temperatures that are a little off. */
static void check_coverage(const char *options, int seeds) {
    tally right = {0}, warmer = {0};
    for (const spin_system *system = SYSTEMS; system < SYSTEMS + SYSTEM_COUNT; system++) {
        lehr_problem *problem = problem_of(system);
        for (int seed = 1; seed <= seeds; seed++) {
            lehr_result *result = solve_with(
                problem, "seed=%d threads=1 measure=on " COORDINATES " %s", seed, options);
            assert_string_equal(field_of(result, "kernel")->texts[0], system->kernel);
            if (system->clusters)
                assert_string_equal(field_of(result, "ladder.clusters")->texts[0],
                                    system->clusters);
            count_within_two_errors(&right, system, result, 1);
            count_within_two_errors(&warmer, system, result, 1.2);
            lehr_result_free(result);
        }
        lehr_problem_free(problem);
    }
    for (int q = 0; q < QUANTITIES; q++) {
        double share = right.within[q] / right.all[q];
        if (share < 0.9 || share > 0.995)
            fail_msg("%s is within two errors in %.3f of runs, with %s", NAMES[q], share, options);
    }
    assert_true(right.all[Q_BINDER] > 0 && warmer.within[ENERGY] < 0.5 * warmer.all[ENERGY]);
}

TEST(errors_from_copies_are_honest) {
    check_coverage("temperatures=2.5,4 sweeps=500", 30);
}

TEST(errors_from_binning_are_honest) {
    check_coverage("temperatures=2,2.5,3,4 chains=8 sweeps=2500", 15);
}

TEST(a_ladder_may_span_sheets) {
    check_coverage("hot=6 cold=1.5 chains=82 sweeps=2500", 2);
}

TEST(populations_give_honest_errors_and_log_z) {
    check_coverage("exchange=population temperatures=5,3,2 chains=1024 sweeps=20 interval=1", 20);
}

/* The share of a histogram's row that each bin should have. */
static void check_histogram(const double *shares, const double *edges, size_t bins,
                            const double *values, const double *chances) {
    double covered = 0;
    for (size_t b = 0; b < bins; b++) {
        double exact = 0;
        for (int s = 0; s < STATES; s++)
            exact += values[s] > edges[b] && values[s] < edges[b + 1] ? chances[s] : 0;
        assert_near(shares[b], exact, 0.015);
        covered += exact;
    }
    assert_near(covered, 1, 1e-3);
}

TEST(histograms_are_the_distributions) {
    const char *const runs[] = {"sweeps=4000", "exchange=population sweeps=30 chains=65536"};
    for (int run = 0; run < 4; run++) {
        const spin_system *system = &SYSTEMS[2 + run / 2];
        lehr_problem *problem = problem_of(system);
        lehr_result *result =
            solve_with(problem, "seed=1 measure=on temperatures=1.5,3 %s", runs[run % 2]);
        double chances[STATES], both[STATES] = {0}, energies[STATES], overlaps[STATES];
        boltzmann(system, 3, chances);
        for (int s = 0; s < STATES; s++) {
            energies[s] = objective(system, s);
            overlaps[s] = mean_spin(s);
            for (int other = 0; other < STATES; other++)
                both[s] += chances[other] * chances[other ^ s];
        }
        size_t bins = field_of(result, "ladder.energy_histogram")->columns;
        check_histogram(column(result, "energy", "_histogram") + bins,
                        column(result, "energy", "_edges") + bins + 1, bins, energies, chances);
        bins = field_of(result, "ladder.q_histogram")->columns;
        check_histogram(column(result, "q", "_histogram") + bins, column(result, "q", "_edges"),
                        bins, overlaps, both);
        lehr_result_free(result);
        lehr_problem_free(problem);
    }
}

TEST(houdayer_moves_change_no_average) {
    for (weights kind = SIGNS; kind <= TENTHS; kind++) {
        lehr_problem *problem = torus(16, kind, 5);
        double unit = kind == SIGNS ? 1 : 0.6;
        const char *format = "seed=1 measure=on hot=%g cold=%g chains=64 sweeps=6000 moves=%s";
        lehr_result *with = solve_with(problem, format, 2.5 * unit, 1.2 * unit, "auto");
        lehr_result *without = solve_with(problem, format, 2.5 * unit, 1.2 * unit, "plain");
        assert_string_equal(field_of(with, "ladder.clusters")->texts[0], "houdayer");
        assert_null(lehr_result_field(without, "ladder.clusters"));
        const char *const names[] = {"energy", "q2", "link_overlap"};
        for (int i = 0; i < 3 * 16; i++) {
            const char *name = names[i % 3];
            double error =
                hypot(column(with, name, "_error")[i / 3], column(without, name, "_error")[i / 3]);
            assert_near(column(with, name, "")[i / 3], column(without, name, "")[i / 3],
                        4.5 * error);
        }
        lehr_result_free(with);
        lehr_result_free(without);
        lehr_problem_free(problem);
    }
}

/* ---- Promises. ---- */

static void check_same_averages(const lehr_result *expected, lehr_result *result, const char *how) {
    for (const lehr_field *field = expected->fields;
         field < expected->fields + expected->field_count; field++)
        if (strncmp(field->name, "ladder.", strlen("ladder.")) == 0 && field->type != LEHR_TEXT &&
            memcmp(field->numbers, field_of(result, field->name)->numbers,
                   field->count * sizeof(double)) != 0)
            fail_msg("%s differs %s", field->name, how);
    check_same_run(expected, result, how);
}

static void check_repeats(const lehr_problem *problem, const char *options) {
    static const char *const TARGETS[] = {"baseline", "avx2", "avx512"};
    lehr_result *expected = solve_with(problem, "%s threads=1", options), *result = NULL;
    kept_checkpoint kept = {0};
    for (int turn = 0; !result || result->stop == LEHR_STOP_PAUSED; turn++) {
        lehr_result_free(result);
        result = resume_with(problem, &kept,
                             options_from("%s threads=%d simd=%s pause_after=%g", options,
                                          1 + turn % 3, TARGETS[turn % (int)lehr_simd_best()],
                                          fmax(expected->seconds / 8, 1e-4) * (1 + turn / 10.0)));
    }
    check_same_averages(expected, result, "after pauses");
    check_same_averages(expected, solve_with(problem, "%s threads=3 simd=baseline", options),
                        "on other threads and another target");
    free(kept.bytes);
    lehr_result_free(expected);
}

TEST(threads_targets_and_pauses_change_nothing) {
    lehr_problem *problems[] = {torus(16, SIGNS, 0), torus(16, SIGNS, 1), torus(16, GAUSSIAN, 1)};
    for (int p = 0; p < 3; p++) {
        check_repeats(problems[p],
                      "seed=7 measure=on temperatures=1,1.5,2 chains=126 steps=15000001");
        check_repeats(problems[p],
                      "seed=7 measure=on exchange=population hot=3 cold=2 chains=200 steps=1e7");
        lehr_problem_free(problems[p]);
    }
}

TEST(a_run_that_is_too_short_says_so_and_can_be_extended) {
    lehr_problem *problem = torus(16, SIGNS, 0);
    const char *options = "seed=1 measure=on moves=plain temperatures=2.27 chains=2";
    kept_checkpoint kept = {0};
    lehr_result *brief = resume_with(problem, &kept, options_from("%s sweeps=300", options));
    assert_false(field_of(brief, "ladder.equilibrium")->integer);
    assert_true(column(brief, "equilibrated", "")[0] == 0);
    assert_true(isnan(column(brief, "m2", "_error")[0]));
    assert_contains(field_of(brief, "ladder.verdict")->texts[0], "times as long");
    assert_in_range(column(brief, "longer", "")[0], 2, 100);
    lehr_result *longer = resume_with(problem, &kept, options_from("%s sweeps=3e4", options));
    assert_true(field_of(longer, "ladder.equilibrium")->integer);
    assert_in_range(column(longer, "autocorrelation_time", "")[0], 8, 80);
    assert_near(column(longer, "burn_in", "")[0], 0.2 * (double)longer->steps,
                0.04 * (double)longer->steps);
    free(kept.bytes);
    lehr_result_free(brief);
    lehr_result_free(longer);
    lehr_problem_free(problem);
}

TEST(too_small_a_population_has_no_errors) {
    lehr_problem *problem = torus(16, SIGNS, 1);
    lehr_result *result = solve_with(
        problem, "seed=1 measure=on exchange=population temperatures=100,0.3 chains=64 sweeps=12");
    assert_true(column(result, "equilibrated", "")[0] == 1 &&
                column(result, "equilibrated", "")[1] == 0);
    assert_true(isnan(column(result, "log_z", "_error")[1]));
    assert_in_range(column(result, "families", "")[1], 32, 40);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

TEST(what_cannot_be_measured_is_refused) {
    static const char *const cases[][2] = {
        {"measure=on exchange=best", "tempering or population"},
        {"measure=on target=0", "no target"},
        {"measure=on quench=on", "no quench"},
        {"measure=on schedule=linear", "no schedule"},
        {"measure=on temperatures=1,2,3 chains=9", "multiple of 6"},
        {"measure=on chains=1", "multiple of"},
        {"measure=on exchange=population chains=33", "multiple of 2"},
        {"measure=on exchange=population start=1,1,1,1,1,1", "random states"},
        {"measure=on coordinates=1,2,3,4", "each of the 6 spins"},
        {"measure=on coordinates=1,1,1,1,1,1", "no finite length"},
        {COORDINATES, "need the option measure"},
    };
    lehr_problem *problem = problem_of(SYSTEMS);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        check_refused(problem, options_from("%s", cases[i][0]), LEHR_ERROR_USAGE, cases[i][1]);
    lehr_problem_free(problem);
}

/* ---- Several problems. ---- */

TEST(the_disorder_average_is_of_the_problems_own_results) {
    enum { COUNT = 5 };
    const char *options = "measure=on temperatures=2,3 sweeps=300 " COORDINATES;
    lehr_problem *problems[COUNT];
    lehr_result *results[COUNT];
    for (int i = 0; i < COUNT; i++)
        problems[i] = problem_of(&SYSTEMS[i % 2]);
    lehr_options *all = options_from("seed=10 threads=3 %s", options);
    assert_int_equal(lehr_solve_all((const lehr_problem **)problems, COUNT, all, results, NULL), 0);
    lehr_result *average = lehr_average((const lehr_result **)results, COUNT, NULL);
    double q2 = 0, squares = 0, q4 = 0, q2_k = 0;
    for (int i = 0; i < COUNT; i++) {
        check_same_averages(results[i], solve_with(problems[i], "seed=%d %s", 10 + i, options),
                            "alone");
        q2 += column(results[i], "q2", "")[1] / COUNT;
        squares += pow(column(results[i], "q2", "")[1], 2) / COUNT;
        q4 += column(results[i], "q4", "")[1] / COUNT;
        q2_k += column(results[i], "q2_k", "")[1] / COUNT;
    }
    assert_near(column(average, "q2", "")[1], q2, 1e-12);
    assert_near(column(average, "q2", "_error")[1], sqrt((squares - q2 * q2) / (COUNT - 1)), 1e-12);
    assert_near(column(average, "q_binder", "")[1], q4 / q2 / q2, 1e-12);
    assert_near(column(average, "q_length", "")[1], sqrt(q2 / q2_k - 1) / (2 * sin(M_PI / SIDE)),
                1e-12);
    assert_int_equal(field_of(average, "problems")->integer, COUNT);

    lehr_error error;
    lehr_result_free(results[0]);
    results[0] = solve_with(problems[0], "seed=1 measure=on temperatures=2,4 sweeps=10");
    assert_null(lehr_average((const lehr_result **)results, COUNT, &error));
    assert_contains(error.message, "same temperatures");
    for (int i = 0; i < COUNT; i++) {
        lehr_result_free(results[i]);
        lehr_problem_free(problems[i]);
    }
    lehr_result_free(average);
    lehr_options_free(all);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_from_copies_are_honest),
        cmocka_unit_test(errors_from_binning_are_honest),
        cmocka_unit_test(a_ladder_may_span_sheets),
        cmocka_unit_test(populations_give_honest_errors_and_log_z),
        cmocka_unit_test(histograms_are_the_distributions),
        cmocka_unit_test(houdayer_moves_change_no_average),
        cmocka_unit_test(threads_targets_and_pauses_change_nothing),
        cmocka_unit_test(a_run_that_is_too_short_says_so_and_can_be_extended),
        cmocka_unit_test(too_small_a_population_has_no_errors),
        cmocka_unit_test(what_cannot_be_measured_is_refused),
        cmocka_unit_test(the_disorder_average_is_of_the_problems_own_results),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
