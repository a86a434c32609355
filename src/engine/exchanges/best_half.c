/* The exchange `best`: the worse half of the chains restart from the best state so far. */
#include "engine/exchanges/exchange.h"

#include <stdlib.h>

/* Ties go to the lowest chain. */
static int by_rank(const void *first, const void *second) {
    const lehr_ranked *a = first, *b = second;
    if (lehr_better(a->score, b->score))
        return -1;
    if (lehr_better(b->score, a->score))
        return 1;
    return a->chain - b->chain;
}

static void plan_restarts(void *own, const lehr_review *review, lehr_plan *plan) {
    (void)own;
    if (review->anneal->selection == 0)
        return;
    for (int32_t c = 0; c < plan->chains; c++)
        plan->ranking[c] = (lehr_ranked){plan->scores[c], c};
    qsort(plan->ranking, (size_t)plan->chains, sizeof *plan->ranking, by_rank);
    for (int32_t place = (plan->chains + 1) / 2; place < plan->chains; place++)
        plan->copies[plan->ranking[place].chain] = LEHR_THE_BEST;
}

const lehr_exchange_kind lehr_best_exchange = {.copies_states = true, .plan = plan_restarts};
