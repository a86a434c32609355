/* Seeded models that are too large to try out, for tests of the search. */
#ifndef LEHR_TESTS_MODELS_CONSTRAINED_MEDIUM_MODELS_H
#define LEHR_TESTS_MODELS_CONSTRAINED_MEDIUM_MODELS_H

#include "models/constrained/problem.h"

/* Every kind of variable, row and term that the search tells apart. It is seldom feasible. */
lehr_constrained *motley_model(uint64_t seed);

/* Generalised assignment: variable job * agents + agent, a one-hot row for each job, and a tight
 * capacity for each agent. */
lehr_problem *agents_model(int jobs, int agents);

/* Quadratic assignment: variable facility * n + location. */
lehr_problem *permutation_model(int n, const double *flow, const double *distance);

/* The clashes in a random graph that has a proper colouring with `planted` colours. */
lehr_problem *colouring_model(int vertices, int colours, int planted);

/* The sum of the squares of a binary sequence's autocorrelations, as a quartic. */
lehr_problem *autocorrelation_model(int length);

#endif
