/* The Metropolis rule, delta <= -T log(u), with the logarithms made ahead in vectorised batches.
 * Beside a cheap move, drawing each one on demand would double the time of a step. */
#ifndef LEHR_MODELS_CUSTOM_THRESHOLDS_H
#define LEHR_MODELS_CUSTOM_THRESHOLDS_H

#include <lehr/random.h>

enum { LEHR_THRESHOLDS = 128 };

/* The key and the count of draws fix all later values. */
typedef struct lehr_thresholds {
    uint64_t key, drawn;
    float batch[LEHR_THRESHOLDS];
} lehr_thresholds;

/* Makes the batch that holds draw number `drawn`: -log(u) to single precision, with u >= 2^-32. */
void lehr_thresholds_fill(lehr_thresholds *thresholds);

static inline double lehr_next_threshold(lehr_thresholds *thresholds) {
    float value = thresholds->batch[thresholds->drawn % LEHR_THRESHOLDS];
    if (++thresholds->drawn % LEHR_THRESHOLDS == 0)
        lehr_thresholds_fill(thresholds);
    return value;
}

#endif
