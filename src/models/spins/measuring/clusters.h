/* Cluster moves, in all lanes at once. Each marks bonds on edges, and flips what they join to one
 * random site, unless that includes the ghost.
 *
 *   Wolff's (1989)     is the single-cluster form of Swendsen and Wang's: whole edges bond with
 *                      probability 1 - exp(-2 |J| / T).
 *   Houdayer's (2001)  bonds sites with the same overlap, and flips both chains of a pair, which
 *                      keeps the sum of their energies. */
#ifndef LEHR_SPINS_CLUSTERS_H
#define LEHR_SPINS_CLUSTERS_H

#include "models/spins/measuring/planes.h"

/* The edges at each place: those of place p are first[p] .. first[p + 1] - 1. */
typedef struct lehr_cluster_graph {
    const lehr_plane_layout *layout;
    size_t *first;
    struct lehr_cluster_edge *edges;
} lehr_cluster_graph;

/* False if out of memory. Free it either way. */
bool lehr_cluster_graph_init(lehr_cluster_graph *graph, const lehr_plane_layout *layout);
void lehr_cluster_graph_free(lehr_cluster_graph *graph);

/* Work space for one thread. */
typedef struct lehr_flood {
    uint64_t *reached;
    int32_t *queue;
    uint8_t *queued;
    uint32_t last; /* of the queue, a ring whose size is a power of two */
} lehr_flood;

/* False if out of memory. Free it either way. */
bool lehr_flood_init(lehr_flood *flood, const lehr_plane_layout *layout);
void lehr_flood_free(lehr_flood *flood);

/* Whether some state breaks no edge, as in a ferromagnet. */
bool lehr_is_unfrustrated(const lehr_cluster_graph *graph, lehr_flood *flood);

/* `bonds` has a word for each of the layout's slots. */
void lehr_flip_clusters(const lehr_cluster_graph *graph, lehr_flood *flood, const uint64_t *bonds,
                        int32_t seed, uint64_t *spins);

#endif
