/* A job of several problems. */
#ifndef LEHR_ENGINE_SEVERAL_H
#define LEHR_ENGINE_SEVERAL_H

#include "machine/world.h"

/* lehr_solve_all, called by every rank. Each takes every size-th problem, and all get all results,
 * though not the states of a custom problem that another solved. */
LEHR_API lehr_status lehr_solve_all_in(lehr_world *world, const lehr_problem *const *problems,
                                       size_t count, const lehr_options *options,
                                       lehr_result **results, lehr_error *error);

#endif
