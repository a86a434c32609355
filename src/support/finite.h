/* Tests of numbers that come from outside. They look at bits, because comparing a NaN stops a
 * program that traps invalid operations, as gfortran's -ffpe-trap=invalid makes it. */
#ifndef LEHR_SUPPORT_FINITE_H
#define LEHR_SUPPORT_FINITE_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define LEHR_INFINITY_BITS UINT64_C(0x7FF0000000000000)

static inline uint64_t lehr_magnitude_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits & UINT64_MAX >> 1;
}

static inline bool lehr_is_finite(double value) {
    return lehr_magnitude_bits(value) < LEHR_INFINITY_BITS;
}

static inline bool lehr_is_nan(double value) {
    return lehr_magnitude_bits(value) > LEHR_INFINITY_BITS;
}

/* A value that is not finite, for a message: printf too would compare it. */
static inline const char *lehr_spell_nonfinite(double value) {
    if (lehr_is_nan(value))
        return "nan";
    return signbit(value) ? "-inf" : "inf";
}

#endif
