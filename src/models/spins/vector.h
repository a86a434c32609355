/* The target's native vector, and the few operations that GCC's vector extensions lack. Each has
 * an x86 instruction and a plain loop, which compilers vectorise for other processors. */
#ifndef LEHR_SPINS_VECTOR_H
#define LEHR_SPINS_VECTOR_H

#include "models/spins/rule.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "byte k of a word is its k-th lowest");

enum { WIDTH = LEHR_VECTOR_BYTES };

#define VECTOR __attribute__((vector_size(LEHR_VECTOR_BYTES), may_alias))
typedef int8_t vi8 VECTOR;
typedef uint8_t vu8 VECTOR;
typedef int16_t vi16 VECTOR;
typedef uint16_t vu16 VECTOR;
typedef int32_t vi32 VECTOR;
typedef uint32_t vu32 VECTOR;
typedef uint64_t vu64 VECTOR;
typedef float vf32 VECTOR;
typedef double vf64 VECTOR;

/* Hot loops are specialised by passing constants to such functions. */
#define INLINE static inline __attribute__((always_inline))

#if LEHR_VECTOR_BYTES == 64 && defined __AVX512BW__
#include <immintrin.h>
#define X86(operation, a, b) _mm512_##operation((__m512i)(a), (__m512i)(b))
#define X86_BYTE_SIGNS(a) _mm512_movepi8_mask((__m512i)(a))
#define X86_INTS_BELOW(a, b) X86(cmplt_epi32_mask, a, b)
#elif LEHR_VECTOR_BYTES == 32 && defined __AVX2__
#include <immintrin.h>
#define X86(operation, a, b) _mm256_##operation((__m256i)(a), (__m256i)(b))
#define X86_BYTE_SIGNS(a) (uint32_t) _mm256_movemask_epi8((__m256i)(a))
#define X86_INTS_BELOW(a, b) (uint32_t) _mm256_movemask_ps((__m256)((a) < (b)))
#elif LEHR_VECTOR_BYTES == 16 && defined __SSE2__
#include <emmintrin.h>
#define X86(operation, a, b) _mm_##operation((__m128i)(a), (__m128i)(b))
#define X86_BYTE_SIGNS(a) (uint32_t) _mm_movemask_epi8((__m128i)(a))
#define X86_INTS_BELOW(a, b) (uint32_t) _mm_movemask_ps((__m128)((a) < (b)))
#elif LEHR_VECTOR_BYTES == 16 && defined __aarch64__
#include <arm_neon.h>
#define NEON
#endif

/* SSE2 has no byte shuffle. */
#if defined X86 && LEHR_VECTOR_BYTES == 16
enum { FAST_LOOK_UP = false };
#else
enum { FAST_LOOK_UP = true };
#endif

/* Entries of a 16-byte table, which is repeated to fill its vector. */
INLINE vi8 look_up(vi8 table, vi8 index) {
#if defined X86 && LEHR_VECTOR_BYTES > 16
    return (vi8)X86(shuffle_epi8, table, index);
#elif defined NEON
    return (vi8)vqtbl1q_s8((int8x16_t)table, (uint8x16_t)index);
#else
    for (int k = 0; k < WIDTH; k++)
        index[k] = table[(uint8_t)index[k]];
    return index;
#endif
}

/* Clamps to 0 .. 15. */
INLINE vi8 table_index(vi8 a) {
#if defined X86 && LEHR_VECTOR_BYTES > 16
    return (vi8)X86(min_epi8, X86(max_epi8, a, (vi8){0}), (vi8){0} + 15);
#else
    return ((a & (a > 0)) | (a > 15)) & 15;
#endif
}

/* Clamps to 0 .. most. */
INLINE vu16 clamp(vi16 a, vi16 most) {
#ifdef X86
    return (vu16)X86(min_epi16, X86(max_epi16, a, (vi16){0}), most);
#else
    vi16 over = a > most;
    return (vu16)((a & (a > 0) & ~over) | (most & over));
#endif
}

/* a - b, or 0 if that is negative. */
INLINE vu16 excess(vu16 a, vu16 b) {
#ifdef X86
    return (vu16)X86(subs_epu16, a, b);
#else
    return (a - b) & (vu16)(a > b);
#endif
}

/* a * b / 65536, rounded down. */
INLINE vu16 high_product(vu16 a, vu16 b) {
#ifdef X86
    return (vu16)X86(mulhi_epu16, a, b);
#else
    vu32 even = ((vu32)a & 0xffff) * ((vu32)b & 0xffff), odd = ((vu32)a >> 16) * ((vu32)b >> 16);
    return (vu16)(even >> 16 | (odd & 0xffff0000));
#endif
}

/* Bit k is the sign of byte k. */
INLINE uint64_t byte_signs(vi8 a) {
#ifdef X86
    return X86_BYTE_SIGNS(a);
#else
    uint64_t signs = 0;
    for (int k = 0; k < WIDTH / 8; k++)
        signs |= (((vu64)a)[k] & 0x8080808080808080) * 0x0002040810204081 >> 56 << 8 * k;
    return signs;
#endif
}

/* Bit k is set if a[k] < b[k]. */
INLINE uint64_t ints_below(vi32 a, vi32 b) {
#ifdef X86
    return X86_INTS_BELOW(a, b);
#else
    uint64_t bits = 0;
    for (int k = 0; k < WIDTH / 4; k++)
        bits |= (uint64_t)(a[k] < b[k]) << k;
    return bits;
#endif
}

/* Element k is -1 if bit k is set, and otherwise 0. */
INLINE vi32 ints_from_bits(uint32_t bits) {
#if defined X86 && LEHR_VECTOR_BYTES == 64
    return (vi32)_mm512_movm_epi32((__mmask16)bits);
#else
    vu32 own;
    for (int k = 0; k < WIDTH / 4; k++)
        own[k] = 1U << k;
    return (own & bits) == own;
#endif
}

INLINE vu32 repeat(uint32_t word) {
    return (vu32){0} + word;
}

/* The signed field of `bits` bits that is k-th from the bottom of each 32-bit word. */
INLINE vi32 unpack(vu32 words, int bits, int k) {
    return (vi32)(words << (32 - bits * (k + 1))) >> (32 - bits);
}

/* A vector's worth of lehr_streams, held in registers. */
typedef struct generator {
    vu64 a, b, c, counter;
} generator;

INLINE generator take_streams(const lehr_streams *streams, int first) {
    return (generator){*(const vu64 *)&streams->a[first], *(const vu64 *)&streams->b[first],
                       *(const vu64 *)&streams->c[first], *(const vu64 *)&streams->counter[first]};
}

INLINE void return_streams(lehr_streams *streams, int first, generator state) {
    *(vu64 *)&streams->a[first] = state.a;
    *(vu64 *)&streams->b[first] = state.b;
    *(vu64 *)&streams->c[first] = state.c;
    *(vu64 *)&streams->counter[first] = state.counter;
}

INLINE vu64 rotate_24(vu64 a) {
#if defined X86 && LEHR_VECTOR_BYTES == 32
    const uint64_t low = 0x0403020100070605, high = low + 0x0808080808080808;
    return (vu64)X86(shuffle_epi8, a, ((vu64){low, high, low, high}));
#else
    return a << 24 | a >> 40;
#endif
}

INLINE vu64 draw_bits(generator *state) {
    vu64 bits = state->a + state->b + state->counter;
    state->counter += 1;
    state->a = state->b ^ state->b >> 11;
    state->b = state->c + (state->c << 3);
    state->c = rotate_24(state->c) + bits;
    return bits;
}

#endif
