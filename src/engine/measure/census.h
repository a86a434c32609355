/* An observation of every chain at the end of a round, the same on every rank. */
#ifndef LEHR_MEASURE_CENSUS_H
#define LEHR_MEASURE_CENSUS_H

#include "engine/ensemble.h"
#include "engine/measure/histograms.h"
#include "engine/measure/jackknife.h"

typedef struct lehr_census {
    const lehr_config *config;
    const lehr_ensemble *ensemble;
    lehr_quantities quantities;
    lehr_observation *chains;

    /* For the user's observer. */
    void *state;
    double *solution, *values;
    /* What the packs of this rank have counted in a round. */
    lehr_histograms counted;
} lehr_census;

/* False if out of memory. Free it either way. */
bool lehr_census_new(lehr_census *census, const lehr_config *config, const lehr_ensemble *ensemble);
void lehr_census_free(lehr_census *census);

/* Together, after a round of `steps` for each chain. Packs that hold whole ladders also add to the
 * histograms, and learn their ranges; for others, `histograms` may be NULL. */
void lehr_census_take(lehr_census *census, uint64_t steps, lehr_histograms *histograms);

static inline lehr_observation *lehr_census_of(const lehr_census *census, int32_t chain) {
    return lehr_observation_at(census->chains, census->quantities.count, (size_t)chain);
}

lehr_scales lehr_census_scales(const lehr_census *census, double temperature);
/* Adds the fields that say how the model measured. */
void lehr_census_report(const lehr_census *census, lehr_fields *fields);
/* Refuses a checkpoint that was made with other quantities. */
void lehr_census_archive(const lehr_census *census, lehr_archive *archive);

#endif
