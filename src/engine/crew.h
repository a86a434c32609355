/* Lends a pack the threads and ranks that have none of their own, for its loops and its `work`. */
#ifndef LEHR_ENGINE_CREW_H
#define LEHR_ENGINE_CREW_H

#include "engine/model.h"
#include "machine/team.h"
#include "machine/world.h"

typedef struct lehr_workers {
    lehr_crew crew; /* what the model sees */
    const lehr_model *model;
    const void *context;
    lehr_halt halt;
    lehr_squad squad;
    lehr_world *world; /* NULL unless the pack is on rank 0, and the other ranks serve it */
} lehr_workers;

/* At first the calling thread works alone. */
lehr_workers lehr_workers_for(const lehr_model *model, const void *context);
void lehr_lend_squad(lehr_workers *workers, lehr_squad squad);
void lehr_recall_squad(lehr_workers *workers);

/* Into how many squads `threads` should divide, to take turns at `packs` that can each keep `crew`
 * of them busy. It is `threads` where each does best alone. */
int lehr_count_squads(int threads, int packs, int crew);

/* The other ranks serve batches until rank 0 dismisses them. */
void lehr_serve_batches(const lehr_workers *workers);
void lehr_dismiss_ranks(const lehr_workers *workers);

#endif
