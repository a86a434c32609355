/* A model in the form that the search wants: by columns as well as rows, minimised, and with each
 * entry filed by the cheapest way to follow it.
 *
 *   cached rows   short ones that count literals. A walker keeps their effect on every variable.
 *   conflicts     the commonest of those: two literals that may not both be true
 *   live rows     other linear rows, which are looked at when a variable is weighed
 *   pairs         the objective's terms of degree two
 *   products      its higher terms of binary variables, such as weighted clauses
 *   curved        everything else: rows with products, and higher terms of other variables */
#ifndef LEHR_MODELS_CONSTRAINED_FORM_H
#define LEHR_MODELS_CONSTRAINED_FORM_H

#include "models/constrained/groups.h"

/* A literal is a variable or row with a sign: twice its number, plus 1 if negative. */
static inline int32_t lehr_literal(int32_t number, bool negative) {
    return 2 * number + negative;
}

enum { LEHR_SHORT_ROW = 24 }; /* so short that all of it is its core */

/* The bound of a variable that has none. Sums of such whole numbers are still exact. */
#define LEHR_LARGEST_VALUE 0x1p40

typedef struct lehr_variable {
    int32_t group; /* or LEHR_NONE */
    bool binary, integer;
    bool live, curved; /* it has such entries */
} lehr_variable;

typedef struct lehr_span {
    double lower, upper;
} lehr_span;

typedef enum lehr_row_kind {
    LEHR_ROW_LIVE,     /* its sum is the problem's; or it is curved, or a group's */
    LEHR_ROW_CACHED,   /* its sum is the count of its true literals */
    LEHR_ROW_CONFLICT, /* its sum is 1 if both literals are true, and otherwise 0 */
} lehr_row_kind;

typedef struct lehr_form {
    const lehr_constrained *problem;
    double sign;
    lehr_halt halt; /* of the set-up */
    lehr_store store;
    lehr_groups groups;

    int32_t variables; /* the problem's, and then the groups' slacks */
    lehr_variable *variable;
    lehr_span *bounds;
    double *reach; /* the longest stride that is worth proposing */

    int32_t rows; /* numbered as in the problem; a group's row is empty here */
    int32_t weighted_rows;
    lehr_span *row_bounds;
    uint8_t *row_kind;
    double *row_unit; /* a typical coefficient's size, which is 1 if the row is cached */
    lehr_lists
        entries; /* per row: literals of variables, and the coefficients' sizes (0: curved) */

    lehr_lists conflicts;       /* per literal: the others */
    int32_t *conflict_row;      /* per item of that */
    size_t (*row_conflicts)[2]; /* per row that is a conflict: its two items */

    bool ranked; /* each long linear row lists its variables from the least settled on */

    /* Per variable. */
    lehr_lists cached;  /* literals of rows */
    lehr_lists live;    /* rows and coefficients */
    lehr_lists curved;  /* the problem's entries, in order */
    int32_t *entry_row; /* per entry of the problem, if any is curved */

    /* The objective. */
    double constant, *linear, *square;
    lehr_lists pairs;    /* per variable: the others in order, and coefficients */
    double *pair_matrix; /* the same as a full matrix, if that is small */
    int32_t products;
    double *product_coefficient;
    lehr_lists factors;     /* per product: literals of variables */
    lehr_lists occurrences; /* per variable: literals of products */

    /* In a linear model with reals, what passing a row's bound by one row_unit could gain at most;
     * otherwise 0. */
    double overstep_price;

    double size; /* entries of all kinds, with variables and rows */
} lehr_form;

static inline bool lehr_row_is_weighted(const lehr_form *form, int32_t row) {
    return !form->groups.kept[row] &&
           (isfinite(form->problem->row_lower[row]) || isfinite(form->problem->row_upper[row]));
}

/* `problem` must outlive the form, which must be freed even if this fails, for want of memory or at
 * a halt. */
bool lehr_form_init(lehr_form *form, const lehr_constrained *problem, double sign, lehr_halt halt);
/* Orders the entries of long linear rows by their variables' keys. Failure is the store's. */
void lehr_form_rank(lehr_form *form, const double *key);
void lehr_form_free(lehr_form *form);

#endif
