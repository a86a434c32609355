/* A child in edge assembly crossover: the chain's tour with one alternating cycle's edges swapped,
 * and the resulting subtours merged. It is made in the links of the chain's ring, whose ranks stay
 * those of the parent, so it costs nothing in proportion to the tour. */
#ifndef LEHR_MODELS_TOUR_CHILD_H
#define LEHR_MODELS_TOUR_CHILD_H

#include "models/tour/chain.h"

/* A cycle edits each of its nodes, and makes at most half as many subtours, whose merging edits
 * four nodes each. */
enum {
    LEHR_LONGEST_CYCLE = 2000,
    LEHR_MOST_EDITS = 3 * LEHR_LONGEST_CYCLE,
    LEHR_MOST_PIECES = LEHR_MOST_EDITS / 2
};

/* A child counts as a step, and one more for this many nodes that it edits or searches. */
enum { LEHR_NODES_A_STEP = 16 };

/* One changed link of one node. */
typedef struct lehr_edit {
    int32_t node, side, was, now;
} lehr_edit;

/* A path of the parent between two cuts. */
typedef struct lehr_piece {
    int32_t end[2]; /* its first and last nodes */
    int32_t rank;   /* of the last */
    int32_t size;
    int32_t subtour;
} lehr_piece;

typedef struct lehr_child {
    lehr_tour_chain *chain;
    double delta;   /* its length less the parent's */
    bool tentative; /* it is too long as yet, but a descent may well mend its bridges */
    int edit_count, piece_count, subtour_count;
    int smallest;                          /* subtour, which is named for its first piece */
    int32_t sizes[LEHR_LONGEST_CYCLE / 2]; /* of the subtours, by name; otherwise 0 */
    lehr_edit edits[LEHR_MOST_EDITS];
    lehr_piece pieces[LEHR_MOST_PIECES]; /* by rank */
    int32_t route[LEHR_MOST_PIECES]
                 [2]; /* where a walk enters and leaves each piece that it meets */
} lehr_child;

/* Swaps in one more cycle of nodes, whose edges are in turn cut and joined; the caller keeps delta.
 * False if the tour no longer fits the cycle. The child must in the end be discarded or adopted. */
bool lehr_add_cycle(lehr_child *child, const int32_t *cycle, int size);
/* Finds the subtours of the edits so far, and returns their number. */
int lehr_find_subtours(lehr_child *child);
/* Whether the cycle would cut edges both of the smallest of them and of another. */
bool lehr_opens_subtour(const lehr_child *child, const int32_t *cycle, int size);
/* Merges them. Gives up, and returns false, if delta would reach `limit` by more than a tentative
 * child's may. */
bool lehr_merge_child(lehr_child *child, double limit);
/* Takes back all but the first `kept` edits. */
void lehr_undo_edits(lehr_child *child, int kept);
/* The caller adds delta to the length. A tentative child's flips go into the journal. */
void lehr_adopt_child(lehr_child *child);

/* In chain->marks, for a node of the subtour that is being merged. */
enum { LEHR_MARK_SUBTOUR = 1 << 7 };

#endif
