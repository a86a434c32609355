#include "instances.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void check_optimal(const lehr_problem *problem, int size, const char *options) {
    lehr_result *result = solve_with(problem, "seed=1 threads=1 %s", options);
    assert_near(result->objective, brute_force(problem, size), 1e-8);
    assert_true(result->feasible);
    assert_null(lehr_result_field(result, "warning"));
    lehr_result_free(result);
}

TEST(small_problems_match_brute_force) {
    for (kind shape = 0; shape < GRAPH; shape++)
        for (int size = 1; size <= 8; size++) {
            lehr_problem *problem = random_problem(shape, size, 3);
            check_optimal(problem, size, "");
            check_optimal(problem, size, "moves=plain steps=2e4");
            lehr_problem_free(problem);
        }
}

TEST(fixed_edges_bind_up_to_a_whole_tour) {
    const int32_t ends[] = {3, 1, 5, 0, 1, 6, 0, 4, 6, 2, 4, 3, 2, 5};
    for (kind shape = SYMMETRIC; shape <= ASYMMETRIC; shape++)
        for (size_t edges = 1; edges <= 7; edges++) {
            lehr_problem *problem = random_problem(shape, 7, edges);
            assert_int_equal(lehr_tour_fix_edges(problem, ends, edges, NULL), LEHR_OK);
            check_optimal(problem, 7, "");
            lehr_problem_free(problem);
        }
}

TEST(impossible_fixed_edges_are_refused) {
    const struct {
        int32_t ends[6];
        const char *message;
    } cases[] = {
        {{0, 1, 2, 2, 3, 4}, "2 2 is a loop"},  {{0, 1, 1, 2, 1, 3}, "third at one node"},
        {{0, 1, 1, 2, 2, 0}, "closes a cycle"}, {{0, 1, 2, 1, 3, 4}, "second to leave or to enter"},
        {{0, 1, 1, 6, 3, 4}, "no node 6"},
    };
    lehr_problem *problem = random_problem(ASYMMETRIC, 6, 1);
    lehr_error error;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_equal(lehr_tour_fix_edges(problem, cases[i].ends, 3, &error), LEHR_ERROR_INPUT);
        assert_contains(error.message, cases[i].message);
    }
    assert_int_equal(lehr_tour_fix_edges(problem, (int32_t[]){1, 0}, 1, NULL), LEHR_OK);
    lehr_options *options = options_from("start=0,1,2,3,4,5");
    assert_null(lehr_solve(problem, options, &error));
    assert_contains(error.message, "lacks the fixed edge");
    lehr_options_free(options);
    lehr_problem_free(problem);
}

/* The shortest tour of an even grid uses only its sides, whatever the unit, offset or repeats. */
TEST(grids_are_solved_at_any_scale) {
    enum { SIDE = 12, CITIES = 2 * SIDE * SIDE };
    const double units[] = {1e-9, 1.0 / SIDE, 1e9};
    for (int u = 0; u < 3; u++) {
        double points[CITIES][2];
        for (int i = 0; i < CITIES; i++) {
            int row = i / SIDE % SIDE;
            points[i][0] = units[u] * (i % SIDE + 100);
            points[i][1] = units[u] * row;
        }
        lehr_problem *problem = lehr_tsp_coordinates(points[0], CITIES, 2, NULL, NULL);
        lehr_result *result = solve_with(problem, "seed=1 steps=1e5");
        assert_near(result->objective / units[u], SIDE * SIDE, 1e-8);
        lehr_result_free(result);
        lehr_problem_free(problem);
    }
}

TEST(cities_at_one_place_or_on_one_line) {
    enum { CITIES = 3000 };
    static double points[CITIES][2];
    for (int spread = 0; spread < 2; spread++) {
        for (int i = 0; i < CITIES; i++)
            points[i][0] = spread * (i * 7 % 30);
        lehr_problem *problem = lehr_tsp_coordinates(points[0], CITIES, 2, NULL, NULL);
        lehr_result *result = solve_with(problem, "seed=1 steps=1e5");
        assert_near(result->objective, spread * 2 * 29, 0);
        lehr_result_free(result);
        lehr_problem_free(problem);
    }
}

