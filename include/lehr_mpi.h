/* One solve over the ranks of an MPI communicator. Link liblehr_mpi as well as liblehr. */
#ifndef LEHR_MPI_H
#define LEHR_MPI_H

#include "lehr.h"

#include <mpi.h>

/* Like lehr_solve, but collective: every rank gives the same problem and options, and gets the same
 * result or the same error. A rank whose constructor failed passes its NULL problem and its error.
 *
 * Initialise MPI with at least MPI_THREAD_FUNNELED, and call this from the main thread. Rank 0
 * reads and writes the checkpoint. Progress callbacks and controls may differ between ranks. */
LEHR_API lehr_result *lehr_solve_mpi(MPI_Comm communicator, const lehr_problem *problem,
                                     const lehr_options *options, lehr_error *error);

/* Like lehr_solve_all, but collective. Each rank solves its share of the problems, and writes their
 * checkpoints. All get every result, though not a custom problem's state from another rank. */
LEHR_API lehr_status lehr_solve_all_mpi(MPI_Comm communicator, const lehr_problem *const *problems,
                                        size_t count, const lehr_options *options,
                                        lehr_result **results, lehr_error *error);

/* If `error` holds a failure on any rank, gives every rank the first one. Returns its status. Zero
 * it beforehand. This lets ranks leave together after work of their own, such as reading a file. */
LEHR_API lehr_status lehr_agree_mpi(MPI_Comm communicator, lehr_error *error);

#endif
