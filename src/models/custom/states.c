/* The user's states, plain or managed. */
#include "models/custom/custom.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void *lehr_custom_state_new(const lehr_custom_problem *user) {
    return user->create ? user->create(user->user) : lehr_alloc(1, user->state_size);
}

void lehr_custom_state_free(const lehr_custom_problem *user, void *state) {
    if (state && user->destroy)
        user->destroy(state, user->user);
    else
        free(state);
}

void lehr_custom_state_copy(const lehr_custom_problem *user, void *to, const void *from) {
    if (user->copy)
        user->copy(to, from, user->user);
    else
        memcpy(to, from, user->state_size);
}

void lehr_custom_state_archive(const void *context, void *state, lehr_archive *archive) {
    const lehr_custom_problem *user = &((const lehr_custom_context *)context)->user;
    if (!user->save) {
        lehr_archive_words(archive, state, user->state_size, 1);
        return;
    }
    uint64_t size = lehr_loading(archive) ? 0 : user->save(state, NULL, 0, user->user);
    LEHR_ARCHIVE(archive, size);
    if (!lehr_archive_require(archive, !lehr_loading(archive) || size <= archive->size))
        return;
    void *bytes = lehr_alloc(1, (size_t)size); /* aligned for whatever the user keeps there */
    if (!lehr_archive_allocated(archive, bytes != NULL))
        return;
    if (!lehr_loading(archive))
        lehr_archive_require(archive, user->save(state, bytes, (size_t)size, user->user) == size);
    lehr_archive_words(archive, bytes, (size_t)size, 1);
    if (lehr_loading(archive) && !archive->failed)
        lehr_archive_require(archive, user->load(state, bytes, (size_t)size, user->user));
    free(bytes);
}

lehr_score lehr_custom_score(const lehr_custom_context *context, const void *state) {
    const lehr_custom_problem *user = &context->user;
    double energy = context->sign * user->evaluate(state, user->user);
    int64_t violations = user->violations ? user->violations(state, user->user) : 0;
    return (lehr_score){.energy = isnan(energy) ? INFINITY : energy,
                        .violation = (double)violations};
}
