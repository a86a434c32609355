/* Constraints, against known solutions, and the polish's quadratic programs against their
 * optimality conditions. */
#include "landscape.h"
#include "models/function/algebra.h"
#include "models/function/qp.h"

#include <math.h>
#include <stdlib.h>

/* Problem 71 of Hock and Schittkowski (1981). */
static const double LEAST_71 = 17.0140172891563;

static double value_71(const double *x, size_t n, void *user) {
    (void)n, (void)user;
    return x[0] * x[3] * (x[0] + x[1] + x[2]) + x[2];
}

static void constraints_71(const double *x, size_t n, double *values, size_t m, void *user) {
    (void)m, (void)user;
    values[0] = x[0] * x[1] * x[2] * x[3];
    values[1] = lehr_dot(x, x, n);
}

static double both_71(const double *x, size_t n, double *values, size_t m, void *user) {
    constraints_71(x, n, values, m, user);
    return value_71(x, n, user);
}

static void batch_71(const double *points, size_t count, size_t n, double *rows, void *user) {
    for (size_t p = 0; p < count; p++)
        rows[3 * p] = both_71(points + p * n, n, rows + 3 * p + 1, 2, user);
}

static void values_71(const double *points, size_t count, size_t n, double *values, void *user) {
    for (size_t p = 0; p < count; p++)
        values[p] = value_71(points + p * n, n, user);
}

static double gradient_71(const double *x, size_t n, double *slopes, void *user) {
    slopes[0] = x[3] * (2 * x[0] + x[1] + x[2]);
    slopes[1] = x[0] * x[3];
    slopes[2] = x[0] * x[3] + 1;
    slopes[3] = x[0] * (x[0] + x[1] + x[2]);
    return value_71(x, n, user);
}

static void jacobian_71(const double *x, size_t n, double *values, double *jacobian, size_t m,
                        void *user) {
    constraints_71(x, n, values, m, user);
    for (size_t j = 0; j < n; j++) {
        jacobian[j * m] = values[0] / x[j];
        jacobian[j * m + 1] = 2 * x[j];
    }
}

TEST(every_way_to_give_them_finds_the_minimum) {
    lehr_function_spec specs[] = {{.constrained = both_71},
                                  {.value = value_71, .constraints = constraints_71},
                                  {.batch = batch_71},
                                  {.batch = values_71, .constraints = constraints_71},
                                  {.gradient = gradient_71, .constraints = constraints_71},
                                  {.gradient = gradient_71,
                                   .constraints = constraints_71,
                                   .constraint_jacobian = jacobian_71}};
    for (size_t i = 0; i < sizeof specs / sizeof *specs; i++) {
        specs[i].constraint_count = 2;
        specs[i].constraint_lower = (double[]){25, 40};
        specs[i].constraint_upper = (double[]){INFINITY, 40};
        lehr_problem *problem = box_problem(specs[i], 4, 1, 5);
        lehr_result *result = solve_with(problem, "seed=1 steps=2000");
        double values[2];
        assert_true(result->feasible);
        assert_near(both_71(result->solution, 4, values, 2, NULL), LEAST_71, 1e-6);
        assert_memory_equal(field_of(result, "constraints")->numbers, values, sizeof values);
        assert_int_equal(field_of(result, "violated")->count, 0);
        assert_near(field_of(result, "at_bound")->numbers[0], -1, 0);
        assert_int_equal(field_of(result, "calls.gradient")->integer > 0,
                         specs[i].constraint_jacobian != NULL);
        lehr_result_free(result);
        lehr_problem_free(problem);
    }
}

/* The product of n numbers on the unit sphere, scaled so that its maximum is 1. */
static double product_on_sphere(const double *x, size_t n, double *values, size_t m, void *user) {
    (void)m, (void)user;
    double product = 1;
    for (size_t i = 0; i < n; i++)
        product *= sqrt((double)n) * x[i];
    values[0] = lehr_dot(x, x, n) - 1;
    return product;
}

static double printed(double value) {
    char text[32];
    snprintf(text, sizeof text, "%g", value);
    return strtod(text, NULL);
}

static double printed_71(const double *x, size_t n, double *values, size_t m, void *user) {
    double value = both_71(x, n, values, m, user);
    for (size_t i = 0; i < m; i++)
        values[i] = printed(values[i]);
    return printed(value);
}

TEST(six_digits_cost_few_more_evaluations) {
    lehr_function_spec spec = {.constrained = printed_71,
                               .constraint_count = 2,
                               .constraint_lower = (double[]){25, 40},
                               .constraint_upper = (double[]){INFINITY, 40}};
    lehr_problem *rounded = box_problem(spec, 4, 1, 5);
    spec.constrained = both_71;
    lehr_problem *exact = box_problem(spec, 4, 1, 5);
    int alike = 0;
    for (int seed = 1; seed <= 10; seed++) {
        lehr_result *expected = solve_with(exact, "seed=%d steps=100", seed);
        lehr_result *result = solve_with(rounded, "seed=%d steps=200", seed);
        alike += result->feasible && result->objective < expected->objective + 1e-3;
        lehr_result_free(expected);
        lehr_result_free(result);
    }
    assert_in_range(alike, 9, 10);
    lehr_problem_free(rounded);
    lehr_problem_free(exact);
}

