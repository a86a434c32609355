/* lehr-mpi: the command, with every rank running it and the first one speaking. */
#include "cli/driver.h"

#include <lehr_mpi.h>

static lehr_result *solve(const lehr_problem *problem, const lehr_options *options,
                          lehr_error *error) {
    return lehr_solve_mpi(MPI_COMM_WORLD, problem, options, error);
}

static lehr_status solve_all(const lehr_problem *const *problems, size_t count,
                             const lehr_options *options, lehr_result **results,
                             lehr_error *error) {
    return lehr_solve_all_mpi(MPI_COMM_WORLD, problems, count, options, results, error);
}

static lehr_status agree(lehr_error *error) {
    return lehr_agree_mpi(MPI_COMM_WORLD, error);
}

int main(int argc, char **argv) {
    int provided, rank, size;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int status =
        cli_main(argc, argv, &(cli_host){"lehr-mpi", rank == 0, size > 1, solve, solve_all, agree});
    /* A launcher kills the rest when one rank exits, so none leaves until all is written. */
    MPI_Bcast(&status, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Finalize();
    return status;
}
