#include "engine/exchange.h"

#include "support/maths.h"
#include "support/memory.h"
#include "support/random.h"

#include <math.h>
#include <stdlib.h>

bool lehr_plan_new(lehr_plan *plan, int32_t chains) {
    size_t count = (size_t)chains;
    *plan = (lehr_plan){.chains = chains,
                        .scores = lehr_alloc(count, sizeof *plan->scores),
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

void lehr_plan_clear(lehr_plan *plan) {
    for (int32_t c = 0; c < plan->chains; c++)
        plan->copies[c] = plan->absorbs[c] = LEHR_NOBODY;
}

int lehr_by_rank(const void *first, const void *second) {
    const lehr_ranked *a = first, *b = second;
    return lehr_better(a->score, b->score)   ? -1
           : lehr_better(b->score, a->score) ? 1
                                             : a->chain - b->chain;
}

static void rank(lehr_plan *plan) {
    for (int32_t c = 0; c < plan->chains; c++)
        plan->ranking[c] = (lehr_ranked){plan->scores[c], c};
    qsort(plan->ranking, (size_t)plan->chains, sizeof *plan->ranking, lehr_by_rank);
}

void lehr_plan_best(lehr_plan *plan) {
    rank(plan);
    for (int32_t place = (plan->chains + 1) / 2; place < plan->chains; place++)
        plan->copies[plan->ranking[place].chain] = LEHR_THE_BEST;
}

void lehr_plan_population(lehr_plan *plan, double beta_step, lehr_random *random) {
    int32_t chains = plan->chains, *offspring = plan->counts;
    double lowest = INFINITY, total = 0;
    for (int32_t c = 0; c < chains; c++)
        lowest = fmin(lowest, plan->scores[c].energy);
    if (!isfinite(lowest) || !(beta_step > 0) || !isfinite(beta_step))
        return;
    for (int32_t c = 0; c < chains; c++)
        plan->weights[c] = total += lehr_exp(-beta_step * (plan->scores[c].energy - lowest));

    /* Systematic resampling: evenly spaced teeth fall on the cumulative weights, so each chain
     * gets its expected number of offspring, rounded up or down. */
    double offset = lehr_random_uniform(random);
    for (int32_t c = 0, teeth = 0; c < chains; c++) {
        int32_t reached = (int32_t)fmin(chains, plan->weights[c] / total * chains + offset);
        offspring[c] = reached - teeth;
        teeth = reached;
    }
    /* Survivors stay where they are, and their extra offspring replace the others. */
    for (int32_t c = 0, parent = 0; c < chains; c++)
        if (offspring[c] == 0) {
            while (offspring[parent] < 2)
                parent++;
            offspring[parent]--;
            plan->copies[c] = parent;
        }
}

void lehr_plan_donors(lehr_plan *plan, double share, double elite, uint64_t turn,
                      lehr_random *random) {
    int32_t chains = plan->chains, *ring = plan->counts;
    int32_t takers = (int32_t)ceil(fmin(share, 1) * chains);
    if (takers <= 0)
        return;
    if (elite < 1) {
        rank(plan);
        uint32_t donors = (uint32_t)fmax(1, ceil(elite * chains));
        for (int32_t c = 0; c < chains; c++)
            plan->absorbs[c] = plan->ranking[lehr_random_below(random, donors)].chain;
    } else {
        lehr_random_permutation(random, ring, chains);
        for (int32_t i = 0; i < chains; i++)
            plan->absorbs[ring[i]] = ring[(i + 1) % chains];
    }
    /* Takers are spread evenly, so that packs share the work. */
    for (int32_t c = 0; c < chains; c++) {
        int32_t donor = plan->absorbs[c];
        bool its_turn =
            ((uint64_t)c + turn) * (uint64_t)takers % (uint64_t)chains < (uint64_t)takers;
        if (!its_turn || donor == c || plan->copies[c] != LEHR_NOBODY ||
            !isfinite(plan->scores[donor].energy))
            plan->absorbs[c] = LEHR_NOBODY;
    }
}
