/* Open paths, against sums that know nothing of the hub. */
#include "instances.h"

#include "models/tour/problem.h"

#include <stdlib.h>

enum { FREE = -1 };

static lehr_problem *random_path(kind shape, int size, int32_t first, int32_t last) {
    lehr_problem *problem = random_problem(shape, size, 3);
    assert_int_equal(
        lehr_tsp_open(problem, first == FREE ? NULL : &first, last == FREE ? NULL : &last, NULL),
        LEHR_OK);
    return problem;
}

typedef struct shortest {
    const lehr_space *space;
    int32_t first, last;
    double length;
} shortest;

/* The length of the path that begins at this place of a cyclic order. */
static double path_length(const lehr_space *space, const double *order, int begin) {
    double length = 0;
    for (int i = begin; i < begin + space->size - 1; i++)
        length += lehr_distance(space, (int32_t)order[i % space->size],
                                (int32_t)order[(i + 1) % space->size]);
    return length;
}

static void try_rotations(const double *order, void *user) {
    shortest *best = user;
    int size = best->space->size;
    for (int begin = 0; begin < size; begin++)
        if ((best->first == FREE || order[begin] == best->first) &&
            (best->last == FREE || order[(begin + size - 1) % size] == best->last))
            best->length = fmin(best->length, path_length(best->space, order, begin));
}

static void check_shortest(kind shape, int size, int32_t first, int32_t last) {
    lehr_problem *closed = random_problem(shape, size, 3);
    lehr_problem *open = random_path(shape, size, first, last);
    shortest best = {&((lehr_tour_problem *)closed)->space, first, last, INFINITY};
    each_order(size, try_rotations, &best);
    const char *options[] = {"steps=3000", "moves=plain steps=2e4"};
    for (int i = 0; i < 2; i++) {
        lehr_result *result = solve_with(open, "seed=1 threads=1 %s", options[i]);
        assert_int_equal(result->length, size);
        assert_true(result->feasible && !lehr_result_field(result, "warning"));
        assert_near(result->objective, best.length, 1e-8);
        assert_near(path_length(best.space, result->solution, 0), best.length, 1e-8);
        assert_true(first == FREE || result->solution[0] == first);
        assert_true(last == FREE || result->solution[size - 1] == last);
        lehr_result_free(result);
    }
    lehr_problem_free(closed);
    lehr_problem_free(open);
}

TEST(small_paths_match_brute_force) {
    const int sizes[] = {1, 2, 3, 4, 7};
    for (kind shape = 0; shape < GRAPH; shape++)
        for (int i = 0; i < 5; i++) {
            check_shortest(shape, sizes[i], FREE, FREE);
            check_shortest(shape, sizes[i], sizes[i] / 2, FREE);
            check_shortest(shape, sizes[i], FREE, 0);
            check_shortest(shape, sizes[i], sizes[i] - 1, 0);
        }
}

/* Its turns lie farther apart than its points, so the shortest path follows it from end to end. */
TEST(a_path_unwinds_a_spiral) {
    enum { CITIES = 500 };
    double points[CITIES][2], length = 0;
    for (int i = 0; i < CITIES; i++) {
        double angle = sqrt(40 + 2.0 * i), *point = points[i * 7 % CITIES];
        const double *last = points[(i + CITIES - 1) * 7 % CITIES];
        point[0] = angle * cos(angle);
        point[1] = angle * sin(angle);
        length += i ? hypot(point[0] - last[0], point[1] - last[1]) : 0;
    }
    lehr_problem *problem = lehr_tsp_coordinates(points[0], CITIES, 2, NULL, NULL);
    assert_int_equal(lehr_tsp_open(problem, NULL, NULL, NULL), LEHR_OK);
    lehr_result *result = solve_with(problem, "seed=1 steps=5e4");
    assert_near(result->objective, length, 1e-8);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

TEST(ends_and_fixed_edges_must_agree_in_either_order) {
    const int32_t edges[] = {1, 0, 0, 2}, zero = 0, one = 1, absent = 5;
    lehr_error error;
    lehr_problem *problem = random_problem(PLANE, 5, 1);
    assert_int_equal(lehr_tour_fix_edges(problem, edges, 2, NULL), LEHR_OK);
    assert_int_equal(lehr_tsp_open(problem, &zero, NULL, &error), LEHR_ERROR_INPUT);
    assert_contains(error.message, "third at one node");
    assert_int_equal(lehr_tsp_open(problem, &one, &one, &error), LEHR_ERROR_INPUT);
    assert_contains(error.message, "closed tour");
    assert_int_equal(lehr_tsp_open(problem, NULL, &absent, &error), LEHR_ERROR_INPUT);
    assert_contains(error.message, "from 0 to 4");
    assert_int_equal(lehr_tsp_open(problem, NULL, &one, NULL), LEHR_OK);
    assert_int_equal(lehr_tsp_open(problem, NULL, NULL, NULL), LEHR_ERROR_USAGE);
    assert_int_equal(lehr_tour_fix_edges(problem, (int32_t[]){0, 1, 1, 2}, 2, NULL),
                     LEHR_ERROR_INPUT);
    lehr_result *result = solve_with(problem, "seed=1 steps=3000");
    assert_memory_equal(result->solution + 2, ((double[]){2, 0, 1}), 3 * sizeof(double));
    lehr_result_free(result);

    bool feasible;
    double length;
    lehr_evaluate(problem, (double[]){1, 0, 2, 3, 4}, 5, &length, &feasible, NULL);
    assert_false(feasible);
    lehr_options *options = options_from("start=1,0,2,3,4");
    assert_null(lehr_solve(problem, options, &error));
    assert_contains(error.message, "does not end at node 1");
    lehr_options_free(options);
    lehr_problem_free(problem);
}

TEST(promises_hold) {
    lehr_problem *problem = random_path(GRID, 100, 7, FREE);
    check_promises(problem, 1e4, "");
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_paths_match_brute_force),
        cmocka_unit_test(a_path_unwinds_a_spiral),
        cmocka_unit_test(ends_and_fixed_edges_must_agree_in_either_order),
        cmocka_unit_test(promises_hold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