TEST(the_polish_follows_a_curved_equality) {
    lehr_function_spec spec = {.constrained = product_on_sphere,
                               .constraint_count = 1,
                               .constraint_lower = &(double){0},
                               .constraint_upper = &(double){0},
                               .maximize = true};
    lehr_problem *problem = box_problem(spec, 10, 0, 1);
    for (int seed = 1; seed <= 5; seed++) {
        lehr_result *result = solve_with(problem, "seed=%d steps=3000", seed);
        assert_true(result->feasible);
        assert_near(result->objective, 1, 1e-6);
        lehr_result_free(result);
    }
    lehr_problem_free(problem);
}

static double sum_in_disc(const double *x, size_t n, double *values, size_t m, void *user) {
    (void)m;
    double unit = *(double *)user;
    values[0] = lehr_dot(x, x, n) - unit * unit;
    values[1] = x[0] - unit;
    return x[0] + x[1];
}

/* In small units the whole box is within the stated tolerance. */
TEST(the_answer_does_not_lean_on_the_tolerance) {
    static const double units[] = {1e-9, 1, 1e4};
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        double unit = units[i];
        lehr_function_spec spec = {
            .constrained = sum_in_disc, .constraint_count = 2, .user = &unit};
        lehr_problem *problem = box_problem(spec, 2, -2 * unit, 2 * unit);
        lehr_result *result = solve_with(problem, "seed=1 steps=1000");
        assert_true(result->feasible);
        assert_near(result->objective / unit, -M_SQRT2, 2e-8);
        lehr_result_free(result);
        lehr_problem_free(problem);
    }
}

TEST(a_stated_tolerance_is_the_one_that_counts) {
    lehr_function_spec spec = {.constrained = sum_in_disc,
                               .constraint_count = 2,
                               .constraint_tolerance = 0.1,
                               .user = &(double){1}};
    lehr_problem *problem = box_problem(spec, 2, -2, 2);
    double objective;
    bool feasible;
    assert_int_equal(lehr_evaluate(problem, (double[]){0, 1.04}, 2, &objective, &feasible, NULL),
                     LEHR_OK);
    assert_true(feasible);
    assert_int_equal(lehr_evaluate(problem, (double[]){0, 1.06}, 2, &objective, &feasible, NULL),
                     LEHR_OK);
    assert_false(feasible);
    lehr_problem_free(problem);
}