/* Beside a hidden tour, nearly every edge has a cost that swallows all others in a sum. */
TEST(forbidden_edges_do_not_blur_the_length) {
    enum { CITIES = 120 };
    static double matrix[CITIES][CITIES];
    lehr_random random;
    lehr_random_seed(&random, 1, 0);
    for (int symmetric = 0; symmetric < 2; symmetric++) {
        for (int i = 0; i < CITIES; i++)
            for (int j = 0; j < CITIES; j++) {
                int gap = (j - i + CITIES) % CITIES;
                bool open = gap == 7 || (symmetric && gap == CITIES - 7) ||
                            lehr_random_below(&random, 30) == 0;
                double cost = open ? 1 + lehr_random_uniform(&random) : symmetric ? 1e30 : INFINITY;
                matrix[i][j] = symmetric && j < i ? matrix[j][i] : cost;
            }
        lehr_problem *problem = lehr_tsp_matrix(matrix[0], CITIES, NULL);
        lehr_result *result = solve_with(problem, "seed=1 steps=1e5");
        assert_null(lehr_result_field(result, "warning"));
        assert_true(result->feasible);
        double length = 0;
        for (int i = 0; i < CITIES; i++)
            length += matrix[(int)result->solution[i]][(int)result->solution[(i + 1) % CITIES]];
        assert_near(result->objective, length, 1e-9);
        assert_true(length < 1.45 * CITIES);
        lehr_result_free(result);
        lehr_problem_free(problem);
    }
}

TEST(a_forbidden_edge_that_is_needed_counts) {
    for (int infinite = 0; infinite < 2; infinite++) {
        double x = infinite ? INFINITY : 1e9;
        const double star[] = {0, 1, 2, 4, 1, 0, x, x, 2, x, 0, x, 4, x, x, 0};
        lehr_problem *problem = lehr_tsp_matrix(star, 4, NULL);
        lehr_result *result = solve_with(problem, "seed=1 target=1000 exchange=best");
        assert_near(result->objective, infinite ? 3 : 2e9 + 3, 0);
        assert_int_equal(result->feasible, !infinite);
        assert_int_equal(result->stop, LEHR_STOP_STEPS);
        lehr_result_free(result);
        lehr_problem_free(problem);
    }
}

TEST(each_metric_has_its_own_rule) {
    const struct {
        const char *metric;
        size_t dimensions;
        double points[6], distance;
    } cases[] = {
        {NULL, 2, {0, 0, 0.3, 0.4}, 0.5},
        {"euclidean", 3, {0, 0, 0, 0.1, 0.2, 0.2}, 0.3},
        {"manhattan", 2, {0, 0, 0.3, -0.4}, 0.7},
        {"maximum", 3, {0, 0, 0, 0.1, 0.2, -0.4}, 0.4},
        {"great-circle", 2, {0, 179.5, 0, -179.5}, 6371.0088 * M_PI / 180},
        {"great-circle", 2, {90, 0, -90, 0}, 6371.0088 * M_PI},
        {"EUC_2D", 2, {0, 0, 1.5, 2}, 3},
        {"EUC_3D", 3, {0, 0, 0, 1, 1, 2}, 2},
        {"CEIL_2D", 2, {0, 0, 1, 1}, 2},
        {"CEIL_2D", 2, {0, 0, 3, 4}, 5},
        {"MAN_2D", 2, {0, 0, 1.3, 1.3}, 3},
        {"MAN_3D", 3, {0, 0, 0, 1.4, 1.4, 1.4}, 4},
        {"MAX_2D", 2, {0, 0, 1.4, 2.5}, 3},
        {"MAX_3D", 3, {0, 0, 0, 1, 2, 6.4}, 6},
        {"ATT", 2, {0, 0, 10, 0}, 4},
        {"ATT", 2, {0, 0, 30, 10}, 10},
        {"GEO", 2, {0, 0, 0, 1.55}, 214}, /* 1 degree 55 minutes */
        {"GEO", 2, {5, 5, 5, 5}, 1},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        lehr_problem *problem =
            lehr_tsp_coordinates(cases[i].points, 2, cases[i].dimensions, cases[i].metric, NULL);
        double length;
        assert_int_equal(lehr_evaluate(problem, (double[]){1, 0}, 2, &length, NULL, NULL), LEHR_OK);
        assert_near(length, 2 * cases[i].distance, 1e-9);
        lehr_problem_free(problem);
    }
}

