/* The walker that needs no temperature. It holds the objective below the best that it knows, mends
 * one violated row after another, and leaves local minima by raising the weights of the rows that
 * stay violated: Morris's breakout (1993), in the manner of NuMVC (Cai et al., 2013) and of row
 * weighting for set covering (Gao et al., 2015). */
#ifndef LEHR_MODELS_CONSTRAINED_BREAKOUT_H
#define LEHR_MODELS_CONSTRAINED_BREAKOUT_H

#include "models/constrained/jumps.h"
#include "models/constrained/search.h"

typedef struct lehr_breakout {
    const lehr_mip_search *search;
    lehr_mip_walker walker;
    lehr_random random;
    double level; /* the objective with the tilt, which at a feasible state adds nothing */
    double goal;  /* it seeks a feasible state with less energy than this */

    lehr_subset costly; /* the variables that could lower a linear objective */

    int32_t fewest;      /* violated rows since the restart, */
    int64_t fewest_at;   /* and the move that brought that */
    int64_t improved_at; /* the move of the last restart or better state */
    int64_t restarts;
    uint64_t refresh_at;
} lehr_breakout;

/* Free its walker even if this fails for want of memory. */
bool lehr_breakout_init(lehr_breakout *breakout, const lehr_mip_search *search, uint64_t stream);
/* After the walker's x has been set. */
void lehr_breakout_restart(lehr_breakout *breakout);
/* Makes whole moves until the walker's work is at least `until`. */
void lehr_break_out_until(lehr_breakout *breakout, uint64_t until);
void lehr_breakout_archive(lehr_breakout *breakout, lehr_archive *archive);

#endif
