/* An exchange is a table of operations, in a file of its own. All of them are optional. */
#ifndef LEHR_EXCHANGES_EXCHANGE_H
#define LEHR_EXCHANGES_EXCHANGE_H

#include "engine/ensemble.h"
#include "engine/exchanges/plan.h"

/* The round that has just finished. */
typedef struct lehr_review {
    const lehr_anneal *anneal;
    const lehr_round *round;
    const lehr_chain_report *chains;
    lehr_random *random;
    uint64_t at;   /* the steps of the anneal that are done */
    bool by_clock; /* so that anneal->steps is an estimate */
    bool final;    /* the plan will not be carried out */
} lehr_review;

typedef struct lehr_exchange_kind {
    bool copies_states;
    size_t chain_bytes; /* of its own state, for the estimate of memory */

    /* Fills in a cleared plan, from its scores. `own` is the exchange's state, if it has one. */
    void (*plan)(void *own, const lehr_review *review, lehr_plan *plan);

    /* NULL if out of memory. */
    void *(*create)(const lehr_config *config, const lehr_ensemble *ensemble, double hot,
                    double cold);
    void (*destroy)(void *own);
    /* Each chain's temperature, for an exchange that sets them. */
    const double *(*temperatures)(void *own);
    /* Its state is the user's, so it belongs to the checkpoint's lasting layer. */
    void (*archive)(void *own, lehr_archive *archive);
    void (*report)(const void *own, lehr_fields *fields);
} lehr_exchange_kind;

extern const lehr_exchange_kind lehr_best_exchange, lehr_population_exchange,
    lehr_measuring_population_exchange, lehr_tempering_exchange;

/* Recombination goes with any exchange that leaves chains free: they stand in a random ring, and
 * each that copies nobody absorbs the next. */
void lehr_plan_recombination(lehr_plan *plan, lehr_random *random);

#endif
