#include "models/constrained/builder.h"
#include "models/constrained/presolve.h"
#include "models/constrained/small_models.h"
#include "support/support.h"

#include <math.h>
#include <stdlib.h>

enum { MODELS = 3000 };

static const int LOWERED = 0, RAISED = 1;

static lehr_presolved *presolve(const lehr_constrained *problem, bool keep_all) {
    lehr_presolved *presolved = lehr_presolve(problem, keep_all, (lehr_halt){&LOWERED, &LOWERED});
    assert_non_null(presolved);
    return presolved;
}

static void check_expansions(const lehr_constrained *problem, const lehr_presolved *presolved) {
    double small[SMALL_VARIABLES], full[SMALL_VARIABLES];
    first_point(presolved->problem, small);
    do {
        lehr_verdict verdict = lehr_constrained_judge(presolved->problem, small);
        lehr_postsolve(presolved, small, full);
        for (int32_t v = 0; v < problem->variables; v++)
            assert_true(!problem->integer[v] ||
                        (full[v] == round(full[v]) && full[v] >= problem->lower[v] &&
                         full[v] <= problem->upper[v]));
        if (verdict.violated)
            continue;
        lehr_verdict expanded = lehr_constrained_judge(problem, full);
        assert_int_equal(expanded.violated, 0);
        assert_near(expanded.objective, verdict.objective, 1e-9);
    } while (next_point(presolved->problem, small));
}

static void check_restrictions(const lehr_constrained *problem, const lehr_presolved *presolved) {
    double x[SMALL_VARIABLES], small[SMALL_VARIABLES], full[SMALL_VARIABLES];
    first_point(problem, x);
    do {
        if (lehr_constrained_judge(problem, x).violated)
            continue;
        for (int32_t v = 0; v < presolved->problem->variables; v++)
            small[v] = x[presolved->original[v]];
        assert_int_equal(lehr_constrained_judge(presolved->problem, small).violated, 0);
        lehr_postsolve(presolved, small, full);
        for (int32_t v = 0; v < problem->variables; v++)
            assert_near(full[v], x[v], 1e-9);
    } while (next_point(problem, x));
}

TEST(keeping_all_maps_the_feasible_solutions_one_to_one) {
    int defined = 0;
    for (uint64_t seed = 0; seed < MODELS; seed++) {
        lehr_constrained *problem = small_model(seed, seed % 2);
        lehr_presolved *presolved = presolve(problem, true);
        check_expansions(problem, presolved);
        check_restrictions(problem, presolved);
        defined += presolved->defined;
        lehr_presolved_free(presolved);
        lehr_problem_free(&problem->base);
    }
    assert_true(defined > MODELS / 10);
}

static bool has_reals(const lehr_constrained *problem) {
    for (int32_t v = 0; v < problem->variables; v++)
        if (!problem->integer[v])
            return true;
    return false;
}

TEST(an_optimum_always_remains) {
    for (uint64_t seed = 0; seed < MODELS; seed++) {
        lehr_constrained *problem = small_model(seed, seed % 2);
        lehr_presolved *presolved = presolve(problem, false);
        check_expansions(problem, presolved);
        /* A real variable that is gone may take values that no trial of the original has. */
        double best = best_by_trial(problem), reduced = best_by_trial(presolved->problem);
        if (!isnan(best) && !has_reals(presolved->problem))
            assert_true(problem->base.maximize ? reduced >= best - 1e-9 : reduced <= best + 1e-9);
        lehr_presolved_free(presolved);
        lehr_problem_free(&problem->base);
    }
}

static lehr_constrained *model_of(const char *name, const char *text) {
    lehr_error error;
    lehr_problem *problem = lehr_constrained_read(scratch_file(name, text), NULL, &error);
    if (!problem)
        fail_msg("%s", error.message);
    return (lehr_constrained *)problem;
}

TEST(each_reduction_takes_what_it_should) {
    static const struct {
        const char *name, *text;
        int variables, rows;
    } cases[] = {
        {"slack.lp", "max 3a+2b+2c\nst 2a+3b+4c+s=6\nbin a b c\nend", 3, 1},
        {"objective.lp", "min z\nst z-[a*b]+[2b*c]=1\nbounds z free\nbin a b c\nend", 3, 0},
        {"epigraph.lp", "min z\nst z-3a+2b-c>=0\na+b+c=1\nbounds z free\nbin a b c\nend", 3, 1},
        {"literals.opb", "min: +1 a b +2 b c -1 c d;\n+1 a +1 c = 1;\n+1 b -1 d = 0;", 2, 0},
        {"twins.opb", "min: +1 a b +1 b c;\n+1 a +1 b +1 c >= 2;\n-1 c -1 a -1 b >= -2;", 3, 1},
        {"one-hot.wcnf", "h 1 2 3 0\nh -1 -2 0\nh -1 -3 0\nh -3 -2 0\n1 1 0\n2 2 0\n", 3, 1},
        {"and.lp", "min y-a-b\nst y-a-b>=-1\ny-a<=0\ny-b<=0\na+b+c+d=2\nbin a b c d\nend", 4, 1},
        {"or.lp", "max y\nst y-a<=0\ny-b<=0\na+b+c+d=2\nbin a b c d y\nend", 4, 1},
        {"excused.lp", "min y\nst y+a-b+c>=0\na+b+c+d=2\nbin a b c d y\nend", 4, 1},
        {"forcing.lp", "max a+b+x\nst a+b+x<=0\nbin a b\nend", 1, 0},
        {"unblocked.lp", "min a+b-c\nst a+b+c>=1\nbin a b c\nend", 1, 0},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        lehr_constrained *problem = model_of(cases[i].name, cases[i].text);
        lehr_presolved *presolved = presolve(problem, false);
        const lehr_constrained *small = presolved->problem;
        if (small->variables != cases[i].variables || small->rows != cases[i].rows)
            fail_msg("%s has %d variables and %d rows", cases[i].name, small->variables,
                     small->rows);
        check_expansions(problem, presolved);
        lehr_presolved_free(presolved);
        lehr_problem_free(&problem->base);
    }
}

