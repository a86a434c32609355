#include "models/tour/pieces.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A flip passes over the pieces, several at a time, and clearing them passes over the nodes. The
 * two costs balance at this many pieces for each root of the size. */
static const double PIECES_PER_ROOT = 16;

enum { CUTS_PER_FLIP = 2 };

bool lehr_pieces_init(lehr_pieces *table, lehr_ring *ring, lehr_simd simd) {
    int32_t most = (int32_t)fmin(PIECES_PER_ROOT * sqrt(ring->size), UINT16_MAX);
    *table = (lehr_pieces){.ring = ring,
                           .mirror = LEHR_PICK_KERNEL(lehr_mirror_keys, simd),
                           .most = most,
                           .piece = calloc(ring->size, sizeof *table->piece),
                           .span = calloc(most, sizeof *table->span),
                           .key = calloc(most, sizeof *table->key)};
    return table->piece && table->span && table->key;
}

void lehr_pieces_free(lehr_pieces *table) {
    free(table->piece);
    free(table->span);
    free(table->key);
}

static inline void set_place(lehr_ring_node *node, int32_t rank, bool reversed) {
    node->links = (lehr_links){{node->links.to[reversed], node->links.to[!reversed]}};
    node->index = (uint32_t)rank;
}

static void make_one_piece(lehr_pieces *table) {
    memset(table->piece, 0, table->ring->size * sizeof *table->piece);
    table->span[0] = (lehr_piece_span){0, table->ring->size};
    table->key[0] = 0;
    table->count = 1;
}

static void clear(lehr_pieces *table) {
    const lehr_pieces old = *table;
    lehr_ring_node *nodes = table->ring->nodes;
    for (int32_t a = 0, size = table->ring->size; a < size; a++) {
        int32_t place = (int32_t)nodes[a].index;
        set_place(&nodes[a], lehr_place_rank(&old, place), old.key[old.piece[place]] & 1);
    }
    make_one_piece(table);
}

void lehr_pieces_load(lehr_pieces *table) {
    lehr_ring *ring = table->ring;
    for (int32_t a = 0; a < ring->size; a++)
        set_place(&ring->nodes[a], lehr_ring_rank(ring, a), lehr_ring_ahead(ring, a));
    make_one_piece(table);
    table->loaded = true;
}

void lehr_pieces_unload(lehr_pieces *table, lehr_links *scratch) {
    int32_t first = 0;
    while (lehr_pieces_rank(table, first) != 0)
        first++;
    lehr_ring_store(table->ring, scratch);
    lehr_ring_load(table->ring, scratch, first, lehr_pieces_step(table, first, false));
    table->loaded = false;
}

/* Makes node a end its piece in this direction. The smaller part becomes the new piece. */
static void cut_beside(lehr_pieces *table, int32_t a, bool backwards) {
    int32_t place = (int32_t)table->ring->nodes[a].index, old = table->piece[place];
    int32_t low_key = table->key[old], reversed = low_key & 1;
    int32_t border = place + (reversed == backwards);
    lehr_piece_span lower = {table->span[old].low, border}, upper = {border, table->span[old].high};
    if (lower.low == border || border == upper.high)
        return;
    int32_t new = table->count++, upper_key = 2 * lehr_place_rank(table, border) + reversed;
    bool upper_is_new = upper.high - border < border - lower.low;
    int32_t upper_piece = upper_is_new ? new : old, lower_piece = upper_is_new ? old : new;
    table->span[lower_piece] = lower;
    table->span[upper_piece] = upper;
    table->key[lower_piece] = low_key;
    table->key[upper_piece] = upper_key;
    uint16_t *piece = table->piece;
    int32_t from = table->span[new].low, to = table->span[new].high;
#pragma omp simd
    for (int32_t at = from; at < to; at++)
        piece[at] = (uint16_t) new;
}

/* Reverses the path forwards from `first` to `last`, which does not pass the last rank. */
static void reverse(lehr_pieces *table, int32_t first, int32_t last) {
    cut_beside(table, first, true);
    cut_beside(table, last, false);
    int32_t low = 2 * lehr_pieces_rank(table, first), high = 2 * lehr_pieces_rank(table, last) + 1;
    table->mirror(table->key, table->count, low, high);
}

static void relink(lehr_ring *ring, int32_t a, int32_t from, int32_t to) {
    lehr_links *links = &ring->nodes[a].links;
    links->to[links->to[1] == from] = to;
}

void lehr_pieces_flip(lehr_pieces *table, int32_t a, int32_t b, int32_t c, int32_t d) {
    if (b == c || a == d)
        return;
    if (table->count + CUTS_PER_FLIP > table->most)
        clear(table);
    /* Of the two paths between the cuts, take the one that does not pass the last rank. */
    bool forwards = lehr_pieces_step(table, a, false) == b;
    bool inner = (lehr_pieces_rank(table, b) < lehr_pieces_rank(table, c)) == forwards;
    int32_t first = inner ? b : d, last = inner ? c : a;
    reverse(table, forwards ? first : last, forwards ? last : first);
    relink(table->ring, a, b, c);
    relink(table->ring, b, a, d);
    relink(table->ring, c, d, a);
    relink(table->ring, d, c, b);
}
