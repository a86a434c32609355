/* Ask and tell: the search of lehr/function.h, for a caller that must own its loop
 * (docs/programs.md).
 *
 *     for (size_t count; (count = lehr_optimizer_ask(optimizer, &points));) {
 *         ...evaluate them...
 *         lehr_optimizer_tell(optimizer, values, count, &error);
 *     }
 *     lehr_result *result = lehr_optimizer_finish(optimizer, &error);
 *
 * The search runs on a thread of its own, but only while one of these calls waits for it. Any
 * callbacks in the options are called from there. One thread at a time may use an optimizer. */
#ifndef LEHR_OPTIMIZER_H
#define LEHR_OPTIMIZER_H

#include "function.h"

typedef struct lehr_optimizer lehr_optimizer;

/* The spec has no callbacks. Its `workers` is the number of points worth asking for at once, and a
 * `residual_count` makes it a fit. The function counts as `expensive`. The options may be NULL, and
 * must otherwise last as long as the optimizer. */
LEHR_API lehr_optimizer *lehr_optimizer_new(const lehr_function_spec *spec,
                                            const lehr_options *options, lehr_error *error);
LEHR_API void lehr_optimizer_free(lehr_optimizer *optimizer);

/* Returns how many points to evaluate next, or 0 once the search has ended. Point p starts at
 * (*points)[p * n], and lasts until the next call after they are told. Until then, asking again
 * gives the same points. No point is asked for twice otherwise. */
LEHR_API size_t lehr_optimizer_ask(lehr_optimizer *optimizer, const double **points);

/* Gives a row for each of the `count` points last asked for, in their order: F or the residuals,
 * and then any constraints. NaN stands for no value. */
LEHR_API lehr_status lehr_optimizer_tell(lehr_optimizer *optimizer, const double *values,
                                         size_t count, lehr_error *error);

/* Ends the search if it is still going, and returns its result; call it once. If all points have
 * been told, that is a pause, which saves any checkpoint. Otherwise it is a cancel, and the points
 * that are left count as having no value. */
LEHR_API lehr_result *lehr_optimizer_finish(lehr_optimizer *optimizer, lehr_error *error);

#endif
