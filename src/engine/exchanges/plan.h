/* Which chain takes whose state. A plan is a pure function of the scores, so every rank makes the
 * same one. Chains are numbered here by their place among those that take part in the anneal. */
#ifndef LEHR_EXCHANGES_PLAN_H
#define LEHR_EXCHANGES_PLAN_H

#include "engine/score.h"

enum { LEHR_NOBODY = -1, LEHR_THE_BEST = -2 };

typedef struct lehr_ranked {
    lehr_score score;
    int32_t chain;
} lehr_ranked;

/* Each chain copies one state, absorbs one, or does neither. */
typedef struct lehr_plan {
    int32_t chains;
    lehr_score *scores; /* in */
    int32_t *copies, *absorbs;
    lehr_ranked *ranking; /* the rest is work space */
    int32_t *counts;
    double *weights;
} lehr_plan;

bool lehr_plan_new(lehr_plan *plan, int32_t most_chains);
void lehr_plan_free(lehr_plan *plan);
void lehr_plan_clear(lehr_plan *plan, int32_t chains);

#endif
