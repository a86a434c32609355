/* The Metropolis rule, for one chain. */
#ifndef LEHR_ENGINE_METROPOLIS_H
#define LEHR_ENGINE_METROPOLIS_H

#include "support/maths.h"

#include <lehr/random.h>
#include <math.h>
#include <string.h>

/* -log(u) for u in (0, 1], to within LEHR_ROUGH_ERROR: the exponent's bits, and a parabola. */
#define LEHR_ROUGH_ERROR 0.006
static inline double lehr_rough_minus_log(double u) {
    int64_t bits;
    memcpy(&bits, &u, sizeof bits);
    double whole = (double)((bits >> 52) - 1023);
    double part = (double)(bits & ((INT64_C(1) << 52) - 1)) * 0x1p-52;
    return -M_LN2 * (whole + part * (1.3466 - 0.3466 * part));
}

/* Takes a move that changes the energy by `delta` with probability min(1, exp(-delta / T)), by
 * testing delta <= -T log(u). The exact logarithm is needed only when the call is close. NaN is
 * never taken. */
static inline bool lehr_accept(lehr_random *random, double delta, double temperature) {
    double u = 1 - lehr_random_uniform(random);
    double margin = delta - temperature * lehr_rough_minus_log(u);
    if (__builtin_expect(fabs(margin) >= LEHR_ROUGH_ERROR * temperature, 1))
        return margin <= 0;
    return delta <= -temperature * lehr_log(u);
}

/* A swap of two chains' temperatures multiplies their joint Boltzmann weight by exp(-cost). */
static inline double lehr_swap_cost(double beta, double energy, double other_beta,
                                    double other_energy) {
    return (beta - other_beta) * (other_energy - energy);
}

#endif
