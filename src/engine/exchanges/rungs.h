/* How long a ladder should be, and how many chains tempering and measurements want. */
#ifndef LEHR_EXCHANGES_RUNGS_H
#define LEHR_EXCHANGES_RUNGS_H

#include "engine/config.h"

/* Independent populations, or pairs of them, that a measurement takes its errors from. */
enum { LEHR_POPULATION_COPIES = 16 };

/* The rungs of a ladder that these chains are copies of, or with 0 chains the number it needs. */
int lehr_count_rungs(const lehr_setup *setup, const lehr_traits *traits, int chains);

/* The chains to start from, where an anneal would have `usual`. Idle workers may add more. */
double lehr_least_steady_chains(const lehr_setup *setup, const lehr_traits *traits, double usual);
/* Rounds chains down to whole ladders, or whole pairs. */
int lehr_whole_ladders(const lehr_setup *setup, const lehr_traits *traits, int chains);

/* Refuses temperatures or chains that make no ladder, and moves that cannot be measured. */
lehr_status lehr_check_ladder(const lehr_config *config, const lehr_traits *traits, int chains,
                              lehr_error *error);

#endif
