/* The hot loops: one unit of a network, over many rows at once. */
#ifndef LEHR_MODELS_NETWORK_UNITS_H
#define LEHR_MODELS_NETWORK_UNITS_H

#include "machine/simd.h"

#include <stddef.h>

/* Arrays of rows start on a cache line, and are padded to a multiple of this. */
enum { LEHR_ROW_LANES = 16 };
/* Losses are summed in single precision over blocks of this many rows. */
enum { LEHR_ROW_BLOCK = 1024 };

typedef enum lehr_activation { LEHR_TANH, LEHR_RELU, LEHR_STEP } lehr_activation;

/* Sets new_sum = sum + scale * input in each row. The unit's level is gain * new_sum + bias. */
typedef struct lehr_unit_pass {
    float *new_sum;
    const float *sum, *input;
    float scale, gain, bias;
    size_t first, end; /* the rows, from the start of a block */
} lehr_unit_pass;

/* What an output should be. A row's loss is the square of (target - level) * sense, where `sense`
 * is 0 in the padding. With `hinge`, only a positive shortfall counts. */
typedef struct lehr_unit_goal {
    const float *target, *sense;
    bool hinge;
} lehr_unit_goal;

typedef struct lehr_units {
    /* Sets sum to the sum of weights[i] * inputs[i], in the rows from `first` up to `end`. */
    void (*combine)(float *sum, const float *weights, float *const *inputs, size_t count,
                    size_t first, size_t end);
    /* For a hidden unit: sets `value` to the level's activation, and `change` to value - old. */
    void (*fire)(const lehr_unit_pass *pass, lehr_activation activation, float *value,
                 const float *old, float *change);
    /* For an output: sets the loss of each block. */
    void (*miss)(const lehr_unit_pass *pass, lehr_unit_goal goal, float *losses);
} lehr_units;

LEHR_DECLARE_KERNEL(const lehr_units, lehr_network_units);

#endif
