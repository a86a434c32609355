/* One chain, which is also a pack, and the moves that it can make. */
#ifndef LEHR_MODELS_TOUR_CHAIN_H
#define LEHR_MODELS_TOUR_CHAIN_H

#include "models/tour/greedy.h"
#include "models/tour/pieces.h"

enum { LEHR_JOURNAL = 2048 };

/* How often a node's candidate edges appeared in recent donors, out of 255. */
typedef struct lehr_popularity {
    uint8_t of[LEHR_CANDIDATES];
    uint8_t as_of; /* the count of donors when it was last brought up to date */
} lehr_popularity;

typedef struct lehr_tour_chain {
    const lehr_map *map;
    lehr_random random;
    lehr_ring ring;
    lehr_pieces pieces; /* for rotations */
    double length;
    uint64_t allowance; /* the steps that the move under way may still take */
    int number;
    bool unvaried;           /* it is yet to build a tour of its own */
    lehr_matching *matching; /* that work, if a halt has cut into it */

    /* Nodes that wait for a move, first in first out. */
    int32_t *queue, head, waiting;
    bool *queued;
    bool descending;                /* its first descent is not over */
    bool at_borders;                /* that descent has done all that it can within parts */
    struct lehr_division *division; /* the work on parts, if a halt has cut into it */
    int32_t site;                   /* where the last large step began */

    int32_t journal[LEHR_JOURNAL][4], flips; /* the flips that can still be undone */

    /* For crossover. */
    lehr_links *donor; /* or, if there is none, scratch */
    bool has_donor;
    uint8_t donors; /* so far; it may wrap */
    lehr_popularity *popularity;
    uint8_t *marks;             /* per node, and 0 between crossovers */
    int32_t *trail, *differing; /* scratch */
} lehr_tour_chain;

/* Two tours have twice as many edges as nodes, and cycles of four or more each note their size. */
static inline size_t lehr_trail_size(const lehr_map *map) {
    return 3 * (size_t)map->space.size + 4;
}

/* Counts work as steps, as far as the move may take any. */
static inline void lehr_charge(lehr_tour_chain *chain, uint64_t steps) {
    chain->allowance -= steps < chain->allowance ? steps : chain->allowance;
}

static inline void lehr_enqueue(lehr_tour_chain *chain, int32_t a) {
    if (chain->queued[a])
        return;
    int32_t tail = chain->head + chain->waiting++;
    chain->queue[tail >= chain->ring.size ? tail - chain->ring.size : tail] = a;
    chain->queued[a] = true;
}

static inline void lehr_enqueue_all(lehr_tour_chain *chain) {
    for (int32_t a = 0; a < chain->ring.size; a++)
        lehr_enqueue(chain, a);
}

static inline int32_t lehr_dequeue(lehr_tour_chain *chain) {
    int32_t a = chain->queue[chain->head];
    chain->head = chain->head + 1 == chain->ring.size ? 0 : chain->head + 1;
    chain->waiting--;
    chain->queued[a] = false;
    return a;
}

/* lehr_ring_flip, with a note in the journal. */
static inline void lehr_flip(lehr_tour_chain *chain, int32_t a, int32_t b, int32_t c, int32_t d) {
    int32_t *note = chain->journal[chain->flips++];
    note[0] = a;
    note[1] = b;
    note[2] = c;
    note[3] = d;
    lehr_ring_flip(&chain->ring, a, b, c, d);
}

static inline void lehr_undo_flips(lehr_tour_chain *chain, int32_t kept) {
    while (chain->flips > kept) {
        const int32_t *note = chain->journal[--chain->flips];
        lehr_ring_flip(&chain->ring, note[0], note[2], note[1], note[3]);
    }
}

static inline int32_t lehr_random_node(lehr_tour_chain *chain) {
    return (int32_t)lehr_random_below(&chain->random, chain->ring.size);
}

/* Makes the ring's ranks true again after rotations. It uses chain->trail. */
static inline void lehr_settle_ring(lehr_tour_chain *chain) {
    if (chain->pieces.loaded)
        lehr_pieces_unload(&chain->pieces, (lehr_links *)chain->trail);
}

typedef void lehr_flip_fn(lehr_tour_chain *chain, int32_t a, int32_t b, int32_t c, int32_t d);
typedef int32_t lehr_step_fn(lehr_tour_chain *chain, int32_t a, bool backwards);

/* Cuts the edges t1t2, t3t4 and t5t6, and joins t2t3, t4t5 and t6t1, which must give a tour. */
static inline void lehr_three_opt_by(lehr_step_fn *step, lehr_flip_fn *flip, lehr_tour_chain *chain,
                                     const int32_t t[6]) {
    int32_t t1 = t[0], t2 = t[1], t3 = t[2], t4 = t[3], t5 = t[4], t6 = t[5];
    bool backwards = step(chain, t1, false) != t2;
    if (step(chain, t3, backwards) != t4) { /* two 2-opt moves in a row */
        flip(chain, t1, t2, t4, t3);
        flip(chain, t1, t4, t6, t5);
    } else if (step(chain, t5, backwards) != t6) { /* two paths turn where they lie */
        flip(chain, t1, t2, t6, t5);
        flip(chain, t2, t5, t3, t4);
    } else { /* two paths change places */
        flip(chain, t1, t2, t3, t4);
        flip(chain, t1, t3, t6, t5);
        flip(chain, t3, t5, t2, t4);
    }
}

/* The same in the ring, with notes in the journal. */
void lehr_three_opt(lehr_tour_chain *chain, const int32_t t[6]);

/* Seeks a shorter tour by a chain of 3-opt moves from a node, and queues the nodes that it touched.
 * Returns the gain. It needs room for LEHR_DESCENT_FLIPS in the journal. */
enum { LEHR_DESCENT_DEPTH = 15, LEHR_DESCENT_FLIPS = 3 * LEHR_DESCENT_DEPTH };
double lehr_improve_from(lehr_tour_chain *chain, int32_t a);

/* Searches from every node that waits, while the journal has room. Takes the change in length that
 * a kick has made, and returns that of the whole. */
double lehr_descend_from_queue(lehr_tour_chain *chain, double delta);

/* Makes a 3-opt move among the long edges, if it finds one, and queues the nodes that it touched.
 */
bool lehr_swap_long_edges(lehr_tour_chain *chain, double *delta);

/* The moves. Each keeps chain->length true, and says whether it changed the tour. The caller counts
 * the first step; a search for a 3-opt move, or a child, spends one more. */
bool lehr_plain_step(lehr_tour_chain *chain, double temperature);
bool lehr_rotation_step(lehr_tour_chain *chain, double temperature);
bool lehr_large_step(lehr_tour_chain *chain, double temperature);
bool lehr_cross_over(lehr_tour_chain *chain, double temperature);

/* Whichever of them, or of the first descent's searches, is due. */
bool lehr_tour_move(lehr_tour_chain *chain, double temperature);

/* Gives a chain of a population its own first tour. It fails only for want of memory. */
lehr_outcome lehr_tour_chain_vary(lehr_tour_chain *chain, lehr_halt halt);

/* Members of the model. */
void *lehr_tour_chain_new(const void *context, int first, int count);
void lehr_tour_chain_free(void *pack);
void lehr_tour_chain_start(void *pack, uint64_t anneal, const void *state);
void lehr_tour_chain_put(void *pack, int index, const void *state, lehr_score score);
void lehr_tour_chain_archive(void *pack, lehr_archive *archive);

#endif
