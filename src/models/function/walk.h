/* The Metropolis walk that moves one coordinate at a time. */
#ifndef LEHR_FUNCTION_WALK_H
#define LEHR_FUNCTION_WALK_H

#include "models/function/probe.h"

typedef struct lehr_walk {
    bool reversible; /* proposals learn nothing, so that detailed balance holds */
    bool alone;      /* no frequent polish will refine its point, so it takes more near steps */
    double *point;
    double energy;
    bool stale;    /* the energy is rough, and must be evaluated before the next move */
    double peak;   /* the largest energy, in size, that the user's changes were added to */
    double *reach; /* per axis: the size of a near step */
    double *phase; /* per axis: where the last jump went, from 0 to 1 */
    double rise;   /* a typical uphill change: the running lower quartile */
    uint32_t axis; /* whose turn it is */
    uint32_t sweeps;
    uint32_t calm;  /* sweeps since a far move last led down */
    uint64_t moves; /* accepted */

    /* A sweep as one batch. */
    uint32_t stage;
    double *moved, *rises;
} lehr_walk;

void lehr_walk_lay_out(lehr_walk *walk, const lehr_space *space, lehr_arena *arena);
void lehr_walk_init(lehr_walk *walk, const lehr_space *space, lehr_random *random);
/* Puts the walk at the user's x. */
void lehr_walk_put(lehr_walk *walk, const lehr_space *space, const double *x, double energy);
void lehr_walk_archive(lehr_walk *walk, const lehr_space *space, lehr_archive *archive);

/* Each carries on the present sweep, and returns whether it reached the end. */
bool lehr_walk_sweep(lehr_walk *walk, lehr_probe *probe, lehr_random *random, double temperature);
/* Tries every axis from the same point, and then all the accepted moves together: two batches a
 * sweep, and the same walk if the function is separable. */
bool lehr_walk_batch_sweep(lehr_walk *walk, lehr_probe *probe, lehr_random *random,
                           double temperature);

#endif
