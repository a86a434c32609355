/* Jumps that are drawn at random. */
#ifndef LEHR_MODELS_CONSTRAINED_PROPOSALS_H
#define LEHR_MODELS_CONSTRAINED_PROPOSALS_H

#include "models/constrained/jumps.h"

/* A jump that changes the variable, or by bad luck one that leaves all as it is. It is not weighed.
 */
lehr_jump lehr_random_jump(lehr_mip_walker *walker, lehr_random *random, int32_t variable);

/* As likely to be positive as negative, and of every order of size up to `reach`. */
double lehr_random_stride(lehr_random *random, bool whole, double reach);

#endif
