/* What all chains of one solve share: the model's form, and what is known of it beforehand. */
#ifndef LEHR_MODELS_CONSTRAINED_SEARCH_H
#define LEHR_MODELS_CONSTRAINED_SEARCH_H

#include "models/constrained/form.h"

#include <lehr/random.h>

/* Rows' prices times their distances from their bounds, as slope . x - offset. */
typedef struct lehr_tilt {
    double *slope, offset;
} lehr_tilt;

double lehr_tilt_at(const lehr_tilt *tilt, const double *x, int32_t variables);

typedef struct lehr_mip_search {
    lehr_form form;
    uint64_t seed;
    bool sampling;
    bool own_temperatures; /* chains ignore the engine's */
    bool plain;            /* only symmetric Metropolis moves, and a step is one proposal */

    int32_t *movable, movable_count; /* the variables that have a choice */
    int32_t loners;                  /* the first of them, which are in no group */
    bool linear;                     /* the objective is */

    double *relaxed;            /* per variable: its value in the linear relaxation; or NULL */
    lehr_tilt tilt, exact_tilt; /* the second is that of the equalities alone */
    int32_t priced_rows;
    double *first_weight; /* per row */
    double cost_scale;    /* a typical change in the objective and the tilt; above 0 */
    double floor;         /* no energy is lower */
} lehr_mip_search;

/* `effort` is the work that the linear relaxation may take. Free the search even if this fails for
 * want of memory or at a halt. */
bool lehr_mip_search_init(lehr_mip_search *search, const lehr_constrained *problem,
                          const lehr_setup *setup, double effort);
void lehr_mip_search_free(lehr_mip_search *search);

/* Makes x a state: gives its open variables (NaN) a value, and each group exactly one 1. */
void lehr_complete_state(const lehr_mip_search *search, lehr_random *random, double *x);

#endif
