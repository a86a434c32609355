/* Pilot anneals, which show the temperatures that matter.
 *
 * A pilot is a saw-tooth: chains dwell at a temperature, are quenched, and go on to the next lower
 * one. The energy after each quench is that of the basin which the chain was in, free of thermal
 * noise (its inherent structure; Sastry, Debenedetti and Stillinger, 1998). It is flat where the
 * chain is too hot to keep anything, flat where it is frozen, and falls where annealing pays.
 *
 * Order on large scales forms too slowly for that to show it. It shows instead as the lag of a
 * shorter pilot's energy behind a longer one's, while the chains dwell. */
#ifndef LEHR_ENGINE_PILOT_H
#define LEHR_ENGINE_PILOT_H

#include "engine/anneal.h"
#include "engine/score.h"

enum { LEHR_TEETH = 16, LEHR_TOOTH_LEVELS = 8, LEHR_PILOT_LEVELS = LEHR_TEETH * LEHR_TOOTH_LEVELS };

/* By the end of these levels of a tooth, chains have had time to warm up. */
enum { LEHR_FIRST_WARM_LEVEL = 2, LEHR_WARM_LEVELS = 3 };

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

/* A pilot's mean energy while it dwelt at each tooth. */
typedef struct lehr_dwells {
    double hot, cold;
    double energies[LEHR_TEETH];
} lehr_dwells;

/* The temperature at which the shorter pilot fell behind for good, or 0 if it never did. */
double lehr_find_lag(const lehr_dwells *shorter, const lehr_dwells *longer);

#endif
