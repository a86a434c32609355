#include <lehr_mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    lehr_problem *problem = lehr_queens(8, 1, NULL);
    lehr_result *result = lehr_solve_mpi(MPI_COMM_WORLD, problem, NULL, NULL);
    printf("%zu queens, %g attacks\n", result->length, result->objective);
    lehr_result_free(result);
    lehr_problem_free(problem);
    return MPI_Finalize();
}
