/* The rule by which every spin flips. The vector kernels only filter: they settle the decisions
 * that narrow arithmetic can prove, and leave the close calls to this. So weights of any size and
 * temperatures however cold are sampled exactly, and all targets agree. */
#ifndef LEHR_SPINS_RULE_H
#define LEHR_SPINS_RULE_H

#include "support/archive.h"
#include "support/maths.h"

#include <lehr/random.h>

/* Each step draws a 16-bit number, and lets the site rest unless it is below this: 31 times in 32.
 * Sweeps in a fixed order that took every free flip would not be ergodic (on a ring, all domain
 * walls would march in step for ever). Resting keeps detailed balance. */
#define LEHR_AWAKE 63488

/* The Metropolis probability, in units of the 16-bit draw. */
static inline double lehr_flip_chance(double cost, double temperature) {
    if (cost <= 0)
        return LEHR_AWAKE;
    return cost < 64 * temperature ? LEHR_AWAKE * lehr_exp(-cost / temperature) : 0;
}

/* `tiebreak` gives the further bits when the first 16 do not decide. The quench only descends. */
static inline bool lehr_flips(double cost, double temperature, unsigned draw,
                              lehr_random *tiebreak) {
    if (temperature == 0)
        return cost < 0;
    double margin = lehr_flip_chance(cost, temperature) - draw;
    return margin >= 1 || (margin > 0 && lehr_random_uniform(tiebreak) < margin);
}

/* Eight streams of Doty-Humphrey's sfc64, which needs no multiplication, side by side. */
typedef struct lehr_streams {
    _Alignas(64) uint64_t a[8];
    uint64_t b[8], c[8], counter[8];
} lehr_streams;

static inline void lehr_stream_seed(lehr_streams *streams, int k, lehr_random *source) {
    streams->a[k] = lehr_random_bits(source);
    streams->b[k] = lehr_random_bits(source);
    streams->c[k] = lehr_random_bits(source);
    streams->counter[k] = 1;
}

static inline void lehr_archive_stream(lehr_archive *archive, lehr_streams *streams, int k) {
    LEHR_ARCHIVE(archive, streams->a[k]);
    LEHR_ARCHIVE(archive, streams->b[k]);
    LEHR_ARCHIVE(archive, streams->c[k]);
    LEHR_ARCHIVE(archive, streams->counter[k]);
}

#endif
