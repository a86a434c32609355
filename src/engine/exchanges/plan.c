#include "engine/exchanges/plan.h"

#include "support/memory.h"

#include <stdlib.h>

bool lehr_plan_new(lehr_plan *plan, int32_t most_chains) {
    size_t count = (size_t)most_chains;
    *plan = (lehr_plan){.scores = lehr_alloc(count, sizeof *plan->scores),
                        .copies = lehr_alloc(count, sizeof *plan->copies),
                        .absorbs = lehr_alloc(count, sizeof *plan->absorbs),
                        .ranking = lehr_alloc(count, sizeof *plan->ranking),
                        .counts = lehr_alloc(count, sizeof *plan->counts),
                        .weights = lehr_alloc(count, sizeof *plan->weights)};
    return plan->scores && plan->copies && plan->absorbs && plan->ranking && plan->counts &&
           plan->weights;
}

void lehr_plan_free(lehr_plan *plan) {
    free(plan->scores);
    free(plan->copies);
    free(plan->absorbs);
    free(plan->ranking);
    free(plan->counts);
    free(plan->weights);
}

void lehr_plan_clear(lehr_plan *plan, int32_t chains) {
    plan->chains = chains;
    for (int32_t c = 0; c < chains; c++)
        plan->copies[c] = plan->absorbs[c] = LEHR_NOBODY;
}
