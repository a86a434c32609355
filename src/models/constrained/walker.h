/* A state of a model, with the sums and caches that make a change cheap to weigh.
 *
 * The energy is   objective + tilt . x + strictness * (sum of weight * violation over the rows).
 *
 * A move is a list of changes to single variables. Each is staged in turn, so that the next can be
 * chosen in its light, and then all are committed or rolled back. */
#ifndef LEHR_MODELS_CONSTRAINED_WALKER_H
#define LEHR_MODELS_CONSTRAINED_WALKER_H

#include "models/constrained/form.h"
#include "models/constrained/subset.h"

#include <math.h>

enum { LEHR_MOST_CHANGES = 260, LEHR_NOT_BINARY = 2 };

typedef struct lehr_row {
    double sum, lower, upper, weight;
    int32_t holders; /* of a cached row: the exclusive or of its true literals */
} lehr_row;

typedef struct lehr_product {
    int32_t missing; /* how many of its literals are false, */
    int32_t absent;  /* and their exclusive or */
} lehr_product;

typedef struct lehr_change {
    int32_t variable;
    double from, by;
} lehr_change;

typedef struct lehr_effect {
    double objective, penalty;
} lehr_effect;

typedef struct lehr_saved_sum {
    int32_t row;
    double sum;
} lehr_saved_sum;

/* How far a move has come. */
typedef struct lehr_staging {
    int changes;
    size_t crossings, saved_sums;
    lehr_effect effect;
} lehr_staging;

typedef struct lehr_mip_walker {
    const lehr_form *form;
    lehr_store store;
    const double *tilt; /* per variable: the prices of its rows */
    double strictness;
    uint64_t work; /* the variables and entries that have been looked at */
    uint64_t refresh_at;

    double *x;
    uint8_t *on;     /* per variable: x if it is binary, and otherwise LEHR_NOT_BINARY */
    int32_t *holder; /* per group: the member that is 1 */
    lehr_row *row;
    double *conflict_weight; /* per item of the form's conflicts: a copy of its row's */
    lehr_product *product;
    double *field; /* per variable: the objective's slope, but for curved terms and squares */
    double *slope; /* per variable: the cached rows' penalty at 1, less that at 0 */

    /* As of the last commit. */
    double objective, penalty; /* the second without the strictness */
    lehr_subset violated;
    int64_t moves;
    int64_t *free_at; /* per variable: no move before this one may choose it to mend a row */

    /* The move in progress. */
    lehr_staging staged;
    lehr_change change[LEHR_MOST_CHANGES];
    int32_t *crossed;          /* rows that have been broken or mended, perhaps more than once */
    lehr_saved_sum *saved_sum; /* of live rows, which subtracting would not restore exactly */
    bool *locked;              /* per variable: it has been staged */

    /* The best state seen, which is brought up to date from a list of the changes since. */
    lehr_score best;
    double *best_x;
    lehr_subset strayed;
} lehr_mip_walker;

/* Free it even if this fails for want of memory. */
bool lehr_mip_walker_init(lehr_mip_walker *walker, const lehr_form *form, const double *tilt,
                          const double *weights);
void lehr_mip_walker_free(lehr_mip_walker *walker);
double lehr_mip_walker_bytes(const lehr_form *form);

/* Computes all else from x and the weights, and takes no work. */
void lehr_refresh(lehr_mip_walker *walker);
/* The same as part of the search: at another state, or now and then against rounding. */
void lehr_go_to(lehr_mip_walker *walker, const double *x);

static inline void lehr_refresh_if_due(lehr_mip_walker *walker) {
    if (walker->work >= walker->refresh_at)
        lehr_go_to(walker, walker->x);
}

void lehr_mip_walker_archive(lehr_mip_walker *walker, lehr_archive *archive);

/* The present score takes a pass over the violated rows. */
lehr_score lehr_present_score(const lehr_mip_walker *walker);
void lehr_note_best(lehr_mip_walker *walker);

void lehr_add_weight(lehr_mip_walker *walker, int32_t row, double added);

void lehr_stage_change(lehr_mip_walker *walker, int32_t variable, double value);
void lehr_commit(lehr_mip_walker *walker);
void lehr_roll_back_to(lehr_mip_walker *walker, lehr_staging earlier);

static inline void lehr_roll_back(lehr_mip_walker *walker) {
    lehr_roll_back_to(walker, (lehr_staging){0});
}

/* ---- Weighing a change, on top of those staged. ---- */

static inline double lehr_excess(const lehr_row *row, double sum) {
    double over = sum - row->upper, under = row->lower - sum;
    double excess = over > under ? over : under;
    return excess > 0 ? excess : 0;
}

static inline bool lehr_is_true(const lehr_mip_walker *walker, int32_t literal) {
    return walker->on[literal >> 1] != (literal & 1);
}

static inline bool lehr_is_broken(const lehr_row *row) {
    return lehr_excess(row, row->sum) > LEHR_ROW_TOLERANCE;
}

double lehr_sparse_pair(const lehr_form *form, int32_t a, int32_t b);

/* Fields follow a pair's variables only at a commit, since most moves are refused. */
static inline double lehr_objective_change(const lehr_mip_walker *walker, int32_t variable,
                                           double by) {
    const lehr_form *form = walker->form;
    double field = walker->field[variable];
    if (lehr_list_length(&form->pairs, variable))
        for (int c = 0; c < walker->staged.changes; c++) {
            int32_t other = walker->change[c].variable;
            double pair = form->pair_matrix
                              ? form->pair_matrix[(size_t)other * form->variables + variable]
                              : lehr_sparse_pair(form, other, variable);
            field += pair * walker->change[c].by;
        }
    if (!form->variable[variable].binary)
        field += form->square[variable] * (2 * walker->x[variable] + by);
    return by * field;
}

lehr_effect lehr_curved_change(lehr_mip_walker *walker, int32_t variable, double by);
/* The change in the sum of one row that has products. */
double lehr_curved_row_change(lehr_mip_walker *walker, int32_t variable, double by, int32_t row);

#endif
