/* One chain's state. Its default search has *lanes*, each of which runs one move at a time and then
 * perhaps a polish. With one worker there is one lane, in which the moves take turns. With more,
 * each move has lanes of its own, and their proposals share the rounds of evaluations. */
#ifndef LEHR_FUNCTION_CHAIN_H
#define LEHR_FUNCTION_CHAIN_H

#include "models/function/cmaes.h"
#include "models/function/hop.h"
#include "models/function/plan.h"
#include "models/function/verdict.h"
#include "models/function/walk.h"
#include "models/function/workload.h"

typedef struct lehr_lane {
    uint32_t move;
    uint64_t cost;    /* the points that its turn has asked for, */
    uint64_t charged; /* and those that the move's clock has counted */
    lehr_kick kick;
    lehr_polish polish;
} lehr_lane;

/* The walk runs in anneals of growing length, each from the record and ending in a polish. */
typedef struct lehr_walk_anneal {
    uint32_t index, sweep, sweeps;
    double temperature, cooling;
    uint64_t former_moves;
    double allowance; /* the steps for which its leaps have earned it the lead */
} lehr_walk_anneal;

typedef struct lehr_function_chain {
    const lehr_function_plan *plan;
    lehr_random random;
    lehr_probe probe;
    lehr_walk walk;
    lehr_walk_anneal anneal;
    lehr_hop hop;
    lehr_cmaes cmaes;

    lehr_lane *lanes;
    bool interlude; /* the only lane's polish waits for a generation of CMA-ES */
    lehr_workload workload;
    uint32_t leader;                /* the lane that set the record last */
    lehr_score credited;            /* the record, when a move was last given credit for it */
    double clocks[LEHR_MOVE_KINDS]; /* points asked for, each over the move's share at the time */
    uint64_t records[LEHR_MOVE_KINDS]; /* when each move last set one */
    double polished;                   /* the record, when a polish last ended on it */
    bool smooth;                       /* that polish met neither noise nor kinks */
    lehr_verdict verdict;
    double *spare; /* a point */
} lehr_function_chain;

#endif
