/* A model of binary variables with no rows and no term above the second degree is a QUBO, on which
 * the spin kernels are far faster than the general search. */
#ifndef LEHR_MODELS_CONSTRAINED_QUADRATIC_H
#define LEHR_MODELS_CONSTRAINED_QUADRATIC_H

#include "models/constrained/problem.h"

/* Has the spin model solve the problem if it is such a one. Users see it as before. */
lehr_status lehr_hand_over_if_qubo(lehr_constrained *problem, lehr_error *error);

#endif
