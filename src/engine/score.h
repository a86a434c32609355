/* What a state is worth, and the one comparison that ranks states. */
#ifndef LEHR_ENGINE_SCORE_H
#define LEHR_ENGINE_SCORE_H

#include "support/archive.h"

#include <math.h>

typedef struct lehr_score {
    double energy;    /* the objective times setup.sign; +inf where it is NaN or not yet known */
    double violation; /* a count or an amount; 0 if the state is feasible */
    double penalty;   /* what a chain adds to the energy, by weights that may change in a run */
} lehr_score;

#define LEHR_UNSCORED ((lehr_score){.energy = INFINITY, .violation = INFINITY})

/* Less violation ranks first, then lower energy. */
static inline bool lehr_better(lehr_score a, lehr_score b) {
    if (a.violation != b.violation)
        return a.violation < b.violation;
    return a.energy < b.energy;
}

/* What the Metropolis rule follows, and so what resampling and swaps weigh. */
static inline double lehr_penalized(lehr_score score) {
    return score.energy + score.penalty;
}

static inline void lehr_archive_score(lehr_archive *archive, lehr_score *score) {
    LEHR_ARCHIVE(archive, score->energy);
    LEHR_ARCHIVE(archive, score->violation);
    LEHR_ARCHIVE(archive, score->penalty);
}

#endif
