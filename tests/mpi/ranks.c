/* The library on several ranks, with a user's own problem. Run under mpirun with three ranks. */
#include "support/ring.h"
#include "support/support.h"

#include <lehr_mpi.h>
#include <math.h>
#include <stdlib.h>

static spin_ring ring = {.size = 200, .scale = 1};
static int rank;

static lehr_result *solve_on(MPI_Comm communicator, const lehr_problem *problem,
                             lehr_options *options, lehr_error *error) {
    lehr_result *result = lehr_solve_mpi(communicator, problem, options, error);
    lehr_options_free(options);
    return result;
}

TEST(every_rank_gets_the_result_of_one_process) {
    const char *const exchanges[] = {"none", "best", "population", "tempering"};
    MPI_Comm part;
    MPI_Comm_split(MPI_COMM_WORLD, rank == 1, rank, &part);
    for (int i = 0; i < 8; i++) {
        const char *format = "seed=1 steps=2e4 chains=7 threads=1 interval=2 exchange=%s";
        lehr_problem *problem = ring_problem(&ring, i % 2 ? RING_SIMPLE : RING_UNDO);
        lehr_result *expected = solve_with(problem, format, exchanges[i / 2]);
        lehr_result *result = solve_on(i % 2 ? part : MPI_COMM_WORLD, problem,
                                       options_from(format, exchanges[i / 2]), NULL);
        assert_non_null(result);
        assert_memory_equal(result->state, expected->state, ring.size);
        check_same_run(expected, result, "on several ranks");
        lehr_result_free(expected);
        lehr_problem_free(problem);
    }
    MPI_Comm_free(&part);
}

static double wrong_on_rank_two(const void *state, void *user) {
    return ring_objective(user, state) * (rank == 2 ? 2 : 1);
}

TEST(an_error_on_one_rank_reaches_all) {
    lehr_error error = {0};
    lehr_custom_problem description = ring_description(&ring, RING_COMMIT);
    description.evaluate = rank == 1 ? NULL : wrong_on_rank_two;
    lehr_problem *problem = lehr_custom(&description, &error);
    assert_null(solve_on(MPI_COMM_WORLD, problem, NULL, &error));
    assert_contains(error.message, "needs evaluate");
    lehr_problem_free(problem);

    description.evaluate = wrong_on_rank_two;
    problem = lehr_custom(&description, &error);
    assert_null(solve_on(MPI_COMM_WORLD, problem,
                         options_from("steps=1e17 chains=3 interval=1e12 check"), &error));
    assert_contains(error.message, "chain 2: propose gave");
    lehr_problem_free(problem);

    description.fingerprint = rank ? "one" : "another";
    problem = lehr_custom(&description, &error);
    assert_null(solve_on(MPI_COMM_WORLD, problem, NULL, &error));
    assert_contains(error.message, "different problems");
    lehr_problem_free(problem);
}

TEST(one_ranks_pause_saves_for_all) {
    lehr_problem *problem = ring_problem(&ring, RING_COMMIT);
    kept_checkpoint kept = {0};
    lehr_control control = {0};
    lehr_options *options = options_from("steps=1e17 chains=3");
    lehr_set_control(options, &control);
    lehr_set_checkpoint(options, NULL, 0, keep_checkpoint, &kept);
    if (rank == 2)
        lehr_pause(&control);
    lehr_result *result = solve_on(MPI_COMM_WORLD, problem, options, NULL);
    assert_int_equal(result->stop, LEHR_STOP_PAUSED);
    assert_int_equal(kept.saves, rank == 0);
    free(kept.bytes);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_rank_gets_the_result_of_one_process),
        cmocka_unit_test(an_error_on_one_rank_reaches_all),
        cmocka_unit_test(one_ranks_pause_saves_for_all),
    };
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failures;
}
