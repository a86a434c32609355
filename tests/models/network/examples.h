/* Seeded rows to learn from, and every design of network. */
#ifndef LEHR_TESTS_NETWORK_EXAMPLES_H
#define LEHR_TESTS_NETWORK_EXAMPLES_H

#include "support/support.h"

enum { MOST_ROWS = 1200, MOST_INPUTS = 12, DESIGNS = 24 };

typedef struct dataset {
    double features[MOST_ROWS * MOST_INPUTS], labels[MOST_ROWS];
    lehr_examples examples;
} dataset;

/* Normal inputs, labelled by x0 - x1 / 2 plus normal noise: as that number if `classes` is 0, or
 * else by the class that it falls in. */
void draw_rows(dataset *set, size_t rows, size_t inputs, int classes, double noise, uint64_t seed);

/* One of DESIGNS small designs: each depth, activation and kind of weight. */
lehr_training design_at(int index);

/* These fail the test on an error. */
lehr_problem *network_of(const dataset *set, lehr_training training);
lehr_predictor *predictor_of(const lehr_result *result);

double number_in(const lehr_result *result, const char *name);

#endif
