/* The exchanges that move states. Each is a pure function from all chains' scores to a plan, so
 * every rank computes the same one. Tempering moves temperatures instead: see tempering.h. */
#ifndef LEHR_ENGINE_EXCHANGE_H
#define LEHR_ENGINE_EXCHANGE_H

#include "engine/model.h"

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

bool lehr_plan_new(lehr_plan *plan, int32_t chains);
void lehr_plan_free(lehr_plan *plan);
void lehr_plan_clear(lehr_plan *plan);

/* The worse half restart from the best state so far. */
void lehr_plan_best(lehr_plan *plan);

/* Resamples with weights exp(-beta_step E), as population annealing does (Hukushima and Iba). */
void lehr_plan_population(lehr_plan *plan, double beta_step, lehr_random *random);

/* Gives donors to a share of the chains that copy nobody. `turn` rotates who they are. */
void lehr_plan_donors(lehr_plan *plan, double share, double elite, uint64_t turn,
                      lehr_random *random);

/* Orders lehr_ranked from best to worst, for qsort. Ties go to the lowest chain. */
int lehr_by_rank(const void *first, const void *second);

#endif
