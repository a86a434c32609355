/* A chain's random stream: xoshiro256++ (Blackman and Vigna), keyed by Philox (Salmon et al.). */
#ifndef LEHR_RANDOM_H
#define LEHR_RANDOM_H

#include "core.h"

typedef struct lehr_random {
    uint64_t word[4];
} lehr_random;

/* Streams that differ in seed or number are independent. A chain's number is its stream's. */
LEHR_API void lehr_random_seed(lehr_random *random, uint64_t seed, uint64_t stream);

/* These are inline for speed, and exported too, for other languages. */

LEHR_API inline uint64_t lehr_random_bits(lehr_random *random) {
    uint64_t a = random->word[0], b = random->word[1];
    uint64_t c = random->word[2] ^ a, d = random->word[3] ^ b, sum = a + random->word[3];
    random->word[0] = a ^ d;
    random->word[1] = b ^ c;
    random->word[2] = c ^ (b << 17);
    random->word[3] = d << 45 | d >> 19;
    return (sum << 23 | sum >> 41) + a;
}

/* Uniform in [0, 1). */
LEHR_API inline double lehr_random_uniform(lehr_random *random) {
    return (double)(int64_t)(lehr_random_bits(random) >> 11) / 9007199254740992.0;
}

/* Uniform over 0 .. bound - 1, to within bound / 2^64. */
LEHR_API inline uint32_t lehr_random_below(lehr_random *random, uint32_t bound) {
    uint64_t bits = lehr_random_bits(random);
#ifdef __SIZEOF_INT128__
    return (uint32_t)(__extension__(unsigned __int128) bits * bound >> 64);
#else
    return (uint32_t)(((bits >> 32) * bound + ((bits & 0xffffffff) * bound >> 32)) >> 32);
#endif
}

/* Normal, with mean 0 and variance 1. */
LEHR_API double lehr_random_normal(lehr_random *random);

#endif
