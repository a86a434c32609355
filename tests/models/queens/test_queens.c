#include "models/queens/board.h"
#include "support/support.h"

#include <math.h>
#include <stdlib.h>

static int attacking_pairs(const double *column, size_t n) {
    int pairs = 0;
    for (size_t a = 0; a < n; a++)
        for (size_t b = 0; b < a; b++)
            pairs += column[a] == column[b] || fabs(column[a] - column[b]) == (double)(a - b);
    return pairs;
}

TEST(every_board_that_has_a_solution_is_solved) {
    for (size_t n = 1; n <= 3000; n += n < 40 ? 1 : n) {
        lehr_problem *problem = lehr_queens(n, 1, NULL);
        for (int seed = 1; seed <= 6; seed++) {
            lehr_result *result =
                solve_with(problem, "seed=%d moves=%s", seed, seed % 2 ? "auto" : "plain");
            int least = n == 2 || n == 3;
            assert_int_equal(attacking_pairs(result->solution, n), least);
            assert_int_equal(result->objective, least);
            assert_int_equal(result->feasible, !least);
            assert_int_equal(result->stop, least ? LEHR_STOP_STEPS : LEHR_STOP_SOLVED);
            lehr_result_free(result);
        }
        lehr_problem_free(problem);
    }
}

TEST(a_large_board_takes_fewer_steps_than_it_has_queens) {
    lehr_problem *problem = lehr_queens(200000, 0, NULL);
    lehr_result *result = solve_with(problem, "seed=1");
    assert_int_equal(result->stop, LEHR_STOP_SOLVED);
    assert_in_range(result->steps, 1, 50000);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

/* Or the starts of many chains would use up a short time, and none would finish. */
TEST(a_chain_solves_a_large_board_before_the_next_is_started) {
    lehr_problem *problem = lehr_queens(100000, 0, NULL);
    lehr_result *result = solve_with(problem, "seed=1 threads=1 chains=4 time=1h");
    assert_int_equal(result->stop, LEHR_STOP_SOLVED);
    assert_in_range(field_of(result, "rounds")->integer, 0, 1);
    lehr_result_free(result);
    lehr_problem_free(problem);
}

TEST(every_placement_of_five_scores_its_pairs) {
    lehr_problem *problem = lehr_queens(5, 0, NULL);
    int solutions = 0;
    for (int code = 0; code < 3125; code++) {
        double column[5], pairs;
        bool feasible;
        for (int row = 0, rest = code; row < 5; row++, rest /= 5)
            column[row] = rest % 5;
        assert_int_equal(lehr_evaluate(problem, column, 5, &pairs, &feasible, NULL), LEHR_OK);
        assert_int_equal(pairs, attacking_pairs(column, 5));
        solutions += feasible;
    }
    assert_int_equal(solutions, 10);
    lehr_problem_free(problem);
}

TEST(every_move_keeps_the_count_of_attacks) {
    static const int never = 0;
    for (int32_t n = 1; n <= 24; n++) {
        lehr_board *board = lehr_board_new(n);
        board->anywhere = n % 2;
        lehr_random_seed(&board->random, 1, 0);
        lehr_board_restart(board, false);
        uint64_t accepted = 0;
        for (int step = 0; step < 500; step++) {
            double temperature = 1, column[24];
            lehr_board_advance(board, &(lehr_slice){.temperature = &temperature,
                                                    .steps = 1,
                                                    .halt = {&never, &never},
                                                    .accepted = &accepted});
            for (int32_t row = 0; row < n; row++)
                column[row] = board->column[row];
            assert_int_equal(board->attacks, attacking_pairs(column, (size_t)n));
        }
        assert_true(accepted > 0 || n == 1);
        lehr_board_free(board);
    }
}

static void check_true_count(const lehr_board *board) {
    int32_t *column = malloc(board->n * sizeof *column);
    double *solution = malloc(board->n * sizeof *solution), pairs;
    lehr_board_get(board, column);
    for (int32_t row = 0; row < board->n; row++)
        solution[row] = column[row];
    lehr_problem *problem = lehr_queens(board->n, 0, NULL);
    assert_int_equal(lehr_evaluate(problem, solution, board->n, &pairs, NULL, NULL), LEHR_OK);
    assert_near(board->attacks, pairs, 0);
    lehr_problem_free(problem);
    free(column);
    free(solution);
}

static lehr_board *large_board(void) {
    lehr_board *board = lehr_board_new(150000);
    board->greedy = true;
    lehr_random_seed(&board->random, 1, 0);
    lehr_board_restart(board, false);
    return board;
}

TEST(a_large_start_can_be_halted_and_saved_and_comes_out_the_same) {
    static const int never = 0, always = 1;
    lehr_board *straight = large_board(), *halted = large_board(), *resumed = large_board();
    lehr_board_advance(straight, &(lehr_slice){.halt = {&never, &never}});
    lehr_archive archive = {.mode = LEHR_SAVING};
    int halts = 0;
    while (lehr_board_advance(halted, &(lehr_slice){.halt = {&always, &always}}) == LEHR_HALTED) {
        check_true_count(halted);
        if (++halts == 5)
            lehr_board_archive(halted, &archive);
    }
    assert_in_range(halts, 10, 20);
    archive.mode = LEHR_LOADING;
    lehr_random_seed(&resumed->random, 2, 0);
    lehr_board_archive(resumed, &archive);
    lehr_board_advance(resumed, &(lehr_slice){.halt = {&never, &never}});
    assert_in_range(straight->attacks, 0, 100);
    assert_memory_equal(halted->column, straight->column, straight->n * sizeof(int32_t));
    assert_memory_equal(resumed->column, straight->column, straight->n * sizeof(int32_t));
    free(archive.bytes);
    lehr_board_free(straight);
    lehr_board_free(halted);
    lehr_board_free(resumed);
}

/* Boards of four are numbered in base 4; those with a column used twice never occur. */
static bool is_boltzmann(const double *counts, double temperature) {
    double weights[256], total = 0;
    for (int code = 0; code < 256; code++) {
        double column[4];
        int used = 0;
        for (int row = 0; row < 4; row++) {
            column[row] = code >> 2 * row & 3;
            used |= 1 << (code >> 2 * row & 3);
        }
        total += weights[code] = used == 15 ? exp(-attacking_pairs(column, 4) / temperature) : 0;
    }
    for (int code = 0; code < 256; code++)
        weights[code] /= total;
    return fits_distribution(counts, weights, 256);
}

TEST(final_states_follow_the_boltzmann_distribution) {
    lehr_problem *problem = lehr_queens(4, 0, NULL);
    lehr_result *result = solve_with(
        problem, "seed=1 threads=1 finals=on quench=off sweeps=30 chains=20000 temperatures=1.5");
    const double *column = field_of(result, "samples.solutions")->numbers;
    double counts[256] = {0};
    for (int chain = 0; chain < result->chains; chain++, column += 4)
        counts[(int)(column[0] + 4 * column[1] + 16 * column[2] + 64 * column[3])]++;
    assert_true(is_boltzmann(counts, 1.5));
    assert_false(is_boltzmann(counts, 1.8));
    lehr_result_free(result);
    lehr_problem_free(problem);
}

TEST(bad_boards_and_starts_are_refused) {
    assert_null(lehr_queens(0, 0, NULL));
    assert_null(lehr_queens(LEHR_MAX_QUEENS + 1, 0, NULL));
    assert_null(lehr_queens(8, 2, NULL));
    static const char *const starts[][2] = {{"1,2,3", "needs 4"},
                                            {"1,2,2,4", "column 2 twice"},
                                            {"0,1,2,3", "from 1 to 4"},
                                            {"1,2,3,3.5", "whole numbers"}};
    lehr_problem *problem = lehr_queens(4, 1, NULL);
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        check_refused(problem, options_from("start=%s", starts[i][0]), LEHR_ERROR_INPUT,
                      starts[i][1]);
    lehr_problem_free(problem);
}

TEST(it_keeps_the_promises) {
    lehr_problem *problem = lehr_queens(300, 0, NULL);
    check_promises(problem, 1e5, "hot=2 cold=1 quench=off");
    check_promises(problem, 1e5, "moves=plain");
    lehr_problem_free(problem);
}

TEST(a_stored_checkpoint_opens) {
    lehr_problem *problem = lehr_queens(3, 0, NULL);
    check_stored_checkpoint(problem, "queens", 1e5);
    lehr_problem_free(problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_board_that_has_a_solution_is_solved),
        cmocka_unit_test(a_large_board_takes_fewer_steps_than_it_has_queens),
        cmocka_unit_test(a_chain_solves_a_large_board_before_the_next_is_started),
        cmocka_unit_test(every_placement_of_five_scores_its_pairs),
        cmocka_unit_test(every_move_keeps_the_count_of_attacks),
        cmocka_unit_test(a_large_start_can_be_halted_and_saved_and_comes_out_the_same),
        cmocka_unit_test(final_states_follow_the_boltzmann_distribution),
        cmocka_unit_test(bad_boards_and_starts_are_refused),
        cmocka_unit_test(it_keeps_the_promises),
        cmocka_unit_test(a_stored_checkpoint_opens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
