#include "models/constrained/small_models.h"

#include "models/constrained/builder.h"
#include "support/support.h"

#include <math.h>

typedef struct maker {
    lehr_random random;
    lehr_builder *builder;
    int32_t variables;
    double planted[SMALL_VARIABLES]; /* a solution that most rows are made to admit */
} maker;

static int draw(maker *make, int low, int high) {
    return low + (int)lehr_random_below(&make->random, (uint32_t)(high - low + 1));
}

static bool one_in(maker *make, int cases) {
    return draw(make, 1, cases) == 1;
}

static void add_variable(maker *make, int32_t v, bool with_reals) {
    bool binary = !one_in(make, 3), integer = binary || !with_reals || one_in(make, 2);
    int lower = binary ? 0 : draw(make, -2, 1), upper = binary ? 1 : lower + draw(make, 0, 5);
    lehr_builder_variable(make->builder, NULL, 0, lower, upper, integer);
    make->planted[v] = draw(make, lower, upper);
}

/* Returns the term's value at the planted solution. */
static double add_term(maker *make, int32_t row, double coefficient, int degree) {
    int32_t factors[3];
    double value = coefficient;
    for (int f = 0; f < degree; f++) {
        int32_t v = draw(make, 0, make->variables - 1);
        bool negated = lehr_is_binary(make->builder->problem, v) && one_in(make, 4);
        factors[f] = negated ? LEHR_NOT(v) : v;
        value *= negated ? 1 - make->planted[v] : make->planted[v];
    }
    lehr_builder_term(make->builder, row, coefficient, factors, (size_t)degree);
    return value;
}

static double add_sum(maker *make, int32_t row, int terms) {
    bool unit = one_in(make, 2), linear = !one_in(make, 4);
    double scale = one_in(make, 5) ? 0.25 : 1, sum = 0;
    for (int t = 0; t < terms; t++) {
        double size = unit ? 1 : draw(make, 1, 6);
        double coefficient = scale * (one_in(make, 2) ? size : -size);
        sum += add_term(make, row, coefficient, linear ? 1 : draw(make, 0, 3));
    }
    return sum;
}

/* An upper bound, a lower one, a range or an equality; or any of them as two rows. */
static void add_row(maker *make) {
    lehr_builder *builder = make->builder;
    int kind = draw(make, 0, 4), terms = draw(make, 1, 4);
    double below = kind >= 3 ? 0 : draw(make, 0, 2), above = kind >= 3 ? 0 : draw(make, 0, 2);
    double shift = one_in(make, 20) ? draw(make, -2, 2) : 0;
    int copies = one_in(make, 6) ? 2 : 1;
    lehr_random start = make->random;
    for (int copy = 0; copy < copies; copy++) {
        make->random = start;
        int32_t row = lehr_builder_row(builder, NULL, 0, -INFINITY, INFINITY);
        double sum = add_sum(make, row, terms) + shift;
        if (kind != 0 && copy == 0)
            builder->problem->row_lower[row] = sum - below;
        if (kind != 1 && copy == copies - 1)
            builder->problem->row_upper[row] = sum + above;
    }
}

/* Makes the last variable a wide one that equals a sum, or is bounded by it, as a total or a slack
 * is. It comes before any other use of that variable. */
static void add_total(maker *make, bool with_reals) {
    lehr_builder *builder = make->builder;
    int32_t total = --make->variables,
            row = lehr_builder_row(builder, NULL, 0, -INFINITY, INFINITY);
    double sum = add_sum(make, row, draw(make, 1, 3));
    double coefficient = one_in(make, 4) ? 2 : -1;
    lehr_builder_term(builder, row, coefficient, &total, 1);
    sum += coefficient * make->planted[make->variables++];
    builder->problem->lower[total] = make->planted[total] - draw(make, 0, 9);
    builder->problem->upper[total] = make->planted[total] + draw(make, 2, 9);
    builder->problem->integer[total] = !with_reals;
    builder->problem->row_lower[row] = sum;
    builder->problem->row_upper[row] = one_in(make, 3) ? INFINITY : sum;
}

