/* Lends a pack the threads and ranks that have none of their own, for the model's `work`. */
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
    lehr_team *team;   /* NULL to work on the calling thread */
    lehr_world *world; /* NULL unless the pack is on rank 0, and the other ranks serve it */
} lehr_workers;

void lehr_run_batch(const lehr_crew *crew, lehr_batch batch);

/* The other ranks serve batches until rank 0 dismisses them. */
void lehr_serve_batches(const lehr_workers *workers);
void lehr_dismiss_ranks(const lehr_workers *workers);

#endif
