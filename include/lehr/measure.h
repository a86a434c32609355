/* Measurements, and jobs of several problems. docs/measuring.md describes the results. */
#ifndef LEHR_MEASURE_H
#define LEHR_MEASURE_H

#include "core.h"

/* Writes the quantities of one state, whose averages a run with the option "measure" reports under
 * their names. `state` is a custom problem's own, and otherwise the solution, an array of doubles.
 * Called on the thread that called lehr_solve. Spin problems take no observer. */
typedef void lehr_observer_fn(const void *state, double *values, void *user);
/* The names must outlive the solve. */
LEHR_API void lehr_set_observer(lehr_options *options, const char *const *names, size_t count,
                                lehr_observer_fn *observer, void *user);

/* Solves several problems, spread over the threads, and fills in a result for each. Problem i has
 * the seed plus i. The options "steps" and "sweeps" are for each, "time" is for them all, and
 * "checkpoint" names a folder. A result is NULL if the job stopped or failed before its turn; free
 * the others in any case. Problems with callbacks of the user's run one after another. */
LEHR_API lehr_status lehr_solve_all(const lehr_problem *const *problems, size_t count,
                                    const lehr_options *options, lehr_result **results,
                                    lehr_error *error);

/* The disorder average of measurements at the same temperatures, with errors taken over them. NULL
 * results are skipped. Only the fields are set: "problems", and those under "ladder". */
LEHR_API lehr_result *lehr_average(const lehr_result *const *results, size_t count,
                                   lehr_error *error);

#endif
