/* A 36 x 36 sudoku with 47% of its cells given. Each box holds every digit, a move swaps two free
 * cells of a box, and the energy counts the digits that rows and columns lack (Lewis, 2007). */
#include "moves.h"

#include <string.h>

enum { ORDER = 6, SIDE = ORDER * ORDER, CELLS = SIDE * SIDE, GIVEN = 17, FREE = SIDE - GIVEN };
static int solution[CELLS], free_cells[SIDE][FREE];

typedef struct board {
    uint8_t digit[CELLS];
    uint8_t in_row[SIDE][SIDE], in_column[SIDE][SIDE];
} board;

typedef struct move {
    int a, b;
} move;

/* Returns the change in the energy. */
static int write_digit(board *grid, int cell, int digit) {
    uint8_t *row = grid->in_row[cell / SIDE], *column = grid->in_column[cell % SIDE];
    int old = grid->digit[cell];
    int lost = (--row[old] == 0) + (--column[old] == 0);
    int gained = (row[digit]++ == 0) + (column[digit]++ == 0);
    grid->digit[cell] = (uint8_t)digit;
    return lost - gained;
}

static int swap_cells(board *grid, const move *pair) {
    int first = grid->digit[pair->a], second = grid->digit[pair->b];
    int change = write_digit(grid, pair->a, second);
    return change + write_digit(grid, pair->b, first);
}

static void initialize(void *state, lehr_step *step) {
    board *grid = state;
    for (int cell = 0; cell < CELLS; cell++)
        grid->digit[cell] = (uint8_t)solution[cell];
    memset(grid->in_row, 1, sizeof grid->in_row);
    memset(grid->in_column, 1, sizeof grid->in_column);
    for (int box = 0; box < SIDE; box++) {
        int shuffled[FREE];
        random_permutation(step->random, shuffled, FREE);
        for (int k = 0; k < FREE; k++)
            write_digit(grid, free_cells[box][k], solution[free_cells[box][shuffled[k]]]);
    }
}

static double evaluate(const void *state, void *user) {
    (void)user;
    const board *grid = state;
    int lacking = 0;
    for (int line = 0; line < SIDE; line++)
        for (int digit = 0; digit < SIDE; digit++)
            lacking += !grid->in_row[line][digit] + !grid->in_column[line][digit];
    return lacking;
}

static double propose(void *state, lehr_step *step) {
    move *pair = step->scratch;
    const int *cells = free_cells[below(step->random, SIDE)];
    int first = below(step->random, FREE);
    *pair = (move){cells[first], cells[other_than(step->random, FREE, first)]};
    return swap_cells(state, pair);
}

static void undo(void *state, lehr_step *step) {
    swap_cells(state, step->scratch);
}

lehr_custom_problem sudoku(lehr_random *random) {
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            solution[row * SIDE + column] = (row * ORDER + row / ORDER + column) % SIDE;
    for (int box = 0; box < SIDE; box++) {
        int corner = box / ORDER * ORDER * SIDE + box % ORDER * ORDER, places[SIDE];
        random_permutation(random, places, SIDE);
        for (int k = 0; k < FREE; k++)
            free_cells[box][k] = corner + places[k] / ORDER * SIDE + places[k] % ORDER;
    }
    return (lehr_custom_problem){.state_size = sizeof(board),
                                 .initialize = initialize,
                                 .evaluate = evaluate,
                                 .propose = propose,
                                 .undo = undo,
                                 .scratch_size = sizeof(move),
                                 .size = (size_t)SIDE * FREE,
                                 .thread_safe = true};
}
