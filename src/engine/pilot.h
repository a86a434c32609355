/* Pilot anneals, which show the temperatures that matter.
 *
 * A pilot is a saw-tooth: chains dwell at a temperature, are quenched, and go on to the next lower
 * one. The energy after each quench is that of the basin which the chain was in, free of thermal
 * noise (its inherent structure; Sastry, Debenedetti and Stillinger, 1998). It is flat where the
 * chain is too hot to keep anything, flat where it is frozen, and falls where annealing pays. */
#ifndef LEHR_ENGINE_PILOT_H
#define LEHR_ENGINE_PILOT_H

#include "engine/anneal.h"
#include "engine/score.h"

enum { LEHR_TEETH = 16, LEHR_TOOTH_LEVELS = 8, LEHR_PILOT_LEVELS = LEHR_TEETH * LEHR_TOOTH_LEVELS };

double lehr_pilot_temperature(const lehr_anneal *pilot, uint64_t level);

/* Where the energy fell. */
typedef struct lehr_fall {
    double top;       /* where it began */
    double hot, cold; /* the part that deserves a slow anneal's time */
    double frozen;    /* where even its last small gains ended */
} lehr_fall;

/* From the mean energy after each tooth. Gains well below `negligible` count for little. False if
 * the energy never fell. */
bool lehr_find_fall(const lehr_anneal *pilot, const double energies[LEHR_TEETH], double negligible,
                    lehr_fall *fall);

#endif
