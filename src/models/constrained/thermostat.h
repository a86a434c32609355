/* A chain's own temperatures. Each anneal shows the next where the state freezes.
 *
 * The engine's pilots look at energies, which here drift with the rows' weights. So this looks at
 * how far the state moves: in one hundredth of the anneal, and in several. While the two distances
 * are alike, the chain forgets its state at once, and time spent there is wasted. Once the shorter
 * one has all but stopped falling, the chain is frozen. The next anneal runs between the two. */
#ifndef LEHR_MODELS_CONSTRAINED_THERMOSTAT_H
#define LEHR_MODELS_CONSTRAINED_THERMOSTAT_H

#include "models/constrained/search.h"

enum { LEHR_READINGS = 100, LEHR_LONG_LAG = 8 };

typedef struct lehr_thermostat {
    const lehr_mip_search *search;
    double hot, cold;
    double tail;     /* the share of the anneal that lies below `cold` */
    lehr_score best; /* the annealer's, before this anneal */

    int32_t stride, watched; /* of a large model, only every so many variables are watched */
    float *past;             /* their values at the last LEHR_LONG_LAG readings, in a ring */

    int32_t readings; /* in this anneal */
    double fraction[LEHR_READINGS], near[LEHR_READINGS], far[LEHR_READINGS];
} lehr_thermostat;

/* Running out of memory fails the store. */
void lehr_thermostat_init(lehr_thermostat *thermostat, const lehr_mip_search *search,
                          lehr_store *store);
double lehr_thermostat_temperature(const lehr_thermostat *thermostat, double fraction);
/* Takes a reading if one is due at this fraction of the anneal. */
void lehr_thermostat_watch(lehr_thermostat *thermostat, double fraction, const double *x);
void lehr_thermostat_next_anneal(lehr_thermostat *thermostat, lehr_score best);
void lehr_thermostat_archive(lehr_thermostat *thermostat, lehr_archive *archive);

#endif
