/* One round of presolve. Reductions change a draft's bounds and coefficients in place, and choose
 * definitions; the draft is then rewritten as the next round's model. */
#ifndef LEHR_MODELS_CONSTRAINED_PRESOLVE_DRAFT_H
#define LEHR_MODELS_CONSTRAINED_PRESOLVE_DRAFT_H

#include "models/constrained/problem.h"

#include <math.h>

/* A little less than a solution is allowed, so that rounding cannot tip a dropped row over. */
#define LEHR_PRESOLVE_TOLERANCE (0.9 * LEHR_FEASIBILITY_TOLERANCE)

typedef struct lehr_draft_variable {
    double cost;    /* its linear coefficient in the objective, turned to be minimised */
    int32_t rows;   /* that have bounds, and in which it is a term of its own */
    int32_t groups; /* of those rows, the ones that let at most one of their variables be 1 */
    bool in_product;
    bool fractional; /* in one of its rows, whole values of the others can call for a fraction */
    /* It can come down to the first and go up to the second, and no row is the worse for it. */
    double enough, little_enough;
    bool blocked_up; /* a rise could break a row */

    bool defined; /* by the equality `row`, where it is `entry` */
    bool needed;  /* by another's definition, so it must stay for this round */
    int32_t row;
    size_t entry;
} lehr_draft_variable;

typedef struct lehr_draft {
    lehr_constrained model; /* has its own bounds, kinds and coefficients, and shares the rest */
    lehr_draft_variable *variable;
    int32_t *defines; /* per row: the variable that it defines, or -1 */
    /* New rows, one after another: a literal, a count, and the literals whose product it equals. */
    int32_t *gates;
    size_t gate_size, gate_capacity;
    /* Likewise: a count, and the variables of which at most one is 1. */
    int32_t *cliques, clique_count;
    size_t clique_size, clique_capacity;
    size_t changes;
    bool infeasible;
    lehr_halt halt; /* cuts each step short, and the draft is then thrown away */
} lehr_draft;

/* The least and greatest sum of a row's entries, leaving out and counting the infinite ones. */
typedef struct lehr_activity {
    double least, most;
    int32_t infinite_least, infinite_most;
    double rounding; /* by how much the two sums may be off */
} lehr_activity;

/* draft.c. Free a draft even if it could not be made. */
bool lehr_draft_new(lehr_draft *draft, const lehr_constrained *problem, lehr_halt halt);
void lehr_draft_free(lehr_draft *draft);
bool lehr_is_linear_row(const lehr_constrained *model, int32_t row);
/* The next two are for linear rows. */
lehr_activity lehr_row_activity(const lehr_constrained *model, int32_t row);
/* The least or greatest sum of the row without one entry; perhaps infinite. */
double lehr_activity_without(const lehr_constrained *model, const lehr_activity *activity,
                             size_t entry, bool most);
/* Whether `side` less the row's terms is a whole multiple of `unit` at every solution. */
bool lehr_row_is_multiple(const lehr_constrained *model, int32_t row, double side, double unit);

/* parallel.c: merges rows that are equal up to sign, and finds the clauses that are one-hot. False
 * if out of memory. */
bool lehr_merge_rows(lehr_draft *draft);

/* bounds.c: one pass that narrows variables' bounds and drops the bounds of rows that then always
 * hold; and the cutting down of coefficients that are larger than they need be. */
void lehr_propagate_bounds(lehr_draft *draft);
void lehr_tighten_coefficients(lehr_draft *draft);

/* survey.c: works out each variable's cost and its uses from the rows as they now are. */
void lehr_draft_survey(lehr_draft *draft);

/* costs.c: what the objective implies. These lose solutions, but never every optimum. */
void lehr_follow_costs(lehr_draft *draft);

/* covering.c and gates.c also rest on the objective. False if out of memory. */
bool lehr_drop_dear_columns(lehr_draft *draft);
bool lehr_find_gates(lehr_draft *draft);

/* cliques.c: replaces pairs by longer rows, which no other step of its round may follow. False if
 * out of memory. */
bool lehr_find_cliques(lehr_draft *draft);

/* definitions.c: chooses equalities to solve for a variable, adding at most `room` entries. */
void lehr_choose_definitions(lehr_draft *draft, size_t room);

/* rewrite.c: the model without its fixed and defined variables or its unbounded rows. `number`
 * gets each variable's new number, or -1. NULL on failure, and after a halt. */
lehr_constrained *lehr_rewrite(const lehr_draft *draft, int32_t *number, lehr_error *error);

/* The condition of a loop over the rows. */
static inline bool lehr_has_row(const lehr_draft *draft, int32_t row) {
    return row < draft->model.rows && !lehr_halted(draft->halt);
}

static inline bool lehr_is_fixed(const lehr_constrained *model, int32_t variable) {
    return model->lower[variable] == model->upper[variable];
}

/* Whether a real variable's range, cut from `old` to `width`, is worth the change. Small cuts could
 * follow one another for ever. */
static inline bool lehr_is_real_cut(double old, double width) {
    const double largest_share = 0.8;
    return width <= largest_share * old;
}

static inline size_t lehr_row_length(const lehr_constrained *model, int32_t row) {
    return model->first_entry[row + 1] - model->first_entry[row];
}

static inline bool lehr_row_has_bounds(const lehr_constrained *model, int32_t row) {
    return isfinite(model->row_lower[row]) || isfinite(model->row_upper[row]);
}

/* An entry's factors, of which a variable on its own is the only one. */
static inline const int32_t *lehr_entry_factors(const lehr_constrained *model, size_t entry,
                                                size_t *degree) {
    int32_t term = model->term[entry];
    *degree = term >= 0 ? 1 : model->first_factor[~term + 1] - model->first_factor[~term];
    return term >= 0 ? &model->term[entry] : &model->factor[model->first_factor[~term]];
}

#endif
