/* A fit's values, errors and bounds do not depend on units, on the origin, or on loose bounds. */
#include "landscape.h"

#include <math.h>

enum { ROWS = 40, MOST = 4 };

typedef struct data {
    double t[ROWS], y[ROWS];
} data;

typedef struct fitted {
    double solution[MOST], errors[MOST], sides[MOST], squares;
} fitted;

static fitted fit(lehr_residuals_fn *residuals, data *rows, size_t n, const double *lower,
                  const double *upper, int seed) {
    lehr_function_spec spec = {.n = n,
                               .lower = lower,
                               .upper = upper,
                               .residuals = residuals,
                               .residual_count = ROWS,
                               .user = rows};
    lehr_problem *problem = lehr_function(&spec, NULL);
    lehr_result *result = solve_with(problem, "seed=%d", seed);
    fitted answer = {.squares = result->objective};
    for (size_t i = 0; i < n; i++) {
        answer.solution[i] = result->solution[i];
        answer.sides[i] = field_of(result, "at_bound")->numbers[i];
    }
    assert_int_equal(lehr_standard_errors(problem, answer.solution, answer.errors, NULL, NULL),
                     LEHR_OK);
    lehr_result_free(result);
    lehr_problem_free(problem);
    return answer;
}

/* Parameter i of `other` must be `scale` times that of `plain`, plus `origin`. */
static void check_parameter(const fitted *plain, const fitted *other, size_t i, double scale,
                            double origin) {
    assert_near(other->sides[i], plain->sides[i], 0);
    assert_int_equal(isnan(other->errors[i]), plain->sides[i] != 0);
    if (plain->sides[i] != 0)
        return;
    assert_near((other->solution[i] - origin) / scale, plain->solution[i], 0.05 * plain->errors[i]);
    assert_near(other->errors[i] / scale, plain->errors[i], 0.01 * plain->errors[i]);
}

static double noise(size_t row) {
    lehr_random random;
    lehr_random_seed(&random, 7, row);
    return lehr_random_normal(&random);
}

/* The height, centre and width of a pulse, and its baseline. */
static void pulse(const double *b, size_t n, double *residuals, size_t m, void *user) {
    (void)n;
    const data *rows = user;
    for (size_t i = 0; i < m; i++) {
        double z = (rows->t[i] - b[1]) / b[2];
        residuals[i] = rows->y[i] - b[0] * exp(-0.5 * z * z) - b[3];
    }
}

/* The true baseline is below its lower bound. */
static fitted fit_pulse(double height, double second, double origin, double earliest, int seed) {
    data rows;
    for (size_t i = 0; i < ROWS; i++) {
        double t = 300.0 * (double)i, z = (t - 5400) / 700;
        rows.t[i] = origin + second * t;
        rows.y[i] = height * (5 * exp(-0.5 * z * z) - 0.2 + 0.1 * noise(i));
    }
    double lower[] = {0, earliest, 60 * second, 0};
    double upper[] = {10 * height, origin + 12000 * second, 3000 * second, height};
    return fit(pulse, &rows, 4, lower, upper, seed);
}

TEST(a_pulse_in_any_units_and_in_unix_time) {
    static const double cases[][3] = {
        {1e-18, 1, 0},    {1e18, 1, 0},  {1, 1e-18, 0},    {1, 1e18, 0},
        {1e18, 1e-18, 0}, {1, 1, 1.7e9}, {1, 1e-3, 1.7e9}, {1, 1.0 / 86400, 2460000}};
    fitted plain = fit_pulse(1, 1, 0, 0, 1);
    assert_near(plain.sides[3], -1, 0);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        double height = cases[i][0], second = cases[i][1], origin = cases[i][2];
        fitted other = fit_pulse(height, second, origin, origin, (int)i);
        check_parameter(&plain, &other, 0, height, 0);
        check_parameter(&plain, &other, 1, second, origin);
        check_parameter(&plain, &other, 2, second, 0);
        check_parameter(&plain, &other, 3, height, 0);
    }
}