static void check_unmade(const lehr_problem *problem, const lehr_error *error, const char *part) {
    assert_null(problem);
    assert_contains(error->message, part);
}

TEST(bad_problems_and_tours_are_refused) {
    lehr_error error;
    const double fine[] = {0, 0, 1, 1, 91, 0};
    check_unmade(lehr_tsp_coordinates(fine, 0, 2, NULL, &error), &error, "not 0");
    check_unmade(lehr_tsp_coordinates(fine, 1, 4, NULL, &error), &error, "2 or 3 coordinates");
    check_unmade(lehr_tsp_coordinates(fine, 2, 3, "GEO", &error), &error, "takes 2 coordinates");
    check_unmade(lehr_tsp_coordinates(fine, 3, 2, "XRAY1", &error), &error, "XRAY1");
    check_unmade(lehr_tsp_coordinates(fine, 3, 2, "great-circle", &error), &error, "latitude 91");
    check_unmade(lehr_tsp_coordinates((double[]){0, NAN}, 1, 2, NULL, &error), &error, "nan");
    check_unmade(lehr_tsp_coordinates((double[]){0, 0, 1e18, 0}, 2, 2, "EUC_2D", &error), &error,
                 "rescale");
    check_unmade(lehr_tsp_matrix((double[]){NAN, -INFINITY, 1, 0}, 2, &error), &error,
                 "from city 0 to city 1 is -inf");
    check_unmade(lehr_tsp_matrix((double[]){0, 1, 2, 0, 0, 3, 0, 0, 0}, 3, &error), &error,
                 "all zeros");
    check_unmade(lehr_tsp_matrix(fine, 90000000, &error), &error, "GB");

    lehr_problem *problem = lehr_tsp_coordinates(fine, 3, 2, NULL, NULL);
    const double tours[][3] = {{0, 1, 1}, {0, 1, 3}, {0, 1, 1.5}};
    const char *messages[] = {"node 1 twice", "no node 3", "no node 1.5"};
    double length;
    for (int i = 0; i < 3; i++) {
        assert_int_equal(lehr_evaluate(problem, tours[i], 3, &length, NULL, &error),
                         LEHR_ERROR_INPUT);
        assert_contains(error.message, messages[i]);
    }
    assert_int_equal(lehr_evaluate(problem, tours[0], 2, &length, NULL, NULL), LEHR_ERROR_INPUT);
    assert_int_equal(lehr_evaluate(problem, (double[]){2, 0, 1, 2}, 4, &length, NULL, NULL),
                     LEHR_OK);
    lehr_problem_free(problem);
}

/* Tours by their lengths: each length's Boltzmann weight, and how often chains ended on it. */
enum { SAMPLED = 10, BINS = 40 };
typedef struct histogram {
    const lehr_problem *problem;
    int size;
    double lowest, temperature, weights[BINS], counts[BINS];
} histogram;

static int bin_of(const histogram *lengths, double length) {
    return (int)fmin(BINS - 1, 2 * fabs(length - lengths->lowest) / lengths->temperature);
}

static void weigh_order(const double *order, void *user) {
    histogram *lengths = user;
    double length;
    lehr_evaluate(lengths->problem, order, lengths->size, &length, NULL, NULL);
    lengths->weights[bin_of(lengths, length)] +=
        exp((lengths->lowest - length) / lengths->temperature);
}

