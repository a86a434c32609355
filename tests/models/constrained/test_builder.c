#include "models/constrained/problem.h"
#include "support/support.h"

#include <math.h>

static lehr_problem *finish(lehr_builder *builder) {
    lehr_error error;
    lehr_problem *problem = lehr_builder_finish(builder, false, &error);
    if (!problem)
        fail_msg("%s", error.message);
    return problem;
}

static lehr_builder *with_binaries(size_t count) {
    lehr_builder *builder = lehr_builder_new();
    lehr_builder_variables(builder, count, NULL, NULL, NULL, NULL);
    return builder;
}

/* Variables 0 and 1 are binary, and variable 2 is an integer from -2 to 2. */
enum { ROWS = 3, TERMS = 30, MOST_DEGREE = 4 };

typedef struct loose_term {
    int32_t row, factors[MOST_DEGREE];
    size_t degree;
    double coefficient;
} loose_term;

static loose_term random_term(lehr_random *random) {
    loose_term term = {.row = (int32_t)lehr_random_below(random, ROWS + 1) - 1};
    term.degree = lehr_random_below(random, MOST_DEGREE + 1);
    term.coefficient = (double)lehr_random_below(random, 5) - 2;
    for (size_t f = 0; f < term.degree; f++)
        term.factors[f] = (int32_t)lehr_random_below(random, 5) - 2;
    return term;
}

static double sum_as_given(const loose_term *terms, int32_t row, const double *x) {
    double sum = 0;
    for (const loose_term *term = terms; term < terms + TERMS; term++) {
        double value = term->row == row ? term->coefficient : 0;
        for (size_t f = 0; f < term->degree; f++)
            value *= term->factors[f] < 0 ? 1 - x[-1 - term->factors[f]] : x[term->factors[f]];
        sum += value;
    }
    return sum;
}

TEST(summing_like_terms_changes_no_value) {
    lehr_random random;
    lehr_random_seed(&random, 1, 0);
    for (int trial = 0; trial < 500; trial++) {
        lehr_builder *builder = with_binaries(2);
        lehr_builder_variables(builder, 1, &(double){-2}, &(double){2}, NULL, NULL);
        lehr_builder_rows(builder, ROWS, NULL, (double[ROWS]){0}, NULL);
        loose_term terms[TERMS];
        for (loose_term *term = terms; term < terms + TERMS; term++) {
            *term = random_term(&random);
            lehr_builder_terms(builder, 1, term->degree, &term->row, term->factors,
                               &term->coefficient);
        }
        lehr_problem *problem = finish(builder);
        for (int point = 0; point < 20; point++) {
            double x[] = {point & 1, point >> 1 & 1, (point >> 2) - 2}, violation = 0;
            for (int32_t row = 0; row < ROWS; row++)
                violation += fmax(sum_as_given(terms, row, x), 0);
            lehr_verdict verdict = lehr_constrained_judge((lehr_constrained *)problem, x);
            assert_near(verdict.objective, sum_as_given(terms, LEHR_OBJECTIVE, x), 0);
            assert_near(verdict.violation, violation, 0);
        }
        lehr_problem_free(problem);
    }
}

TEST(like_terms_become_one_and_zeros_none) {
    lehr_builder *builder = with_binaries(3);
    lehr_builder_terms(builder, 6, 2, NULL,
                       (int32_t[]){0, 2, 0, 1, 2, 0, 1, 0, 2, 2, 1, LEHR_NOT(1)},
                       (double[]){1, 2, -1, 3, 4, 5});
    lehr_constrained *problem = (lehr_constrained *)finish(builder);
    assert_int_equal(problem->first_entry[1], 2);
    assert_int_equal(problem->products, 1);
    assert_memory_equal(problem->term, ((int32_t[]){~0, 2}), 2 * sizeof(int32_t));
    assert_memory_equal(problem->coefficient, ((double[]){5, 4}), 2 * sizeof(double));
    assert_memory_equal(problem->factor, ((int32_t[]){0, 1}), 2 * sizeof(int32_t));
    lehr_problem_free(&problem->base);
}

TEST(a_clause_is_a_row_or_costs_its_weight) {
    lehr_builder *builder = with_binaries(2);
    lehr_builder_clause(builder, (int32_t[]){0, LEHR_NOT(1)}, 2, INFINITY);
    lehr_builder_clause(builder, (int32_t[]){LEHR_NOT(0), 1}, 2, 3);
    lehr_builder_clause(builder, NULL, 0, 10);
    lehr_problem *problem = finish(builder);
    for (int point = 0; point < 4; point++) {
        double objective;
        bool feasible;
        lehr_evaluate(problem, (double[]){point & 1, point >> 1}, 2, &objective, &feasible, NULL);
        assert_int_equal(objective, point == 1 ? 13 : 10);
        assert_int_equal(feasible, point != 2);
    }
    lehr_problem_free(problem);
}

