#include "engine/exchanges/resampling.h"

#include "support/maths.h"

/* Systematic resampling: evenly spaced teeth fall on the cumulative weights, so each chain gets
 * its expected number of offspring, rounded up or down. */
double lehr_count_offspring(lehr_plan *plan, lehr_members members, double beta_step,
                            lehr_random *random) {
    double sign = beta_step < 0 ? -1 : 1, lowest = INFINITY, total = 0;
    int32_t count = 0;
    for (int32_t c = members.first; c < members.end; c += members.stride, count++) {
        double energy = lehr_penalized(plan->scores[c]);
        if (isfinite(energy))
            lowest = fmin(lowest, sign * energy);
    }
    if (!isfinite(lowest) || !isfinite(beta_step))
        return NAN;
    double heaviest = sign * lowest; /* the energy of the chain that weighs most */
    for (int32_t c = members.first; c < members.end; c += members.stride) {
        double energy = lehr_penalized(plan->scores[c]);
        if (isfinite(energy))
            total += lehr_exp(-beta_step * (energy - heaviest));
        plan->weights[c] = total;
    }
    double offset = lehr_random_uniform(random);
    for (int32_t c = members.first, teeth = 0; c < members.end; c += members.stride) {
        int32_t reached = (int32_t)fmin(count, plan->weights[c] / total * count + offset);
        plan->counts[c] = reached - teeth;
        teeth = reached;
    }
    return lehr_log(total / count) - beta_step * heaviest;
}

void lehr_place_offspring(lehr_plan *plan, lehr_members members) {
    int32_t *offspring = plan->counts, parent = members.first;
    for (int32_t c = members.first; c < members.end; c += members.stride) {
        if (offspring[c] > 0)
            continue;
        while (offspring[parent] < 2)
            parent += members.stride;
        offspring[parent]--;
        plan->copies[c] = parent;
    }
}
