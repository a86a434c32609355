/* Carrying out a plan: givers copy their states out, ranks trade them, and takers take them in. */
#ifndef LEHR_EXCHANGES_TRANSIT_H
#define LEHR_EXCHANGES_TRANSIT_H

#include "engine/best.h"
#include "engine/exchanges/plan.h"

/* Zeroed, it is ready. It keeps its buffers from round to round. */
typedef struct lehr_transit {
    struct lehr_passenger *of_chain;
    void **pool;
    size_t pooled, capacity;
} lehr_transit;

/* Together. Past `deadline`, on lehr_now's clock, chains take nothing in. */
lehr_status lehr_apply_plan(lehr_transit *transit, const lehr_plan *plan, lehr_ensemble *ensemble,
                            const lehr_best *best, double deadline);
void lehr_transit_free(lehr_transit *transit, const lehr_instance *instance);

#endif
