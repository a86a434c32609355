/* Jumps: a new value for one variable, or in a group a shift of the 1. Here they are weighed,
 * staged, and chosen to mend a row. */
#ifndef LEHR_MODELS_CONSTRAINED_JUMPS_H
#define LEHR_MODELS_CONSTRAINED_JUMPS_H

#include "models/constrained/walker.h"

#include <lehr/random.h>

typedef struct lehr_jump {
    int32_t variable; /* in a group, the member that is to be 1; LEHR_NONE for no jump */
    double value;
    double change; /* in energy */
} lehr_jump;

static inline double lehr_staged_change(const lehr_mip_walker *walker) {
    double change =
        walker->staged.effect.objective + walker->strictness * walker->staged.effect.penalty;
    for (int c = 0; c < walker->staged.changes; c++)
        change += walker->tilt[walker->change[c].variable] * walker->change[c].by;
    return change;
}

static inline void lehr_stage_jump(lehr_mip_walker *walker, int32_t variable, double value) {
    int32_t group = walker->form->variable[variable].group;
    if (group != LEHR_NONE)
        lehr_stage_change(walker, walker->holder[group], 0);
    lehr_stage_change(walker, variable, value);
}

/* Makes a jump, whose variables are then tabu for `tenure` moves. */
void lehr_make_tabu_jump(lehr_mip_walker *walker, lehr_jump jump, int32_t tenure);

/* The change in the objective and the tilt, but for curved terms. */
static inline double lehr_cost_change(const lehr_mip_walker *walker, int32_t variable, double by) {
    return lehr_objective_change(walker, variable, by) + by * walker->tilt[variable];
}

/* The most that mending rows could give back. */
static inline double lehr_relief(const lehr_mip_walker *walker) {
    return walker->strictness * (walker->penalty + walker->staged.effect.penalty);
}

/* What is left of a jump's change after its cost and the cached rows; or infinity, once the rows
 * that it leaves broken weigh more than `room`. */
double lehr_uncached_change(lehr_mip_walker *walker, int32_t variable, double by, double room);

/* A jump's change in energy, on top of those staged; or infinity, once that is sure to be above
 * `ceiling`. */
static inline double lehr_weigh(lehr_mip_walker *walker, int32_t variable, double by,
                                double ceiling) {
    const lehr_form *form = walker->form;
    lehr_variable kind = form->variable[variable];
    double cost = lehr_cost_change(walker, variable, by), cached = by * walker->slope[variable];
    bool uncached = kind.live | kind.curved, bounded = !kind.curved;
    if (kind.group != LEHR_NONE) {
        int32_t holder = walker->holder[kind.group];
        cost += lehr_cost_change(walker, holder, -1);
        cached -= walker->slope[holder];
        bool tangled = form->variable[holder].curved |
                       (form->products > 0 && form->groups.entangled[kind.group]);
        uncached |= form->variable[holder].live | tangled;
        bounded &= !tangled;
    }
    double change = cost + walker->strictness * cached;
    if (!uncached)
        return change;
    double room = bounded ? ceiling - change + lehr_relief(walker) : INFINITY;
    return room < 0 ? INFINITY : change + lehr_uncached_change(walker, variable, by, room);
}

/* The value nearest the variable's own at which a row with this coefficient comes to `bound`, or
 * if it is an integer just passes it; within the variable's bounds. */
double lehr_tight_value(const lehr_mip_walker *walker, int32_t variable, double gap,
                        double coefficient);

typedef struct lehr_mending {
    int32_t row;    /* a broken one */
    int effort;     /* the work after which to settle for the best so far */
    double ceiling; /* a jump that changes the energy by more is of no use */
    int32_t label;  /* the one that an earlier shift has left, for an exchange; or LEHR_NONE */
    int narrowing;  /* look first at a core of the row: its length, halved this many times */
    bool thorough;  /* weigh every way out of a group's member, and not only a few */
} lehr_mending;

/* The best of the jumps that bring the row nearer to its bounds, and on a tie the one whose
 * variable has rested longest. It looks from a random place, and skips what is locked or tabu. */
lehr_jump lehr_choose_mender(lehr_mip_walker *walker, lehr_random *random, lehr_mending mending);

#endif
