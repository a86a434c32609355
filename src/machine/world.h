/* The processes that share a run. liblehr_mpi supplies one; liblehr itself never links MPI. */
#ifndef LEHR_MACHINE_WORLD_H
#define LEHR_MACHINE_WORLD_H

#include "support/archive.h"

#include <lehr/core.h>

typedef struct lehr_message {
    void *bytes;
    int peer;
    bool outgoing;
} lehr_message;

typedef enum lehr_operation { LEHR_MAXIMUM, LEHR_SUM } lehr_operation;

typedef struct lehr_world lehr_world;

/* The calls are made on the thread that called the solver, and only if size > 1. */
struct lehr_world {
    int rank, size;
    int sharer, sharers; /* among the ranks on this node that have the same CPUs */
    /* Replaces each value by its maximum or sum over the ranks. */
    void (*combine)(lehr_world *world, double *values, int count, lehr_operation operation);
    /* Rank r has items starts[r] .. starts[r + 1] - 1, and gets all the others. */
    void (*gather)(lehr_world *world, void *items, size_t item_size, const int *starts);
    void (*broadcast)(lehr_world *world, void *bytes, size_t size, int root);
    /* Sends and receives messages of one size, which match in order between two ranks. */
    void (*trade)(lehr_world *world, const lehr_message *messages, size_t count, size_t size);
    uint64_t bytes, messages; /* what this rank has received so far, counted by those calls */
};

#define LEHR_ALONE ((lehr_world){.size = 1, .sharers = 1})

/* lehr_solve, called by every rank. All get the same result or the same error. */
LEHR_API lehr_result *lehr_solve_in(lehr_world *world, const lehr_problem *problem,
                                    const lehr_options *options, lehr_error *error);

void lehr_combine(lehr_world *world, double *values, int count, lehr_operation operation);
void lehr_broadcast(lehr_world *world, void *bytes, size_t size, int root);

/* Gives every rank the bytes that `root` saved, ready to load; fails on all ranks or none. */
lehr_status lehr_share_archive(lehr_world *world, lehr_archive *archive, int root,
                               lehr_error *error);

/* If any rank's error is set, gives all ranks the first one's. Returns its status. */
LEHR_API lehr_status lehr_agree(lehr_world *world, lehr_error *error);

#endif
