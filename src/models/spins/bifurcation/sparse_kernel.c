/* The sweep of sparse bifurcation. Compiled once for each SIMD target. */
#include "models/spins/bifurcation/sparse.h"
#include "models/spins/vector.h"

/* As many as one pack has on this target. */
enum { LANES = WIDTH == 64 ? 16 : 8 };

typedef int16_t lanes __attribute__((vector_size(2 * LANES), may_alias));
typedef uint16_t wrapping __attribute__((vector_size(2 * LANES)));
typedef int32_t widened __attribute__((vector_size(4 * LANES)));

#if defined X86 && LEHR_VECTOR_BYTES == 64
#define X86_LANES(operation, a, b) (lanes) _mm256_##operation((__m256i)(a), (__m256i)(b))
#elif defined X86
#define X86_LANES(operation, a, b) (lanes) _mm_##operation((__m128i)(a), (__m128i)(b))
#endif

/* a * b / 65536, rounded down. */
INLINE lanes times(lanes a, int16_t b) {
#ifdef X86
    return X86_LANES(mulhi_epi16, a, (lanes){0} + b);
#else
    return __builtin_convertvector(__builtin_convertvector(a, widened) * b >> 16, lanes);
#endif
}

INLINE lanes within(lanes a, int16_t most) {
    lanes high = (lanes){0} + most;
#ifdef X86
    return X86_LANES(min_epi16, X86_LANES(max_epi16, a, -high), high);
#else
    lanes over = a > high, under = a < -high;
    return (a & ~(over | under)) | (high & over) | (-high & under);
#endif
}

static void relax(int16_t *positions, const lehr_sparse_span *span) {
    enum {
        FIELD_SCALE = LEHR_POSITION_ONE / LEHR_FIELD_ONE,
        MOVED_ONE = LEHR_POSITION_ONE * LEHR_GAIN_ONE >> 16
    };
    const lehr_sparse_span own = *span;
    const int32_t *neighbour = own.neighbours;
    const int16_t *weight = own.weights;
    lanes *x = (lanes *)positions;
    for (int32_t place = own.first; place < own.first + own.count; place++) {
        wrapping sum = (wrapping){0} + (uint16_t)own.biases[place], other = {0};
        int32_t e = 0;
        for (; e + 1 < own.degree; e += 2) {
            sum += (wrapping)times(x[neighbour[e]], weight[e]);
            other += (wrapping)times(x[neighbour[e + 1]], weight[e + 1]);
        }
        if (e < own.degree)
            sum += (wrapping)times(x[neighbour[e]], weight[e]);
        neighbour += own.degree;
        weight += own.degree;
        lanes field = within((lanes)(sum + other), INT16_MAX / FIELD_SCALE) * FIELD_SCALE;
        lanes moved = times(field, own.gain) - times(x[place], own.recoil);
        x[place] = within(moved, MOVED_ONE) * (LEHR_POSITION_ONE / MOVED_ONE);
    }
}

static void signs(const int16_t *positions, const int32_t *places, int count, uint64_t *words) {
    const lanes *x = (const lanes *)positions;
    memset(words, 0, LANES * sizeof *words);
    for (int first = 0; first < count; first += 16) {
        wrapping bits = {0};
        for (int k = first; k < first + 16 && k < count; k++)
            bits |= (wrapping)x[places[k]] >> 15 << (k - first);
        for (int lane = 0; lane < LANES; lane++)
            words[lane] |= (uint64_t)bits[lane] << first;
    }
}

const lehr_sparse_kernel LEHR_KERNEL(lehr_sparse_kernel) = {LANES, relax, signs};
