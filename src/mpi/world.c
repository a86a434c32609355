/* The engine's view of other ranks, on MPI. */
#include "engine/several.h"

#include <lehr_mpi.h>
#include <sched.h>
#include <stdlib.h>

/* MPI counts in int, so larger buffers go in pieces. */
enum { PIECE = 1 << 30, WINDOW = 256 };

typedef struct mpi_world {
    lehr_world base;
    MPI_Comm communicator;
    int *counts; /* one for each rank */
} mpi_world;

static MPI_Comm communicator_of(const lehr_world *world) {
    return ((const mpi_world *)world)->communicator;
}

static int piece_of(size_t size, size_t at) {
    return size - at < PIECE ? (int)(size - at) : PIECE;
}

static void count_message(lehr_world *world, size_t bytes) {
    world->messages++;
    world->bytes += bytes;
}

static void combine(lehr_world *world, double *values, int count, lehr_operation operation) {
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE,
                  operation == LEHR_SUM ? MPI_SUM : MPI_MAX, communicator_of(world));
    count_message(world, (size_t)count * sizeof *values);
}

static void gather(lehr_world *world, void *items, size_t item_size, const int *starts) {
    int *counts = ((mpi_world *)world)->counts;
    for (int rank = 0; rank < world->size; rank++)
        counts[rank] = starts[rank + 1] - starts[rank];
    MPI_Datatype item;
    MPI_Type_contiguous((int)item_size, MPI_BYTE, &item);
    MPI_Type_commit(&item);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, items, counts, starts, item,
                   communicator_of(world));
    MPI_Type_free(&item);
    count_message(world, (size_t)(starts[world->size] - counts[world->rank]) * item_size);
}

static void broadcast(lehr_world *world, void *bytes, size_t size, int root) {
    for (size_t at = 0; at < size; at += PIECE)
        MPI_Bcast((char *)bytes + at, piece_of(size, at), MPI_BYTE, root, communicator_of(world));
    count_message(world, world->rank == root ? 0 : size);
}

/* All ranks list their messages in one global order. The earliest unfinished message is then in the
 * open window of both its ends, so a bounded window cannot deadlock. */
static void trade(lehr_world *world, const lehr_message *messages, size_t count, size_t size) {
    MPI_Request requests[WINDOW];
    MPI_Status statuses[WINDOW]; /* gcc mistakes MPICH's MPI_STATUSES_IGNORE for an empty array */
    int open = 0;
    for (const lehr_message *message = messages; message < messages + count; message++) {
        for (size_t at = 0; at < size; at += PIECE) {
            char *bytes = (char *)message->bytes + at;
            if (message->outgoing)
                MPI_Isend(bytes, piece_of(size, at), MPI_BYTE, message->peer, 0,
                          communicator_of(world), &requests[open]);
            else
                MPI_Irecv(bytes, piece_of(size, at), MPI_BYTE, message->peer, 0,
                          communicator_of(world), &requests[open]);
            if (++open == WINDOW) {
                MPI_Waitall(open, requests, statuses);
                open = 0;
            }
        }
        if (!message->outgoing)
            count_message(world, size);
    }
    // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it overlooks the count
    MPI_Waitall(open, requests, statuses);
}

/* Ranks on one node whose masks begin at the same CPU were not told apart by the launcher. */
static void find_sharers(mpi_world *world) {
    cpu_set_t mask[16];
    int first = 0;
    if (sched_getaffinity(0, sizeof mask, mask) == 0)
        while (!CPU_ISSET_S(first, sizeof mask, mask))
            first++;
    MPI_Comm node, sharers;
    MPI_Comm_split_type(world->communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_split(node, first, 0, &sharers);
    MPI_Comm_rank(sharers, &world->base.sharer);
    MPI_Comm_size(sharers, &world->base.sharers);
    MPI_Comm_free(&sharers);
    MPI_Comm_free(&node);
}

static mpi_world world_on(MPI_Comm communicator) {
    mpi_world world = {
        .base = {.combine = combine, .gather = gather, .broadcast = broadcast, .trade = trade},
        .communicator = communicator};
    MPI_Comm_rank(communicator, &world.base.rank);
    MPI_Comm_size(communicator, &world.base.size);
    return world;
}

lehr_status lehr_agree_mpi(MPI_Comm communicator, lehr_error *error) {
    mpi_world world = world_on(communicator);
    return lehr_agree(&world.base, error);
}

/* False if there is no world to close. A failure of this rank alone is left for all to agree on. */
static bool open_world(mpi_world *world, MPI_Comm communicator, lehr_error *failure) {
    int initialized, finalized;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    if (!initialized || finalized || communicator == MPI_COMM_NULL) {
        lehr_fail(failure, LEHR_ERROR_USAGE,
                  "lehr_solve_mpi needs MPI initialised, and a communicator");
        return false;
    }
    /* A copy keeps our messages apart from the caller's. No run can outlive a broken network. */
    MPI_Comm own;
    MPI_Comm_dup(communicator, &own);
    MPI_Comm_set_errhandler(own, MPI_ERRORS_ARE_FATAL);
    *world = world_on(own);
    find_sharers(world);
    world->counts = calloc((size_t)world->base.size, sizeof *world->counts);
    if (!world->counts)
        lehr_fail(failure, LEHR_ERROR_MEMORY, "out of memory");
    return true;
}

static void close_world(mpi_world *world) {
    free(world->counts);
    MPI_Comm_free(&world->communicator);
}

lehr_result *lehr_solve_mpi(MPI_Comm communicator, const lehr_problem *problem,
                            const lehr_options *options, lehr_error *error) {
    mpi_world world;
    lehr_error failure = {0};
    lehr_result *result = NULL;
    if (open_world(&world, communicator, &failure)) {
        if (!problem && error && error->status)
            failure = *error;
        else if (!problem)
            lehr_fail(&failure, LEHR_ERROR_USAGE, "rank %d has no problem", world.base.rank);
        if (!lehr_agree(&world.base, &failure))
            result = lehr_solve_in(&world.base, problem, options, &failure);
        close_world(&world);
    }
    if (!result && error)
        *error = failure;
    return result;
}

lehr_status lehr_solve_all_mpi(MPI_Comm communicator, const lehr_problem *const *problems,
                               size_t count, const lehr_options *options, lehr_result **results,
                               lehr_error *error) {
    mpi_world world;
    lehr_error failure = {0};
    for (size_t i = 0; i < count; i++)
        results[i] = NULL;
    if (open_world(&world, communicator, &failure)) {
        if (!lehr_agree(&world.base, &failure))
            lehr_solve_all_in(&world.base, problems, count, options, results, &failure);
        close_world(&world);
    }
    if (failure.status && error)
        *error = failure;
    return failure.status;
}
