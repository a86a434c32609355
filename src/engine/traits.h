/* Before a run: what a solve asks of a model, and the facts that the model states in reply.
 * The planner makes every decision from these, so a model needs no scheduler. */
#ifndef LEHR_ENGINE_TRAITS_H
#define LEHR_ENGINE_TRAITS_H

#include "engine/observation.h"
#include "machine/loops.h"
#include "machine/simd.h"

#include <lehr/core.h>

/* Raised when the engine wants its threads back: time is up, the user cancelled, a report is due.
 * Cheap enough to test at every step. */
typedef struct lehr_halt {
    const int *alarm, *request;
} lehr_halt;

static inline bool lehr_halted(lehr_halt halt) {
    return (__atomic_load_n(halt.alarm, __ATOMIC_RELAXED) |
            __atomic_load_n(halt.request, __ATOMIC_RELAXED)) != 0;
}

/* These two follow the words of their options. */
typedef enum lehr_exchange {
    LEHR_EXCHANGE_AUTO,
    LEHR_EXCHANGE_NONE,
    LEHR_EXCHANGE_BEST,
    LEHR_EXCHANGE_POPULATION,
    LEHR_EXCHANGE_TEMPERING,
    LEHR_EXCHANGE_RECOMBINATION, /* alone; it also goes with `best` and `population` */
} lehr_exchange;

typedef enum lehr_moves {
    LEHR_MOVES_AUTO,
    LEHR_MOVES_PLAIN,
    LEHR_MOVES_WALK,
    LEHR_MOVES_HOP,
    LEHR_MOVES_CMA,
} lehr_moves;

/* A resumed run is prepared with the setup that it first had. */
typedef struct lehr_setup {
    uint64_t seed;
    double sign; /* 1 to minimise the objective, -1 to maximise it */

    /* The budget. With none of the three, the model's own holds. */
    uint64_t steps; /* over all chains */
    double sweeps;  /* for each chain and variable */
    double seconds; /* set only if time is the sole budget, */
    int workers;    /* and then these are the threads of all ranks */

    /* The user's choices, or 0. */
    int chains;
    lehr_exchange exchange;
    lehr_moves moves;
    double hot, cold;
    int listed;      /* temperatures */
    double interval; /* in sweeps */
    const double *coordinates;
    size_t coordinate_count;
    bool measure; /* it implies `plain` and `sampling` */
    bool has_target, has_start;
    bool scheduled; /* temperatures or a schedule */
    bool check;     /* verify each change in energy, where a user supplies it */

    bool plain;     /* only simple Metropolis moves: no descent, polish or elimination */
    bool sampling;  /* the states themselves matter (samples, final states, tempering), so every
                       state must stay reachable: eliminate nothing */
    bool recombine; /* chains may absorb each other's states */
    lehr_simd simd;
    int width; /* on resuming, the traits.width that the packs were saved with; else 0 */
    /* Raised only if time runs out or the run is cancelled. Lengthy set-up should then finish by
     * the quickest valid route, since no round will follow. */
    lehr_halt halt;
    lehr_helpers helpers; /* for `prepare` alone; no result may depend on them */
} lehr_setup;

static inline bool lehr_has_budget(const lehr_setup *setup) {
    return setup->steps || setup->sweeps > 0 || setup->seconds > 0;
}

/* Below, lengths are steps of one chain, and what is left out is 0 or the value in brackets. */

/* What more chains are worth. */
typedef struct lehr_population_traits {
    int least;              /* run at least this many, if the budget allows [1] */
    int useful;             /* and up to this many, */
    double steps_each;      /* as long as each gets this many steps */
    int opening;            /* with a target, the first anneal has only this many, and each later
                               one twice as many as the last, until all take part */
    double grows_after;     /* or they start from the least, and double past anneals this long */
    int most;               /* not even idle threads are worth more than this; 0 for no limit */
    lehr_exchange exchange; /* what "auto" means [none] */
    double selection;       /* resampling weighs by exp(-selection dBeta E) [1] */
} lehr_population_traits;

