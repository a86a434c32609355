/* Forbidden edges in a matrix, and numbers that are none. */
#include "support/support.h"

#include <fenv.h>
#include <math.h>

enum { CITIES = 8 };

typedef struct cost {
    int forbidden;
    long double length;
} cost;

static cost add_edge(cost sum, double distance) {
    if (isinf(distance))
        return (cost){sum.forbidden + 1, sum.length};
    return (cost){sum.forbidden, sum.length + distance};
}

/* Tries every way on from `city` through those that are not in `visited`. */
static void enumerate(const double *matrix, int city, unsigned visited, cost so_far, cost *best) {
    if (visited + 1 == 1U << CITIES) {
        cost whole = add_edge(so_far, matrix[city * CITIES]);
        if (whole.forbidden < best->forbidden ||
            (whole.forbidden == best->forbidden && whole.length < best->length))
            *best = whole;
    }
    for (int next = 1; next < CITIES; next++)
        if (!(visited >> next & 1))
            enumerate(matrix, next, visited | 1U << next,
                      add_edge(so_far, matrix[city * CITIES + next]), best);
}

TEST(several_markers_give_the_true_optimum) {
    static const double markers[][3] = {{1e30, INFINITY, 1e30},
                                        {1e30, 1e20, 1e20},
                                        {1e9, 1e99, INFINITY},
                                        {1e30, 2e30, 3.4e38},
                                        {1e5, 1.5e5, 1.2e5}};
    lehr_random random;
    lehr_random_seed(&random, 1, 0);
    for (int trial = 0; trial < 40; trial++) {
        double matrix[CITIES * CITIES];
        bool symmetric = trial / 5 % 2, needed = trial >= 20 && trial % 5 != 3;
        for (int i = 0; i < CITIES; i++)
            for (int j = 0; j < CITIES; j++) {
                bool ring = (i + 1) % CITIES == j || (j + 1) % CITIES == i;
                bool open = (ring && !needed) || lehr_random_below(&random, needed ? 5 : 2) == 0;
                double distance = open ? 1 + 99 * lehr_random_uniform(&random)
                                       : markers[trial % 5][lehr_random_below(&random, 3)];
                matrix[i * CITIES + j] = symmetric && j < i ? matrix[j * CITIES + i] : distance;
            }
        cost best = {.forbidden = CITIES + 1};
        enumerate(matrix, 0, 1, (cost){0}, &best);
        lehr_problem *problem = lehr_tsp_matrix(matrix, CITIES, NULL);
        lehr_result *result = solve_with(problem, "seed=1 steps=5000 threads=1");
        assert_int_equal(result->feasible, best.forbidden == 0);
        assert_near(result->objective, (double)best.length, 1e-9 * (double)best.length);
        lehr_result_free(result);
        lehr_problem_free(problem);
    }
}

TEST(too_many_markers_are_refused) {
    double matrix[CITIES * CITIES];
    for (int k = 0; k < CITIES * CITIES; k++)
        matrix[k] = k % 3 ? 1 + k : 1e25 * k;
    lehr_error error;
    assert_null(lehr_tsp_matrix(matrix, CITIES, &error));
    assert_contains(error.message, "mark forbidden edges with infinity");
}

static void check_nan(lehr_problem *problem, const lehr_error *error) {
    assert_null(problem);
    assert_contains(error->message, "nan");
    assert_false(fetestexcept(FE_INVALID));
}

/* What sets this flag stops a program under -ffpe-trap=invalid. -finit-real=snan gives the second
 * kind of NaN, on which even a test for NaN sets it. */
TEST(a_nan_is_refused_without_an_invalid_operation) {
    const double kinds[] = {NAN, __builtin_nans("")};
    const int32_t first[] = {0, 0}, second[] = {1, 1};
    const double good[] = {0, 1, 1, 0};
    lehr_error error;
    for (int k = 0; k < 2; k++) {
        const double bad[] = {0, kinds[k], 1, 0};
        feclearexcept(FE_INVALID);
        check_nan(lehr_maxcut(2, 2, first, second, bad, &error), &error);
        check_nan(lehr_qubo(2, NULL, 2, first, second, bad, 0, &error), &error);
        check_nan(lehr_ising(2, bad, 2, first, second, good, 0, &error), &error);
        check_nan(lehr_qubo(2, NULL, 2, first, second, good, kinds[k], &error), &error);
        check_nan(lehr_tsp_matrix(bad, 2, &error), &error);
        check_nan(lehr_tsp_coordinates(bad, 2, 2, NULL, &error), &error);
        check_nan(lehr_qap(good, bad, 2, &error), &error);
        lehr_examples examples = {.rows = 2, .inputs = 2, .features = bad, .values = good};
        check_nan(lehr_network(&examples, NULL, &error), &error);
        examples = (lehr_examples){.rows = 2, .inputs = 2, .features = good, .values = bad};
        check_nan(lehr_network(&examples, NULL, &error), &error);
    }
    lehr_examples examples = {.rows = 2, .inputs = 2, .features = good, .values = good};
    lehr_problem *problem = lehr_network(&examples, NULL, &error); /* its default decay is NaN */
    assert_non_null(problem);
    assert_false(fetestexcept(FE_INVALID));
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(several_markers_give_the_true_optimum),
        cmocka_unit_test(too_many_markers_are_refused),
        cmocka_unit_test(a_nan_is_refused_without_an_invalid_operation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
