/* The solutions that the user gave the chains to start from. */
#include "engine/run.h"
#include "support/memory.h"

#include <stdlib.h>

bool lehr_origins_new(lehr_run *run) {
    const lehr_value *several = &LEHR_GIVEN(run, STARTS);
    const lehr_value *given = several->given ? several : &LEHR_GIVEN(run, START);
    size_t length = several->given ? run->traits.length : given->count;
    if (!given->list)
        return true;
    if (length == 0 || given->count % length != 0)
        return !lehr_fail(&run->error, LEHR_ERROR_USAGE,
                          "starts has %zu values, which is no multiple of %zu", given->count,
                          length);
    size_t count = given->count / length;
    if (count > 1 && run->traits.costly)
        return !lehr_fail(&run->error, LEHR_ERROR_USAGE, "a %s problem takes only one start",
                          run->model->name);
    if (!(run->origins = lehr_alloc(count, sizeof *run->origins)))
        return !lehr_out_of_memory(&run->error);
    for (size_t i = 0; i < count; i++) {
        lehr_kept *origin = &run->origins[run->origin_count++];
        if (!(origin->state = lehr_state_new(run)))
            return !lehr_out_of_memory(&run->error);
        if (run->model->encode(run->context, given->list + i * length, length, origin->state,
                               &run->error) ||
            (count > 1 &&
             run->model->evaluate(run->context, origin->state, &origin->score, &run->error)))
            return false;
    }
    return true;
}

void lehr_origins_free(lehr_run *run) {
    for (size_t i = 0; i < run->origin_count; i++)
        lehr_state_free(run, run->origins[i].state);
    free(run->origins);
}

const void *lehr_origin(const lehr_run *run) {
    return run->origin_count ? run->origins[0].state : NULL;
}
