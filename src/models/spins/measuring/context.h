/* A spin problem as a measurement wants it. */
#ifndef LEHR_SPINS_MEASURING_CONTEXT_H
#define LEHR_SPINS_MEASURING_CONTEXT_H

#include "models/spins/context.h"
#include "models/spins/measuring/clusters.h"
#include "models/spins/measuring/waves.h"

/* The quantities. Without waves, the first and the last after the energy are left out. */
typedef enum lehr_spin_quantity {
    LEHR_SPIN_ENERGY,
    LEHR_SPIN_M2_K,
    LEHR_SPIN_M,
    LEHR_SPIN_M_ABS,
    LEHR_SPIN_M2,
    LEHR_SPIN_M4,
    LEHR_SPIN_Q, /* from here on they are of pairs */
    LEHR_SPIN_Q2,
    LEHR_SPIN_Q4,
    LEHR_SPIN_LINK_OVERLAP,
    LEHR_SPIN_Q2_K,
    LEHR_SPIN_QUANTITIES,
} lehr_spin_quantity;

typedef enum lehr_cluster_move { LEHR_NO_CLUSTERS, LEHR_WOLFF, LEHR_HOUDAYER } lehr_cluster_move;

typedef struct lehr_measuring_context {
    lehr_spin_context usual; /* first, so that the usual model's functions take this context too */
    lehr_spin_context *original;
    lehr_plane_layout layout;
    const lehr_plane_kernel *kernel;
    void *lanes; /* the lane sweeper's layout, unless the planes' is uniform */
    lehr_waves waves;
    lehr_cluster_graph cluster_graph;
    lehr_cluster_move clusters;

    lehr_spin_quantity quantities[LEHR_SPIN_QUANTITIES]; /* in an observation's order */
    size_t quantity_count;
    bool tempers;
    int rungs;                           /* 1 for a population */
    uint64_t interval, cluster_interval; /* sweeps between samples, and between cluster moves */
} lehr_measuring_context;

#endif
