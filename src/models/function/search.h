/* A chain's default search: three kinds of move take turns, and the kind that has been setting
 * records gets more of the evaluations. They share the record, and one polish. */
#ifndef LEHR_FUNCTION_SEARCH_H
#define LEHR_FUNCTION_SEARCH_H

#include "models/function/covariance.h"
#include "models/function/hop.h"
#include "models/function/walk.h"

enum { LEHR_WALKING, LEHR_HOPPING, LEHR_SHAPING, LEHR_MOVE_KINDS };

typedef struct lehr_search {
    uint32_t kind;                  /* whose turn it is */
    uint64_t began;                 /* the turn: at this count of evaluations, */
    double former_record;           /* and with this record */
    double clocks[LEHR_MOVE_KINDS]; /* evaluations used, each over the kind's share at the time */
    uint64_t records[LEHR_MOVE_KINDS]; /* when each last set one */

    /* The walk runs in anneals of growing length, each from the record and ending in a polish. */
    uint32_t anneal, sweep, sweeps;
    double temperature, cooling;
    uint64_t former_moves;
    double polished; /* the record, when a polish last ended on it */

    double *spare; /* a point */
    lehr_hop hop;
    lehr_covariance covariance;
} lehr_search;

typedef struct lehr_chain {
    lehr_random random;
    lehr_probe probe;
    lehr_walk walk;
    lehr_polish polish;
    lehr_search search;
} lehr_chain;

void lehr_search_lay_out(lehr_search *search, const lehr_space *space, lehr_arena *arena);
/* Begins from the record. One that the user gave is polished first. */
void lehr_search_begin(lehr_chain *chain, bool given);
/* Runs until the probe stops. */
void lehr_search_advance(lehr_chain *chain);
/* Takes in another chain's x, and if `adopt`, as the record. */
void lehr_search_receive(lehr_chain *chain, const double *x, double energy, bool adopt);
double lehr_search_temperature(const lehr_search *search);
void lehr_search_archive(lehr_search *search, const lehr_space *space, lehr_archive *archive);

#endif