TEST(a_bound_is_reached_down_many_decades) {
    for (int seed = 1; seed <= 12; seed++)
        assert_near(fit_pulse(1e18, 1, 0, 0, seed).sides[3], -1, 0);
}

static void decay(const double *b, size_t n, double *residuals, size_t m, void *user) {
    (void)n;
    const data *rows = user;
    for (size_t i = 0; i < m; i++)
        residuals[i] = rows->y[i] - (b[0] * exp(-b[1] * rows->t[i]) + b[2]);
}

static fitted fit_decay(double height, double rate, double lowest, double highest) {
    data rows;
    for (size_t i = 0; i < ROWS; i++) {
        rows.t[i] = 0.2 * (double)i / rate;
        rows.y[i] = height * (3 * exp(-0.14 * (double)i) + 1 + 0.02 * noise(i));
    }
    return fit(decay, &rows, 3, (double[]){lowest, lowest, lowest},
               (double[]){highest, highest, highest}, 1);
}

TEST(a_decay_far_inside_bounds_that_stay_as_they_are) {
    static const double cases[][4] = {{1e-15, 1, 0, 10},       {1, 1e-15, 0, 10},
                                      {1e-18, 1e-18, 0, 10},   {1, 1, -1e30, 1e30},
                                      {1e-15, 1, -1e30, 1e30}, {1e18, 1e-9, -1e30, 1e30},
                                      {1, 1e18, 0, 1e30},      {1, 1, -1e300, 1e300}};
    fitted plain = fit_decay(1, 1, 0, 10);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        fitted other = fit_decay(cases[i][0], cases[i][1], cases[i][2], cases[i][3]);
        check_parameter(&plain, &other, 0, cases[i][0], 0);
        check_parameter(&plain, &other, 1, cases[i][1], 0);
        check_parameter(&plain, &other, 2, cases[i][0], 0);
    }
}

static void line(const double *b, size_t n, double *residuals, size_t m, void *user) {
    (void)n;
    const data *rows = user;
    for (size_t i = 0; i < m; i++)
        residuals[i] = rows->y[i] - b[0] - b[1] * rows->t[i];
}

static fitted fit_line(double origin) {
    data rows;
    for (size_t i = 0; i < ROWS; i++) {
        rows.t[i] = origin + (double)i;
        rows.y[i] = 2 + 0.5 * (double)i + noise(i);
    }
    return fit(line, &rows, 2, (double[]){-1e10, -10}, (double[]){1e10, 10}, 1);
}

/* The two columns of the Jacobian agree to eight digits. */
TEST(a_line_against_unix_time) {
    fitted plain = fit_line(0), other = fit_line(1.7e9);
    assert_near(other.squares, plain.squares, 1e-4 * plain.squares);
    check_parameter(&plain, &other, 1, 1, 0);
}

static void lorentzian(const double *b, size_t n, double *residuals, size_t m, void *user) {
    (void)n;
    const data *rows = user;
    for (size_t i = 0; i < m; i++) {
        double z = (rows->t[i] - b[1]) / b[0];
        residuals[i] = rows->y[i] - b[3] - b[2] / (1 + z * z);
    }
}

/* The data cover a two-hundredth of the centre's range, and the peak three of their rows. */
TEST(a_narrow_peak_is_not_missed) {
    data rows;
    for (size_t i = 0; i < ROWS; i++) {
        rows.t[i] = 850 + 0.25 * (double)i;
        rows.y[i] = 40 + 1200 / (1 + pow((rows.t[i] - 855.4) / 0.15, 2)) + 6 * noise(i);
    }
    for (int seed = 1; seed <= 10; seed++) {
        fitted peak =
            fit(lorentzian, &rows, 4, (double[MOST]){0}, (double[]){10, 2000, 1e4, 1000}, seed);
        assert_near(peak.solution[1], 855.4, 0.01);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pulse_in_any_units_and_in_unix_time),
        cmocka_unit_test(a_bound_is_reached_down_many_decades),
        cmocka_unit_test(a_decay_far_inside_bounds_that_stay_as_they_are),
        cmocka_unit_test(a_line_against_unix_time),
        cmocka_unit_test(a_narrow_peak_is_not_missed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
