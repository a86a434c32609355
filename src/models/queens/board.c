#include "models/queens/board.h"

#include "engine/metropolis.h"
#include "models/assignment/permutation.h"
#include "support/memory.h"

#include <stdlib.h>

lehr_board *lehr_board_new(int32_t n) {
    lehr_board *board = lehr_alloc(1, sizeof *board);
    if (!board)
        return NULL;
    size_t size = (size_t)n;
    board->n = n;
    board->column = lehr_alloc(size, sizeof *board->column);
    board->rising = lehr_alloc(4 * size, sizeof *board->rising);
    /* Unlike lehr_alloc, calloc leaves pages untouched, and most of these never are. */
    board->suspects = calloc(size + 16, sizeof *board->suspects);
    board->suspected = lehr_alloc(size, sizeof *board->suspected);
    if (!board->column || !board->rising || !board->suspects || !board->suspected) {
        lehr_board_free(board);
        return NULL;
    }
    board->falling = board->rising + 2 * size;
    return board;
}

void lehr_board_free(lehr_board *board) {
    if (!board)
        return;
    free(board->column);
    free(board->rising);
    free(board->suspects);
    free(board->suspected);
    free(board);
}

static uint32_t bit_at(const uint32_t *bits, int32_t index) {
    return bits[index >> 5] >> (index & 31) & 1;
}

/* Sosic and Gu's greedy start (1994): each row takes the first unused column that no earlier queen
 * attacks. The columns come shuffled, so they are read in order; and the diagonals are kept as
 * bits, in the memory of the counts, so that they stay in the cache. */
void lehr_board_arrange(lehr_board *board) {
    int32_t n = board->n, *column = board->column;
    size_t words = (size_t)n / 16 + 1;
    uint32_t *rising = memset(board->rising, 0, words * sizeof *rising);
    uint32_t *falling = memset(board->falling, 0, words * sizeof *falling);
    for (int32_t row = 0; row < n; row++) {
        int32_t pick = row;
        while (pick + 1 < n &&
               (bit_at(rising, column[pick] + row) | bit_at(falling, column[pick] + n - row)))
            pick++;
        int32_t chosen = column[pick], up = chosen + row, down = chosen + n - row;
        column[pick] = column[row];
        column[row] = chosen;
        rising[up >> 5] |= UINT32_C(1) << (up & 31);
        falling[down >> 5] |= UINT32_C(1) << (down & 31);
    }
}

/* These two return how many other queens the row's queen attacks. */
static int64_t place(lehr_board *board, int32_t row) {
    int32_t column = board->column[row];
    return (int64_t)board->rising[column + row]++ + board->falling[column + board->n - row]++;
}

static int64_t lift(lehr_board *board, int32_t row) {
    int32_t column = board->column[row];
    return (int64_t)--board->rising[column + row] + --board->falling[column + board->n - row];
}

static void suspect(lehr_board *board, int32_t row) {
    if (!board->suspected[row])
        board->suspects[board->suspect_count++] = row;
    board->suspected[row] = true;
}

void lehr_board_recount(lehr_board *board) {
    memset(board->rising, 0, 4 * (size_t)board->n * sizeof *board->rising);
    while (board->suspect_count > 0)
        board->suspected[board->suspects[--board->suspect_count]] = false;
    board->attacks = 0;
    for (int32_t row = 0; row < board->n; row++) {
        int64_t attacks = place(board, row);
        board->attacks += attacks;
        if (attacks > 0)
            suspect(board, row);
    }
}

/* A row under attack, of which there must be one. Suspects found innocent leave the list. */
static int32_t attacked_row(lehr_board *board) {
    for (;;) {
        uint32_t at = lehr_random_below(&board->random, (uint32_t)board->suspect_count);
        int32_t row = board->suspects[at], column = board->column[row];
        if (board->rising[column + row] > 1 || board->falling[column + board->n - row] > 1)
            return row;
        board->suspected[row] = false;
        board->suspects[at] = board->suspects[--board->suspect_count];
    }
}

/* Swaps the columns of two different rows, and returns the change in attacks. */
static int64_t swap_rows(lehr_board *board, int32_t a, int32_t b) {
    int64_t change = -lift(board, a);
    change -= lift(board, b);
    int32_t column = board->column[a];
    board->column[a] = board->column[b];
    board->column[b] = column;
    change += place(board, a);
    return change + place(board, b);
}

static bool try_swap(lehr_board *board, double temperature) {
    uint32_t n = (uint32_t)board->n;
    int32_t a = board->anywhere || board->attacks == 0
                    ? (int32_t)lehr_random_below(&board->random, n)
                    : attacked_row(board);
    int32_t b = (int32_t)lehr_random_below(&board->random, n);
    if (a == b)
        return false;
    int64_t change = swap_rows(board, a, b);
    if (!lehr_accept(&board->random, (double)change, temperature)) {
        swap_rows(board, a, b);
        return false;
    }
    board->attacks += change;
    suspect(board, a);
    suspect(board, b);
    return true;
}

lehr_outcome lehr_board_advance(lehr_board *board, lehr_slice *slice) {
    for (slice->taken = 0;; slice->taken++) {
        if (board->attacks == 0 && !board->anywhere)
            return LEHR_ARRIVED;
        if (slice->taken == slice->steps)
            return LEHR_DONE;
        if (slice->taken > 0 && lehr_halted(slice->halt))
            return LEHR_HALTED;
        slice->accepted[0] += try_swap(board, slice->temperature[0]);
    }
}

void lehr_board_archive(lehr_board *board, lehr_archive *archive) {
    lehr_archive_random(archive, &board->random);
    if (!lehr_archive_permutation(archive, board->column, board->n))
        return;
    if (lehr_loading(archive)) {
        lehr_board_recount(board);
        memset(board->suspected, 0, (size_t)board->n * sizeof *board->suspected);
    }
    /* Which rows are suspects, and in what order, steers the later moves. */
    int32_t count = board->suspect_count;
    LEHR_ARCHIVE(archive, count);
    if (!lehr_archive_require(archive, count >= 0 && count <= board->n))
        return;
    LEHR_ARCHIVE_ARRAY(archive, board->suspects, (size_t)count);
    if (!lehr_loading(archive))
        return;
    board->suspect_count = 0;
    for (int32_t i = 0; i < count; i++)
        if (lehr_archive_require(archive, board->suspects[i] >= 0 && board->suspects[i] < board->n))
            suspect(board, board->suspects[i]);
    /* Without the suspects no attack may remain, or attacked_row would find none. */
    int64_t rest = board->attacks;
    for (int32_t i = 0; i < board->suspect_count; i++)
        rest -= lift(board, board->suspects[i]);
    for (int32_t i = 0; i < board->suspect_count; i++)
        place(board, board->suspects[i]);
    lehr_archive_require(archive, rest == 0);
}
