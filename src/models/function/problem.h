/* The user's function, and the box in which it is searched. */
#ifndef LEHR_FUNCTION_PROBLEM_H
#define LEHR_FUNCTION_PROBLEM_H

#include "engine/model.h"
#include "models/function/space.h"

#include <lehr/function.h>

typedef struct lehr_function_problem {
    lehr_problem base;
    lehr_function_spec spec; /* its arrays are owned; the names are those in base.fields */
    lehr_space space;
} lehr_function_problem;

extern const lehr_model lehr_function_model;

void lehr_function_destroy(lehr_problem *problem);
void lehr_function_fingerprint(const lehr_problem *problem, lehr_archive *archive);

/* Refuses a point of the wrong length, out of bounds, or fractional in an integer variable. */
lehr_status lehr_function_check(const lehr_function_spec *spec, const double *x, size_t length,
                                lehr_error *error);

/* Saves or loads an x, which must pass that check. */
void lehr_archive_x(lehr_archive *archive, const lehr_function_spec *spec, double *x);

/* -1 or 1 if a variable that is not fixed rests on its lower or upper bound, and otherwise 0. */
int lehr_function_side(const lehr_function_spec *spec, size_t i, double value);

/* F(x) by the plainest callback. `work` holds lehr_function_work values, and is left with the
 * residuals, if there are any. */
double lehr_function_value(const lehr_function_spec *spec, const double *x, double *work);

static inline size_t lehr_function_work(const lehr_function_spec *spec) {
    return spec->residuals ? spec->residual_count : spec->n;
}

#endif
