/* call_c KIND OPERAND STEPS: for each line of input, reads and solves a workload, and prints its
 * objective and the seconds that took. STEPS is 0 for the default. */
#include <lehr.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double ripples(const double *x, size_t n, void *user) {
    (void)user;
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += x[i] * x[i] - 10 * cos(x[i]);
    return sum;
}

/* The variables must average at least 4. */
static void shortfall(const double *x, size_t n, double *value, size_t m, void *user) {
    (void)m, (void)user;
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += x[i];
    *value = 4 - sum / (double)n;
}

/* `user` is the rows, each an x and a y. */
static void wave(const double *p, size_t n, double *residuals, size_t m, void *user) {
    (void)n;
    const double *row = user;
    for (size_t i = 0; i < m; i++, row += 2)
        residuals[i] = row[1] - p[0] * exp(-p[1] * row[0]) * cos(p[2] * row[0] + p[3]);
}

static lehr_problem *function(size_t n, bool constrained, double **data, lehr_error *error) {
    double *ends = *data = calloc(2 * n, sizeof *ends);
    for (size_t i = 0; ends && i < 2 * n; i++)
        ends[i] = i < n ? -25 : 55;
    lehr_function_spec spec = {.n = n, .lower = ends, .upper = ends + n, .value = ripples};
    if (constrained) {
        spec.constraint_count = 1;
        spec.constraints = shortfall;
    }
    return lehr_function(&spec, error);
}

static lehr_problem *fit(const char *path, double **data, lehr_error *error) {
    lehr_table *table = lehr_table_read(path, error);
    size_t rows = table ? lehr_table_rows(table) : 0;
    *data = rows ? calloc(2 * rows, sizeof **data) : NULL;
    for (size_t column = 0; *data && column < 2; column++)
        lehr_table_numbers(table, column, *data + column, 2, error);
    lehr_table_free(table);
    lehr_function_spec spec = {.n = 4,
                               .lower = (double[]){0, 0, 0, -3.2},
                               .upper = (double[]){10, 2, 30, 3.2},
                               .residuals = wave,
                               .residual_count = rows,
                               .user = *data};
    return *data ? lehr_function(&spec, error) : NULL;
}

static bool is(const char *word, const char *other) {
    return strcmp(word, other) == 0;
}

static lehr_problem *load(const char *kind, const char *operand, double **data, lehr_error *error) {
    size_t count = strtoul(operand, NULL, 10);
    if (is(kind, "maxcut"))
        return lehr_read_spins(LEHR_MAXCUT, operand, NULL, 0, error);
    if (is(kind, "ising") || is(kind, "measure"))
        return lehr_read_spins(LEHR_ISING, operand, NULL, 0, error);
    if (is(kind, "qubo"))
        return lehr_read_spins(LEHR_QUBO, operand, NULL, 0, error);
    if (is(kind, "tsp"))
        return lehr_tsp_read(operand, NULL, error);
    if (is(kind, "hamilton"))
        return lehr_hamilton_read(operand, NULL, error);
    if (is(kind, "qap"))
        return lehr_qap_read(operand, error);
    if (is(kind, "queens"))
        return lehr_queens(count, 1, error);
    if (is(kind, "solve"))
        return lehr_constrained_read(operand, NULL, error);
    if (is(kind, "minimize") || is(kind, "constrained"))
        return function(count, is(kind, "constrained"), data, error);
    if (is(kind, "fit"))
        return fit(operand, data, error);
    return lehr_network_read(operand, NULL, NULL, 0, NULL, error);
}

int main(int argc, char **argv) {
    while (argc == 4 && getchar() == '\n') {
        double began = now(), *data = NULL;
        lehr_error error = {0};
        lehr_options *options = lehr_options_new();
        lehr_set(options, "seed", "1", &error);
        lehr_set(options, "threads", "1", &error);
        if (!is(argv[3], "0"))
            lehr_set(options, "steps", argv[3], &error);
        if (is(argv[1], "measure")) {
            lehr_set(options, "measure", "on", &error);
            lehr_set(options, "temperatures", "1,1.5,2,3", &error);
        }
        lehr_problem *problem = load(argv[1], argv[2], &data, &error);
        lehr_result *result = lehr_solve(problem, options, &error);
        double objective = result ? result->objective : NAN;
        lehr_result_free(result);
        lehr_problem_free(problem);
        lehr_options_free(options);
        free(data);
        if (error.status)
            return fprintf(stderr, "%s\n", error.message), 1;
        printf("%.17g %.9f\n", objective, now() - began);
        fflush(stdout);
    }
}