static void forbid_both(lehr_builder *builder, int32_t a, int32_t b, double sign) {
    int32_t row =
        lehr_builder_row(builder, "", 0, sign < 0 ? -1 : -INFINITY, sign < 0 ? INFINITY : 1);
    lehr_builder_term(builder, row, sign, &a, 1);
    lehr_builder_term(builder, row, sign, &b, 1);
}

/* Two cliques, whose variables alternate, and random pairs between them. */
TEST(pairs_become_cliques_and_no_solution_changes) {
    enum { VERTICES = 10, SOLUTIONS = 1 << VERTICES };
    for (uint64_t seed = 0; seed < 50; seed++) {
        lehr_random random;
        lehr_random_seed(&random, seed, 0);
        lehr_builder *builder = lehr_builder_new();
        lehr_builder_variables(builder, VERTICES, NULL, NULL, NULL, NULL);
        for (int32_t a = 0; a < VERTICES; a++)
            for (int32_t b = 0; b < a; b++)
                if (a % 2 == b % 2 || lehr_random_below(&random, 5) == 0)
                    forbid_both(builder, a, b, lehr_random_below(&random, 2) ? 1 : -1);
        lehr_constrained *problem = (lehr_constrained *)lehr_builder_finish(builder, true, NULL);
        lehr_presolved *presolved = presolve(problem, true);
        assert_in_range(presolved->cliques, 1, 2);
        assert_true(presolved->problem->rows < problem->rows - VERTICES + 2);
        for (int bits = 0; bits < SOLUTIONS; bits++) {
            double x[VERTICES];
            for (int v = 0; v < VERTICES; v++)
                x[v] = bits >> v & 1;
            assert_int_equal(lehr_constrained_judge(presolved->problem, x).violated > 0,
                             lehr_constrained_judge(problem, x).violated > 0);
        }
        lehr_presolved_free(presolved);
        lehr_problem_free(&problem->base);
    }
}

TEST(unbounded_integers_in_a_one_hot_row_become_binary) {
    lehr_constrained *problem = model_of("a.lp", "min a+2b+3c\nst a+b+c=1\ngen a b c\nend");
    lehr_presolved *presolved = presolve(problem, false);
    assert_int_equal(presolved->problem->variables, 3);
    for (int32_t v = 0; v < 3; v++)
        assert_true(lehr_is_binary(presolved->problem, v));
    lehr_presolved_free(presolved);
    lehr_problem_free(&problem->base);
}

TEST(a_large_coefficient_is_cut_to_what_its_row_needs) {
    lehr_constrained *problem =
        model_of("a.lp", "max 2x+3z-7y\nst x+z-1000y<=0\nx+1.5z<=45\n2.5x+z<=50\nbin y\nend");
    lehr_presolved *presolved = presolve(problem, false);
    assert_near(presolved->problem->coefficient[2], -(20 + 30), 1e-9);
    lehr_presolved_free(presolved);
    lehr_problem_free(&problem->base);
}

TEST(an_infeasible_model_or_a_halt_leaves_the_original) {
    lehr_constrained *problem = model_of("a.lp", "min a\nst a=1\na+b>=2\nb+c<=0\nbin a b c\nend");
    lehr_presolved *presolved = presolve(problem, false);
    assert_ptr_equal(presolved->problem, problem);
    lehr_presolved_free(presolved);
    lehr_problem_free(&problem->base);

    problem = model_of("a.lp", "min a+b\nst a=1\nbin a b\nend");
    presolved = lehr_presolve(problem, false, (lehr_halt){&RAISED, &LOWERED});
    assert_ptr_equal(presolved->problem, problem);
    lehr_presolved_free(presolved);
    lehr_problem_free(&problem->base);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeping_all_maps_the_feasible_solutions_one_to_one),
        cmocka_unit_test(an_optimum_always_remains),
        cmocka_unit_test(each_reduction_takes_what_it_should),
        cmocka_unit_test(pairs_become_cliques_and_no_solution_changes),
        cmocka_unit_test(unbounded_integers_in_a_one_hot_row_become_binary),
        cmocka_unit_test(a_large_coefficient_is_cut_to_what_its_row_needs),
        cmocka_unit_test(an_infeasible_model_or_a_halt_leaves_the_original),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
