/* What the planner learns from pilots: when to fly one, and what they say of the temperatures, the
 * number of chains and whether to resample. The constants come from the "tune" problems of
 * `./dev bench moves` and `./dev bench families`. */
#ifndef LEHR_ENGINE_LESSONS_H
#define LEHR_ENGINE_LESSONS_H

#include "engine/ensemble.h"
#include "engine/pilot.h"

/* What holds before any pilot. */
typedef struct lehr_prior_plan {
    const lehr_setup *setup;
    const lehr_traits *traits;
    double hot, cold;
    int chains, most_chains;
} lehr_prior_plan;

typedef struct lehr_lessons {
    uint64_t pilots;
    double energies[LEHR_TEETH]; /* of the pilot under way, after each quench */
    lehr_dwells dwells;          /* and before it */
    lehr_fall fall;              /* zeros until one has been seen */

    /* Of the chains' best energies. */
    double spread; /* among the chains of the latest pilot */
    double gain;   /* in their mean, for each doubling of a pilot's length */
    double lag;    /* the temperature at which the shorter of two pilots fell behind, or 0 */

    /* Of the pilot that the next is compared with. */
    double mean, steps;
    lehr_dwells earlier;
} lehr_lessons;

/* Whether the model's own range is in doubt. */
bool lehr_wants_pilots(const lehr_prior_plan *prior);

/* False if the `flown` steps of pilots are enough before an anneal of `steps`, over all chains. */
bool lehr_plan_pilot(const lehr_lessons *lessons, const lehr_prior_plan *prior, double flown,
                     double steps, lehr_anneal *pilot);

/* Learns from a pilot's round, which ended `at` steps into it. */
void lehr_observe_pilot(lehr_lessons *lessons, const lehr_anneal *pilot, uint64_t at,
                        const lehr_ensemble *ensemble);

/* Sets an anneal's temperatures, with a tail if they were learnt. */
void lehr_learnt_range(const lehr_lessons *lessons, const lehr_prior_plan *prior,
                       lehr_anneal *anneal);
/* The chains among which to divide `steps`. */
int lehr_learnt_chains(const lehr_lessons *lessons, const lehr_prior_plan *prior, double steps);
/* In doublings of the first one's steps; NaN if the pilots have not shown it. */
double lehr_worth_of_a_second_chain(const lehr_lessons *lessons);
/* Whether luck decides so much more than length that chains had better stay independent. */
bool lehr_luck_decides(const lehr_lessons *lessons);

void lehr_lessons_archive(lehr_lessons *lessons, lehr_archive *archive);

#endif
