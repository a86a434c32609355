/* The default penalty on weights. Too little fits the noise, and too much leaves a constant, so it
 * comes from how the labels vary among neighbouring rows. */
#include "models/network/problem.h"
#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_ROWS = 1024 };
static const double MOST_WORK = 1e8; /* pairs of rows times columns */

/* Some training rows, column after column: the inputs, and then the targets less their means. */
typedef struct sample {
    size_t rows, inputs, outputs;
    float *columns;
} sample;

/* A random row from each stretch, since even spacing could fall on one class alone. */
static void draw(sample *drawn, const lehr_network_problem *problem) {
    const lehr_rows *rows = &problem->training.rows;
    size_t count = drawn->rows;
    lehr_random random;
    lehr_random_seed(&random, 0, LEHR_STREAM_MODEL);
    float *targets = drawn->columns + drawn->inputs * count;
    for (size_t k = 0; k < count; k++) {
        size_t from = k * rows->count / count, to = (k + 1) * rows->count / count;
        size_t row = from + lehr_random_below(&random, (uint32_t)(to - from));
        for (size_t i = 0; i < drawn->inputs; i++)
            drawn->columns[i * count + k] = rows->inputs[i * rows->stride + row];
        for (size_t i = 0; i < drawn->outputs; i++)
            targets[i * count + k] = problem->targets[i * rows->stride + row];
    }
    for (float *target = targets; target < targets + drawn->outputs * count; target += count) {
        double sum = 0;
        for (size_t k = 0; k < count; k++)
            sum += target[k];
        for (size_t k = 0; k < count; k++)
            target[k] -= (float)(sum / (double)count);
    }
}

/* Returns a row's nearest neighbour, and weighs every other row by a broad bell around it. */
static size_t weigh(const sample *drawn, size_t row, float *restrict weight) {
    size_t count = drawn->rows, nearest = row == 0;
    for (size_t k = 0; k < count; k++)
        weight[k] = k == row ? INFINITY : 0;
    for (const float *x = drawn->columns; x < drawn->columns + drawn->inputs * count; x += count)
        for (size_t k = 0; k < count; k++)
            weight[k] += (x[k] - x[row]) * (x[k] - x[row]);
    for (size_t k = 0; k < count; k++)
        nearest = weight[k] < weight[nearest] ? k : nearest;
    float reach = 4 * (float)drawn->inputs; /* twice the mean squared distance */
    for (size_t k = 0; k < count; k++) {
        float near = weight[k] < reach ? 1 - weight[k] / reach : 0;
        weight[k] = (near * near) * (near * near);
    }
    return nearest;
}

typedef struct texture {
    /* The share of the labels' variance that a row's nearest neighbour does not explain (Pi and
     * Peterson's delta test, 1994). */
    double roughness;
    /* The correlation of a row's label with those of its broad surroundings. */
    double trend;
} texture;

static texture texture_of(const sample *drawn) {
    size_t count = drawn->rows;
    const float *targets = drawn->columns + drawn->inputs * count;
    double jumps = 0, own = 0, around = 0, both = 0;
    for (size_t row = 0; row < count && count > 1; row++) {
        float weight[MOST_ROWS];
        size_t nearest = weigh(drawn, row, weight);
        for (const float *y = targets; y < targets + drawn->outputs * count; y += count) {
            double label = y[row], others = 0;
            for (size_t k = 0; k < count; k++)
                others += weight[k] * y[k];
            jumps += (label - y[nearest]) * (label - y[nearest]) / 2;
            own += label * label;
            around += others * others;
            both += label * others;
        }
    }
    return own * around > 0 ? (texture){jumps / own, both / sqrt(own * around)} : (texture){0};
}

/* Decay grows with the inputs and the roughness, as far as the trend can bear. So it is slight for
 * labels with no trend, such as parity, which only large weights can learn. */
static double decay_for(const lehr_network_problem *problem, texture labels) {
    double inputs = (double)problem->shape.inputs, rows = (double)problem->training.rows.count;
    double wanted = 5 * labels.roughness * inputs * inputs / (inputs + 8);
    double trend = fmax(0, labels.trend - 0.05), borne = rows * trend * trend / 4;
    /* Classes stay well short of both, since few rows look rough even where they part cleanly. */
    if (problem->classes)
        return 0.002 + fmin(wanted * borne / (wanted + borne + 1e-9), 10);
    return 0.1 + fmin(fmin(2 * wanted, borne), 30);
}

/* With about as many parameters as rows, a network can fit any noise, and a small error on the
 * training rows then says nothing. */
static double least_error_for(const lehr_network_problem *problem, texture labels) {
    double freedom = (double)problem->shape.parameters / (double)problem->training.rows.count;
    return 1e-7 + labels.roughness * fmin(1, freedom * freedom);
}

lehr_status lehr_network_regularise(lehr_network_problem *problem, double decay,
                                    lehr_error *error) {
    sample drawn = {.inputs = problem->shape.inputs, .outputs = problem->shape.outputs};
    size_t columns = drawn.inputs + drawn.outputs;
    drawn.rows = (size_t)fmin(sqrt(MOST_WORK / (double)columns),
                              fmin(MOST_ROWS, (double)problem->training.rows.count));
    if (!(drawn.columns = lehr_alloc(columns, drawn.rows * sizeof *drawn.columns)))
        return lehr_out_of_memory(error);
    draw(&drawn, problem);
    texture labels = texture_of(&drawn);
    problem->decay = isnan(decay) ? decay_for(problem, labels) : decay;
    problem->least_error = least_error_for(problem, labels);
    free(drawn.columns);
    return LEHR_OK;
}
