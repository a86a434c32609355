/* A way of sweeping: lanes for sparse graphs, rows for dense ones. A layout is the graph as the
 * kernel wants it, shared by all packs; the chains are one pack's spins in the kernel's form. */
#ifndef LEHR_SPINS_SWEEPER_H
#define LEHR_SPINS_SWEEPER_H

#include "engine/model.h"
#include "models/spins/graph.h"

#define LEHR_MOST_LANES 64
#define LEHR_CYCLES_A_SECOND 3e9
/* Streams for set-up come before these. */
#define LEHR_SWEEPER_STREAM (LEHR_STREAM_MODEL + 1)

typedef struct lehr_sweeper {
    const char *name;
    /* Rough processor cycles for a pack to visit a site, and the bytes that a pack needs. */
    double (*cycles)(const lehr_graph *graph);
    double (*bytes)(const lehr_graph *graph, int width);

    /* NULL if out of memory or halted. The graph must have sites, and outlive the layout.
     * With `threads` above 1 that many will share a pack, whatever the graph's size. */
    void *(*layout_new)(const lehr_graph *graph, const lehr_setup *setup, int threads);
    void (*layout_free)(void *layout);

    /* `random` holds a stream for each chain, and must outlive them. */
    void *(*chains_new)(const void *layout, uint64_t seed, int first, int count,
                        lehr_random *random);
    void (*chains_free)(void *chains);
    /* From and to the chains' states, which lie one after another. */
    void (*load)(void *chains, const uint64_t *states);
    void (*store)(void *chains, uint64_t *states);
    void (*set_temperatures)(void *chains, const double *temperatures);
    /* Visits `steps` sites, at most 2^24, starting `position` sites into a sweep and wrapping round
     * at its end. Adds each chain's flips to `accepted`. */
    void (*sweep)(void *chains, int32_t position, int32_t steps, uint64_t *accepted);
    /* The energies depend on the states alone, to the last bit. */
    void (*energies)(void *chains, double *energies);
    /* Saves or loads all but the states. */
    void (*archive)(void *chains, lehr_archive *archive);

    /* Optional: the threads that one pack can keep busy, and the crew for the calls above to use
     * from now on. No result depends on it. */
    int (*useful_threads)(const void *layout);
    void (*lend)(void *chains, const lehr_crew *crew);

    /* Optional: from now on, sites with more edges run hotter than the chain, and those with fewer
     * colder. That gives up detailed balance. */
    void (*warm_hubs)(void *layout);
} lehr_sweeper;

extern const lehr_sweeper lehr_lane_sweeper, lehr_row_sweeper;

#endif
