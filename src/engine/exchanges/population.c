/* The exchange `population`: as the temperature falls, chains are resampled by their Boltzmann
 * weights (population annealing; Hukushima and Iba, 2003). */
#include "engine/exchanges/exchange.h"
#include "support/maths.h"

/* Systematic resampling: evenly spaced teeth fall on the cumulative weights, so each chain gets
 * its expected number of offspring, rounded up or down. False if no chain has a weight. */
static bool count_offspring(lehr_plan *plan, double beta_step, lehr_random *random) {
    int32_t chains = plan->chains;
    double lowest = INFINITY, total = 0;
    for (int32_t c = 0; c < chains; c++)
        lowest = fmin(lowest, lehr_penalized(plan->scores[c]));
    if (!isfinite(lowest) || !(beta_step > 0) || !isfinite(beta_step))
        return false;
    for (int32_t c = 0; c < chains; c++) {
        total += lehr_exp(-beta_step * (lehr_penalized(plan->scores[c]) - lowest));
        plan->weights[c] = total;
    }
    double offset = lehr_random_uniform(random);
    for (int32_t c = 0, teeth = 0; c < chains; c++) {
        int32_t reached = (int32_t)fmin(chains, plan->weights[c] / total * chains + offset);
        plan->counts[c] = reached - teeth;
        teeth = reached;
    }
    return true;
}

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

static void plan_resampling(void *own, const lehr_review *review, lehr_plan *plan) {
    (void)own;
    const lehr_round *round = review->round;
    double beta_step = 1 / lehr_last_temperature(round) - 1 / round->former_temperature;
    if (!count_offspring(plan, review->anneal->selection * beta_step, review->random))
        return;
    spare_least_violation(plan);
    /* Survivors stay where they are, and their extra offspring replace the others. */
    int32_t *offspring = plan->counts, parent = 0;
    for (int32_t c = 0; c < plan->chains; c++) {
        if (offspring[c] > 0)
            continue;
        while (offspring[parent] < 2)
            parent++;
        offspring[parent]--;
        plan->copies[c] = parent;
    }
}

const lehr_exchange_kind lehr_population_exchange = {.copies_states = true,
                                                     .plan = plan_resampling};
