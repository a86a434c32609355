/* How a solve's chains are to search, from the problem and the setup. */
#ifndef LEHR_FUNCTION_PLAN_H
#define LEHR_FUNCTION_PLAN_H

#include "models/function/problem.h"

typedef enum lehr_move_kind { LEHR_WALK, LEHR_HOP, LEHR_CMAES, LEHR_MOVE_KINDS } lehr_move_kind;

enum { LEHR_MOST_LANES = 64 };

typedef struct lehr_function_plan {
    bool lone;                   /* one walk at the engine's temperatures, and no search */
    bool moves[LEHR_MOVE_KINDS]; /* those in use */
    bool scheduled;              /* they run at the engine's temperatures */
    bool ends;                   /* no budget was given, so a fit may end early */
    double steps;                /* the default budget */
    int chains;                  /* the default count */
    double budget;               /* one chain's evaluations, or 0 if that is not known */
    size_t workers;              /* the evaluations that one chain makes at once */
    size_t workload;             /* the most in one go, or 0 if they are made one by one */
    size_t lanes;
} lehr_function_plan;

/* Refuses moves that the problem or the other options rule out. */
lehr_status lehr_function_make_plan(lehr_function_plan *plan, const lehr_space *space,
                                    const lehr_setup *setup, lehr_error *error);

#endif