static void check_boltzmann(kind shape, int size, double temperature) {
    lehr_problem *problem = random_problem(shape, size, 4);
    histogram lengths = {problem, size, brute_force(problem, size), temperature, {0}, {0}};
    each_order(size, weigh_order, &lengths);
    double total = 0;
    for (int bin = 0; bin < BINS; bin++)
        total += lengths.weights[bin];
    for (int bin = 0; bin < BINS; bin++)
        lengths.weights[bin] /= total;
    lehr_result *result = solve_with(
        problem, "seed=1 moves=plain finals=on quench=off chains=2000 sweeps=150 temperatures=%g",
        temperature);
    const lehr_field *finals = field_of(result, "samples.objectives");
    for (size_t c = 0; c < finals->count; c++)
        lengths.counts[bin_of(&lengths, finals->numbers[c])]++;
    assert_true(fits_distribution(lengths.counts, lengths.weights, BINS));
    lehr_result_free(result);
    lehr_problem_free(problem);
}

/* With ten cities the candidate lists are incomplete, so this needs Hastings' correction. */
TEST(plain_moves_sample_the_boltzmann_distribution) {
    check_boltzmann(PLANE, SAMPLED, 60);
    check_boltzmann(ASYMMETRIC, 7, 400);
}

TEST(promises_hold) {
    const struct {
        kind shape;
        int size;
        double steps;
        const char *options;
    } cases[] = {
        {PLANE, 100, 2e4, ""},
        {GRID, 400, 2e4, ""},
        {ASYMMETRIC, 40, 1.5e4, ""},
        {GLOBE, 60, 6e4, "moves=plain"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        lehr_problem *problem = random_problem(cases[i].shape, cases[i].size, 5);
        check_promises(problem, cases[i].steps, cases[i].options);
        lehr_problem_free(problem);
    }
}

TEST(a_stored_checkpoint_resumes) {
    lehr_problem *problem = random_problem(PLANE, 30, 6);
    check_stored_checkpoint(problem, "tsp", 9000);
    lehr_problem_free(problem);
}

/* The first anneal for a target has 16 chains of 10 steps a city, whatever the budget allows. */
TEST(a_target_is_first_tried_by_few_chains) {
    lehr_problem *problem = random_problem(PLANE, 300, 7);
    lehr_result *brief = solve_with(problem, "seed=1 steps=1e5");
    lehr_result *aimed =
        solve_with(problem, "seed=1 steps=1e8 target=%g", 1.002 * brief->objective);
    assert_int_equal(aimed->stop, LEHR_STOP_TARGET);
    assert_in_range(aimed->steps, 1, 16 * 10 * 300);
    lehr_result_free(brief);
    lehr_result_free(aimed);
    lehr_problem_free(problem);
}

TEST(crossover_beats_independent_chains) {
    lehr_problem *problem = random_problem(PLANE, 2000, 7);
    lehr_result *crossed = solve_with(problem, "seed=1 chains=10 steps=5e5");
    lehr_result *alone = solve_with(problem, "seed=1 chains=10 steps=5e5 exchange=none");
    assert_true(crossed->objective < 0.999 * alone->objective);
    lehr_result_free(crossed);
    lehr_result_free(alone);
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_problems_match_brute_force),
        cmocka_unit_test(fixed_edges_bind_up_to_a_whole_tour),
        cmocka_unit_test(impossible_fixed_edges_are_refused),
        cmocka_unit_test(grids_are_solved_at_any_scale),
        cmocka_unit_test(cities_at_one_place_or_on_one_line),
        cmocka_unit_test(forbidden_edges_do_not_blur_the_length),
        cmocka_unit_test(a_forbidden_edge_that_is_needed_counts),
        cmocka_unit_test(each_metric_has_its_own_rule),
        cmocka_unit_test(bad_problems_and_tours_are_refused),
        cmocka_unit_test(plain_moves_sample_the_boltzmann_distribution),
        cmocka_unit_test(promises_hold),
        cmocka_unit_test(a_stored_checkpoint_resumes),
        cmocka_unit_test(a_target_is_first_tried_by_few_chains),
        cmocka_unit_test(crossover_beats_independent_chains),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
