/* Tours and paths as sets of edges: each node holds its two neighbours, in no order. */
#ifndef LEHR_MODELS_TOUR_LINKS_H
#define LEHR_MODELS_TOUR_LINKS_H

#include <stdbool.h>
#include <stdint.h>

enum { LEHR_NO_NODE = -1 };

typedef struct lehr_links {
    int32_t to[2];
} lehr_links;

static inline bool lehr_linked(lehr_links links, int32_t node) {
    return (links.to[0] == node) | (links.to[1] == node);
}

/* Where a walk goes next, having come from `from`. */
static inline int32_t lehr_onward(lehr_links links, int32_t from) {
    return links.to[0] ^ links.to[1] ^ from;
}

static inline lehr_links lehr_sorted_links(lehr_links links) {
    int32_t a = links.to[0], b = links.to[1];
    return (lehr_links){{a < b ? a : b, a < b ? b : a}};
}

/* Paths that grow into a tour. A node's links fill in order. */
typedef struct lehr_paths {
    lehr_links *links;
    int32_t *far_end; /* of the path, for a node that ends one */
} lehr_paths;

static inline void lehr_paths_clear(lehr_paths paths, int32_t size) {
    for (int32_t a = 0; a < size; a++) {
        paths.links[a] = (lehr_links){{LEHR_NO_NODE, LEHR_NO_NODE}};
        paths.far_end[a] = a;
    }
}

static inline bool lehr_path_end(lehr_paths paths, int32_t a) {
    return paths.links[a].to[1] == LEHR_NO_NODE;
}

static inline void lehr_paths_join(lehr_paths paths, int32_t a, int32_t b) {
    int32_t far_a = paths.far_end[a], far_b = paths.far_end[b];
    paths.links[a].to[paths.links[a].to[0] != LEHR_NO_NODE] = b;
    paths.links[b].to[paths.links[b].to[0] != LEHR_NO_NODE] = a;
    paths.far_end[far_a] = far_b;
    paths.far_end[far_b] = far_a;
}

#endif
