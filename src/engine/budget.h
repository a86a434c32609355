/* The steps and seconds that a run may spend, and how fast it spends them. */
#ifndef LEHR_ENGINE_BUDGET_H
#define LEHR_ENGINE_BUDGET_H

#include "engine/config.h"

typedef struct lehr_budget {
    bool by_clock;     /* time is the only limit */
    uint64_t steps;    /* otherwise, the ceiling over all chains */
    uint64_t reserve;  /* kept back for the final evaluation */
    uint64_t overhead; /* spent outside the chains, on calibration and evaluation */

    /* Under time alone: steps of all chains, and the seconds that they took, lately. */
    double recent_steps, recent_seconds;
    double expected_speed; /* until there are any */
} lehr_budget;

/* Sets the ceiling. `sweeps` are exact, so the `preliminary` steps of calibration and pilots come
 * on top of them. */
lehr_status lehr_budget_settle(lehr_budget *budget, const lehr_config *config,
                               const lehr_traits *traits, int chains, uint64_t preliminary,
                               lehr_error *error);

/* The steps left for all chains once they have taken `spent`; unlimited under time alone. */
uint64_t lehr_budget_left(const lehr_budget *budget, uint64_t spent);

void lehr_budget_time(lehr_budget *budget, double steps, double seconds);
/* Steps of all chains in a second. */
double lehr_budget_speed(const lehr_budget *budget);

#endif