TEST(violations_are_named_and_measured_past_the_tolerance) {
    lehr_builder *builder = lehr_builder_new();
    lehr_builder_variables(builder, 3, NULL, (double[]){9, 9, 9}, (bool[]){false, true, false},
                           (const char *[]){"a", "b", "c"});
    lehr_builder_rows(builder, 2, NULL, (double[]){1 - 0.9e-6, 1 - 1.1e-6},
                      (const char *[]){"near", "far"});
    lehr_builder_terms(builder, 2, 1, (int32_t[]){0, 1}, (int32_t[]){0, 0}, (double[]){1, 1});
    lehr_problem *problem = finish(builder);
    const char *const names[] = {"far", "b", "c"};
    double x[] = {1, 0.25, 11}, amounts[] = {1.1e-6, 0.25, 2}, amount;
    size_t position = 0;
    for (int i = 0; i < 3; i++) {
        assert_string_equal(lehr_constrained_next_violation(problem, x, 3, &position, &amount),
                            names[i]);
        assert_near(amount, amounts[i], 1e-12);
    }
    assert_null(lehr_constrained_next_violation(problem, x, 3, &position, &amount));
    lehr_problem_free(problem);
}

TEST(large_terms_that_cancel_hide_no_violation) {
    lehr_builder *builder = with_binaries(3);
    lehr_builder_rows(builder, 1, NULL, (double[]){0}, NULL);
    lehr_builder_terms(builder, 3, 1, (int32_t[3]){0}, (int32_t[]){0, 1, 2},
                       (double[]){1e15, 0.001, -1e15});
    lehr_problem *problem = finish(builder);
    assert_near(lehr_constrained_judge((lehr_constrained *)problem, (double[]){1, 1, 1}).violation,
                0.001, 0);
    lehr_problem_free(problem);
}

TEST(a_start_is_rounded_and_bounded_and_may_be_open) {
    lehr_constrained *problem = (lehr_constrained *)finish(with_binaries(3));
    double x[3];
    lehr_error error;
    assert_int_equal(lehr_constrained_take_start(problem, (double[]){0.9, NAN, -4}, 3, x, NULL), 0);
    assert_true(x[0] == 1 && isnan(x[1]) && x[2] == 0);
    lehr_constrained_take_start(problem, (double[]){0, INFINITY, 0}, 3, x, &error);
    assert_contains(error.message, "x1 is inf");
    lehr_constrained_take_start(problem, (double[]){0, 0}, 2, x, &error);
    assert_contains(error.message, "2 values, but the model has 3 variables");
    lehr_problem_free(&problem->base);
}

static void check_refusal(lehr_builder *builder, const char *part) {
    lehr_error error;
    assert_null(lehr_builder_finish(builder, false, &error));
    assert_contains(error.message, part);
}

static lehr_builder *with_term(int32_t row, int32_t variable, double coefficient) {
    lehr_builder *builder = with_binaries(1);
    lehr_builder_variables(builder, 1, NULL, &(double){5}, NULL, NULL);
    lehr_builder_terms(builder, 1, 1, &row, &variable, &coefficient);
    return builder;
}

TEST(faults_are_reported_at_the_finish) {
    check_refusal(NULL, "out of memory");
    check_refusal(lehr_builder_new(), "no variables");
    check_refusal(with_term(0, 0, 1), "row 0, but there are 0 rows");
    check_refusal(with_term(LEHR_OBJECTIVE, 2, 1), "variable 2");
    check_refusal(with_term(LEHR_OBJECTIVE, LEHR_NOT(1), 1), "negates x1");
    check_refusal(with_term(LEHR_OBJECTIVE, 0, NAN), "objective is not finite");

    lehr_builder *builder = with_term(LEHR_OBJECTIVE, 0, 1);
    lehr_builder_clause(builder, (int32_t[]){0, 1}, 2, INFINITY);
    check_refusal(builder, "a clause has variable 1");
    builder = with_binaries(1);
    lehr_builder_terms(builder, 1, 1, NULL, NULL, &(double){1});
    lehr_builder_variables(builder, 1, NULL, NULL, NULL, NULL);
    check_refusal(builder, "null pointer");
    builder = with_binaries(1);
    lehr_builder_variables(builder, 1, &(double){0.2}, &(double){0.8}, NULL, NULL);
    check_refusal(builder, "x1 can take no whole number from 0.2 to 0.8");
    builder = with_binaries(1);
    lehr_builder_rows(builder, 1, &(double){NAN}, NULL, NULL);
    check_refusal(builder, "r0 can take no value");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(summing_like_terms_changes_no_value),
        cmocka_unit_test(like_terms_become_one_and_zeros_none),
        cmocka_unit_test(a_clause_is_a_row_or_costs_its_weight),
        cmocka_unit_test(violations_are_named_and_measured_past_the_tolerance),
        cmocka_unit_test(large_terms_that_cancel_hide_no_violation),
        cmocka_unit_test(a_start_is_rounded_and_bounded_and_may_be_open),
        cmocka_unit_test(faults_are_reported_at_the_finish),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