TEST(an_impossible_constraint_is_named_and_broken_least) {
    lehr_function_spec spec = {.constrained = sum_in_disc,
                               .constraint_count = 2,
                               .constraint_upper = (double[]){-2, 0},
                               .user = &(double){1}};
    lehr_problem *problem = box_problem(spec, 2, -2, 2);
    lehr_result *result = solve_with(problem, "seed=1 steps=3000 target=100");
    assert_false(result->feasible);
    assert_int_equal(result->stop, LEHR_STOP_STEPS);
    assert_near(field_of(result, "constraints")->numbers[0], -1, 1e-6);
    assert_int_equal(field_of(result, "violated")->count, 1);
    assert_near(field_of(result, "violated")->numbers[0], 0, 0);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

enum { ITEMS = 6, COPIES = 6 };

static double packing(const double *x, size_t n, double *values, size_t m, void *user) {
    (void)m, (void)user;
    static const double weights[ITEMS] = {7, 11, 13, 17, 19, 23}, costs[ITEMS] = {3, 4, 6, 7, 9, 8};
    double cost = 0;
    for (size_t i = 0; i < n; i++)
        cost += costs[i] * x[i] * (1 + 0.3 * x[i]);
    values[0] = lehr_dot(weights, x, n) - 200;
    return cost;
}

TEST(whole_numbers_under_an_equality_match_brute_force) {
    double least = INFINITY;
    for (int code = 0; code < (int)pow(COPIES, ITEMS); code++) {
        double x[ITEMS], excess;
        for (int i = 0, rest = code; i < ITEMS; i++, rest /= COPIES)
            x[i] = rest % COPIES;
        double cost = packing(x, ITEMS, &excess, 1, NULL);
        least = excess == 0 ? fmin(least, cost) : least;
    }
    int kinds[ITEMS];
    for (size_t i = 0; i < ITEMS; i++)
        kinds[i] = LEHR_VARIABLE_INTEGER;
    lehr_function_spec spec = {.kinds = kinds,
                               .constrained = packing,
                               .constraint_count = 1,
                               .constraint_lower = &(double){0},
                               .constraint_upper = &(double){0}};
    lehr_problem *problem = box_problem(spec, ITEMS, 0, COPIES - 1);
    for (int seed = 1; seed <= 5; seed++) {
        lehr_result *result = solve_with(problem, "seed=%d steps=20000", seed);
        assert_true(result->feasible);
        assert_near(result->objective, least, 1e-12);
        lehr_result_free(result);
    }
    lehr_problem_free(problem);
}

TEST(refuses_an_incomplete_description) {
    static const double zero = 0;
    const struct {
        lehr_function_spec spec;
        const char *part;
    } cases[] = {
        {{.constrained = both_71}, "their count"},
        {{.value = value_71, .constraint_count = 1}, "a callback for them"},
        {{.constrained = both_71,
          .constraint_count = 1,
          .constraint_lower = &(double){1},
          .constraint_upper = &(double){0}},
         "1:0 of constraint 0"},
        {{.constrained = both_71, .constraint_count = 1, .constraint_tolerance = -1}, "tolerance"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        lehr_function_spec spec = cases[i].spec;
        spec.n = 1;
        spec.lower = spec.upper = &zero;
        lehr_error error;
        assert_null(lehr_function(&spec, &error));
        assert_contains(error.message, cases[i].part);
    }
}

/* ---- Quadratic programs. ---- */

enum { MOST_N = 7, MOST_M = 12 };

static double product_with(const lehr_qp *qp, size_t limit, const double *x) {
    return limit < qp->n ? x[limit] : lehr_dot(qp->rows + (limit - qp->n) * qp->n, x, qp->n);
}

/* The limits all hold at one random point, some of them as equalities, and some rows repeat. */
static void draw_program(lehr_qp *qp, lehr_random *random) {
    size_t n = qp->n = 1 + lehr_random_below(random, MOST_N);
    qp->m = lehr_random_below(random, MOST_M + 1);
    double inside[MOST_N];
    for (size_t i = 0; i < n; i++) {
        inside[i] = lehr_random_normal(random);
        qp->linear[i] = 10 * lehr_random_normal(random);
        for (size_t j = 0; j < n; j++)
            qp->factor[i * n + j] = j < i ? 0.5 * lehr_random_normal(random) : j == i;
    }
    for (size_t i = 0; i < qp->m * n; i++)
        qp->rows[i] = i >= 4 * n && i < 5 * n ? -qp->rows[i - n] : lehr_random_normal(random);
    for (size_t limit = 0; limit < n + qp->m; limit++) {
        static const double rooms[] = {0, 0.3, 0.3, 2, INFINITY};
        double value = product_with(qp, limit, inside);
        qp->lower[limit] = value - rooms[lehr_random_below(random, 5)];
        qp->upper[limit] = value + rooms[1 + lehr_random_below(random, 4)];
        if (limit == n && lehr_random_below(random, 2))
            qp->lower[limit] = qp->upper[limit] = value;
    }
}

static void check_optimal(const lehr_qp *qp) {
    size_t n = qp->n;
    double slopes[MOST_N], image[MOST_N] = {0};
    for (size_t i = 0; i < n; i++)
        lehr_add_scaled(image, qp->x[i], qp->factor + i * n, n);
    for (size_t i = 0; i < n; i++)
        slopes[i] = qp->linear[i] + lehr_dot(qp->factor + i * n, image, n) - qp->multipliers[i];
    for (size_t limit = 0; limit < n + qp->m; limit++) {
        double value = product_with(qp, limit, qp->x), multiplier = qp->multipliers[limit];
        assert_true(value >= qp->lower[limit] - 1e-9 && value <= qp->upper[limit] + 1e-9);
        if (fabs(multiplier) > 1e-9)
            assert_near(value, multiplier > 0 ? qp->lower[limit] : qp->upper[limit], 1e-9);
        if (limit >= n)
            lehr_add_scaled(slopes, -multiplier, qp->rows + (limit - n) * n, n);
    }
    assert_near(lehr_dot(slopes, slopes, n), 0, 1e-14);
}

TEST(random_programs_meet_the_optimality_conditions) {
    lehr_qp qp;
    lehr_arena arena = {0};
    lehr_qp_lay_out(&qp, MOST_N, MOST_M, &arena);
    arena = (lehr_arena){.block = malloc(arena.size)};
    assert_non_null(arena.block);
    lehr_qp_lay_out(&qp, MOST_N, MOST_M, &arena);
    lehr_random random;
    lehr_random_seed(&random, 1, 0);
    for (int trial = 0; trial < 3000; trial++) {
        draw_program(&qp, &random);
        assert_true(lehr_qp_solve(&qp));
        check_optimal(&qp);
        if (qp.m <= 4)
            continue;
        /* Row 4 is the negative of row 3. */
        qp.lower[qp.n + 3] = qp.lower[qp.n + 4] = 1;
        qp.upper[qp.n + 3] = qp.upper[qp.n + 4] = INFINITY;
        assert_false(lehr_qp_solve(&qp));
    }
    free(arena.block);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_to_give_them_finds_the_minimum),
        cmocka_unit_test(six_digits_cost_few_more_evaluations),
        cmocka_unit_test(the_polish_follows_a_curved_equality),
        cmocka_unit_test(the_answer_does_not_lean_on_the_tolerance),
        cmocka_unit_test(a_stated_tolerance_is_the_one_that_counts),
        cmocka_unit_test(an_impossible_constraint_is_named_and_broken_least),
        cmocka_unit_test(whole_numbers_under_an_equality_match_brute_force),
        cmocka_unit_test(refuses_an_incomplete_description),
        cmocka_unit_test(random_programs_meet_the_optimality_conditions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
