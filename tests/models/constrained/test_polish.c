#include "models/constrained/builder.h"
#include "models/constrained/polish.h"
#include "models/constrained/small_models.h"
#include "support/support.h"

#include <math.h>
#include <string.h>

static const int LOWERED = 0, RAISED = 1;

static lehr_polish_end polish(const lehr_constrained *problem, double effort, const int *alarm,
                              double *x) {
    assert_true(lehr_polisher_bytes(problem) > 0);
    lehr_polisher *polisher = lehr_polisher_new(problem, problem->base.maximize ? -1 : 1);
    assert_non_null(polisher);
    double work;
    lehr_polish_end end = lehr_polish(polisher, 1, effort, (lehr_halt){alarm, &LOWERED}, x, &work);
    lehr_polisher_free(polisher);
    return end;
}

enum { ROWS = 4, LINES = 2 * (ROWS + 2) };

/* An optimum in the plane is where two of the lines a x + b y = c meet, if there is any. */
static double best_vertex(const lehr_constrained *problem, double lines[LINES][3]) {
    double best = INFINITY;
    for (int i = 0; i < LINES; i++) {
        for (int j = 0; j < i; j++) {
            const double *p = lines[i], *q = lines[j];
            double determinant = p[0] * q[1] - p[1] * q[0];
            double x[] = {(p[2] * q[1] - p[1] * q[2]) / determinant,
                          (p[0] * q[2] - p[2] * q[0]) / determinant};
            if (determinant != 0 && !lehr_constrained_judge(problem, x).violated)
                best = fmin(best, lehr_constrained_judge(problem, x).objective);
        }
    }
    return best;
}

static double draw(lehr_random *random, int low, int high) {
    return low + (int)lehr_random_below(random, (uint32_t)(high - low + 1));
}

TEST(programs_in_the_plane_end_at_their_best_vertex) {
    int feasible = 0;
    for (uint64_t seed = 0; seed < 2000; seed++) {
        lehr_random random;
        lehr_random_seed(&random, seed, 0);
        const int32_t both[] = {0, 1};
        double lines[LINES][3] = {{1, 0, -5}, {1, 0, 5}, {0, 1, -5}, {0, 1, 5}};
        lehr_builder *builder = lehr_builder_new();
        lehr_builder_variables(builder, 2, (double[]){-5, -5}, (double[]){5, 5}, (bool[2]){0},
                               NULL);
        lehr_builder_terms(builder, 2, 1, NULL, both,
                           (double[]){draw(&random, 1, 9), draw(&random, -9, 9)});
        for (int32_t row = 0; row < ROWS; row++) {
            double *lower = lines[4 + 2 * row], *upper = lines[5 + 2 * row];
            for (int i = 0; i < 3; i++)
                lower[i] = upper[i] = draw(&random, -4, 4) - (i == 2 ? 4 : 0);
            upper[2] += 4 * draw(&random, 0, 5);
            lehr_builder_rows(builder, 1, &lower[2], &upper[2], NULL);
            lehr_builder_terms(builder, 2, 1, (int32_t[]){row, row}, both, lower);
        }
        lehr_constrained *problem = lehr_builder_assemble(builder, false, NULL);
        double x[] = {draw(&random, -5, 5), 0.5}, best = best_vertex(problem, lines);
        assert_int_equal(polish(problem, 1e6, &LOWERED, x),
                         isfinite(best) ? LEHR_POLISH_FOUND : LEHR_POLISH_FAILED);
        if (isfinite(best))
            assert_near(lehr_constrained_judge(problem, x).objective, best, 1e-7);
        feasible += isfinite(best) != 0;
        lehr_problem_free(&problem->base);
    }
    assert_in_range(feasible, 200, 1800);
}

TEST(a_feasible_state_of_a_mixed_model_stays_feasible_and_gets_no_worse) {
    int improved = 0;
    for (uint64_t seed = 0; seed < 2000; seed++) {
        lehr_constrained *problem = small_model(seed, true);
        double x[SMALL_VARIABLES];
        first_point(problem, x);
        bool more = lehr_polisher_bytes(problem) > 0;
        while (more && lehr_constrained_judge(problem, x).violated)
            more = next_point(problem, x);
        if (more) {
            double before = lehr_constrained_judge(problem, x).objective;
            assert_int_equal(polish(problem, 1e6, &LOWERED, x), LEHR_POLISH_FOUND);
            lehr_verdict after = lehr_constrained_judge(problem, x);
            double gain = (problem->base.maximize ? 1 : -1) * (after.objective - before);
            assert_true(after.violated == 0 && gain > -1e-7);
            improved += gain > 0.1;
        }
        lehr_problem_free(&problem->base);
    }
    assert_true(improved > 100);
}

/* The first depot is dearer to open, but only with its flows moved does the second one pay. */
TEST(switches_are_exchanged_with_their_flows) {
    const char *text = "min 10 a + 4 b + x + 2 y + u + 1.5 v\nst\nx + y = 2.5\nu + v = 3\n"
                       "x + u - 9 a <= 0\ny + v - 9 b <= 0\nbin a b\nend";
    lehr_problem *problem = lehr_constrained_read(scratch_file("a.lp", text), NULL, NULL);
    const double start[] = {1, 0, 0, 0, 0, 0}, best[] = {0, 1, 0, 2.5, 0, 3};
    double x[6];
    memcpy(x, start, sizeof x);
    assert_int_equal(polish(lehr_as_constrained(problem), 1e6, &RAISED, x), LEHR_POLISH_HALTED);
    assert_int_equal(polish(lehr_as_constrained(problem), 1, &LOWERED, x), LEHR_POLISH_FAILED);
    assert_memory_equal(x, start, sizeof x);
    assert_int_equal(polish(lehr_as_constrained(problem), 1e6, &LOWERED, x), LEHR_POLISH_FOUND);
    for (int v = 0; v < 6; v++)
        assert_near(x[v], best[v], 1e-12);
    lehr_problem_free(problem);
}

TEST(a_run_with_reals_keeps_the_promises_and_its_old_checkpoint_opens) {
    lehr_problem *problem = lehr_constrained_read(LEHR_TESTS "/solid/depots.lp", NULL, NULL);
    check_promises(problem, 2e5, "");
    check_stored_checkpoint(problem, "constrained", 2e5);
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(programs_in_the_plane_end_at_their_best_vertex),
        cmocka_unit_test(a_feasible_state_of_a_mixed_model_stays_feasible_and_gets_no_worse),
        cmocka_unit_test(switches_are_exchanged_with_their_flows),
        cmocka_unit_test(a_run_with_reals_keeps_the_promises_and_its_old_checkpoint_opens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
