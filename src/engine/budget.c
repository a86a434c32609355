#include "engine/budget.h"

#include "engine/anneal.h"

#include <inttypes.h>

/* The weight of earlier rounds in the speed, which changes as chains cool. */
static const double MEMORY = 0.7;

lehr_status lehr_budget_settle(lehr_budget *budget, const lehr_config *config,
                               const lehr_traits *traits, int chains, uint64_t preliminary,
                               lehr_error *error) {
    budget->by_clock = config->sweeps == 0 && !config->steps && isfinite(config->seconds);
    /* A budget of one step has none to spare. */
    budget->reserve = traits->costly && config->steps != 1;
    if (config->sweeps > 0) {
        double each = fmax(1, round(config->sweeps * (double)traits->sweep));
        if (each * chains > LEHR_MOST_STEPS)
            return lehr_fail(error, LEHR_ERROR_USAGE, "sweeps asks for over 1e18 steps");
        budget->steps = (uint64_t)each * (uint64_t)chains + preliminary + budget->reserve;
    } else if (config->steps) {
        budget->steps = config->steps;
        if (budget->steps < (uint64_t)chains + budget->reserve)
            return lehr_fail(error, LEHR_ERROR_USAGE, "%" PRIu64 " steps are too few for %d chains",
                             budget->steps, chains);
    } else {
        uint64_t least = (uint64_t)chains * traits->sweep * LEHR_LEAST_SWEEPS;
        budget->steps = traits->steps > least ? traits->steps : least;
    }
    return LEHR_OK;
}

uint64_t lehr_budget_left(const lehr_budget *budget, uint64_t spent) {
    if (budget->by_clock)
        return INT64_MAX;
    uint64_t used = spent + budget->overhead + budget->reserve;
    return budget->steps > used ? budget->steps - used : 0;
}

void lehr_budget_time(lehr_budget *budget, double steps, double seconds) {
    budget->recent_steps = MEMORY * budget->recent_steps + steps;
    budget->recent_seconds = MEMORY * budget->recent_seconds + seconds;
}

double lehr_budget_speed(const lehr_budget *budget) {
    if (budget->recent_seconds > 0)
        return budget->recent_steps / budget->recent_seconds;
    return budget->expected_speed;
}
