/* Hashing for tables in memory. */
#ifndef LEHR_SUPPORT_HASH_H
#define LEHR_SUPPORT_HASH_H

#include <stdint.h>

/* Mixes a word into a hash, whose upper half is the one to use (Knuth's multiplicative method). */
static inline uint64_t lehr_hash_step(uint64_t hash, uint64_t word) {
    return (hash ^ (hash >> 32) ^ word) * UINT64_C(0x9E3779B97F4A7C15);
}

#endif
