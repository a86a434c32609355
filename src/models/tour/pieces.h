/* A ring's order as a table of pieces, for moves that cut the tour at random places.
 *
 * Every node has a place, which was its rank when the table was last cleared. A reversal only cuts
 * the places into more pieces and notes each piece's new rank. The ring's segments would instead
 * walk from node to node, which on a large graph waits for memory at every one.
 *
 * While the table is `loaded` it keeps the ring's links true, but not its ranks or directions. */
#ifndef LEHR_MODELS_TOUR_PIECES_H
#define LEHR_MODELS_TOUR_PIECES_H

#include "machine/simd.h"
#include "models/tour/ring.h"

/* The places from `low` up to before `high`. */
typedef struct lehr_piece_span {
    int32_t low, high;
} lehr_piece_span;

/* Mirrors the keys from `low` to `high`, which mirrors their ranks and turns their lowest bits. */
typedef void lehr_mirror_fn(int32_t *keys, int32_t count, int32_t low, int32_t high);
LEHR_DECLARE_KERNEL(lehr_mirror_fn, lehr_mirror_keys);

/* The ring's nodes hold the places, in `index`, and to[0] leads to the next place. */
typedef struct lehr_pieces {
    lehr_ring *ring;
    lehr_mirror_fn *mirror;
    int32_t count, most;
    uint16_t *piece;       /* of each place */
    lehr_piece_span *span; /* of each piece */
    int32_t *key;          /* twice the rank of its lowest place, plus 1 if it is reversed */
    bool loaded;
} lehr_pieces;

/* False if out of memory; free the table either way. */
bool lehr_pieces_init(lehr_pieces *table, lehr_ring *ring, lehr_simd simd);
void lehr_pieces_free(lehr_pieces *table);

/* Takes the order over from the ring, or hands it back. Neither changes any rank. `scratch` has
 * room for a tour. */
void lehr_pieces_load(lehr_pieces *table);
void lehr_pieces_unload(lehr_pieces *table, lehr_links *scratch);

/* As lehr_ring_flip. What it does to the ranks does not depend on how they are cut into pieces. */
void lehr_pieces_flip(lehr_pieces *table, int32_t a, int32_t b, int32_t c, int32_t d);

static inline bool lehr_pieces_reversed(const lehr_pieces *table, int32_t a) {
    return table->key[table->piece[table->ring->nodes[a].index]] & 1;
}

static inline int32_t lehr_pieces_step(const lehr_pieces *table, int32_t a, bool backwards) {
    return table->ring->nodes[a].links.to[lehr_pieces_reversed(table, a) ^ backwards];
}

static inline int32_t lehr_place_rank(const lehr_pieces *table, int32_t place) {
    int piece = table->piece[place];
    int32_t key = table->key[piece], way = 1 - 2 * (key & 1);
    return (key >> 1) + way * (place - table->span[piece].low);
}

static inline int32_t lehr_pieces_rank(const lehr_pieces *table, int32_t a) {
    return lehr_place_rank(table, (int32_t)table->ring->nodes[a].index);
}

#endif
