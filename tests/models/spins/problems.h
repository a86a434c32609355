/* Problems for the tests, and their exact answers. */
#ifndef LEHR_TESTS_SPINS_PROBLEMS_H
#define LEHR_TESTS_SPINS_PROBLEMS_H

#include "instances.h"
#include "support/support.h"

/* Through the public constructors. Max-Cut ignores the fields. */
lehr_problem *problem_from_terms(lehr_spin_kind kind, int32_t sites, const lehr_term *terms,
                                 size_t count);
lehr_problem *random_problem(lehr_spin_kind kind, recipe made_of);
/* An Ising square lattice with periodic ends: a ferromagnet if `seed` is 0, else a spin glass. */
lehr_problem *torus(int32_t side, weights kind, uint64_t seed);

/* The objective where variable i has bit i of `bits`, summed from its definition. */
double objective_of(lehr_spin_kind kind, const lehr_term *terms, size_t count, uint64_t bits);
uint64_t bits_of(lehr_spin_kind kind, const double *solution, size_t length);

#endif
