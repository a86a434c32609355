/* A model with constraints as the user gave it, and the judgement of a solution against it.
 *
 * Rows and the objective are sums of entries, stored row after row with the objective last. An
 * entry is a coefficient times a term, which is one variable or a product. Only exact algebra has
 * been done: like terms are summed, zeros are gone, a row's constant is in its bounds, and a binary
 * variable is no factor twice. A hard clause is a linear row. A weighted clause is an entry of the
 * objective: its weight times the product of its literals' negations. */
#ifndef LEHR_MODELS_CONSTRAINED_PROBLEM_H
#define LEHR_MODELS_CONSTRAINED_PROBLEM_H

#include "engine/model.h"
#include "support/names.h"

#include <lehr/constrained.h>

/* What a search allows a row: half of what the user is promised, which leaves room for rounding. */
#define LEHR_ROW_TOLERANCE (LEHR_FEASIBILITY_TOLERANCE / 2)

typedef struct lehr_constrained {
    lehr_problem base; /* base.maximize is the sense; coefficients are in that sense */

    int32_t variables;
    double *lower, *upper; /* lower <= upper; perhaps infinite; whole for an integer variable */
    bool *integer;
    lehr_names variable_names;

    int32_t rows;                  /* which is also the objective's number as a row */
    double *row_lower, *row_upper; /* perhaps infinite; a row may be empty, or impossible */
    lehr_names row_names;
    double constant; /* of the objective */

    size_t *first_entry; /* rows + 2: row r has the entries from [r] up to [r + 1] */
    int32_t *term;       /* per entry: a variable, or if negative the product ~term */
    double *coefficient; /* per entry: finite, and not zero */

    int32_t products;     /* each belongs to one entry, and they are numbered in entries' order */
    size_t *first_factor; /* products + 1; a product has two factors or more */
    int32_t *factor;      /* a variable, or if negative 1 minus the binary variable ~factor; in
                             ascending order of variables, so that powers are runs */

    bool integral; /* the objective is a whole number wherever the integer variables are */
} lehr_constrained;

extern const lehr_model lehr_constrained_model;

static inline bool lehr_is_binary(const lehr_constrained *problem, int32_t variable) {
    return problem->integer[variable] && problem->lower[variable] >= 0 &&
           problem->upper[variable] <= 1;
}

static inline int32_t lehr_factor_variable(int32_t factor) {
    return factor < 0 ? ~factor : factor;
}

static inline double lehr_term_value(const lehr_constrained *problem, int32_t term,
                                     const double *x) {
    if (term >= 0)
        return x[term];
    double value = 1;
    for (size_t f = problem->first_factor[~term]; f < problem->first_factor[~term + 1]; f++) {
        int32_t factor = problem->factor[f];
        value *= factor < 0 ? 1 - x[~factor] : x[factor];
    }
    return value;
}

/* The sum of a row's entries, with compensation for rounding. */
double lehr_row_sum(const lehr_constrained *problem, int32_t row, const double *x);

typedef struct lehr_verdict {
    double objective; /* in the problem's own sense, with its constant */
    /* The rows, bounds and integralities that are off by more than the tolerance: how many, and by
     * how much in all. Both are 0 for a feasible solution. */
    int64_t violated;
    double violation;
} lehr_verdict;

lehr_verdict lehr_constrained_judge(const lehr_constrained *problem, const double *x);

/* Fails unless there is a finite value for each variable. */
lehr_status lehr_constrained_check(const lehr_constrained *problem, const double *solution,
                                   size_t length, lehr_error *error);

/* Copies a user's start into x, rounded and moved within the bounds. An open value stays NaN. */
lehr_status lehr_constrained_take_start(const lehr_constrained *problem, const double *start,
                                        size_t length, double *x, lehr_error *error);

/* Adds the result's fields "violated" and "violated_by". */
void lehr_constrained_report(const lehr_constrained *problem, const double *x, lehr_fields *fields);

/* NULL for any other kind of problem. */
const lehr_constrained *lehr_as_constrained(const lehr_problem *problem);

/* For the model's table. */
void lehr_constrained_destroy(lehr_problem *problem);
void lehr_constrained_fingerprint(const lehr_problem *problem, lehr_archive *archive);

#endif
