/* SIMD targets. A file in Meson's `kernel_sources` is compiled once for each, and gives its
 * exported names through LEHR_KERNEL:
 *
 *   header:   LEHR_DECLARE_KERNEL(const lehr_sweeps, lehr_lane_sweeps);
 *   kernel:   const lehr_sweeps LEHR_KERNEL(lehr_lane_sweeps) = {...};
 *   prepare:  context->sweeps = LEHR_PICK_KERNEL(lehr_lane_sweeps, setup->simd); */
#ifndef LEHR_MACHINE_SIMD_H
#define LEHR_MACHINE_SIMD_H

#include <stdbool.h>

/* The baseline is SSE2 on x86-64 and NEON on Arm. */
typedef enum lehr_simd {
    LEHR_SIMD_AUTO,
    LEHR_SIMD_BASELINE,
    LEHR_SIMD_AVX2,
    LEHR_SIMD_AVX512,
} lehr_simd;

bool lehr_simd_supported(lehr_simd simd);
lehr_simd lehr_simd_best(void);

/* In a kernel, Meson also defines LEHR_VECTOR_BYTES, the target's native width. */
#define LEHR_JOIN_(name, target) name##_##target
#define LEHR_JOIN(name, target) LEHR_JOIN_(name, target)
#define LEHR_KERNEL(name) LEHR_JOIN(name, LEHR_TARGET)

#define LEHR_DECLARE_KERNEL(type, name) extern type name##_baseline, name##_avx2, name##_avx512

#ifdef __x86_64__
#define LEHR_PICK_KERNEL(name, simd)                                                               \
    ((simd) == LEHR_SIMD_AVX512 ? &name##_avx512                                                   \
     : (simd) == LEHR_SIMD_AVX2 ? &name##_avx2                                                     \
                                : &name##_baseline)
#else
#define LEHR_PICK_KERNEL(name, simd) ((void)(simd), &name##_baseline)
#endif

#endif
