/* The vector kernels against a scalar walk that applies lehr_flips to every step. */
#ifndef LEHR_TESTS_SPINS_REFERENCE_H
#define LEHR_TESTS_SPINS_REFERENCE_H

#include "models/spins/lanes.h"
#include "models/spins/rows.h"

/* Each returns how many cases differ in a state, a count of flips or an energy, and prints them. */
int lane_mismatches(const lehr_lane_kernel *kernel);
int row_mismatches(const lehr_row_kernel *kernel);

#endif
