/* A chain is a tandem: an annealer, and a partner that needs no temperature, which take turns.
 * Neither is better on all models, so each anneal gives most of its work to the one that has found
 * the better state so far. */
#ifndef LEHR_MODELS_CONSTRAINED_TANDEM_H
#define LEHR_MODELS_CONSTRAINED_TANDEM_H

#include "models/constrained/annealer.h"
#include "models/constrained/breakout.h"
#include "models/constrained/colouring.h"
#include "models/constrained/thermostat.h"

typedef enum lehr_partner { LEHR_NO_PARTNER, LEHR_BREAKOUT, LEHR_COLOURER } lehr_partner;

lehr_partner lehr_choose_partner(const lehr_mip_search *search);

typedef struct lehr_tandem {
    const lehr_mip_search *search;
    lehr_annealer annealer;
    lehr_thermostat thermostat;

    lehr_partner partner;
    lehr_breakout breakout;
    lehr_colourer colourer;
    lehr_mip_walker *first, *second; /* the annealer's walker, and the partner's or an idle one */

    /* A step is a unit of the walkers' work. A move is made whole when its first step comes, so
     * that their work may be ahead of the steps, and a slice may end anywhere. */
    uint64_t steps;
    uint64_t turn_end; /* in work of both */
    bool partners_turn;
    double share; /* the partner's */
} lehr_tandem;

/* It must stay where it is. Free it even if this fails for want of memory. */
bool lehr_tandem_init(lehr_tandem *tandem, const lehr_mip_search *search, lehr_partner partner,
                      uint64_t number);
void lehr_tandem_free(lehr_tandem *tandem);

/* After writing a state to first->x, with NaN for an open value: the first begins a run there, or
 * unless the state is `given` where it likes; the second moves the annealer there within a run. */
void lehr_tandem_begin(lehr_tandem *tandem, bool given);
void lehr_tandem_move(lehr_tandem *tandem);

void lehr_tandem_next_anneal(lehr_tandem *tandem);
lehr_outcome lehr_tandem_advance(lehr_tandem *tandem, lehr_slice *slice);

lehr_score lehr_tandem_score(const lehr_tandem *tandem);
/* The walker that has the best state. */
const lehr_mip_walker *lehr_tandem_leader(const lehr_tandem *tandem);

void lehr_tandem_archive(lehr_tandem *tandem, lehr_archive *archive);

#endif
