#include "models/custom/thresholds.h"

#include <math.h>
#include <string.h>

void LEHR_KERNEL(lehr_thresholds_fill)(lehr_thresholds *thresholds) {
    lehr_random seeded;
    lehr_random_seed(&seeded, thresholds->key, thresholds->drawn / LEHR_THRESHOLDS);
    lehr_random random = seeded;
    uint32_t draws[LEHR_THRESHOLDS];
    for (int i = 0; i < LEHR_THRESHOLDS; i += 2) {
        uint64_t bits = lehr_random_bits(&random);
        draws[i] = (uint32_t)bits;
        draws[i + 1] = (uint32_t)(bits >> 32);
    }
    /* log(m 2^k) = k ln 2 + 2 atanh((m - 1) / (m + 1)), with m between 1 / sqrt 2 and sqrt 2. */
    for (int i = 0; i < LEHR_THRESHOLDS; i++) {
        float u = ((float)(int32_t)(draws[i] >> 1) + 0.5F) * 0x1p-31F, m;
        int32_t bits;
        memcpy(&bits, &u, sizeof bits);
        int32_t k = (bits - 0x3f3504f3) >> 23;
        bits -= k * (1 << 23);
        memcpy(&m, &bits, sizeof m);
        float s = (m - 1) / (m + 1), square = s * s;
        thresholds->batch[i] = (float)k * (float)-M_LN2 -
                               s * (2 + square * (2.0F / 3 + square * (0.4F + square * 0.2917F)));
    }
}
