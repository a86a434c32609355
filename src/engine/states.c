/* States outside the packs. */
#include "engine/run.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

void *lehr_state_new(const lehr_run *run) {
    return run->model->state_new ? run->model->state_new(run->context)
                                 : lehr_alloc(1, run->traits.state_size);
}

lehr_owned_state lehr_state_owned(const lehr_run *run, void *state) {
    lehr_owned_state owned = {.state = state};
    if (state && run->model->state_deleter)
        run->model->state_deleter(run->context, &owned.destroy, &owned.user);
    return owned;
}

void lehr_state_free(const lehr_run *run, void *state) {
    lehr_owned_state_free(lehr_state_owned(run, state));
}

bool lehr_share_archive(lehr_run *run, lehr_archive *archive, int root) {
    lehr_world *world = run->world;
    uint64_t size = archive->size;
    lehr_broadcast(world, &size, sizeof size, root);
    if (archive->failed || !LEHR_RESERVE(archive->bytes, archive->capacity, (size_t)size))
        lehr_out_of_memory(&run->error);
    if (!lehr_all_well(run))
        return false;
    lehr_broadcast(world, archive->bytes, (size_t)size, root);
    archive->mode = LEHR_LOADING;
    archive->size = (size_t)size;
    archive->at = 0;
    return true;
}

bool lehr_fetch(lehr_run *run, int chain, bool best, void *state) {
    const lehr_pack *pack = lehr_pack_of(run, chain);
    if (pack)
        run->model->get(pack->data, chain - pack->first, best, state);
    if (run->world->size == 1)
        return true;
    lehr_archive archive = {.mode = LEHR_SAVING};
    if (pack)
        run->model->archive_state(run->context, state, &archive);
    if (lehr_share_archive(run, &archive, lehr_rank_of(run, chain)) && !pack) {
        run->model->archive_state(run->context, state, &archive);
        if (archive.failed)
            lehr_fail(&run->error, LEHR_ERROR_SYSTEM, "a state from another rank did not load");
    }
    free(archive.bytes);
    return lehr_all_well(run);
}

bool lehr_evaluate_state(lehr_run *run, const void *state, lehr_score *score) {
    *score = (lehr_score){0};
    if (run->world->rank == 0)
        run->model->evaluate(run->context, state, score, &run->error);
    if (isnan(score->energy))
        score->energy = INFINITY;
    lehr_broadcast(run->world, score, sizeof *score, 0);
    run->overhead += run->traits.costly;
    return lehr_all_well(run);
}
