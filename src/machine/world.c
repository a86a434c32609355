#include "machine/world.h"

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
