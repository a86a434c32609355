/* A measurement by population annealing. The chains form independent populations, each of which is
 * resampled by itself; averages weigh them by their estimates of Z (Machta, 2010), and errors come
 * from their spread. For overlaps, two populations take the even and the odd chains of a stretch.
 */
#ifndef LEHR_EXCHANGES_POPULATIONS_H
#define LEHR_EXCHANGES_POPULATIONS_H

#include "engine/measure/census.h"

/* A temperature at which the populations are measured. */
typedef struct lehr_waystation {
    double temperature;
    double effective_size, families;
    double *log_z;          /* for each population */
    lehr_observation *seen; /* likewise; empty until they get here */
} lehr_waystation;

typedef struct lehr_populations {
    lehr_census census;
    int32_t count, pair;
    lehr_waystation *stops; /* in the result's order */
    int32_t stop_count;
    bool unsettled; /* at the hottest, where they began */
    lehr_histograms histograms;
} lehr_populations;

/* A population's weight at a stop, relative to the heaviest. */
double lehr_population_weight(const lehr_populations *populations, const lehr_waystation *stop,
                              int32_t population);
void lehr_populations_report(const lehr_populations *populations, lehr_fields *fields);

#endif
