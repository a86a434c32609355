/* The reduction: the best state that any chain has had. Every rank holds it. */
#ifndef LEHR_ENGINE_BEST_H
#define LEHR_ENGINE_BEST_H

#include "engine/ensemble.h"

typedef struct lehr_best {
    void *state, *spare;
    bool found, evaluated;
    lehr_score running; /* as its chain had it */
    lehr_score fresh;   /* from scratch, once evaluated; until then the same */
    uint64_t steps;     /* when it was found */
    double seconds;
} lehr_best;

lehr_status lehr_best_init(lehr_best *best, const lehr_instance *instance);
void lehr_best_free(lehr_best *best, const lehr_instance *instance);

/* Takes `spare` as the best state if this score of it is better. */
void lehr_best_offer_spare(lehr_best *best, lehr_score score, uint64_t steps, double seconds);

/* Together: looks at the chains as last gathered. `sign` is the setup's. */
lehr_status lehr_best_reduce(lehr_best *best, const lehr_ensemble *ensemble, double sign,
                             uint64_t steps, double seconds);

#endif
