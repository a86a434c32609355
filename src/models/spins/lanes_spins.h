/* How a site's spins are stored, and weights summed over those that are -1.
 *
 * Narrow targets keep a byte for each lane: 0 for spin 1, and -1 for spin -1. AVX-512 adds under a
 * mask, so it keeps a bit, and eight times as many sites fit in the nearest cache. */
#ifndef LEHR_SPINS_LANES_SPINS_H
#define LEHR_SPINS_LANES_SPINS_H

#include "models/spins/vector.h"

/* A 16-bit value for every lane. Bytes widen to this by shifts alone, on any target. */
typedef struct words {
    vi16 even, odd;
} words;

/* Sums of 16 bits under way, in a form that suits the target. */
typedef struct word_sums {
    vu16 first, second;
} word_sums;

#if defined X86 && LEHR_VECTOR_BYTES == 64

typedef __mmask64 site_spins; /* also any other set of lanes */

INLINE vi8 as_bytes(site_spins spins) {
    return (vi8)_mm512_movm_epi8(spins);
}

INLINE site_spins as_spins(vi8 bytes) {
    return byte_signs(bytes);
}

INLINE uint64_t as_bits(site_spins spins) {
    return spins;
}

INLINE site_spins less(vi8 a, vi8 b) {
    return _mm512_cmplt_epi8_mask((__m512i)a, (__m512i)b);
}

INLINE site_spins equal(vi8 a, vi8 b) {
    return _mm512_cmpeq_epi8_mask((__m512i)a, (__m512i)b);
}

INLINE bool is_down(const site_spins *spins, int lane) {
    return *spins >> lane & 1;
}

/* Left to itself, gcc loads a mask by way of a general register, which is slower. */
INLINE vu8 add_bytes(vu8 sum, const site_spins *spins, vu8 weight) {
    __mmask64 mask;
    __asm__("kmovq %1, %0" : "=k"(mask) : "m"(*spins));
    return (vu8)_mm512_mask_add_epi8((__m512i)sum, mask, (__m512i)sum, (__m512i)weight);
}

/* The lower 32 lanes, and the upper. */
INLINE word_sums add_words(word_sums sums, const site_spins *spins, vu16 weight) {
    __mmask32 halves[2];
    __asm__("kmovd %1, %0" : "=k"(halves[0]) : "m"(((const char(*)[4])spins)[0]));
    __asm__("kmovd %1, %0" : "=k"(halves[1]) : "m"(((const char(*)[4])spins)[1]));
    __m512i low = (__m512i)sums.first, high = (__m512i)sums.second;
    return (word_sums){(vu16)_mm512_mask_add_epi16(low, halves[0], low, (__m512i)weight),
                       (vu16)_mm512_mask_add_epi16(high, halves[1], high, (__m512i)weight)};
}

INLINE words total_words(word_sums sums) {
    const vu16 even = {0,  2,  4,  6,  8,  10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30,
                       32, 34, 36, 38, 40, 42, 44, 46, 48, 50, 52, 54, 56, 58, 60, 62};
    __m512i low = (__m512i)sums.first, high = (__m512i)sums.second;
    return (words){(vi16)_mm512_permutex2var_epi16(low, (__m512i)even, high),
                   (vi16)_mm512_permutex2var_epi16(low, (__m512i)(even + 1), high)};
}

#else

typedef vi8 site_spins;

INLINE vi8 as_bytes(site_spins spins) {
    return spins;
}

INLINE site_spins as_spins(vi8 bytes) {
    return bytes;
}

INLINE uint64_t as_bits(site_spins spins) {
    return byte_signs(spins);
}

INLINE site_spins less(vi8 a, vi8 b) {
    return a < b;
}

INLINE site_spins equal(vi8 a, vi8 b) {
    return a == b;
}

INLINE bool is_down(const site_spins *spins, int lane) {
    return ((const int8_t *)spins)[lane] & 1;
}

INLINE vu8 add_bytes(vu8 sum, const site_spins *spins, vu8 weight) {
    return sum + ((vu8)*spins & weight);
}

/* Whole words, and the odd lanes. */
INLINE word_sums add_words(word_sums sums, const site_spins *spins, vu16 weight) {
    vi16 pair = (vi16)*spins;
    return (word_sums){sums.first + (vu16)pair * weight,
                       sums.second + ((vu16)(pair >> 8) & weight)};
}

/* Two lanes a and b, each 0 or 1, read as the word 255 a - 256 b. So the even lanes' sum follows
 * from that of whole words and that of the odd lanes, since 255 * -257 = 1 modulo 65536. */
INLINE words total_words(word_sums sums) {
    vu16 both = sums.first + (sums.second << 8);
    return (words){(vi16)(-both - (both << 8)), (vi16)sums.second};
}

#endif

#endif
