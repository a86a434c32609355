#include "models/network/units.h"

#include <math.h>
#include <stdint.h>

typedef float floats __attribute__((vector_size(LEHR_VECTOR_BYTES), may_alias));
typedef int32_t mask __attribute__((vector_size(LEHR_VECTOR_BYTES)));

enum {
    LANES = LEHR_VECTOR_BYTES / sizeof(float),
    PARTS = LEHR_ROW_LANES / LANES, /* vectors to a group of logical lanes */
};

static inline floats load(const float *values) {
    return *(const floats *)values;
}

static inline floats all(float value) {
    return value - (floats){0};
}

static inline floats choose(mask where, floats yes, floats no) {
    return (floats)(((mask)yes & where) | ((mask)no & ~where));
}

/* Lambert's continued fraction, which is within 1e-4 of tanh and reaches 1 at the limit. */
static inline floats rational_tanh(floats x) {
    const floats limit = all(4.9717F);
    const mask sign = (mask)all(-0.0F);
    floats size = (floats)((mask)x & ~sign);
    x = choose(size < limit, x, (floats)((mask)limit | ((mask)x & sign)));
    floats square = x * x;
    return x * (135135 + square * (17325 + square * (378 + square))) /
           (135135 + square * (62370 + square * (3150 + square * 28)));
}

static inline floats activate(lehr_activation activation, floats level) {
    if (activation == LEHR_TANH)
        return rational_tanh(level);
    if (activation == LEHR_RELU)
        return choose(level > 0, level, all(0));
    return choose(level > 0, all(1), all(-1));
}

static void combine(float *sum, const float *weights, float *const *inputs, size_t count,
                    size_t first, size_t end) {
    for (size_t row = first; row < end; row += LEHR_ROW_LANES) {
        floats total[PARTS] = {0};
        for (size_t i = 0; i < count; i++)
            for (size_t part = 0; part < PARTS; part++)
                total[part] += weights[i] * load(inputs[i] + row + part * LANES);
        for (size_t part = 0; part < PARTS; part++)
            *(floats *)(sum + row + part * LANES) = total[part];
    }
}

static inline floats level_at(const lehr_unit_pass *pass, size_t row) {
    floats sum = load(pass->sum + row) + pass->scale * load(pass->input + row);
    *(floats *)(pass->new_sum + row) = sum;
    return pass->gain * sum + pass->bias;
}

static void fire(const lehr_unit_pass *given, lehr_activation activation, float *value,
                 const float *old, float *change) {
    const lehr_unit_pass pass = *given; /* a copy, which the stores cannot alias */
    for (size_t row = pass.first; row < pass.end; row += LANES) {
        floats fired = activate(activation, level_at(&pass, row));
        *(floats *)(change + row) = fired - load(old + row);
        *(floats *)(value + row) = fired;
    }
}

/* Adds the logical lanes as a tree that is the same on every target. */
static inline float sum_lanes(floats total[PARTS]) {
    for (size_t half = PARTS / 2; half > 0; half /= 2)
        for (size_t part = 0; part < half; part++)
            total[part] += total[part + half];
    typedef float quad __attribute__((vector_size(16), may_alias));
    quad *quads = (quad *)total;
    for (size_t half = LANES / 8; half > 0; half /= 2)
        for (size_t k = 0; k < half; k++)
            quads[k] += quads[k + half];
    return (quads[0][0] + quads[0][2]) + (quads[0][1] + quads[0][3]);
}

static void miss(const lehr_unit_pass *given, lehr_unit_goal goal, float *losses) {
    const lehr_unit_pass pass = *given;
    const floats least = all(goal.hinge ? 0 : -INFINITY);
    for (size_t row = pass.first; row < pass.end;) {
        size_t block = row / LEHR_ROW_BLOCK;
        floats total[PARTS] = {0};
        for (size_t end = row + LEHR_ROW_BLOCK < pass.end ? row + LEHR_ROW_BLOCK : pass.end;
             row < end;)
            for (size_t part = 0; part < PARTS; part++, row += LANES) {
                floats gap =
                    (load(goal.target + row) - level_at(&pass, row)) * load(goal.sense + row);
                gap = choose(gap < least, all(0), gap);
                total[part] += gap * gap;
            }
        losses[block] = sum_lanes(total);
    }
}

const lehr_units LEHR_KERNEL(lehr_network_units) = {combine, fire, miss};
