#include "support/random.h"

#include "support/maths.h"

#include <math.h>

extern inline uint64_t lehr_random_bits(lehr_random *random);
extern inline double lehr_random_uniform(lehr_random *random);
extern inline uint32_t lehr_random_below(lehr_random *random, uint32_t bound);

/* Philox4x32-10, in place on the counter. */
static void philox(uint32_t x[4], uint64_t seed) {
    uint32_t key0 = (uint32_t)seed, key1 = (uint32_t)(seed >> 32);
    for (int round = 0; round < 10; round++) {
        uint64_t a = UINT64_C(0xD2511F53) * x[0], b = UINT64_C(0xCD9E8D57) * x[2];
        x[0] = (uint32_t)(b >> 32) ^ x[1] ^ key0;
        x[1] = (uint32_t)b;
        x[2] = (uint32_t)(a >> 32) ^ x[3] ^ key1;
        x[3] = (uint32_t)a;
        key0 += 0x9E3779B9;
        key1 += 0xBB67AE85;
    }
}

void lehr_random_seed(lehr_random *random, uint64_t seed, uint64_t stream) {
    for (uint32_t half = 0; half < 2; half++) {
        uint32_t x[4] = {(uint32_t)stream, (uint32_t)(stream >> 32), half, 0};
        philox(x, seed);
        random->word[2 * half] = x[0] | (uint64_t)x[1] << 32;
        random->word[2 * half + 1] = x[2] | (uint64_t)x[3] << 32;
    }
}

/* Marsaglia's polar method. */
double lehr_random_normal(lehr_random *random) {
    for (;;) {
        double x = 2 * lehr_random_uniform(random) - 1, y = 2 * lehr_random_uniform(random) - 1;
        double radius = x * x + y * y;
        if (radius < 1 && radius > 0)
            return x * sqrt(-2 * lehr_log(radius) / radius);
    }
}

void lehr_random_permutation(lehr_random *random, int32_t *order, int32_t count) {
    for (int32_t i = 0; i < count; i++) {
        uint32_t j = lehr_random_below(random, (uint32_t)i + 1);
        order[i] = order[j];
        order[j] = i;
    }
}
