/* One chain of queens. Each row has a queen and so has each column, so only diagonals can clash. */
#ifndef LEHR_MODELS_QUEENS_BOARD_H
#define LEHR_MODELS_QUEENS_BOARD_H

#include "engine/model.h"

/* The stages of a fresh start, each a pass over the rows. */
typedef enum lehr_board_stage {
    LEHR_BOARD_READY,
    LEHR_BOARD_SHUFFLING,
    LEHR_BOARD_ARRANGING,
    LEHR_BOARD_CLEARING,
    LEHR_BOARD_COUNTING,
} lehr_board_stage;

typedef struct lehr_board {
    int32_t n;
    int32_t *column;           /* per row */
    int32_t *rising, *falling; /* queens per diagonal */
    int64_t attacks;
    /* Rows that may be under attack. The others do not attack one another. */
    int32_t *suspects, suspect_count;
    bool *suspected;
    bool anywhere; /* move any queen, attacked or not, which makes the moves reversible */
    bool greedy;   /* a fresh start places the queens so that few attack */
    lehr_random random;

    /* Until a fresh start is ready, the board stands for queens all on one diagonal. */
    lehr_board_stage stage;
    int32_t staged;      /* rows that the stage has done */
    int64_t counted;     /* attacks among those rows */
    lehr_random shuffle; /* becomes `random` when the board is ready */
} lehr_board;

/* The memory of a board, per queen. */
enum { LEHR_BOARD_BYTES = 25 };

lehr_board *lehr_board_new(int32_t n);
void lehr_board_free(lehr_board *board);

/* Begins a fresh start. On a large board that takes long, and lehr_board_advance does the rest.
 * For a run's `first` state it waits a little longer, so that even a brief run has a fair one. */
void lehr_board_restart(lehr_board *board, bool first);
void lehr_board_put(lehr_board *board, const int32_t *column);
void lehr_board_get(const lehr_board *board, int32_t *column);

lehr_outcome lehr_board_advance(lehr_board *board, lehr_slice *slice);
void lehr_board_archive(lehr_board *board, lehr_archive *archive);

#endif