/* A clause, hard or weighted, perhaps with a row against most pairs of its literals. */
static void add_clause(maker *make) {
    int32_t literals[SMALL_VARIABLES];
    size_t count = 0;
    bool exclusive = one_in(make, 2);
    for (int32_t v = 0; v < make->variables; v++)
        if (lehr_is_binary(make->builder->problem, v) && !one_in(make, 3))
            literals[count++] = !exclusive && one_in(make, 2) ? LEHR_NOT(v) : v;
    lehr_builder_clause(make->builder, literals, count,
                        count && !one_in(make, 3) ? INFINITY : (double)draw(make, 1, 5));
    for (size_t i = 0; exclusive && i < count; i++)
        for (size_t j = 0; j < i; j++)
            if (!one_in(make, 12))
                lehr_builder_clause(make->builder,
                                    (int32_t[]){LEHR_NOT(literals[i]), LEHR_NOT(literals[j])}, 2,
                                    INFINITY);
}

/* Short clauses with a cost on each variable, as in covering or in products made linear. */
static void add_costs_and_clauses(maker *make) {
    bool covering = one_in(make, 2);
    lehr_builder_variables(make->builder, (size_t)make->variables, NULL, NULL, NULL, NULL);
    for (int32_t v = 0; v < make->variables; v++)
        lehr_builder_term(make->builder, LEHR_OBJECTIVE, draw(make, -2, 6), &v, 1);
    for (int clauses = draw(make, 1, 8); clauses > 0; clauses--) {
        int32_t literals[3];
        for (int i = 0; i < 3; i++)
            literals[i] = draw(make, covering ? 0 : -make->variables, make->variables - 1);
        lehr_builder_clause(make->builder, literals, (size_t)draw(make, 2, 3), INFINITY);
    }
}

static void add_mixed_rows(maker *make, bool with_reals) {
    for (int32_t v = 0; v < make->variables; v++)
        add_variable(make, v, with_reals);
    if (one_in(make, 2))
        add_total(make, with_reals);
    add_sum(make, LEHR_OBJECTIVE, draw(make, 0, 2 * make->variables));
    for (int rows = draw(make, 0, 4); rows > 0; rows--)
        add_row(make);
    while (one_in(make, 3))
        add_clause(make);
}

lehr_constrained *small_model(uint64_t seed, bool with_reals) {
    maker make = {.builder = lehr_builder_new()};
    assert_non_null(make.builder);
    lehr_random_seed(&make.random, seed, 0);
    make.variables = draw(&make, 2, SMALL_VARIABLES);
    if (one_in(&make, 4))
        add_costs_and_clauses(&make);
    else
        add_mixed_rows(&make, with_reals);
    lehr_problem *problem = lehr_builder_finish(make.builder, one_in(&make, 2), NULL);
    assert_non_null(problem);
    return (lehr_constrained *)problem;
}

void first_point(const lehr_constrained *problem, double *x) {
    for (int32_t v = 0; v < problem->variables; v++)
        x[v] = ceil(problem->lower[v]);
}

bool next_point(const lehr_constrained *problem, double *x) {
    for (int32_t v = 0; v < problem->variables; v++) {
        if (++x[v] <= problem->upper[v])
            return true;
        x[v] = ceil(problem->lower[v]);
    }
    return false;
}

double best_by_trial(const lehr_constrained *problem) {
    double x[SMALL_VARIABLES], best = NAN;
    first_point(problem, x);
    do {
        lehr_verdict verdict = lehr_constrained_judge(problem, x);
        if (!verdict.violated)
            best = (problem->base.maximize ? fmax : fmin)(best, verdict.objective);
    } while (next_point(problem, x));
    return best;
}
