/* A spin problem as one solve wants it. */
#ifndef LEHR_SPINS_CONTEXT_H
#define LEHR_SPINS_CONTEXT_H

#include "models/spins/bifurcation/bifurcation.h"
#include "models/spins/problem.h"
#include "models/spins/reduce.h"
#include "models/spins/sweeper.h"

typedef struct lehr_spin_context {
    const lehr_spin_problem *problem;
    lehr_setup setup;
    lehr_reduction reduction;
    const lehr_graph *graph; /* the reduction's core */
    const lehr_sweeper *sweeper;
    void *layout;    /* NULL if no step will be taken: the core is empty, or time ran out */
    double cycles;   /* for a pack to visit a site */
    double locality; /* see lehr_locality */
    double weak;     /* see lehr_weak_weight */

    const lehr_bifurcation *bifurcation; /* NULL if every anneal is of flips alone */
    void *bifurcation_layout;
} lehr_spin_context;

/* -- traits.c -- */
/* The bifurcation that suits this graph and these options, or NULL. False if out of memory. */
bool lehr_choose_bifurcation(const lehr_spin_context *context, const lehr_bifurcation **chosen);
/* Whether to call the sweeper's warm_hubs, once the bifurcation is chosen. */
bool lehr_warms_hubs(const lehr_spin_context *context);
void lehr_spin_traits(const lehr_spin_context *context, lehr_traits *traits);
/* Under time alone, the threads that should share a pack, since one could not merge its chains in
 * time, or a target waits. It needs the locality, but no layout. */
int lehr_spin_pack_threads(const lehr_spin_context *context);
/* Fits measured temperatures to the way that the graph will be searched. */
void lehr_spin_adjust_ends(const lehr_spin_context *context, double *hot, double *cold);

/* -- temperatures.c -- */
void lehr_guess_temperatures(const lehr_graph *graph, double *hot, double *cold);
double lehr_melting_temperature(const lehr_graph *graph);
lehr_status lehr_spin_calibrate(const void *context, const void *start, lehr_slice *slice,
                                double *hot, double *cold);

/* -- pack.c: as in lehr_model -- */
void *lehr_spin_pack_new(const void *context, int first, int count);
void lehr_spin_pack_free(void *pack);
void lehr_spin_start(void *pack, uint64_t anneal, const void *state);
lehr_outcome lehr_spin_advance(void *pack, lehr_slice *slice);
void lehr_spin_measure(void *pack, lehr_score *now, lehr_score *best);
void lehr_spin_get(void *pack, int chain, bool best, void *state);
void lehr_spin_put(void *pack, int chain, const void *state, lehr_score score);
void lehr_spin_absorb(void *pack, int chain, const void *donor, lehr_score score);
void lehr_spin_archive_state(const void *context, void *state, lehr_archive *archive);
void lehr_spin_archive_pack(void *pack, lehr_archive *archive);

#endif
