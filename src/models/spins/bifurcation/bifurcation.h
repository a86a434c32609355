/* Simulated bifurcation, which stands in for the warmer part of an anneal on a random glass.
 *
 * Each spin becomes a position x between walls at -1 and 1, and a sweep sets
 *
 *     x[i] = clamp(gain * (the field at i of the other positions) - recoil * x[i])
 *
 * with a gain that rises as a temperature would fall. This is ballistic bifurcation (Goto et al.,
 * Science Advances 7, 2021), but site by site, so that over-relaxation takes the place of momentum.
 * A recoil above 1 keeps the motion just chaotic (compare Goto et al., arXiv:2508.17655), and the
 * walls take the energy out. It does in tens of sweeps what flips do in hundreds or thousands.
 *
 * Trajectories run side by side in a vector, in narrow arithmetic that is the same on any target.
 * They only propose states: the chains then finish those by the exact rule. */
#ifndef LEHR_SPINS_BIFURCATION_H
#define LEHR_SPINS_BIFURCATION_H

#include "engine/model.h"
#include "models/spins/graph.h"

/* A layout is shared by all packs, and each pack has its own trajectories. `random` holds a stream
 * for each of the pack's chains, and `states` their states, one after another. */
typedef struct lehr_bifurcation {
    double longest; /* anneal, in sweeps, in which it does better than flips */
    double share;   /* of such an anneal that it takes; flips then mend what its rounding left */
    /* As in lehr_sweeper. Without the first, a step costs about what one of flips does. */
    double (*cycles)(const lehr_graph *graph);
    double (*bytes)(const lehr_graph *graph, int width);

    /* NULL if out of memory or halted. */
    void *(*layout_new)(const lehr_graph *graph, lehr_simd simd, lehr_halt halt);
    void (*layout_free)(void *layout);

    void *(*trajectories_new)(const void *layout, int chains, lehr_random *random);
    void (*trajectories_free)(void *trajectories);
    /* For about this many steps of each chain. */
    void (*start)(void *trajectories, double steps);
    /* Does the work of up to `steps` steps of each chain, and returns how many. It stops early if
     * states have ripened. `progress` goes from 0 to 1. */
    int32_t (*advance)(void *trajectories, double progress, int32_t steps);
    /* Optional, for a lone chain after each `advance`: gives the next ripe state, if there is one.
     */
    bool (*harvest)(void *trajectories, uint64_t *state);
    /* With that, the temperature at which the glass freezes. */
    double (*freezing_temperature)(const void *layout);
    /* Where the trajectories are now, rounded to a state for each chain. */
    void (*offer)(const void *trajectories, uint64_t *states);
    void (*archive)(void *trajectories, lehr_archive *archive);
} lehr_bifurcation;

/* For chains in lanes, and for one chain in rows. */
extern const lehr_bifurcation lehr_sparse_bifurcation, lehr_dense_bifurcation;

#endif
