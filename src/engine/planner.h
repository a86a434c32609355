/* The one planner. From the model's traits, the budget and what pilots have shown, it decides the
 * chains, the exchange, and each anneal's length and temperatures. The user's options always win.
 * It looks at no clock: under a step budget its decisions follow from the seed. */
#ifndef LEHR_ENGINE_PLANNER_H
#define LEHR_ENGINE_PLANNER_H

#include "engine/lessons.h"

typedef struct lehr_planner {
    const lehr_config *config;
    const lehr_traits *traits;
    lehr_exchange exchange; /* the one that really runs */
    bool recombines;
    int chains;      /* that take part in an anneal, unless pilots show that more would pay, */
    int most_chains; /* up to this */
    int opening;     /* chains in the first of a series, or 0 for all; */
    double opening_anneals; /* they double in each anneal after this many more */
    double hot, cold;       /* as given or calibrated */
    double least_steps;     /* of an anneal in a series, where a large machine makes rounds dear */

    uint64_t anneals;     /* begun so far, pilots apart */
    uint64_t pilot_steps; /* of all chains, with the pilot under way */
    lehr_lessons lessons;
} lehr_planner;

/* `saved_chains` is the most_chains of a run that is being resumed, or 0. */
lehr_status lehr_planner_init(lehr_planner *planner, const lehr_config *config,
                              const lehr_traits *traits, int saved_chains, lehr_error *error);

/* Whether the temperatures are left to lehr, in part at least. */
bool lehr_needs_temperatures(const lehr_planner *planner);
/* Takes the model's range, with the user's ends in place of its own. */
void lehr_planner_set_range(lehr_planner *planner, double hot, double cold);

/* The rounds of merging that follow an anneal of so many steps. */
double lehr_merging_rounds(const lehr_planner *planner, double steps, int chains);

/* The next anneal or pilot, given the steps left for all chains. */
lehr_anneal lehr_plan_next(lehr_planner *planner, uint64_t left, bool by_clock);
/* How chains exchange and recombine in an anneal whose length and temperatures are settled. */
void lehr_plan_rounds(const lehr_planner *planner, lehr_anneal *anneal, bool by_clock);

#endif