/* How long an anneal should be. With no `shortest`, one anneal takes the whole budget. */
typedef struct lehr_length_traits {
    double shortest;     /* the least that is useful */
    double ample;        /* past this, a fresh start is worth more than a slower anneal [inf] */
    double retries;      /* if some anneals end badly however slow they are, the share of the budget
                            that many short ones deserve before a last long one */
    double round;        /* the steps between exchanges, if the moves call for a certain number */
    double least_round;  /* or the fewest that are worth a round's own cost */
    double quench;       /* the share of an anneal that runs at zero temperature [0.02] */
    double quench_steps; /* or the steps that suffice, however long the anneal */
} lehr_length_traits;

typedef enum lehr_range {
    LEHR_RANGE_KNOWN,   /* hot and cold are right */
    LEHR_RANGE_LIKELY,  /* they hold, unless they suggest several scales, which pilots then sort out
                         */
    LEHR_RANGE_GUESSED, /* they only bound the first pilot anneal */
    LEHR_RANGE_OWN,     /* chains set their own temperatures, and ignore the engine's; `population`
                           and `tempering` would then weigh by the wrong ones */
} lehr_range;

typedef struct lehr_temperature_traits {
    double hot, cold; /* unless the model calibrates [1, 0.001] */
    lehr_range range;
    double hottest; /* with LEHR_RANGE_LIKELY, a bound: it melts the stiffest part */
    bool doubtful;  /* and whether the model has a reason of its own to doubt the range */
    bool linear;    /* over a narrow range, falling linearly does better than geometrically */
} lehr_temperature_traits;

/* For a model with `absorb`. Chains absorb in every round unless `cost` is set. */
typedef struct lehr_recombination_traits {
    const char *name; /* for the result, such as "crossover"; NULL if this solve has none */
    double after;     /* the steps before a chain is worth absorbing */
    double cost;      /* it is worth doing only in the quench, and then costs this many steps, */
    double worth;     /* and at most this many times the anneal before it */
} lehr_recombination_traits;

typedef struct lehr_traits {
    size_t state_size; /* bytes; equal solutions should have equal bytes */
    size_t length;     /* values in a solution */
    double pack_bytes; /* memory for a pack */
    int width;         /* most chains in a pack [1] */
    int lanes;         /* chains that one step serves at no more cost, on every machine [1] */
    int crew;          /* threads or ranks that one pack can keep busy through lehr_crew [1] */

    uint64_t sweep;      /* steps that give each variable one turn [1] */
    uint64_t steps;      /* the default budget over all chains */
    double patience;     /* which ends early after this many times the steps to the best state */
    double step_seconds; /* the rough cost of a step, if it is known */
    double floor;        /* no energy is lower, so reaching it is "solved" [-inf] */
    double tolerance;    /* rounding allowed between running and fresh energies, beside 1e-9 of
                            their size */

    bool costly;           /* `evaluate` calls the user's function, and counts as a step */
    bool serial;           /* callbacks are not thread-safe: run on the calling thread */
    bool crew_spans_ranks; /* the model has `work`; the engine sets this */
    bool speculates; /* more threads may speed one chain up, but its steps then do not repeat */
    bool reversible; /* moves obey detailed balance at the given temperature */
    bool whole;      /* solutions are whole numbers */
    bool integral;   /* so is the objective */

    lehr_population_traits population;
    lehr_length_traits anneal;
    lehr_temperature_traits temperature;
    lehr_recombination_traits recombination;
    lehr_measuring_traits measuring;

    /* For states that are not plain bytes. */
    void *(*state_new)(void *user);
    void (*state_free)(void *state, void *user);
    void *state_user;
} lehr_traits;

enum { LEHR_WIDEST_PACK = 64 };

/* Chains join and leave an anneal in groups that are whole packs on every SIMD target. */
static inline int lehr_chains_in_a_group(const lehr_traits *traits) {
    return traits->lanes > 1 ? LEHR_WIDEST_PACK : 1;
}

#endif
