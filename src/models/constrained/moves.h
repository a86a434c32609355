/* The moves that the Metropolis rule judges. */
#ifndef LEHR_MODELS_CONSTRAINED_MOVES_H
#define LEHR_MODELS_CONSTRAINED_MOVES_H

#include "models/constrained/jumps.h"
#include "models/constrained/search.h"

typedef struct lehr_mover {
    const lehr_mip_search *search;
    lehr_mip_walker walker;
    lehr_random random;
    double temperature;
    int32_t cursor; /* of the sweep: it runs over the loners, and then over the groups */

    /* The variables that have changed lately, with one of which most compound moves start. */
    float *heat; /* per variable: a fading count of its changes */
    lehr_subset lively;
    int64_t changes_to_fade;

    /* For the caller to read and reset. */
    double gain; /* accepted moves, each worth the more the longer its variables had rested */
    bool was_feasible;
} lehr_mover;

/* Free its walker even if this fails for want of memory. */
bool lehr_mover_init(lehr_mover *mover, const lehr_mip_search *search, uint64_t stream);
void lehr_mover_archive(lehr_mover *mover, lehr_archive *archive);

/* Single jumps of each variable in turn, until the walker's work is at least `until`. */
void lehr_sweep(lehr_mover *mover, uint64_t until);

/* One jump that is as likely as its reverse, and counts as one unit of work. */
void lehr_plain_move(lehr_mover *mover);

typedef struct lehr_ejection {
    int depth;      /* the most jumps in a move */
    int effort;     /* for choosing each mender */
    bool from_rows; /* the first jump mends a violated row, if there is one */
    bool picky; /* the first jump's cost alone must nearly pass, as most do that lead anywhere */
} lehr_ejection;

void lehr_compound_move(lehr_mover *mover, lehr_ejection kind);

#endif
