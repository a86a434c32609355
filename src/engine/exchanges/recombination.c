/* Who absorbs whom. What absorbing means is the model's affair: merging, crossover. */
#include "engine/exchanges/exchange.h"
#include "support/random.h"

void lehr_plan_recombination(lehr_plan *plan, lehr_random *random) {
    int32_t chains = plan->chains, *ring = plan->counts;
    lehr_random_permutation(random, ring, chains);
    for (int32_t i = 0; i < chains; i++) {
        int32_t taker = ring[i], donor = ring[(i + 1) % chains];
        if (donor != taker && plan->copies[taker] == LEHR_NOBODY &&
            isfinite(plan->scores[donor].energy))
            plan->absorbs[taker] = donor;
    }
}
