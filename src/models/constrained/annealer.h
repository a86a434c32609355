/* The walker that anneals: Metropolis moves at the engine's temperature, while the rows' weights
 * hold it at the edge of the feasible states.
 *
 *   annealer.c   shares the work among the kinds of move, and tunes the weights
 *   moves.c      sweeps of single jumps, and ejection chains */
#ifndef LEHR_MODELS_CONSTRAINED_ANNEALER_H
#define LEHR_MODELS_CONSTRAINED_ANNEALER_H

#include "models/constrained/moves.h"

enum { LEHR_BURST_KINDS = 10 };

/* Both fade, so that they follow the temperature. */
typedef struct lehr_move_record {
    double work, gain;
} lehr_move_record;

/* Times are counts of the walker's work. */
typedef struct lehr_annealer {
    lehr_mover mover;
    double fraction; /* of the anneal that is past */

    int32_t kind; /* of move, in the present burst */
    uint64_t burst_start, burst_end;
    lehr_move_record record[LEHR_BURST_KINDS];

    uint64_t epoch_end; /* when the weights next change */
    uint64_t epochs;    /* in this anneal */
    int64_t streak;     /* epochs in a row with a feasible state, or if negative without one */
    double feasible_strictness; /* that of the last epoch with a feasible state */
    int32_t rescues; /* times that it has lost its way, and gone back to its best state */
} lehr_annealer;

/* Makes whole moves until the walker's work is at least `until`. */
void lehr_anneal_until(lehr_annealer *annealer, uint64_t until);
void lehr_annealer_archive(lehr_annealer *annealer, lehr_archive *archive);

#endif
