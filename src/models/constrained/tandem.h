/* A chain is a tandem: an annealer, and partners that take turns with it. None is best on all
 * models, so each anneal gives most of its work to the one that has found the best state so far. */
#ifndef LEHR_MODELS_CONSTRAINED_TANDEM_H
#define LEHR_MODELS_CONSTRAINED_TANDEM_H

#include "models/constrained/annealer.h"
#include "models/constrained/partner.h"
#include "models/constrained/thermostat.h"

enum { LEHR_MOST_PARTNERS = 2 };

typedef struct lehr_lineup {
    int count;
    const lehr_partner_kind *kind[LEHR_MOST_PARTNERS];
    double bytes; /* of a whole tandem */
} lehr_lineup;

lehr_lineup lehr_choose_partners(const lehr_mip_search *search);

typedef struct lehr_tandem {
    const lehr_mip_search *search;
    lehr_annealer annealer;
    lehr_thermostat thermostat;
    lehr_lineup lineup;
    lehr_partner *partner[LEHR_MOST_PARTNERS];
    double share[LEHR_MOST_PARTNERS]; /* of the work that the later partners leave */

    /* A step is a unit of the walkers' work. A move is made whole when its first step comes, so
     * that their work may be ahead of the steps, and a slice may end anywhere. */
    uint64_t steps;
    int32_t turn;      /* a partner's number, or LEHR_NONE for the annealer's */
    uint64_t turn_end; /* in work of all */
} lehr_tandem;

/* Free it even if this fails for want of memory. */
bool lehr_tandem_init(lehr_tandem *tandem, const lehr_mip_search *search, lehr_lineup lineup,
                      uint64_t number);
void lehr_tandem_free(lehr_tandem *tandem);

/* The annealer's state. */
static inline double *lehr_tandem_state(lehr_tandem *tandem) {
    return tandem->annealer.mover.walker.x;
}

/* After writing to that, with NaN for an open value: the first begins a run there, or unless the
 * state is `given` where it likes; the second moves the annealer there within a run. */
void lehr_tandem_begin(lehr_tandem *tandem, bool given);
void lehr_tandem_move(lehr_tandem *tandem);

void lehr_tandem_next_anneal(lehr_tandem *tandem);
lehr_outcome lehr_tandem_advance(lehr_tandem *tandem, lehr_slice *slice);

lehr_score lehr_tandem_score(const lehr_tandem *tandem);
/* The walker that has the best state. */
const lehr_mip_walker *lehr_tandem_leader(const lehr_tandem *tandem);

void lehr_tandem_archive(lehr_tandem *tandem, lehr_archive *archive);

#endif
