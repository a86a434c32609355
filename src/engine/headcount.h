/* How many chains a run has, from the model's traits and the budget. */
#ifndef LEHR_ENGINE_HEADCOUNT_H
#define LEHR_ENGINE_HEADCOUNT_H

#include "engine/config.h"

/* The steps of all chains that the budget is expected to buy. */
double lehr_expected_steps(const lehr_setup *setup, const lehr_traits *traits);

/* The population that those steps afford, whatever the machine. A model whose moves or layout
 * depend on it may ask. */
int lehr_affordable_chains(const lehr_setup *setup, const lehr_traits *traits);

/* That population, raised to fill the cores for which so many of the budget's steps are meant. */
int lehr_chains_for_steps(const lehr_setup *setup, const lehr_traits *traits, double steps);

/* The user's count; or that population, raised to fill the workers or the cores, and cut to fit the
 * steps. */
int lehr_count_chains(const lehr_config *config, const lehr_traits *traits, bool ladder);

/* The most that pilots may raise that count to: it doubled some times over. */
int lehr_room_for_chains(const lehr_config *config, const lehr_traits *traits, int chains);

#endif
