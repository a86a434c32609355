/* The Metropolis walk that moves one coordinate at a time. */
#ifndef LEHR_FUNCTION_WALK_H
#define LEHR_FUNCTION_WALK_H

#include "models/function/probe.h"

typedef struct lehr_walk {
    bool reversible; /* proposals learn nothing, so that detailed balance holds */
    bool alone;      /* no frequent polish will refine its point, so it takes more near steps */
    double *point;
    lehr_score score;
    bool stale;    /* the score is rough or unknown, and must be evaluated before the next move */
    double peak;   /* the largest energy, in size, that the user's changes were added to */
    double *reach; /* per axis: the size of a near step */
    double *phase; /* per axis: where the last jump went, from 0 to 1 */
    double rise;   /* a typical uphill change: the running lower quartile */
    double weight; /* of the violation in a rise; 0 until a move has changed it */
    bool blocked;  /* in this sweep, that weight kept a move from going down */
    uint32_t axis; /* whose turn it is */
    uint32_t sweeps;
    uint32_t leaps; /* far moves that led down, since the caller last took this count */
    uint64_t moves; /* accepted */

    /* Sweeps as one batch. */
    uint32_t stage;
    uint32_t depth; /* how many */
    lehr_proposals proposals;
} lehr_walk;

void lehr_walk_lay_out(lehr_walk *walk, const lehr_space *space, size_t workers, lehr_arena *arena);
void lehr_walk_init(lehr_walk *walk, const lehr_space *space, lehr_random *random);
/* Puts the walk at the user's x. */
void lehr_walk_put(lehr_walk *walk, const lehr_space *space, const double *x, lehr_score score);
void lehr_walk_archive(lehr_walk *walk, const lehr_space *space, lehr_archive *archive);

/* Carries on the present sweep, evaluating as it goes, and returns whether it reached the end. */
bool lehr_walk_sweep(lehr_walk *walk, lehr_probe *probe, lehr_random *random, double temperature);
/* Up to `wanted` sweeps in two batches: moves along every axis from the same point, and then all
 * the accepted ones together. That is the same walk if the function is separable. It returns 0
 * after making proposals, and otherwise the sweeps that it has finished. */
uint32_t lehr_walk_batch(lehr_walk *walk, const lehr_space *space, lehr_random *random,
                         double temperature, uint32_t wanted);
/* Whether such sweeps are under way. */
static inline bool lehr_walk_in_batch(const lehr_walk *walk) {
    return walk->stage != 0;
}

#endif
