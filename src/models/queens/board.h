/* One chain of queens. Each row has a queen and so has each column, so only diagonals can clash. */
#ifndef LEHR_MODELS_QUEENS_BOARD_H
#define LEHR_MODELS_QUEENS_BOARD_H

#include "engine/model.h"

typedef struct lehr_board {
    int32_t n;
    int32_t *column;           /* per row */
    int32_t *rising, *falling; /* queens per diagonal */
    int64_t attacks;
    /* Rows that may be under attack. The others do not attack one another. */
    int32_t *suspects, suspect_count;
    bool *suspected;
    bool anywhere; /* move any queen, attacked or not, which makes the moves reversible */
    lehr_random random;
} lehr_board;

/* The memory of a board, per queen. */
enum { LEHR_BOARD_BYTES = 25 };

lehr_board *lehr_board_new(int32_t n);
void lehr_board_free(lehr_board *board);

/* Reorders board->column, row by row, so that few queens attack. */
void lehr_board_arrange(lehr_board *board);
/* Derives the counts and the suspects from board->column. */
void lehr_board_recount(lehr_board *board);

lehr_outcome lehr_board_advance(lehr_board *board, lehr_slice *slice);
void lehr_board_archive(lehr_board *board, lehr_archive *archive);

#endif
