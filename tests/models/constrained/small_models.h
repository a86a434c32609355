/* Random models of every row type, small enough to be solved by trying every solution. */
#ifndef LEHR_TESTS_MODELS_CONSTRAINED_SMALL_MODELS_H
#define LEHR_TESTS_MODELS_CONSTRAINED_SMALL_MODELS_H

#include "models/constrained/problem.h"

enum { SMALL_VARIABLES = 7 };

/* Most are feasible. A real variable's bounds are whole, and so is it in some feasible solution. */
lehr_constrained *small_model(uint64_t seed, bool with_reals);

/* Go through every whole point within the bounds; the second is false after the last. */
void first_point(const lehr_constrained *problem, double *x);
bool next_point(const lehr_constrained *problem, double *x);

/* The best objective of a feasible whole point, or NaN if there is none. */
double best_by_trial(const lehr_constrained *problem);

#endif
