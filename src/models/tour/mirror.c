/* The pass over the pieces that a flip makes. Compiled once for each SIMD target. */
#include "models/tour/pieces.h"

void LEHR_KERNEL(lehr_mirror_keys)(int32_t *keys, int32_t count, int32_t low, int32_t high) {
    for (int32_t piece = 0; piece < count; piece++) {
        int32_t key = keys[piece];
        keys[piece] = (uint32_t)(key - low) <= (uint32_t)(high - low) ? low + high - key : key;
    }
}
