/* The exchange `population`: as the temperature falls, chains are resampled by their Boltzmann
 * weights (population annealing; Hukushima and Iba, 2003). */
#include "engine/exchanges/exchange.h"
#include "engine/exchanges/resampling.h"

/* Weights know only penalties, which may be too light to keep the chain that is nearest to being
 * feasible. If no survivor is as near, it takes the place of the largest family's last child. */
static void spare_least_violation(lehr_plan *plan) {
    int32_t *offspring = plan->counts, leader = 0, largest = 0;
    double surviving = INFINITY;
    for (int32_t c = 0; c < plan->chains; c++) {
        if (lehr_better(plan->scores[c], plan->scores[leader]))
            leader = c;
        if (offspring[c] > offspring[largest])
            largest = c;
        if (offspring[c] > 0)
            surviving = fmin(surviving, plan->scores[c].violation);
    }
    if (plan->scores[leader].violation < surviving) {
        offspring[largest]--;
        offspring[leader]++;
    }
}

/* A search weighs by the fall that the round has just made. Samples are exact only if the weights
 * lead from the round's one temperature to the next round's. */
static void plan_resampling(void *own, const lehr_review *review, lehr_plan *plan) {
    (void)own;
    const lehr_round *round = review->round;
    lehr_members all = {0, plan->chains, 1};
    bool exact = round->next_temperature > 0;
    double beta = 1 / lehr_last_temperature(round);
    double beta_step = review->anneal->selection * (beta - 1 / round->former_temperature);
    if (exact)
        beta_step = 1 / round->next_temperature - beta;
    bool due = exact ? beta_step != 0 : beta_step > 0;
    if (!due || isnan(lehr_count_offspring(plan, all, beta_step, review->random)))
        return;
    if (!exact)
        spare_least_violation(plan);
    lehr_place_offspring(plan, all);
}

const lehr_exchange_kind lehr_population_exchange = {.copies_states = true,
                                                     .plan = plan_resampling};
