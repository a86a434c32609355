/* Bifurcation on a sparse graph: a trajectory in each 16-bit lane of a short vector, so that the
 * positions of a large graph stay in the cache. */
#ifndef LEHR_SPINS_BIFURCATION_SPARSE_H
#define LEHR_SPINS_BIFURCATION_SPARSE_H

#include "machine/simd.h"

#include <stddef.h>
#include <stdint.h>

/* What stands for 1 in each kind of number. A product of two keeps its upper 16 bits. */
enum {
    LEHR_POSITION_ONE = 1 << 13,
    LEHR_WEIGHT_ONE = 1 << 13,
    LEHR_FIELD_ONE = LEHR_POSITION_ONE * LEHR_WEIGHT_ONE >> 16,
    LEHR_GAIN_ONE = 1 << 11,
};

/* Sites of one degree have neighbouring places, so that the loop over edges is predicted. */
typedef struct lehr_sparse_span {
    const int32_t *neighbours; /* their places, site after site */
    const int16_t *weights;    /* likewise */
    const int16_t *biases;     /* by place: the field that is there at any positions */
    int32_t first, count, degree;
    int16_t gain, recoil;
} lehr_sparse_span;

typedef struct lehr_sparse_kernel {
    int lanes;
    /* `positions` are by place, then lane. */
    void (*relax)(int16_t *positions, const lehr_sparse_span *span);
    /* For each lane, the signs at `count` places, at most 64. */
    void (*signs)(const int16_t *positions, const int32_t *places, int count, uint64_t *words);
} lehr_sparse_kernel;

LEHR_DECLARE_KERNEL(const lehr_sparse_kernel, lehr_sparse_kernel);

#endif
