#include "machine/simd.h"

bool lehr_simd_supported(lehr_simd simd) {
#ifdef __x86_64__
    if (simd == LEHR_SIMD_AVX2)
        return __builtin_cpu_supports("avx2");
    if (simd == LEHR_SIMD_AVX512)
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
#endif
    return simd <= LEHR_SIMD_BASELINE;
}

lehr_simd lehr_simd_best(void) {
    lehr_simd simd = LEHR_SIMD_AVX512;
    while (!lehr_simd_supported(simd))
        simd--;
    return simd;
}
