/* What the planner should know of a search: the cost of its steps, and the lengths worth running.
 */
#ifndef LEHR_MODELS_CONSTRAINED_TRAITS_H
#define LEHR_MODELS_CONSTRAINED_TRAITS_H

#include "models/constrained/search.h"

/* The part of the budget that the linear relaxation may take, in looks at an entry. */
double lehr_relaxation_effort(const lehr_constrained *problem, const lehr_setup *setup);

/* All but the traits of states and packs. */
void lehr_describe_search(const lehr_mip_search *search, const lehr_setup *setup,
                          lehr_traits *traits);

#endif
