/* The builder as the file readers see it. They add one thing at a time, and may go on changing
 * the bounds and kinds in `problem` until the end. */
#ifndef LEHR_MODELS_CONSTRAINED_BUILDER_H
#define LEHR_MODELS_CONSTRAINED_BUILDER_H

#include "models/constrained/problem.h"

/* An entry as it was added. A negative term is the builder's own product ~term, which may have any
 * number of factors in any order. */
typedef struct lehr_triplet {
    int32_t row, term;
    double coefficient;
} lehr_triplet;

struct lehr_builder {
    lehr_constrained *problem; /* with its variables and rows, but no entries yet */
    lehr_error failure;        /* the first */

    lehr_triplet *triplets;
    size_t triplet_count;
    int32_t products;
    size_t *first_factor; /* products + 1, once there is one */
    int32_t *factor;
    size_t factor_count;

    struct {
        size_t lower, upper, integer, row_lower, row_upper, triplets, first_factor, factor;
    } capacity;
};

/* These return the new one's number, or -1 after a failure. A NULL name gives the default. */
int32_t lehr_builder_variable(lehr_builder *builder, const char *name, size_t length, double lower,
                              double upper, bool integer);
int32_t lehr_builder_row(lehr_builder *builder, const char *name, size_t length, double lower,
                         double upper);

void lehr_builder_term(lehr_builder *builder, int32_t row, double coefficient,
                       const int32_t *factors, size_t degree);
/* Makes a new row, which has no bounds yet, a clause. */
void lehr_builder_hard_clause(lehr_builder *builder, int32_t row, const int32_t *literals,
                              size_t count);

/* As lehr_builder_finish, for a problem that no user sees: it has no fields. */
lehr_constrained *lehr_builder_assemble(lehr_builder *builder, bool maximize, lehr_error *error);

#endif
