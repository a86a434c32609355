/* Bifurcation on a dense graph: 16 trajectories, whose fields are a product of matrices of bytes.
 * Sites are visited a block at a time. */
#ifndef LEHR_SPINS_BIFURCATION_DENSE_H
#define LEHR_SPINS_BIFURCATION_DENSE_H

#include "machine/simd.h"

#include <stddef.h>
#include <stdint.h>

enum {
    LEHR_TRAJECTORIES = 16,
    LEHR_BLOCK = 16,
    LEHR_QUAD = 4,  /* sites that share 32 bits, among positions and among weights */
    LEHR_WALL = 31, /* a position is stored plus this, from 0 to twice this */
};

/* Where a position lies among them all, and a weight among those of a block of rows. */
static inline size_t lehr_quad_slot(int32_t site, int lane) {
    return ((size_t)site / LEHR_QUAD * LEHR_TRAJECTORIES + (size_t)lane) * LEHR_QUAD +
           (size_t)site % LEHR_QUAD;
}

/* The rows of one block. */
typedef struct lehr_dense_block {
    const int8_t *weights;                /* by lehr_quad_slot of the column and row */
    float within[LEHR_BLOCK][LEHR_BLOCK]; /* those among its own sites */
    float offsets[LEHR_BLOCK];            /* from a product with stored positions to the field */
    float biases[LEHR_BLOCK];             /* the part of that field which no position causes */
} lehr_dense_block;

typedef struct lehr_dense_pass {
    int32_t quads; /* in a row */
    int32_t run;   /* this many of their products are added in 16 bits */
    float gain, recoil;
} lehr_dense_pass;

/* Moves the sites of the block that starts at `first`. For each trajectory, it adds to `merits` a
 * share of minus twice the energy, which is exact in a pass that moves nothing. */
typedef void lehr_dense_kernel(uint8_t *positions, const lehr_dense_block *block, int32_t first,
                               lehr_dense_pass pass, double *merits);

LEHR_DECLARE_KERNEL(lehr_dense_kernel, lehr_relax_block);

#endif
