/* A problem as one solve has prepared it, and its states outside the packs.
 *
 * Functions marked "together", here and elsewhere in the engine, must be called by every rank, and
 * then fail on all or none. */
#ifndef LEHR_ENGINE_INSTANCE_H
#define LEHR_ENGINE_INSTANCE_H

#include "engine/config.h"

typedef struct lehr_kept {
    void *state;
    lehr_score score;
} lehr_kept;

typedef struct lehr_instance {
    const lehr_model *model;
    lehr_model measuring; /* where `model` points, if it has another table for measurements */
    void *context;
    lehr_traits traits;
    lehr_kept *starts; /* the user's; scored only if there are several */
    size_t start_count;
    lehr_world *world;
    lehr_error *error; /* the run's */
} lehr_instance;

/* Fills in an instance that has its world and error. Release it whether or not this fails. */
lehr_status lehr_prepare(lehr_instance *instance, const lehr_problem *problem,
                         const lehr_config *config);
void lehr_release(lehr_instance *instance);

/* The first of the user's starts, or NULL. */
const void *lehr_first_start(const lehr_instance *instance);

/* Together: whether any rank has an error, which all then have. */
static inline lehr_status lehr_any_error(const lehr_instance *instance) {
    return lehr_agree(instance->world, instance->error);
}

void *lehr_state_new(const lehr_instance *instance);
void lehr_state_free(const lehr_instance *instance, void *state);

/* Together: gives every rank the state that `root` has. */
lehr_status lehr_share_state(const lehr_instance *instance, void *state, int root);
/* Together: a score from scratch. */
lehr_status lehr_evaluate_state(const lehr_instance *instance, const void *state,
                                lehr_score *score);

#endif
