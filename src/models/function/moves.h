/* The table of moves. */
#ifndef LEHR_FUNCTION_MOVES_H
#define LEHR_FUNCTION_MOVES_H

#include "models/function/chain.h"

typedef struct lehr_move {
    const char *name; /* as in the option "moves" */
    /* Where its points wait to be evaluated. */
    lehr_proposals *(*proposals)(lehr_function_chain *chain, lehr_lane *lane);
    /* Learns from those, and then proposes more or begins the lane's polish. Returns true instead
     * if its turn is over. */
    bool (*advance)(lehr_function_chain *chain, lehr_lane *lane);
    /* Takes in the result of that polish, which ends the turn. */
    void (*land)(lehr_function_chain *chain, lehr_lane *lane);
    /* Its claim on the evaluations, beside the other moves'. */
    double (*share)(const lehr_function_chain *chain);
} lehr_move;

extern const lehr_move lehr_function_moves[LEHR_MOVE_KINDS];

/* Begins a polish, which goes on to the end if its point is the record. */
void lehr_polish_from(lehr_function_chain *chain, lehr_lane *lane, const double *point,
                      lehr_score score);

/* Beside the user's `change`, gradient or residuals, a plain value is a poor use of a step. */
bool lehr_cmaes_competes(const lehr_function_chain *chain);
/* The move that is charged for a polish of this one's. */
lehr_move_kind lehr_payer_of_polish(const lehr_function_chain *chain, lehr_move_kind move);

#endif
