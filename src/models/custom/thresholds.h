/* The Metropolis rule, delta <= -T log(u), with the logarithms made ahead in vectorised batches.
 * Beside a cheap move, drawing each one on demand would double the time of a step. */
#ifndef LEHR_MODELS_CUSTOM_THRESHOLDS_H
#define LEHR_MODELS_CUSTOM_THRESHOLDS_H

#include "machine/simd.h"

#include <lehr/random.h>

enum { LEHR_THRESHOLDS = 256 };

typedef struct lehr_thresholds lehr_thresholds;

/* Makes the batch that holds draw number `drawn`: -log(u) to single precision, with u >= 2^-32. */
typedef void lehr_fill_fn(lehr_thresholds *thresholds);
LEHR_DECLARE_KERNEL(lehr_fill_fn, lehr_thresholds_fill);

/* The key and the count of draws fix all later values. */
struct lehr_thresholds {
    lehr_fill_fn *fill;
    uint64_t key, drawn;
    float batch[LEHR_THRESHOLDS];
};

static inline double lehr_next_threshold(lehr_thresholds *thresholds) {
    float value = thresholds->batch[thresholds->drawn % LEHR_THRESHOLDS];
    if (++thresholds->drawn % LEHR_THRESHOLDS == 0)
        thresholds->fill(thresholds);
    return value;
}

#endif
