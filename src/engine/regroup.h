/* Under time alone, a model that speculates can trade chains for speed: fewer chains, with several
 * threads on each. Whether that pays depends on the moves, the temperature and the machine, so it
 * is tried for a round whenever it might, and kept only while the clock shows that it does. */
#ifndef LEHR_ENGINE_REGROUP_H
#define LEHR_ENGINE_REGROUP_H

#include "engine/exchanges/plan.h"
#include "engine/lessons.h"

/* Chains, and the steps that each of them took in a second. */
typedef struct lehr_grouping {
    int32_t chains;
    double speed;
} lehr_grouping;

/* Zeroed at the start of an anneal. */
typedef struct lehr_regrouping {
    double steps, accepted, seconds; /* of a chain, since the last reading */
    double last_speed;               /* at that reading; 0 if it was of another grouping */
    lehr_grouping former[32];        /* each has at least twice the chains of the next */
    int former_count;
    bool on_trial;
    int setbacks; /* readings in a row that were no faster than the former grouping */
    int failures, readings_to_wait;
    double failed_at; /* the acceptance at the last failure */
} lehr_regrouping;

typedef struct lehr_round_figures {
    int32_t chains;
    int ranks, workers;     /* each rank keeps an equal share of the chains */
    double steps, accepted; /* of the mean chain */
    double seconds;
    double worth; /* see lehr_worth_of_a_second_chain */
} lehr_round_figures;

/* The chains for the round after this one. */
int32_t lehr_choose_grouping(lehr_regrouping *regrouping, const lehr_round_figures *round);

/* That choice, after a round that took `seconds`. */
int32_t lehr_next_grouping(lehr_regrouping *regrouping, const lehr_schedule *schedule,
                           const lehr_ensemble *ensemble, const lehr_lessons *lessons,
                           double seconds);

/* Only the first chain of each group goes on, so it swaps states with the group's best. */
void lehr_plan_survivors(lehr_plan *plan, int32_t survivors);
void lehr_regroup(lehr_schedule *schedule, lehr_ensemble *ensemble, int32_t chains);

#endif
