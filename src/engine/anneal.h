/* What the planner decides: one fall from hot to cold. Lengths are steps of one chain. */
#ifndef LEHR_ENGINE_ANNEAL_H
#define LEHR_ENGINE_ANNEAL_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* Limits that keep sums of steps, and products with temperatures, from overflowing. */
#define LEHR_MOST_STEPS 1e18
#define LEHR_HOTTEST 1e300
/* No chain is added by default unless it gets this many sweeps. */
#define LEHR_LEAST_SWEEPS 10

static inline uint64_t lehr_whole_steps(double steps) {
    return (uint64_t)fmax(1, fmin(steps, LEHR_MOST_STEPS));
}

/* Rounded down to whole sweeps, if that leaves any. */
static inline uint64_t lehr_in_sweeps(uint64_t steps, uint64_t sweep) {
    return steps < sweep ? steps : steps - steps % sweep;
}

typedef enum lehr_anneal_shape {
    LEHR_ANNEAL_GEOMETRIC,
    LEHR_ANNEAL_LINEAR,
    LEHR_ANNEAL_PILOT,  /* the saw-tooth of pilot.h */
    LEHR_ANNEAL_STEADY, /* the exchange gives each chain its temperature */
} lehr_anneal_shape;

typedef struct lehr_anneal {
    uint64_t index; /* the anneals before it, pilots apart; 0 for a pilot, which starts afresh */
    int32_t chains; /* that take part */
    uint64_t steps;
    bool continues; /* from where the pilots left the chains */
    bool last; /* it takes what is left of the budget, so under time alone it follows the clock */

    lehr_anneal_shape shape;
    double hot, cold;
    double head, molten; /* a share of the fall that comes first, from `molten` down to `hot` */
    double tail, frozen; /* a share of the fall that goes on from `cold` down to `frozen` */
    double quench;       /* the share at the end that runs at zero temperature */

    uint64_t round;        /* the steps in a round, or 0 for the schedule to choose */
    uint64_t quench_round; /* if not 0, the quench has rounds of its own, of this many steps */

    double selection;      /* see lehr_population_traits; at 0 the exchange copies nobody */
    double recombine_from; /* the fraction from which chains absorb each other; inf for never */
    bool until_alike;      /* it ends early once all chains have the same energy */
} lehr_anneal;

#endif
