/* The best distinct states that chains have had at the ends of rounds. Every rank holds them.
 * A heap finds the worst and a hash table finds repeats, so an offer costs O(log count). */
#ifndef LEHR_ENGINE_SAMPLES_H
#define LEHR_ENGINE_SAMPLES_H

#include "engine/ensemble.h"

typedef struct lehr_sample lehr_sample;
struct lehr_sample {
    lehr_kept kept;
    uint64_t arrival; /* of two equal scores, the earlier ranks first */
    uint32_t hash;
    lehr_sample *next; /* in its bucket */
};

typedef struct lehr_samples {
    size_t most, count, capacity;
    lehr_sample **heap; /* the worst is first */
    lehr_sample **buckets;
    size_t bucket_count;
    lehr_sample *spare;
    uint64_t arrivals;
} lehr_samples;

/* The state for the next offer to be written to; NULL if out of memory. */
void *lehr_samples_spare(lehr_samples *samples, const lehr_instance *instance);
/* Keeps that state, unless it is a repeat or too poor. */
void lehr_samples_offer_spare(lehr_samples *samples, const lehr_instance *instance,
                              lehr_score score);

/* Together: offers the chains as last gathered. */
lehr_status lehr_samples_collect(lehr_samples *samples, const lehr_ensemble *ensemble);

/* Sorts the heap from the worst to the best, which leaves it a heap. */
void lehr_samples_sort(lehr_samples *samples);
/* Once sorted, from the best. */
static inline lehr_kept lehr_sample_at(const lehr_samples *samples, size_t place) {
    return samples->heap[samples->count - 1 - place]->kept;
}

/* Saves or loads the states in order; `archive_score` gives their scores' layout. */
void lehr_samples_archive(lehr_samples *samples, const lehr_instance *instance,
                          void (*archive_score)(lehr_archive *, lehr_score *),
                          lehr_archive *archive);
void lehr_samples_free(lehr_samples *samples, const lehr_instance *instance);

#endif
