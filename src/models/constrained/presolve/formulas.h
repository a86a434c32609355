/* How to work out the variables that presolve has removed, in the original's numbering. */
#ifndef LEHR_MODELS_CONSTRAINED_PRESOLVE_FORMULAS_H
#define LEHR_MODELS_CONSTRAINED_PRESOLVE_FORMULAS_H

#include "models/constrained/presolve/draft.h"

/* Start it zeroed. */
typedef struct lehr_formulas {
    struct lehr_formula *formulas;
    struct lehr_formula_term *terms;
    int32_t *factors;
    size_t count, term_count, factor_count;
    size_t capacity, term_capacity, factor_capacity;
} lehr_formulas;

/* Adds the formula of a draft's fixed or defined variable. It may use those that are added after
 * it. `original` has the draft's variables' numbers. False if out of memory. */
bool lehr_formulas_add(lehr_formulas *list, const lehr_draft *draft, int32_t variable,
                       const int32_t *original);

/* Fills in the removed variables, given all the others. */
void lehr_formulas_apply(const lehr_formulas *list, double *x);

void lehr_formulas_free(lehr_formulas *list);

#endif
