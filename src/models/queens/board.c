#include "models/queens/board.h"

#include "engine/metropolis.h"
#include "models/assignment/permutation.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

/* A fresh start looks for a halt after this many rows, or a few milliseconds. */
enum { ROWS_AT_ONCE = 1 << 16 };
/* A first state of this many takes about as long as people wait for Ctrl-C without noticing. */
enum { FIRST_ROWS_AT_ONCE = 1 << 21 };

lehr_board *lehr_board_new(int32_t n) {
    lehr_board *board = lehr_alloc(1, sizeof *board);
    if (!board)
        return NULL;
    size_t size = (size_t)n;
    board->n = n;
    board->column = lehr_alloc_raw(size, sizeof *board->column);
    board->rising = lehr_alloc_raw(4 * size, sizeof *board->rising);
    /* Unlike lehr_alloc, calloc leaves pages untouched, and most of these never are. */
    board->suspects = calloc(size + 16, sizeof *board->suspects);
    board->suspected = calloc(size, sizeof *board->suspected);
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

static void shuffle(lehr_board *board, int32_t from, int32_t to) {
    int32_t *column = board->column;
    lehr_random random = board->shuffle;
    for (int32_t row = from; row < to; row++) {
        uint32_t other = lehr_random_below(&random, (uint32_t)row + 1);
        column[row] = row;
        column[row] = column[other];
        column[other] = row;
    }
    board->shuffle = random;
}

static uint32_t bit_at(const uint32_t *bits, int32_t index) {
    return bits[index >> 5] >> (index & 31) & 1;
}

/* Sosic and Gu's greedy start (1994): each row takes the first unused column that no earlier queen
 * attacks. The columns come shuffled, so they are read in order; and the diagonals are kept as
 * bits, in the memory of the counts, so that they stay in the cache. */
static void arrange(lehr_board *board, int32_t from, int32_t to) {
    int32_t n = board->n, *column = board->column;
    uint32_t *rising = (uint32_t *)board->rising, *falling = (uint32_t *)board->falling;
    if (from == 0) {
        size_t words = (size_t)n / 16 + 1;
        memset(rising, 0, words * sizeof *rising);
        memset(falling, 0, words * sizeof *falling);
    }
    for (int32_t row = from; row < to; row++) {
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

/* There are four counts for each row, two in either direction. */
static void clear(lehr_board *board, int32_t from, int32_t to) {
    memset(board->rising + 4 * (size_t)from, 0, 4 * (size_t)(to - from) * sizeof *board->rising);
    while (board->suspect_count > 0)
        board->suspected[board->suspects[--board->suspect_count]] = false;
    board->counted = 0;
}

static void count(lehr_board *board, int32_t from, int32_t to) {
    for (int32_t row = from; row < to; row++) {
        int64_t attacks = place(board, row);
        board->counted += attacks;
        if (attacks > 0)
            suspect(board, row);
    }
}

/* Derives the counts and the suspects from the columns. */
static void recount(lehr_board *board) {
    clear(board, 0, board->n);
    count(board, 0, board->n);
    board->attacks = board->counted;
    board->stage = LEHR_BOARD_READY;
}

static void continue_start(lehr_board *board) {
    int32_t from = board->staged,
            to = board->n - from > ROWS_AT_ONCE ? from + ROWS_AT_ONCE : board->n;
    if (board->stage == LEHR_BOARD_SHUFFLING)
        shuffle(board, from, to);
    else if (board->stage == LEHR_BOARD_ARRANGING && board->greedy)
        arrange(board, from, to);
    else if (board->stage == LEHR_BOARD_CLEARING)
        clear(board, from, to);
    else if (board->stage == LEHR_BOARD_COUNTING)
        count(board, from, to);
    board->staged = to < board->n ? to : 0;
    if (to < board->n)
        return;
    if (board->stage < LEHR_BOARD_COUNTING) {
        board->stage++;
        return;
    }
    board->stage = LEHR_BOARD_READY;
    board->attacks = board->counted;
    board->random = board->shuffle;
}

void lehr_board_restart(lehr_board *board, bool first) {
    board->stage = LEHR_BOARD_SHUFFLING;
    board->staged = 0;
    board->shuffle = board->random;
    board->attacks = (int64_t)board->n * (board->n - 1) / 2;
    bool at_once = board->n <= (first ? FIRST_ROWS_AT_ONCE : ROWS_AT_ONCE);
    while (at_once && board->stage != LEHR_BOARD_READY)
        continue_start(board);
}

void lehr_board_put(lehr_board *board, const int32_t *column) {
    memcpy(board->column, column, (size_t)board->n * sizeof *column);
    recount(board);
}

void lehr_board_get(const lehr_board *board, int32_t *column) {
    if (board->stage == LEHR_BOARD_READY)
        memcpy(column, board->column, (size_t)board->n * sizeof *column);
    else
        for (int32_t row = 0; row < board->n; row++)
            column[row] = row;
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
    slice->taken = 0;
    while (board->stage != LEHR_BOARD_READY) {
        continue_start(board);
        if (lehr_halted(slice->halt))
            return LEHR_HALTED;
    }
    for (;; slice->taken++) {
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
    /* A fresh start follows from the random stream, so one that is under way is begun again. */
    bool starting = board->stage != LEHR_BOARD_READY;
    lehr_archive_flag(archive, &starting);
    if (starting && lehr_loading(archive))
        lehr_board_restart(board, false);
    if (starting || !lehr_archive_permutation(archive, board->column, board->n))
        return;
    if (lehr_loading(archive)) {
        recount(board);
        memset(board->suspected, 0, (size_t)board->n * sizeof *board->suspected);
    }
    /* Which rows are suspects, and in what order, steers the later moves. */
    int32_t suspects = board->suspect_count;
    LEHR_ARCHIVE(archive, suspects);
    if (!lehr_archive_require(archive, suspects >= 0 && suspects <= board->n))
        return;
    LEHR_ARCHIVE_ARRAY(archive, board->suspects, (size_t)suspects);
    if (!lehr_loading(archive))
        return;
    board->suspect_count = 0;
    for (int32_t i = 0; i < suspects; i++)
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
