/* A partner: a search that needs no temperature, and takes turns with a chain's annealer. */
#ifndef LEHR_MODELS_CONSTRAINED_PARTNER_H
#define LEHR_MODELS_CONSTRAINED_PARTNER_H

#include "models/constrained/search.h"
#include "models/constrained/walker.h"

/* The first member of each partner's own struct. */
typedef struct lehr_partner {
    lehr_mip_walker walker;
    const lehr_mip_search *search;
    lehr_random random;
    bool borrowed; /* it has taken over a rival's state, and not since led at an anneal's end */
} lehr_partner;

static inline int32_t lehr_draw(lehr_partner *partner, int64_t bound) {
    return (int32_t)lehr_random_below(&partner->random, (uint32_t)bound);
}

typedef struct lehr_turn {
    uint64_t until;               /* make whole moves until the walker's work is at least this */
    const lehr_mip_walker *rival; /* the one among the chain's others that has the best state */
    lehr_halt halt;
} lehr_turn;

typedef struct lehr_partner_kind {
    size_t size;
    bool (*suits)(const lehr_mip_search *search);
    /* Its share of the work while the annealer has the better state, neither has, or it has. */
    double if_behind, if_level, if_ahead;

    /* Once the first member is ready. Running out of memory fails the walker's store. */
    void (*init)(lehr_partner *partner);
    /* Once the walker has its first state. */
    void (*begin)(lehr_partner *partner);
    /* False if it was halted, and then it must be asked again. */
    bool (*take_turn)(lehr_partner *partner, const lehr_turn *turn);
    /* All but the first member. */
    void (*archive)(lehr_partner *partner, lehr_archive *archive);

    /* Optional: memory beyond the walker's store. */
    double (*bytes)(const lehr_mip_search *search);
    void (*release)(lehr_partner *partner);
} lehr_partner_kind;

extern const lehr_partner_kind lehr_breakout;  /* where there are rows to weight */
extern const lehr_partner_kind lehr_colouring; /* where groups' choices are interchangeable */
extern const lehr_partner_kind lehr_tabu;      /* for other models without weighted rows */
extern const lehr_partner_kind lehr_vertices;  /* beside those, where there are real variables */

#endif
