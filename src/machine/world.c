#include "machine/world.h"

#include "support/memory.h"

void lehr_combine(lehr_world *world, double *values, int count, lehr_operation operation) {
    if (world->size > 1)
        world->combine(world, values, count, operation);
}

void lehr_broadcast(lehr_world *world, void *bytes, size_t size, int root) {
    if (world->size > 1)
        world->broadcast(world, bytes, size, root);
}

lehr_status lehr_agree(lehr_world *world, lehr_error *error) {
    double claim = error->status ? world->size - world->rank : 0;
    lehr_combine(world, &claim, 1, LEHR_MAXIMUM);
    if (claim > 0)
        lehr_broadcast(world, error, sizeof *error, world->size - (int)claim);
    return error->status;
}

lehr_status lehr_share_archive(lehr_world *world, lehr_archive *archive, int root,
                               lehr_error *error) {
    uint64_t size = archive->size;
    lehr_broadcast(world, &size, sizeof size, root);
    if (archive->failed || !LEHR_RESERVE(archive->bytes, archive->capacity, (size_t)size))
        lehr_out_of_memory(error);
    if (lehr_agree(world, error))
        return error->status;
    lehr_broadcast(world, archive->bytes, (size_t)size, root);
    archive->mode = LEHR_LOADING;
    archive->size = (size_t)size;
    archive->at = 0;
    return LEHR_OK;
}
