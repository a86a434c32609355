/* The sweep of dense bifurcation. Compiled once for each SIMD target. */
#include "models/spins/bifurcation/dense.h"
#include "models/spins/vector.h"

enum {
    VECTORS = LEHR_TRAJECTORIES * LEHR_QUAD / WIDTH, /* for 32 bits of every trajectory */
    ROWS = WIDTH == 64 ? 16 : 8 / VECTORS,           /* whose sums fit in the registers */
};

/* In each word, the sum of two products of an unsigned byte and a signed one. */
INLINE vu16 byte_products(vu32 positions, vu32 weights) {
#if defined X86 && LEHR_VECTOR_BYTES > 16
    return (vu16)X86(maddubs_epi16, positions, weights);
#else
    vu16 even = (vu16)((vi16)((vu16)weights << 8) >> 8), odd = (vu16)((vi16)weights >> 8);
    return ((vu16)positions & 0xff) * even + ((vu16)positions >> 8) * odd;
#endif
}

/* The sums of pairs of signed words. */
INLINE vi32 add_pairs(vu16 words) {
#ifdef X86
    return (vi32)X86(madd_epi16, words, (vi16){0} + 1);
#else
    return unpack((vu32)words, 16, 0) + unpack((vu32)words, 16, 1);
#endif
}

/* Clamps to 0 .. most. */
INLINE vf32 clamp_floats(vf32 a, float most) {
    vi32 over = a > most;
    return (vf32)(((vi32)a & (a > 0) & ~over) | ((vi32)((vf32){0} + most) & over));
}

typedef uint32_t quad __attribute__((may_alias));

INLINE void multiply_rows(const vu32 *positions, const quad *weights, lehr_dense_pass pass,
                          vi32 totals[ROWS][VECTORS]) {
    for (int32_t q = 0; q < pass.quads;) {
        vu16 sums[ROWS][VECTORS];
#pragma GCC unroll 16
        for (int k = 0; k < ROWS * VECTORS; k++)
            sums[k / VECTORS][k % VECTORS] = (vu16){0};
        int32_t end = pass.quads - q < pass.run ? pass.quads : q + pass.run;
        for (; q < end; q++, positions += VECTORS, weights += LEHR_BLOCK) {
#pragma GCC unroll 16
            for (int k = 0; k < ROWS * VECTORS; k++)
                sums[k / VECTORS][k % VECTORS] +=
                    byte_products(positions[k % VECTORS], repeat(weights[k / VECTORS]));
        }
#pragma GCC unroll 16
        for (int k = 0; k < ROWS * VECTORS; k++)
            totals[k / VECTORS][k % VECTORS] += add_pairs(sums[k / VECTORS][k % VECTORS]);
    }
}

void LEHR_KERNEL(lehr_relax_block)(uint8_t *positions, const lehr_dense_block *block, int32_t first,
                                   lehr_dense_pass pass, double *merits) {
    vi32 products[LEHR_BLOCK][VECTORS] = {0};
    for (int row = 0; row < LEHR_BLOCK; row += ROWS)
        multiply_rows((const vu32 *)positions, (const quad *)block->weights + row, pass,
                      products + row);

    for (int v = 0; v < VECTORS; v++) {
        vf32 fields[LEHR_BLOCK], merit = {0};
        for (int k = 0; k < LEHR_BLOCK; k++)
            fields[k] = __builtin_convertvector(products[k][v], vf32) + block->offsets[k];
#pragma GCC unroll 16
        for (int k = 0; k < LEHR_BLOCK; k++) {
            vu32 *own = (vu32 *)positions + (first + k) / LEHR_QUAD * VECTORS + v;
            int shift = 8 * (k % LEHR_QUAD);
            vi32 stored = (vi32)(*own >> shift & 0xff);
            vf32 x = __builtin_convertvector(stored - LEHR_WALL, vf32);
            merit += x * (fields[k] + block->biases[k]);
            vf32 moved = pass.gain * fields[k] + (LEHR_WALL + 0.5F - pass.recoil * x);
            vi32 next = __builtin_convertvector(clamp_floats(moved, 2 * LEHR_WALL), vi32);
            *own ^= (vu32)(next ^ stored) << shift;
            vf32 change = __builtin_convertvector(next - stored, vf32);
#pragma GCC unroll 16
            for (int later = k + 1; later < LEHR_BLOCK; later++)
                fields[later] += block->within[k][later] * change;
        }
        for (int lane = 0; lane < WIDTH / 4; lane++)
            merits[v * WIDTH / 4 + lane] += merit[lane];
    }
}
