#include "engine/measure/quantities.h"

#include <stdlib.h>

lehr_observation *lehr_observations_new(size_t count, size_t quantities) {
    return calloc(count, lehr_observation_size(quantities));
}

/* The pairwise update of Chan, Golub and LeVeque (1983), which no offset of the values upsets. */
void lehr_observation_merge(lehr_observation *into, const lehr_observation *from,
                            size_t quantities) {
    into->moves += from->moves;
    into->accepted += from->accepted;
    into->offers += from->offers;
    into->swaps += from->swaps;
    into->round_trips += from->round_trips;
    if (from->samples == 0)
        return;
    double share = from->samples / (into->samples + from->samples);
    for (size_t q = 0; q < quantities; q++) {
        double shift = from->of[q].mean - into->of[q].mean;
        into->of[q].mean += share * shift;
        into->of[q].squares += from->of[q].squares + into->samples * share * shift * shift;
    }
    into->samples += from->samples;
}

static void archive_count(lehr_archive *archive, double *count) {
    LEHR_ARCHIVE(archive, *count);
    lehr_archive_require(archive, *count >= 0 && *count <= 0x1p63);
}

void lehr_observation_archive(lehr_observation *observation, size_t quantities,
                              lehr_archive *archive) {
    archive_count(archive, &observation->samples);
    archive_count(archive, &observation->moves);
    archive_count(archive, &observation->accepted);
    archive_count(archive, &observation->offers);
    archive_count(archive, &observation->swaps);
    archive_count(archive, &observation->round_trips);
    for (size_t q = 0; q < quantities; q++) {
        LEHR_ARCHIVE(archive, observation->of[q].mean);
        LEHR_ARCHIVE(archive, observation->of[q].squares);
    }
}
