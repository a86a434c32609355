#include "models/constrained/medium_models.h"

#include "models/constrained/builder.h"
#include "support/support.h"

#include <math.h>

enum { GROUPS = 4, MEMBERS = 5, BINARIES = 32, INTEGERS = 4, REALS = 3 };
enum { VARIABLES = BINARIES + INTEGERS + REALS };

static int draw(lehr_random *random, int low, int high) {
    return low + (int)lehr_random_below(random, (uint32_t)(high - low + 1));
}

static lehr_problem *finish(lehr_builder *builder, bool maximize) {
    lehr_error error;
    lehr_problem *problem = lehr_builder_finish(builder, maximize, &error);
    if (!problem)
        fail_msg("%s", error.message);
    return problem;
}

static void add_entry(lehr_builder *builder, int32_t row, double coefficient, int32_t variable) {
    lehr_builder_term(builder, row, coefficient, &variable, 1);
}

/* A term of the variables below `limit`, of which the binary ones may be negated. */
static void add_random_term(lehr_builder *builder, lehr_random *random, int32_t row, int degree,
                            int limit) {
    int32_t factors[4];
    for (int f = 0; f < degree; f++) {
        int32_t v = draw(random, 0, limit - 1);
        factors[f] = v < BINARIES && draw(random, 0, 2) == 0 ? LEHR_NOT(v) : v;
    }
    lehr_builder_term(builder, row, draw(random, -40, 40) / 7.0, factors, (size_t)degree);
}

static int32_t add_random_row(lehr_builder *builder, lehr_random *random) {
    int kind = draw(random, 0, 3), lower = draw(random, -1, 2), upper = lower + (kind == 3);
    return lehr_builder_row(builder, NULL, 0, kind == 0 ? -INFINITY : (double)lower,
                            kind == 1 ? INFINITY : (double)upper);
}

lehr_constrained *motley_model(uint64_t seed) {
    lehr_random random;
    lehr_random_seed(&random, seed, 0);
    lehr_builder *builder = lehr_builder_new();
    for (int v = 0; v < VARIABLES; v++)
        lehr_builder_variable(builder, NULL, 0, v < BINARIES ? 0 : -2, v < BINARIES ? 1 : 4,
                              v < BINARIES + INTEGERS);
    for (int group = 0; group < GROUPS; group++) {
        int32_t row = lehr_builder_row(builder, NULL, 0, group % 2, 1);
        for (int m = 0; m < MEMBERS; m++)
            add_entry(builder, row, 1, group * MEMBERS + m);
    }
    for (int counting = 0; counting < 30; counting++) {
        int32_t row = add_random_row(builder, &random);
        for (int length = draw(&random, 2, counting % 2 ? 2 : 6); length > 0; length--)
            add_entry(builder, row, draw(&random, 0, 2) ? 1 : -1, draw(&random, 0, BINARIES - 1));
    }
    bool curved = seed % 2, higher = seed % 3 > 0;
    for (int general = 0; general < 6; general++) {
        int32_t row = add_random_row(builder, &random);
        for (int t = 0; t < 6; t++)
            add_random_term(builder, &random, row, curved && general < 2 ? 1 + t % 3 : 1,
                            VARIABLES);
    }
    for (int t = 0; t < 100; t++) {
        int degree = draw(&random, 1, higher ? 4 : 2);
        add_random_term(builder, &random, LEHR_OBJECTIVE, degree,
                        curved || degree <= 2 ? VARIABLES : BINARIES);
    }
    return (lehr_constrained *)finish(builder, seed % 5 == 0);
}

lehr_problem *agents_model(int jobs, int agents) {
    lehr_random random;
    lehr_random_seed(&random, 1, 0);
    lehr_builder *builder = lehr_builder_new();
    lehr_builder_variables(builder, (size_t)jobs * (size_t)agents, NULL, NULL, NULL, NULL);
    for (int agent = 0; agent < agents; agent++)
        lehr_builder_row(builder, NULL, 0, -INFINITY, 40.0 * jobs / agents);
    for (int job = 0; job < jobs; job++) {
        int32_t row = lehr_builder_row(builder, NULL, 0, 1, 1);
        for (int agent = 0; agent < agents; agent++) {
            int size = draw(&random, 1, 100), variable = job * agents + agent;
            add_entry(builder, row, 1, variable);
            add_entry(builder, agent, size, variable);
            add_entry(builder, LEHR_OBJECTIVE, 111 - size + draw(&random, -10, 10), variable);
        }
    }
    return finish(builder, false);
}

lehr_problem *permutation_model(int n, const double *flow, const double *distance) {
    lehr_builder *builder = lehr_builder_new();
    lehr_builder_variables(builder, (size_t)n * (size_t)n, NULL, NULL, NULL, NULL);
    for (int row = 0; row < 2 * n; row++)
        lehr_builder_row(builder, NULL, 0, 1, 1);
    for (int a = 0; a < n * n; a++) {
        add_entry(builder, a / n, 1, a);
        add_entry(builder, n + a % n, 1, a);
        for (int b = 0; b < n * n; b++)
            lehr_builder_term(builder, LEHR_OBJECTIVE,
                              flow[a / n * n + b / n] * distance[a % n * n + b % n],
                              (int32_t[]){a, b}, 2);
    }
    return finish(builder, false);
}

lehr_problem *colouring_model(int vertices, int colours, int planted) {
    lehr_random random;
    lehr_random_seed(&random, 1, 0);
    lehr_builder *builder = lehr_builder_new();
    lehr_builder_variables(builder, (size_t)vertices * (size_t)colours, NULL, NULL, NULL, NULL);
    for (int a = 0; a < vertices; a++) {
        int32_t row = lehr_builder_row(builder, NULL, 0, 1, 1);
        for (int colour = 0; colour < colours; colour++)
            add_entry(builder, row, 1, a * colours + colour);
        for (int b = 0; b < a; b++) {
            if (a % planted == b % planted || draw(&random, 1, vertices) > 20)
                continue;
            for (int colour = 0; colour < colours; colour++)
                lehr_builder_term(builder, LEHR_OBJECTIVE, 1,
                                  (int32_t[]){a * colours + colour, b * colours + colour}, 2);
        }
    }
    return finish(builder, false);
}

/* A product of four spins, each 1 - 2 x, is a sum over the subsets of its variables. */
static void add_four_spins(lehr_builder *builder, const int32_t spins[4]) {
    for (int subset = 0; subset < 16; subset++) {
        int32_t factors[4];
        size_t degree = 0;
        for (int f = 0; f < 4; f++)
            if (subset >> f & 1)
                factors[degree++] = spins[f];
        lehr_builder_term(builder, LEHR_OBJECTIVE, pow(-2, (double)degree), factors, degree);
    }
}

lehr_problem *autocorrelation_model(int length) {
    lehr_builder *builder = lehr_builder_new();
    lehr_builder_variables(builder, (size_t)length, NULL, NULL, NULL, NULL);
    for (int lag = 1; lag < length; lag++)
        for (int i = 0; i + lag < length; i++)
            for (int j = 0; j + lag < length; j++)
                add_four_spins(builder, (int32_t[]){i, i + lag, j, j + lag});
    return finish(builder, false);
}
