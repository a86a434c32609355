/* A chain is a tandem: an annealer and a breakout walker that take turns. Neither is better on all
 * models, so each anneal gives most of its work to the one that has found the better state so far.
 */
#ifndef LEHR_MODELS_CONSTRAINED_TANDEM_H
#define LEHR_MODELS_CONSTRAINED_TANDEM_H

#include "models/constrained/annealer.h"
#include "models/constrained/breakout.h"

typedef struct lehr_tandem {
    const lehr_mip_search *search;
    lehr_annealer annealer;
    lehr_breakout breakout; /* its walker's work stays 0 if the search has no use for it */

    /* A step is a unit of the walkers' work. A move is made whole when its first step comes, so
     * that their work may be ahead of the steps, and a slice may end anywhere. */
    uint64_t steps;
    uint64_t turn_end; /* in work of both */
    bool breaking_out; /* in this turn */
    double share;      /* the breakout walker's */
} lehr_tandem;

/* Free it even if this fails for want of memory. */
bool lehr_tandem_init(lehr_tandem *tandem, const lehr_mip_search *search, uint64_t number);
void lehr_tandem_free(lehr_tandem *tandem);
double lehr_tandem_bytes(const lehr_mip_search *search);

/* Where the annealer's state is kept. After writing there, with NaN for an open value, call
 * lehr_tandem_begin for a new run, or lehr_tandem_move within one. */
static inline double *lehr_tandem_state(lehr_tandem *tandem) {
    return tandem->annealer.mover.walker.x;
}
void lehr_tandem_begin(lehr_tandem *tandem, bool given);
void lehr_tandem_move(lehr_tandem *tandem);

void lehr_tandem_next_anneal(lehr_tandem *tandem);
lehr_outcome lehr_tandem_advance(lehr_tandem *tandem, lehr_slice *slice);

lehr_score lehr_tandem_score(const lehr_tandem *tandem);
/* The walker that has the best state. */
const lehr_mip_walker *lehr_tandem_leader(const lehr_tandem *tandem);

void lehr_tandem_archive(lehr_tandem *tandem, lehr_archive *archive);

#endif
